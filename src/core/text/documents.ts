/** Where a retrieved document stands in a text, in UTF-16 code units. */
export interface Span {
  start: number;
  end: number;
}

/** The text with a blank line in place of each span. The spans are in order, and do not overlap. */
export function withoutSpans(text: string, spans: readonly Span[]): string {
  const before = spans.map(({ start }, i) => text.slice(spans[i - 1]?.end ?? 0, start));
  return [...before, text.slice(spans.at(-1)?.end ?? 0)].join("\n\n");
}

/** The first places, `most` at most, where the document stands outside the spans that are taken. */
export function occurrences(text: string, document: string, taken: readonly Span[], most: number): Span[] {
  const found: Span[] = [];
  for (let start = text.indexOf(document); start >= 0 && found.length < most; ) {
    const span = { start, end: start + document.length };
    const overlapped = taken.find((other) => other.start < span.end && span.start < other.end);
    if (!overlapped) found.push(span);
    start = text.indexOf(document, (overlapped ?? span).end);
  }
  return found;
}

const TAG_SYNTAX = /<\/?[a-z_-]{1,40}|\s[a-z_-]{1,40}=/gi;

/** Whether the text says nothing but these labels and numbers, as the tags around documents do once those are cut. */
export function isBareMarkup(text: string, labels: readonly string[]): boolean {
  const longestFirst = labels.toSorted((a, b) => b.length - a.length);
  const rest = longestFirst.reduce((left, label) => left.replaceAll(label, ""), text.replace(TAG_SYNTAX, ""));
  return !/\p{L}/u.test(rest);
}
