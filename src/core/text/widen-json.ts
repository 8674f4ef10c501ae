import type { Span } from "./fold.js";
import { DELIMITER, eachMember, type Member, stringOf } from "./json-view.js";
import { NEGATION } from "./sentences.js";
import { CUT, keepStart, MARGIN, markProseGap, stitch, widenProse } from "./widen-prose.js";

/** What the ", …, " between two kept members costs. */
const GAP_LENGTH = 5;
const LONG_KEY = 80;
const LONG_SCALAR = 160;
const MAX_LEVELS = 64;

interface Surroundings {
  /** Scalars that the match touches and does not cover. */
  readonly touched: Member[];
  /** Objects and arrays that it touches and does not cover, innermost first. */
  readonly enclosing: Member[];
  /** The other scalars of those. */
  readonly siblings: Member[];
}

function survey(view: string, [from, to]: Span): Surroundings {
  const found: Surroundings = { touched: [], enclosing: [], siblings: [] };
  const { touched, enclosing, siblings } = found;
  eachMember(view, (member: Member): void => {
    if (member.start >= from && member.end <= to) return;
    if (member.start < to && member.end > from) {
      if (member.scalar) touched.push(member);
      else if (enclosing.length < MAX_LEVELS) enclosing.push(member);
    } else if (!member.scalar) {
      while ((siblings.at(-1)?.start ?? -1) > member.start) siblings.pop();
    } else if (member.value > member.start || view[member.start - 1] === "[") {
      siblings.push(member);
    } else if (member.end > from - MARGIN / 4 && member.start < to + MARGIN / 4) {
      siblings.push(member);
    }
  });
  return found;
}

/** The spans of a key or scalar, cut to about `room`. A cut string keeps its delimiters. */
function clipped(view: string, [start, end]: Span, room: number): Span[] {
  if (end - start <= room) return [[start, end]];
  if (view[start] !== DELIMITER) return view.slice(start, end).includes(DELIMITER) ? [] : [[start, start + room]];
  return [[start, start + 1], ...keepStart(view, [start + 1, end - 1], room), [end - 1, end]];
}

function keyOf(view: string, { start, value }: Member): Span[] {
  return value === start ? [] : [...clipped(view, [start, value - 2], LONG_KEY), [value - 2, value]];
}

function scalarOf(view: string, member: Member): Span[] {
  return [...keyOf(view, member), ...clipped(view, [member.value, member.end], LONG_SCALAR)];
}

/** A scalar that the match touches: a string is widened as prose. */
function widenScalar(view: string, member: Member, [from, to]: Span): Span[] {
  const inside = stringOf(view, member);
  if (inside === null || to <= inside[0] || from >= inside[1]) return scalarOf(view, member);
  const [start, end] = inside;
  const match: Span = [Math.max(from, start) - start, Math.min(to, end) - start];
  const { kept } = widenProse(view.slice(start, end), match, MARGIN * 0.75);
  const words = kept.map(([a, b]: Span): Span => [start + a, start + b]);
  return [...keyOf(view, member), [member.value, start], ...words, [end, member.end]];
}

/** When not all fit: what negates first, then the innermost, then the shortest. */
function byImportance(view: string, siblings: readonly Member[]): Member[] {
  const negates = (member: Member): boolean => view.slice(member.value, member.end).search(NEGATION) >= 0;
  const order = (a: Member, b: Member): number => b.depth - a.depth || a.end - a.start - (b.end - b.start);
  const negating = new Set(siblings.filter(negates));
  return siblings.toSorted((a: Member, b: Member): number => +negating.has(b) - +negating.has(a) || order(a, b));
}

function markJsonGap(gap: string): string {
  if (/^[,: ]*$/.test(gap)) return gap;
  return `${gap.startsWith(", ") ? ", " : ""}${CUT}${gap.endsWith(", ") ? ", " : ""}`;
}

/** The JSON around a match in a view, pruned to the match, its path and the scalars of what encloses it. */
export function quoteJson(view: string, match: Span): string {
  const { touched, enclosing, siblings } = survey(view, match);
  const kept: Span[] = [match];
  let room = 2 * MARGIN;
  const keep = (spans: readonly Span[], always: boolean): boolean => {
    let cost = GAP_LENGTH;
    for (const [start, end] of spans)
      cost += end - start - Math.max(0, Math.min(end, match[1]) - Math.max(start, match[0]));
    if (cost > room && !always) return false;
    kept.push(...spans);
    room -= cost;
    return true;
  };
  for (const member of touched) keep(widenScalar(view, member, match), true);
  let outermost: Span = [touched[0]?.start ?? match[0], touched.at(-1)?.end ?? match[1]];
  for (const member of enclosing) {
    if (!keep([...keyOf(view, member), [member.value, member.value + 1], [member.end - 1, member.end]], false)) break;
    outermost = [Math.min(outermost[0], member.start), Math.max(outermost[1], member.end)];
  }
  for (const member of byImportance(view, siblings)) {
    if (room <= GAP_LENGTH) break;
    if (member.start >= outermost[0] && member.end <= outermost[1]) keep(scalarOf(view, member), false);
  }
  return render(view, kept);
}

function render(view: string, kept: readonly Span[]): string {
  let inString = false;
  let next = view.indexOf(DELIMITER);
  const mark = ([start, end]: Span): string => {
    for (; next >= 0 && next < start; next = view.indexOf(DELIMITER, next + 1)) inString = !inString;
    return (inString ? markProseGap : markJsonGap)(view.slice(start, end));
  };
  // Strings are escaped again, so that none can pass for structure.
  return stitch(view, [0, view.length], kept, mark)
    .split(DELIMITER)
    .map((part: string, index: number): string => (index % 2 === 1 ? JSON.stringify(part) : part))
    .join("");
}
