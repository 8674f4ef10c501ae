import { isAscii } from "../core/text/fold.js";
import { counted, figure } from "../core/wording.js";
import type { Common } from "./command.js";
import { inline, print, printJson } from "./terminal.js";

export type Cell = string | number | null | undefined;

export { counted as count, figure };

export const memories = (value: number): string => counted(value, "memory", "memories");

export const percent = (rate: number): string => `${(rate * 100).toFixed(1)}%`;

/** A time to the minute, in a form that the commands take back. */
export const when = (time: string | null, otherwise = "never"): string =>
  time === null ? otherwise : `${time.slice(0, 16)}Z`;

/** Terminal columns. Loading string-width takes 18 ms, so the bundle does it only when a text needs it. */
function widthOf(text: string): number {
  return isAscii(text) ? text.length : (require("string-width") as typeof import("string-width")).default(text);
}

const padding = (text: string, width: number): string => " ".repeat(Math.max(0, width - widthOf(text)));

const padEnd = (text: string, width: number): string => text + padding(text, width);

/** The longest start of a line that fits these columns, and does not end inside a character. */
function fitted(line: string, width: number): string {
  if (isAscii(line)) return line.slice(0, width);
  let used = 0;
  for (const { segment, index } of new Intl.Segmenter().segment(line)) {
    used += widthOf(segment);
    if (used > width) return line.slice(0, index);
  }
  return line;
}

/** Someone else's text, on one line of at most this many columns. */
export function clip(text: string, width: number): string {
  const line = inline(text.slice(0, width * 4)).toWellFormed();
  return text.length > width * 4 || widthOf(line) > width ? `${fitted(line, width - 1)}…` : line;
}

/** What is left of a line after this many columns. */
export const roomAfter = (used: number): number => Math.max(40, (process.stdout.columns || 160) - used);

export const indent = (lines: string[]): string[] => lines.map((line) => line && `  ${line}`);

/** Aligned columns, with numbers to the right. The last column is cut to fit. No rows give no lines. */
export function table(head: string[], rows: Cell[][]): string[] {
  if (rows.length === 0) return [];
  const text = (cell: Cell): string => (typeof cell === "number" ? figure(cell) : clip(cell ?? "-", 1000));
  const cells = (head.length > 0 ? [head, ...rows] : rows).map((row) => row.map(text));
  const columns = (cells[0] as string[]).map((_, column) => ({
    width: cells.reduce((widest, row) => Math.max(widest, widthOf(row[column] ?? "")), 0),
    numeric: rows.every((row) => typeof row[column] === "number" || /^(\+[\d,]+|[\d.]+%)$/.test(row[column] ?? "")),
  }));
  const room = roomAfter(columns.slice(0, -1).reduce((used, { width }) => used + width + 2, 2));
  return cells.map((row) =>
    columns
      .map(({ width, numeric }, column) => {
        const cell = row[column] ?? "";
        if (numeric) return padding(cell, width) + cell;
        return column < columns.length - 1 ? padEnd(cell, width) : clip(cell, room);
      })
      .join("  ")
      .trimEnd(),
  );
}

/** Only for a terminal, so that piped output can be searched by line. */
function wrapped(text: string, width: number): string[] {
  if (!process.stdout.isTTY) return [text];
  const lines: string[][] = [];
  let used = Infinity;
  for (const word of text.split(" ")) {
    const columns = widthOf(word);
    if (used + columns > width) {
      lines.push([]);
      used = 0;
    }
    lines.at(-1)?.push(word);
    used += columns + 1;
  }
  return lines.map((words) => words.join(" "));
}

/** Labelled values, uncut. One with no value is left out. */
export function facts(pairs: [label: string, value: string | false | null | undefined][]): string[] {
  const given = pairs.filter(([, value]) => value);
  const width = Math.max(...given.map(([label]) => label.length));
  return given.flatMap(([label, value]) =>
    wrapped(inline(value as string), roomAfter(width + 6)).map(
      (line, row) => `  ${(row === 0 ? label : "").padEnd(width)}  ${line}`,
    ),
  );
}

/** A titled block after a blank line, or nothing if it is empty. */
export const section = (title: string, lines: string[]): string[] =>
  lines.length > 0 ? ["", title, ...indent(lines)] : [];

export const warnings = (messages: string[]): string[] =>
  messages.length > 0 ? ["", ...messages.map((message) => `warning: ${inline(message)}`)] : [];

/** A word that a shell will pass on as it is. */
export const quoted = (word: string): string =>
  /^[\w@+:,./-]+$/.test(word) ? word : `'${inline(word).replaceAll("'", "'\\''")}'`;

/** Commands to copy, on the same store. Its URL is not repeated, since it may hold a password. */
export function nextSteps({ store }: Common, ...steps: ([command: string, purpose: string] | false)[]): string[] {
  const place = store === undefined ? "" : ` --store ${store.includes("://") ? "URL" : quoted(store)}`;
  const lines = steps
    .filter((step) => step !== false)
    .map(([words, why]) => [`custody ${words}${place}`, why] as const);
  const width = Math.max(...lines.map(([command]) => widthOf(command)));
  return section(
    "Next:",
    lines.map(([command, purpose]) => `${padEnd(command, width)}  # ${purpose}`),
  );
}

export const previewNotice = (reason: string | undefined): string[] => [
  "",
  `This is a preview: nothing has changed. To apply it, run the same command with ${reason ? "" : "--reason TEXT "}--yes.`,
];

/** Prints one result, as JSON or for a person. */
export const show = <T>(flags: Common, result: T, render: (result: T) => string[]): Promise<void> =>
  flags.json ? printJson(result) : print(render(result).join("\n"));

/** Prints a list, as one JSON object a line or for a person. */
export async function showAll<T>(flags: Common, items: T[], render: (items: T[]) => string[]): Promise<void> {
  if (!flags.json) return print(render(items).join("\n"));
  for (const item of items) await printJson(item);
}
