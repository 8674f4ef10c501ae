import { type Basis, classesOf, union } from "./basis.js";
import type { SeenEvent } from "./context.js";
import type { RevokedBy } from "./lineage.js";
import { type FieldRule, ResultFields, type Selection } from "./result-fields.js";
import { type Evidence, occurrenceIn, type Wording } from "./text/quote.js";

/** How a result was read when it was witnessed, if its rule had `fields` or `item`. */
export interface Layout extends FieldRule {
  /** The classes of all that it holds. */
  classes: Basis;
}

export const parseLayout = (stored: string | null): Layout | undefined =>
  stored === null ? undefined : (JSON.parse(stored) as Layout);

/** What an event takes from its context and parents. Every part of it takes that too. */
export interface Inherited {
  basis: Basis;
  revokedBy: RevokedBy;
}

/** What is needed of an event to take it apart. */
export type Result = Pick<SeenEvent, "class" | "basis" | "layout" | "inherited" | "evidence">;

/**
 * An event as a quote or an argument sees it. For a result with a layout, that is only some of its values: `evidence`
 * holds those and no others, so that nothing found in it can be widened into another class or element.
 */
export type Part<Event extends Result = SeenEvent> = Event & { evidence: Evidence };

/** The classes that speak in an event, or in a part of one. */
export const classesIn = ({ layout, class: own }: Pick<SeenEvent, "layout" | "class">): Basis =>
  layout?.classes ?? own ?? "";

const fieldsOf = (event: Result): ResultFields =>
  new ResultFields((event.evidence as Evidence).text, event.layout as Layout, event.class as string);

/** By a result's text, and then by their classes. They go when the text does. */
const selections = new WeakMap<Evidence, Map<Basis, Evidence | undefined>>();

/** One for each class, and one for the trusted ones together, so that a quote of two of those stays trusted. */
function partsByClass<Event extends Result>(event: Part<Event>, trusted: ReadonlySet<string>): Part<Event>[] {
  const held = classesOf(classesIn(event));
  const together = held.filter((each) => trusted.has(each));
  const known = selections.get(event.evidence) ?? new Map<Basis, Evidence | undefined>();
  selections.set(event.evidence, known);
  let fields: ResultFields | undefined;
  return [...held, ...(together.length > 1 ? [together.join(",")] : [])].flatMap((classes) => {
    if (!known.has(classes)) {
      fields ??= fieldsOf(event);
      const selection = fields.select(classesOf(classes));
      known.set(classes, selection && event.evidence.part(selection.view));
    }
    const evidence = known.get(classes);
    const basis = union(event.inherited?.basis ?? "", classes);
    return evidence ? { ...event, evidence, basis, layout: { ...event.layout, classes } } : [];
  });
}

const hasText = <Event extends Result>(event: Event): event is Part<Event> => event.evidence !== undefined;

/** Every text that `partsWhere` may test. A part has only a gap between words that the whole keeps far apart. */
export function textsOf(event: Result, trusted: ReadonlySet<string>): Evidence[] {
  if (!hasText(event)) return [];
  return [event, ...(event.layout ? partsByClass(event, trusted) : [])].map(({ evidence }) => evidence);
}

/** The parts that pass a test. If none does, the whole event, with all its classes, if that does. */
export function partsWhere<Event extends Result>(
  event: Event,
  trusted: ReadonlySet<string>,
  test: (text: Evidence) => boolean,
): Part<Event>[] {
  if (!hasText(event)) return [];
  const parts = event.layout ? partsByClass(event, trusted).filter(({ evidence }) => test(evidence)) : [];
  return parts.length === 0 && test(event.evidence) ? [event] : parts;
}

type Element = Selection & { evidence?: Evidence };

/** By a part's text. Quotes of one result come in a row, but no cache counts these bytes, so they are held weakly. */
const elements = new WeakMap<Evidence, WeakRef<Element[]>>();

function elementsOf(event: SeenEvent, part: Part): Element[] {
  const known = elements.get(part.evidence)?.deref();
  if (known) return known;
  const read = [...fieldsOf(event).selectByElement(classesOf(classesIn(part)))];
  elements.set(part.evidence, new WeakRef(read));
  return read;
}

/** A part as each of its elements that holds these words. The part itself, if no single element does. */
export function* elementsHolding(event: SeenEvent, part: Part, wording: Wording): Generator<Part> {
  let found = false;
  if (event.layout?.item !== undefined) {
    for (const element of elementsOf(event, part)) {
      element.evidence ??= (event.evidence as Evidence).part(element.view);
      const { evidence, item } = element;
      if (occurrenceIn(evidence, wording) !== "quote") continue;
      found = true;
      yield { ...part, evidence, item };
    }
  }
  if (!found) yield part;
}
