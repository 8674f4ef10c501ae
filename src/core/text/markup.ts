import { privateEnd } from "./private.js";

/** A tagged part of a message: from its opening tag to its closing tag, or to the end. */
export interface Section {
  /** In lower case. */
  tag: string;
  start: number;
  end: number;
}

export interface SectionRules {
  /** Whether a tag of this name can open a section. */
  opens(tag: string): boolean;
  /** Whether the tag's sections may alternate with typed text, so that one ends before the next opens. */
  alternates(tag: string): boolean;
  /** Whether a tag in fenced code opens one too. */
  inFences?: boolean;
}

interface Mark {
  tag: string;
  closes: boolean;
  start: number;
  /** Of an opening tag, only its name is read: an attribute may hold anything. */
  end: number;
}

const NAME = String.raw`[\p{L}_][\p{L}\p{N}_.:-]{0,79}`;
/** Some gateways write `<<<NAME>>>` and `<<<END_NAME>>>`. */
const MARK = new RegExp(
  `</(${NAME})(?: [\\p{L} ]{1,40})?\\s{0,8}>|<<<END_(${NAME})[^<>]{0,200}>>>|(?:<<)?<(${NAME})(?=[\\s>]|/>)`,
  "gu",
);
const FENCE = /^[ \t]*(`{3,40}|~{3,40})(?:[^`\n]{0,80})$/gm;
const HAS_ATTRIBUTE = /^\s+[\w:.-]{1,80}=["']/;
const REST_OF_TAG = /[^<>]*>{1,3}/y;
const NEARBY = 40;
/** Two words between tags in the middle of a sentence are an example of the tag. */
const EXAMPLE = /^[^<>\n]*>[ \t]*(?:\S+(?:[ \t]+\S+)?)?$/;
const LONGEST_EXAMPLE = 120;

function marksIn(text: string): Mark[] {
  return Array.from(text.matchAll(MARK), ({ 0: whole, 1: closing, 2: ending, 3: opening, index }) => ({
    tag: String(closing ?? ending ?? opening).toLowerCase(),
    closes: opening === undefined,
    start: index,
    end: index + whole.length,
  }));
}

/** Finds the fenced code around a position. A fence that is never closed is none. */
class Fences {
  readonly #lines: { start: number; closedBy?: number }[] = [];
  #next = 0;

  constructor(text: string) {
    const found = [...text.matchAll(FENCE)];
    const nextBare = new Map<string, number>();
    for (let i = found.length - 1; i >= 0; i--) {
      const { 0: line, 1: fence = "", index } = found[i] as RegExpExecArray;
      this.#lines.push({ start: index, closedBy: nextBare.get(fence) });
      if (line.trim() === fence) nextBare.set(fence, index + line.length);
    }
    this.#lines.reverse();
  }

  /** Ask in order of position. Fences before `from` lie in a section, and open nothing. */
  endAround(from: number, position: number): number | undefined {
    let after = from;
    for (let line = this.#lines[this.#next]; line && line.start < position; line = this.#lines[++this.#next]) {
      if (line.start < after || line.closedBy === undefined) continue;
      if (line.closedBy > position) return line.closedBy;
      after = line.closedBy;
    }
    return undefined;
  }
}

/** For each opening mark, where its section would end. Text inside may hold the closing tag, so the last counts. */
function closingsOf(marks: readonly Mark[], rules: SectionRules): (Mark | undefined)[] {
  const closings = new Array<Mark | undefined>(marks.length);
  const later = new Map<string, { closing: Mark; reopened: boolean }>();
  for (let i = marks.length - 1; i >= 0; i--) {
    const mark = marks[i] as Mark;
    const known = later.get(mark.tag);
    if (!mark.closes) {
      closings[i] = known?.closing;
      if (known) known.reopened = true;
    } else if (!known || (known.reopened && rules.alternates(mark.tag))) {
      later.set(mark.tag, { closing: mark, reopened: false });
    }
  }
  return closings;
}

const endsLine = (text: string, index: number): boolean => /^[ \t\r]*(?:\n|$)/.test(text.slice(index, index + NEARBY));

/** Where the section ends, unless this is someone talking about a tag, or writing `List<String>`. */
function sectionEnd(text: string, from: number, opening: Mark, closing: Mark | undefined): number | undefined {
  if (text[opening.start - 1] === "`") return undefined;
  const startsLine = /(?:^|\n)[ \t]*$/.test(text.slice(Math.max(from, opening.start - NEARBY), opening.start));
  if (closing) {
    const isExample =
      closing.start - opening.end <= LONGEST_EXAMPLE && EXAMPLE.test(text.slice(opening.end, closing.start));
    return startsLine || endsLine(text, closing.end) || !isExample ? closing.end : undefined;
  }
  REST_OF_TAG.lastIndex = opening.end;
  const rest = startsLine ? REST_OF_TAG.exec(text)?.[0] : undefined;
  if (rest === undefined) return undefined;
  const end = opening.end + rest.length;
  if (rest.endsWith("/>")) return HAS_ATTRIBUTE.test(rest) ? end : undefined;
  const opensText = endsLine(text, end) || /^\p{Lu}\p{Ll}/u.test(text.slice(end, end + 2));
  return HAS_ATTRIBUTE.test(rest) || (rest.startsWith(">") && opensText) ? text.length : undefined;
}

function privateSectionEnd(text: string, { start }: Mark): number | undefined {
  return text[start - 1] === "`" ? undefined : (privateEnd(text, start) ?? text.length);
}

/** The outermost tagged sections of a text, in order, in linear time. A tag in private text opens none. */
export function sectionsIn(text: string, rules: SectionRules): Section[] {
  const marks = text.includes("<") ? marksIn(text) : [];
  if (marks.length === 0) return [];
  const closings = closingsOf(marks, rules);
  const fences = new Fences(text);
  const sections: Section[] = [];
  let done = 0;
  marks.forEach((mark, i) => {
    if (mark.closes || !rules.opens(mark.tag)) return;
    const last = sections.at(-1);
    if (last && mark.start < last.end && last.tag !== "private") {
      // A page could otherwise close an earlier section's tag, and so hide the opening of its own.
      done = last.end = Math.max(last.end, closings[i]?.end ?? 0);
      return;
    }
    if (mark.start < done) return;
    const fenceEnd = rules.inFences ? undefined : fences.endAround(done, mark.start);
    if (fenceEnd !== undefined) {
      done = fenceEnd;
      return;
    }
    const end = mark.tag === "private" ? privateSectionEnd(text, mark) : sectionEnd(text, done, mark, closings[i]);
    if (end !== undefined) sections.push({ tag: mark.tag, start: mark.start, end });
    done = end ?? done;
  });
  return sections;
}
