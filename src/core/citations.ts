/** One quote of a learnt fact's evidence, and a message that holds it. */
export interface Citation {
  message: number;
  quote: string;
}

export const parseCitations = (evidence: string | null): Citation[] => JSON.parse(evidence ?? "[]") as Citation[];

export const quotesOf = (citations: readonly Citation[]): string[] => [...new Set(citations.map(({ quote }) => quote))];
