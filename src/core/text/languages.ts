import { stemmer as arabic } from "@orama/stemmers/arabic";
import { stemmer as dutch } from "@orama/stemmers/dutch";
import { stemmer as french } from "@orama/stemmers/french";
import { stemmer as german } from "@orama/stemmers/german";
import { stemmer as greek } from "@orama/stemmers/greek";
import { stemmer as hindi } from "@orama/stemmers/indian";
import { stemmer as italian } from "@orama/stemmers/italian";
import { stemmer as portuguese } from "@orama/stemmers/portuguese";
import { stemmer as russian } from "@orama/stemmers/russian";
import { stemmer as spanish } from "@orama/stemmers/spanish";
import { stemmer as swedish } from "@orama/stemmers/swedish";
import { stemmer as turkish } from "@orama/stemmers/turkish";

type Stemmer = (word: string) => string;

const BY_SCRIPT: readonly [script: RegExp, stem: Stemmer][] = [
  [/^\p{sc=Cyrillic}+$/u, russian],
  [/^\p{sc=Arabic}+$/u, arabic],
  [/^\p{sc=Greek}+$/u, greek],
  [/^\p{sc=Devanagari}+$/u, hindi],
];

/** The stem of a word whose script tells its language. */
export const stemByScript = (word: string): string | undefined =>
  BY_SCRIPT.find(([script]) => script.test(word))?.[1](word);

/** A language in the Latin script, other than English. */
export interface Language {
  /** Takes a word in lower case, with its accents. */
  stem: Stemmer;
  /** Whether it writes a compound as one word. */
  compounds?: true;
  /** The function words that tell it from English. */
  own: string;
  /** Those that are also English words or names, and so are no sign of it. */
  shared: string;
}

/** The stemmers' package has none for Polish, so this takes off the endings of its nouns and adjectives. */
const polish: Stemmer = (word) =>
  word.replace(/(?<=.{3})(?:ami|ach|owi|ego|emu|ych|iem|ie|em|om|ów|ej|ym|[aąeęiouy])$/, "");

export const LANGUAGES: readonly Language[] = [
  {
    stem: german,
    compounds: true,
    own: `der das dem des ein eine einen einem einer eines und oder aber ich du er sie es wir ihr mich mir dich dir sich
      uns mein meine meinen meinem meiner dein deine sein seine ihre ist sind bist habe hast haben hatte wird werden
      wurde zu zum zur mit von vom für auf aus bei nach über um ins auch dass wenn wie wo wer wann warum welche diese
      dieser dieses sehr noch nicht ihm ihn ihnen ihren ihrem unser unsere euch kein keine waren kann können durch
      gegen ohne unter vor beim dann denn doch nur schon weil ob hier`,
    shared: "die den bin war hat im in an am was so also als man",
  },
  {
    stem: french,
    own: `le les un une des du de la et ou je tu il elle nous vous ils elles mes ses sa est suis sont ai ont avec dans
      sur au aux ce cette ces que qui quel quelle où à ne pas en se`,
    shared: "a as on ma me mon ton son ta pour par y j l d qu",
  },
  {
    stem: spanish,
    own: `el la los las un una unos unas de del al que qué cuál dónde cómo yo tú él mi mis tu su sus es está estoy tengo
      tiene en por para se lo muy pero`,
    shared: "a o y me con son soy",
  },
  {
    stem: italian,
    own: `il lo la gli le un una uno di del della dei delle da dal nel nella al alla che è io tu lui mio miei tuo suo sua
      sono ho hai ha abbiamo mi si ma sul`,
    shared: "a e i o in con per mia come dove",
  },
  {
    stem: portuguese,
    own: `os um uma de da dos das na nos nas ao que qual onde é eu você ele ela meu minha meus minhas seu sua sou está
      estou tenho tem em por para se mas não`,
    shared: "a as o e do no me com",
  },
  {
    stem: dutch,
    compounds: true,
    own: `de het een en ik je jij hij zij wij ze mijn jouw zijn heb hebt heeft hebben op voor naar aan bij uit dat dit
      deze wat waar hoe ook maar niet te`,
    shared: "in is of we was ben van met die",
  },
  {
    stem: swedish,
    compounds: true,
    own: "och att det ett en jag du hon vi är har hade på av för från som mitt mina inte vad hur när",
    shared: "i den de han min med till var om men",
  },
  {
    stem: turkish,
    own: "bir ve bu şu için ile çok benim senin onun biz siz bana beni mi mı mu mü ne nerede nasıl ama gibi daha de da",
    shared: "o ben sen var",
  },
  {
    stem: polish,
    own: "na się że jest jestem są mój moja moje mnie mi od dla ze po czy gdzie jak oraz nie w z",
    shared: "i a o do to ja ty ma mam co ale",
  },
];

export interface FunctionWord {
  /** The languages that have it. */
  languages: Language[];
  /** Whether it shows that a text is not English. */
  telling: boolean;
}

function functionWords(): ReadonlyMap<string, FunctionWord> {
  const words = new Map<string, FunctionWord>();
  for (const language of LANGUAGES) {
    for (const list of [language.own, language.shared]) {
      for (const word of list.split(/\s+/)) {
        const known = words.get(word) ?? { languages: [], telling: false };
        words.set(word, { languages: [...known.languages, language], telling: known.telling || list === language.own });
      }
    }
  }
  return words;
}

export const FUNCTION_WORDS = functionWords();
