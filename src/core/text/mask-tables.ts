import { MEASURE, NOUN } from "./mask-prose.js";
import { MASK, PLACEHOLDER, UNLIKE_A_WORD } from "./mask-values.js";

/** In JSON too, at any level. */
const LINE_BREAK = /(\n|\\{1,8}n)/;
const KIND = "(?:db|database|admin|root|user|login|wi-?fi|temporary|initial|default|new) ";
const LABEL = new RegExp(`^[ *\`]{0,64}(?:${KIND})?(?:${NOUN})[ *:\`]{0,64}$`, "i");
const UNDER_HEADER = /^ {0,8}\| ?:?-+:? ?\|/;
/** One word. It holds no quotation mark or backslash, so masking it breaks no JSON. */
const CELL = /^ {0,64}`?([^\s"`\\]{1,256})`? {0,64}$/;
/** A placeholder, a path, a date or a column's type. */
const ORDINARY = /^[<[(/]|^\*+$|^\d{4}-\d\d-\d\d|\(\d+\)$/;

function maskCell(cell: string): string {
  const value = CELL.exec(cell)?.[1] ?? "";
  const isSecret = UNLIKE_A_WORD.test(value) && ![ORDINARY, MEASURE, PLACEHOLDER].some((form) => form.test(value));
  return isSecret ? cell.replace(value, MASK) : cell;
}

/** Masks the cells of a Markdown table that are beside or under a label such as "Password", and unlike any word. */
export function maskTables(text: string): string {
  if (!text.includes("|")) return text;
  let header: boolean[] = [];
  let above: boolean[] = [];
  const maskLine = (line: string): string => {
    const cells = line.split("|");
    const labels = cells.map((cell) => LABEL.test(cell));
    if (cells.length === 1) header = [];
    else if (UNDER_HEADER.test(line)) header = above;
    above = labels;
    return cells
      .map((cell, i) => (i < cells.length - 1 && (labels[i - 1] || header[i]) ? maskCell(cell) : cell))
      .join("|");
  };
  return text
    .split(LINE_BREAK)
    .map((part, i) => (i % 2 === 0 ? maskLine(part) : part))
    .join("");
}
