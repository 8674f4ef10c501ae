import type { GrantInput } from "../api/trust.js";

/** Language for a person to read, edit and act on. Nothing stores it. */
export interface Draft {
  draft: true;
  title: string;
  /** The only part that a model may write. */
  prose: string;
  writtenBy: "model" | "template";
  /** Why a model was given and its prose is not used. */
  discarded?: string;
  /** Counts, ids and times, from the code. */
  facts: { label: string; value: string }[];
  warnings: string[];
  /** All of the above as plain text, headed DRAFT. */
  text: string;
}

export interface GrantDraft extends Draft {
  /** What a person would pass to `trust.grant`. */
  grantInput: GrantInput;
  /** Other known tools that the request might mean. */
  alternatives: string[];
}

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
