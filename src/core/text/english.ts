import { stemmer } from "stemmer";
import { STOP_WORDS } from "./stop-words.js";

/** Each base form, then its irregular forms. Those that are mostly other words are left out: "left", "rose", "bit". */
const IRREGULAR = `become became, begin began begun, bite bitten, blow blew blown, break broke broken, bring brought,
  build built, buy bought, catch caught, choose chose chosen, come came, deal dealt, dig dug, draw drew drawn,
  dream dreamt, drink drank drunk, drive drove driven, eat ate eaten, fall fell fallen, feed fed, feel felt,
  fight fought, find found, fly flew flown flies, forget forgot forgotten, forgive forgave forgiven, freeze froze frozen,
  get got gotten, give gave given, go went gone goes, grow grew grown, hang hung, hear heard, hide hid hidden, hold held,
  keep kept, know knew known, learn learnt, lend lent, lose lost, make made, mean meant, meet met, pay paid,
  ride rode ridden, run ran, say said, see saw seen, seek sought, sell sold, send sent, shake shook shaken, shoot shot,
  show shown, sing sang sung, sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen,
  swim swam swum, take took taken, teach taught, tell told, think thought, throw threw thrown, understand understood,
  wake woke woken, wear wore worn, win won, write wrote written,
  child children, grandchild grandchildren, foot feet, goose geese, half halves, knife knives, man men, mouse mice,
  shelf shelves, tooth teeth, wife wives, wolf wolves, woman women`;

const BASE_FORMS: ReadonlyMap<string, string> = new Map(
  IRREGULAR.split(",").flatMap((entry) => {
    const [base, ...forms] = entry.trim().split(" ");
    return forms.map((form): [string, string] => [form, base as string]);
  }),
);

/** Porter's stem of a word in lower case. Any word that is not plain a to z stays as it is. */
export function englishStem(word: string): string {
  if (!/^[a-z]{3,}$/.test(word)) return word;
  const stem = stemmer(BASE_FORMS.get(word) ?? word);
  // Porter's rules would make "use" and "US" one term, and keep "allergy" apart from "allergic".
  return stem === "us" ? "use" : stem.replace(/(?<=.{4}(?:g|m|ph))i$/, "");
}

const EVERYDAY_STEMS: ReadonlySet<string> = new Set(
  `not no yes ok okay please thanks thank hi hello hey sorry sure it can will may must cant dont doesnt didnt isnt wont
  up down out off over under after before between through around again back away now today still already ever never
  always often usually really quite only even much many more most less few all each every both other another same own
  one two first second last next new old good best better bad great nice big small long short little high low right
  different difference thing something anything everything nothing someone anyone way kind sort lot bit part point
  time day get give go come make take put keep let use try want need like know think see look find show tell say ask
  mean help explain remember mention talk discuss start happen seem`
    .split(/\s+/)
    .map(englishStem),
);

/** Whether a term turns up on any subject, so that sharing it says little about a text. */
export const isEveryday = (term: string): boolean => EVERYDAY_STEMS.has(term) || STOP_WORDS.has(term);
