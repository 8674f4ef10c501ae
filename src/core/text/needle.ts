import { fold } from "./fold.js";
import { gramProbes } from "./grams.js";
import { Pattern } from "./words.js";

const ESCAPE = /\\(?:u([0-9a-f]{4})|([nrt])|(['\\/]))/g;
const JSON_PUNCTUATION = /' ?[:,\]}]|[[{:,] ?'|\[ ?[-\d]/;
const MAX_UNESCAPES = 3;

/** A folded text without the spaces that JSON leaves to taste. */
export function tighten(folded: string): string {
  return folded.replace(/ (?=[{}[\]:,])|(?<=[{}[\]:,]) /g, "");
}

function unescaped(folded: string): string {
  const decoded = folded.replace(ESCAPE, (_: string, hex?: string, space?: string, plain?: string): string =>
    hex ? String.fromCharCode(Number.parseInt(hex, 16)) : space ? " " : (plain as string),
  );
  // A view sets JSON from inside a string in place, without the quotation marks around it.
  return fold(decoded).replace(/(: ?)'(?=\[ ?[{']|\{ ?')|(?<=[}\]])'(?= ?[,}\]]|$)/g, "$1");
}

/** Folded content, with all that looking for it needs and that does not depend on the event. */
export class Needle {
  readonly folded: string;
  readonly probes: number[];
  /** The content as it stands, then with JSON escapes decoded. Empty if it has no letter or digit. */
  readonly exact: Pattern[] = [];
  /** The same tightened, where it looks like JSON. */
  readonly tight: Pattern[] = [];

  constructor(folded: string) {
    this.folded = folded;
    // Up to the first escape, all spellings have the same letters.
    this.probes = gramProbes(folded.split("\\", 1)[0] as string);
    if (folded.includes("\0")) return;
    let spelling = folded;
    for (let round = 0; round <= MAX_UNESCAPES && /[\p{L}\p{N}]/u.test(spelling); round++) {
      this.exact.push(new Pattern(spelling));
      if (JSON_PUNCTUATION.test(spelling) || /^'.*'$/s.test(spelling)) this.tight.push(new Pattern(tighten(spelling)));
      if (!spelling.includes("\\")) break;
      spelling = unescaped(spelling);
      if (spelling.includes("\0")) break;
    }
  }
}

let last = new Needle("");

/** One content is looked for in every event of a conversation in turn, so the last needle is kept. */
export function needleFor(folded: string): Needle {
  if (last.folded !== folded) last = new Needle(folded);
  return last;
}
