import { basisOf, type Node } from "./world.js";

// The generator's only JSON is an array of flat objects, whose paths are all `*.KEY` and whose item is `*.from`.

const elementsOf = (text?: string): any[] | undefined => (text?.startsWith("[") ? JSON.parse(text) : undefined);
const classOf = (key: string, rule): string => rule.fields?.[`*.${key}`] ?? rule.class;

/** What a result holds, by its rule. `items` is absent if an element lacks its own. */
export function readResult(text: string, rule) {
  const elements = elementsOf(text);
  const keys = elements?.flatMap((element) => Object.keys(element));
  const items = rule.item && elements?.map(({ from }) => from);
  return {
    rule,
    classes: [...new Set(keys?.map((key) => classOf(key, rule)) ?? [rule.class])],
    items: items?.includes(undefined) ? undefined : items,
  };
}

/** One sentence of an event, as a quote of it would be stored. */
export interface Passage {
  event: Node;
  sentence: string;
  text: string;
  class: string;
  basis: string[];
  item?: string;
}

const among = (all: unknown[], place: number, text: string) =>
  [place > 0 && "…", text, place < all.length - 1 && "…"].filter(Boolean).join(", ");

/** In the order in which the gate tries them. */
export function passagesOf(event: Node): Passage[] {
  const { text, rule = { class: event.class } } = event;
  const elements = elementsOf(text);
  if (!elements) return text ? [{ event, sentence: text, text, class: event.class, basis: event.basis }] : [];
  const passages = elements.flatMap((element, place) =>
    Object.entries<string>(element).flatMap(([key, sentence], index, members) => {
      if (key === "from") return [];
      const name = classOf(key, rule);
      const text = `[${among(elements, place, `{${among(members, index, `"${key}": "${sentence}"`)}}`)}]`;
      return {
        event,
        sentence,
        text,
        class: name,
        basis: basisOf(event.parents, name),
        item: rule.item && element.from,
      };
    }),
  );
  return passages.sort((a, b) => String(a.class).localeCompare(b.class));
}
