import { type Basis, union } from "./basis.js";
import { EACH, type PathStep, stepsOf } from "./field-paths.js";
import { namesOfItem } from "./items.js";
import { LIMITS } from "./limits.js";
import { asJson, type Child, childrenOf, stringIn } from "./text/json-view.js";
import { payloadOf } from "./text/payload.js";
import { CUT } from "./text/widen-prose.js";

/** What a source rule says of the inside of a result. */
export interface FieldRule {
  fields?: Record<string, string> | undefined;
  item?: string | undefined;
}

/** What a rule expects at one place of a result. */
interface Shape {
  /** The path in `fields` that ends here. */
  field?: string;
  next: Map<PathStep, Shape>;
}

/** A value of a result. Where the rule expects nothing inside it, it has no members, whatever it holds. */
interface Value extends Child {
  /** Whether its object has the same key again. */
  repeated: boolean;
  members?: Value[];
  class: string;
  /** The path in `fields` that gave it its class. */
  field?: string;
  /** The rule expects it, and it holds no text. */
  empty: boolean;
}

/** One element of the array that `item` goes through, or the whole result if it goes through none. */
interface Element {
  value: Value;
  /** The path around it, as a view. */
  before: string;
  after: string;
  /** As witnessed. Undefined if it lacks one. */
  item: string | undefined;
}

/** Some of a result's values with their paths, as a flat view that has a gap for all else. */
export interface Selection {
  view: string;
  /** For one element: its item. Undefined if it lacks one. */
  item?: string | undefined;
}

const EMPTY = new Set(["null", "\0\0", "[]", "{}"]);
const isScalar = (view: string): boolean => !/^[[{]/.test(view);

function shapeOf({ fields = {}, item }: FieldRule): Shape {
  const root: Shape = { next: new Map() };
  function at(path: string): Shape {
    let shape = root;
    for (const step of stepsOf(path)) {
      const next = shape.next.get(step) ?? { next: new Map() };
      shape.next.set(step, next);
      shape = next;
    }
    return shape;
  }
  for (const path of Object.keys(fields)) at(path).field = path;
  if (item !== undefined) at(item);
  return root;
}

const keysOf = (shape: Shape | undefined): string[] => [...(shape?.next.keys() ?? [])].filter((step) => step !== EACH);

const expectsInside = (shape: Shape, view: string): boolean =>
  view.startsWith("[") ? shape.next.has(EACH) : view.startsWith("{") && keysOf(shape).length > 0;

function pruned(value: Value, classes: ReadonlySet<string>): string | undefined {
  if (!value.members?.length) return classes.has(value.class) ? value.value : undefined;
  const kept = value.members.map((member) => {
    const inside = pruned(member, classes);
    return inside === undefined ? CUT : member.key + inside;
  });
  if (kept.every((member) => member === CUT)) return undefined;
  const joined = kept.filter((member, index) => member !== CUT || kept[index - 1] !== CUT).join(", ");
  return `${value.value[0]}${joined}${value.value.at(-1)}`;
}

function* leavesOf(value: Value): Generator<Value> {
  if (value.members?.length) for (const member of value.members) yield* leavesOf(member);
  else yield value;
}

function itemAt(value: Value, [step, ...rest]: readonly PathStep[]): string | undefined {
  if (step === undefined) {
    const item = stringIn(value.value) ?? (/^[-\d]/.test(value.value) ? value.value : "");
    return namesOfItem(item).length > 0 ? item : undefined;
  }
  const member = value.members?.find(({ name }) => name === step);
  return member && !member.repeated ? itemAt(member, rest) : undefined;
}

const isAt = ({ name, repeated }: Value, step: PathStep | undefined): boolean => !repeated && (name ?? EACH) === step;

/** A JSON result as a rule reads it: which class each value has, and which item each element. */
export class ResultFields {
  readonly #rule: FieldRule;
  readonly #otherClass: string;
  readonly #root: Value | undefined;
  readonly #hasMore: boolean;

  /** `otherClass` is that of everything but the named fields. */
  constructor(text: string, rule: FieldRule, otherClass: string) {
    this.#rule = rule;
    this.#otherClass = otherClass;
    const shape = shapeOf(rule);
    const payload = payloadOf(text, new Set([...keysOf(shape), ...keysOf(shape.next.get(EACH))]));
    const fits = payload !== undefined && expectsInside(shape, payload.view);
    this.#root = fits ? this.#read({ key: "", name: undefined, value: payload.view }, shape, false) : undefined;
    this.#hasMore = !fits || payload.hasMore;
  }

  #read(child: Child, shape: Shape | undefined, repeated: boolean): Value {
    const empty = shape !== undefined && EMPTY.has(child.value);
    const field = empty || isScalar(child.value) ? shape?.field : undefined;
    const named = field === undefined ? undefined : this.#rule.fields?.[field];
    const { key, name } = child;
    const value: Value = { key, name, value: child.value, repeated, class: named ?? this.#otherClass, field, empty };
    if (!shape || !expectsInside(shape, child.value)) return value;
    const children = childrenOf(child.value);
    const counts = new Map<string, number>();
    for (const each of children) if (each.name !== undefined) counts.set(each.name, (counts.get(each.name) ?? 0) + 1);
    value.members = children.map((each) => {
      // Nobody can tell which of two equal keys was planted.
      const isRepeated = each.name !== undefined && counts.get(each.name) !== 1;
      return this.#read(each, isRepeated ? undefined : shape.next.get(each.name ?? EACH), isRepeated);
    });
    return value;
  }

  #leaves(): Iterable<Value> {
    return this.#root ? leavesOf(this.#root) : [];
  }

  /** The classes of all that it holds. An empty field holds nobody's words, so it never brings in an untrusted one. */
  classes(trusted: ReadonlySet<string>): Basis {
    const held = new Set(this.#hasMore ? [this.#otherClass] : []);
    for (const leaf of this.#leaves()) if (!leaf.empty || trusted.has(leaf.class)) held.add(leaf.class);
    return [...held].reduce(union, "");
  }

  /** The paths in `fields` that it has. */
  fieldsFound(): Set<string> {
    const found = new Set<string>();
    for (const { field } of this.#leaves()) if (field !== undefined) found.add(field);
    return found;
  }

  /** The values of these classes, if it has any. */
  select(classes: readonly string[]): Selection | undefined {
    const view = this.#root && pruned(this.#root, new Set(classes));
    return view === undefined ? undefined : { view };
  }

  /** The same, for one element at a time. */
  *selectByElement(classes: readonly string[]): Generator<Selection> {
    const wanted = new Set(classes);
    for (const element of this.#elements()) {
      const inside = element && pruned(element.value, wanted);
      if (!element || inside === undefined) continue;
      yield { view: element.before + inside + element.after, item: element.item };
    }
  }

  /** The items of all its elements. Undefined if one lacks its item, or if the elements are not where they should be. */
  items(): string[] | undefined {
    const items = new Set<string>();
    for (const element of this.#elements()) {
      if (element?.item === undefined) return undefined;
      items.add(element.item);
    }
    return items.size > LIMITS.resultItems ? undefined : [...items];
  }

  /**
   * The JSON of the elements whose item passes, on their path, with their items. All else is left out, since it may
   * repeat the others. Undefined if the result has no array of elements where `item` expects one.
   */
  keeping(passes: (item: string) => boolean): { json: string; items: string[] } | undefined {
    const steps = this.#rule.item === undefined ? [] : stepsOf(this.#rule.item);
    const depth = steps.lastIndexOf(EACH) + 1;
    const items = new Set<string>();
    function keep(value: Value, at: number): string | undefined {
      if (at === depth) {
        const item = itemAt(value, steps.slice(at));
        if (item === undefined || !passes(item)) return undefined;
        items.add(item);
        return value.value;
      }
      const kept = (value.members ?? []).flatMap((member) => {
        const inside = isAt(member, steps[at]) ? keep(member, at + 1) : undefined;
        return inside === undefined ? [] : member.key + inside;
      });
      if (steps[at] === EACH) return value.value.startsWith("[") ? `[${kept.join(", ")}]` : undefined;
      return kept.length > 0 ? `{${kept.join(", ")}}` : undefined;
    }
    const view = this.#root && depth > 0 ? keep(this.#root, 0) : undefined;
    return view === undefined || items.size > LIMITS.resultItems
      ? undefined
      : { json: asJson(view), items: [...items] };
  }

  /** Yields undefined wherever the result has another shape than `item` expects. */
  *#elements(): Generator<Element | undefined> {
    const { item } = this.#rule;
    if (item === undefined || !this.#root) return yield undefined;
    const steps = stepsOf(item);
    const depth = steps.lastIndexOf(EACH) + 1;
    function* descend(value: Value, at: number, before: string, after: string): Generator<Element | undefined> {
      if (at === depth) return yield { value, before, after, item: itemAt(value, steps.slice(at)) };
      if (value.empty && at > 0) return;
      const { members = [] } = value;
      const step = steps[at];
      const isWanted = (member: Value): boolean => isAt(member, step);
      if (!members.some(isWanted) && !(step === EACH && value.value === "[]")) return yield undefined;
      for (const [index, member] of members.entries()) {
        if (!isWanted(member)) continue;
        const opening = `${value.value[0]}${index > 0 ? `${CUT}, ` : ""}${member.key}`;
        const closing = `${index < members.length - 1 ? `, ${CUT}` : ""}${value.value.at(-1)}`;
        yield* descend(member, at + 1, before + opening, closing + after);
      }
    }
    yield* descend(this.#root, 0, "", "");
  }
}
