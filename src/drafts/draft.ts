import type { Draft } from "../api/drafts.js";

export type Prose = Pick<Draft, "prose" | "writtenBy" | "discarded">;

const oneLine = (text: string): string => text.replace(/\s+/g, " ");

export const listed = (names: readonly string[]): string => new Intl.ListFormat("en").format(names);

/** A fact with no value is left out. */
export function compose(
  title: string,
  prose: Prose,
  stated: Record<string, string | null | undefined>,
  warnings: string[] = [],
): Draft {
  const facts = Object.entries(stated).flatMap(([label, value]) => (value ? { label, value: oneLine(value) } : []));
  const text = [
    `DRAFT (written by a ${prose.writtenBy}; check it before you act on it)`,
    oneLine(title),
    // One paragraph, so that a model cannot lay out lines that pass for the facts below.
    oneLine(prose.prose),
    `From the store:\n${facts.map(({ label, value }) => `- ${label}: ${value}`).join("\n")}`,
    ...warnings.map((warning) => `Warning: ${oneLine(warning)}`),
  ].join("\n\n");
  return { draft: true, title, ...prose, facts, warnings, text };
}
