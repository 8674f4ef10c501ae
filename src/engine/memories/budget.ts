import { provisionalApart } from "../../core/provisional.js";
import { passageIn, passageText } from "../../core/text/passage.js";
import { startOfPart } from "../embeddings/texts.js";
import type { Found } from "./views.js";

/** A longer memory that does not fit is given as a passage of about this length. */
const PASSAGE_LENGTH = 600;
const SHORTEST_PASSAGE = 100;

const lengthOf = ({ content }: Found): number => content?.length ?? 0;

const shownLength = (memory: Found): number =>
  memory.passage ? passageText(memory.content as string, memory.passage).length : lengthOf(memory);

function asPassage(memory: Found, query: string, length: number): Found {
  const content = memory.content as string;
  const nearest = memory.part === undefined ? 0 : startOfPart(content, memory.excerpt, memory.part);
  return { ...memory, passage: passageIn(content, query, length, nearest) };
}

/** The hits that fit, in order. A long one stays whole only if that leaves room for those after it. */
function fitting(found: Found[], query: string, budget: number): Found[] {
  const least = (memory: Found): number => Math.min(lengthOf(memory), PASSAGE_LENGTH);
  let left = budget;
  let reserved = found.reduce((sum, memory) => sum + least(memory), 0);
  return found.flatMap((memory) => {
    reserved -= least(memory);
    const isCut = lengthOf(memory) > Math.max(PASSAGE_LENGTH, left - reserved) && left >= SHORTEST_PASSAGE;
    const shown = isCut ? asPassage(memory, query, Math.min(PASSAGE_LENGTH, left)) : memory;
    const length = shownLength(shown);
    if (length > left) return [];
    left -= length;
    return shown;
  });
}

/** The hits that fit. Provisional notes get what the others leave, so they never shorten one. */
export function withinBudget(found: Found[], query: string, budget = Infinity): Found[] {
  const [others, provisional] = provisionalApart(found);
  const first = fitting(others, query, budget);
  const left = first.reduce((rest, memory) => rest - shownLength(memory), budget);
  return [...first, ...fitting(provisional, query, left)];
}
