import {
  endOf,
  maskEach,
  matchAt,
  PLACEHOLDER,
  quotedAt,
  type Secret,
  SHELL_WORD,
  startOfValue,
  UNLIKE_A_WORD,
} from "./mask-values.js";
import { STOP_WORDS } from "./stop-words.js";

/** Between two arguments: spaces, a continued line, or the comma of a JSON array. */
const GAP = String.raw`(?:[ \t]{1,16}(?:\\{1,8}(?:\r?\n|n)[ \t]{0,32})?|",\s{0,64}"|\\", ?\\"|\\{3}", ?\\{3}")`;
/** The `user:` of `user:password`. */
const USER = String.raw`(?:(?<quote>\\{0,15}["'])(?!:))?[^\s:"'\\]{0,128}:`;
/** A pipe, the next command, the next line, or the next member of a JSON object. */
const COMMAND_END = String.raw` \| |&&|; ?[a-z]{1,16} -|(?<!\\)\n|(?<! \\{1,8})\\n|", ?\\{0,15}"\w{1,32}\\{0,15}":`;

/** From a program's name to the end of one of its flags. The search stops where the name recurs, to stay linear. */
function flagOf(names: string, flag: string): string {
  // Unless a flag comes soon, this is prose about the program.
  const call = String.raw`(?:${names})(?:\.exe)?(?=(?:${GAP}[^\s\\]{1,256}){0,2}?${GAP}-)`;
  return String.raw`${call}(?:(?!${COMMAND_END}|\b${call})[^]){0,4096}?(?<=[\s"])${flag}`;
}

/** A short flag means a password only to some programs: `-p` is a port to `ssh`, and parents to `mkdir`. */
const SHORT_FLAGS = [
  flagOf(
    "(?:mysql|mariadb)(?:-?(?:dump|admin|import|check|show|sh|binlog))?|7za?|unrar",
    String.raw`-p(?![\d.]{1,20}:\d)`,
  ),
  flagOf("curl", `(?:-[a-zA-Z]{0,5}[uU]${GAP}?|--(?:proxy-)?user(?:${GAP}|=))${USER}`),
  flagOf("(?:docker|podman|az|oc|cf|registry) login|mongo(?:sh|dump|restore|import|export)?|cqlsh", `-p${GAP}`),
  flagOf("(?:redis|valkey)-cli", `-a${GAP}`),
  flagOf("sqlcmd|bcp|mosquitto_[ps]ub|unzip|zip", `-P${GAP}?`),
  flagOf("ldap(?:search|add|modify|delete|whoami)", `-w${GAP}`),
  flagOf("openssl", "pass:"),
  `sshpass${GAP}-p${GAP}?`,
];
const SHORT_FLAG = new RegExp(String.raw`(?:\b|(?<=\\[nt]))(?:${SHORT_FLAGS.join("|")})`, "g");

const LONG_FLAG = new RegExp(
  String.raw`(?<![\w-])--?(?:[a-z]{1,12}-){0,2}(?:(?<password>(?:store|key)?pass(?:word|wd|phrase)?|pwd)|(?<!(?:page|next|starting|continuation|client)-)token|(?:api|access|secret)-?key|secret)${GAP}`,
  "g",
);

const HAS_FLAG = /(?:^|[\s"`]|\\n)--?[a-zA-Z]/;
const NO_ARGUMENT = /^(?:[-<[|;&(]|\.\.\.|\$[A-Z_]+\W$|pass:|env:|file:|(?:PASSWORD|PASS|TOKEN|KEY|SECRET)$)/;
const ABOUT_A_FLAG = /^(?:flags?|options?|arguments?|parameters?|switch|instead|will|can|may|prompts?)$/;

function argumentAt(text: string, start: number): Secret | null {
  const quoted = quotedAt(text, start);
  const value = startOfValue(SHELL_WORD, text, quoted?.start ?? start);
  if (quoted === null || PLACEHOLDER.test(value) || (!quoted && NO_ARGUMENT.test(value))) return null;
  return quoted ?? { start, end: start + matchAt(SHELL_WORD, text, start).length };
}

function afterShortFlag(text: string, match: RegExpExecArray): Secret | null {
  const quote = match.groups?.quote;
  const start = endOf(match);
  // The quotation mark came before the user's name, so the password may hold spaces.
  const end = quote && quotedAt(text, match.index + match[0].lastIndexOf(quote))?.end;
  const argument = argumentAt(text, start);
  return argument && end && end > start ? { start, end } : argument;
}

function afterLongFlag(text: string, match: RegExpExecArray): Secret | null {
  const value = startOfValue(/[^\s]*/y, text, endOf(match));
  const word = value.replace(/\W.*/, "");
  const isProse = (STOP_WORDS.has(word) || ABOUT_A_FLAG.test(word)) && !UNLIKE_A_WORD.test(value);
  // `--secret` and `--token` also take the name of one.
  const isName = match.groups?.password === undefined && !UNLIKE_A_WORD.test(value) && value.length < 20;
  return isProse || isName ? null : argumentAt(text, endOf(match));
}

/** Masks the passwords on command lines: after `--password` and the like, and after the short flags of known programs. */
export function maskCommands(text: string): string {
  if (!HAS_FLAG.test(text)) return text;
  const masked = maskEach(text, LONG_FLAG, (match) => afterLongFlag(text, match));
  return maskEach(masked, SHORT_FLAG, (match) => afterShortFlag(masked, match));
}
