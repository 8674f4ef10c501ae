import type { Span } from "./fold.js";
import { asJson, DELIMITER, eachMember, type Member, stringOf } from "./json-view.js";
import { CUT, type Extent, keepStart, MARGIN, markProseGap, stitch, widenProse } from "./widen-prose.js";

/** What the ", …, " between two kept members costs. */
const GAP_LENGTH = 5;
const LONG_KEY = 80;
const LONG_SCALAR = 160;
/** A string of up to this length is one value. A longer one is prose. */
const SHORT_STRING = 60;
const MAX_LEVELS = 64;

/** What a quote takes besides its words. */
export interface Widening {
  extent: Extent;
  /** The fields that come with a JSON value. */
  fields: readonly string[];
}

interface Surroundings {
  /** Scalars that the match touches and does not cover. */
  readonly touched: Member[];
  /** Objects and arrays that it touches and does not cover, innermost first. */
  readonly enclosing: Member[];
  /** The members of those that have one of the wanted names. */
  readonly named: Member[];
}

const nameOf = (view: string, { start, value }: Member): string =>
  value === start ? "" : view.slice(start + 1, value - 3).toLowerCase();

function survey(view: string, [from, to]: Span, names: ReadonlySet<string>): Surroundings {
  const found: Surroundings = { touched: [], enclosing: [], named: [] };
  const { touched, enclosing, named } = found;
  eachMember(view, (member: Member): void => {
    const overlaps = member.start < to && member.end > from;
    if (!overlaps) {
      while ((named.at(-1)?.start ?? -1) > member.start) named.pop();
    } else if (member.start < from || member.end > to) {
      if (member.scalar) touched.push(member);
      else if (enclosing.length < MAX_LEVELS) enclosing.push(member);
    }
    const fits = member.scalar || member.end - member.value <= LONG_SCALAR;
    if (fits && (member.scalar || !overlaps) && names.has(nameOf(view, member))) named.push(member);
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

/** A scalar that the match touches: a long string is widened as prose. */
function widenScalar(view: string, member: Member, [from, to]: Span, extent: Extent): Span[] {
  const inside = stringOf(view, member);
  if (inside === null || to <= inside[0] || from >= inside[1]) return scalarOf(view, member);
  const [start, end] = inside;
  if (end - start <= SHORT_STRING) return scalarOf(view, member);
  const match: Span = [Math.max(from, start) - start, Math.min(to, end) - start];
  const { kept } = widenProse(view.slice(start, end), match, extent, MARGIN * 0.75);
  const words = kept.map(([a, b]: Span): Span => [start + a, start + b]);
  return [...keyOf(view, member), [member.value, start], ...words, [end, member.end]];
}

function markJsonGap(gap: string): string {
  if (/^[,: ]*$/.test(gap)) return gap;
  return `${gap.startsWith(", ") ? ", " : ""}${CUT}${gap.endsWith(", ") ? ", " : ""}`;
}

/**
 * The JSON around a match in a view, pruned to the match, its path and the wanted fields, each from the innermost
 * object that has it. Further matches are members of the same object as the first.
 */
export function quoteJson(view: string, matches: readonly [Span, ...Span[]], { extent, fields }: Widening): string {
  const [match] = matches;
  const names = new Set(fields.map((field: string): string => field.toLowerCase()));
  const { touched, enclosing, named } = survey(view, match, names);
  const kept: Span[] = [...matches];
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
  for (const member of touched) keep(widenScalar(view, member, match, extent), true);
  let outermost: Span = [touched[0]?.start ?? match[0], touched.at(-1)?.end ?? match[1]];
  for (const member of enclosing) {
    if (!keep([...keyOf(view, member), [member.value, member.value + 1], [member.end - 1, member.end]], false)) break;
    outermost = [Math.min(outermost[0], member.start), Math.max(outermost[1], member.end)];
  }
  for (const member of named.sort((a: Member, b: Member): number => b.depth - a.depth)) {
    const inside = member.start >= outermost[0] && member.end <= outermost[1];
    if (inside && names.delete(nameOf(view, member)) && !touched.includes(member)) keep(scalarOf(view, member), true);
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
  return asJson(stitch(view, [0, view.length], kept, mark));
}
