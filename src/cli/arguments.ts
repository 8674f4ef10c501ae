import { CustodyError } from "../core/errors.js";

/** What a group of commands does when it is named alone. Each of these only reads. */
const DEFAULTS = new Map([
  ["policy", "show"],
  ["trust", "list"],
  ["review", "list"],
  ["incident", "list"],
  ["actions", "list"],
  ["token", "list"],
]);

const COMMON_OPTION = /^--(store|policy|actor|json)(?==|$)/;

const isHelp = (word: string): boolean => word === "--help" || word === "-h";

/** Fills in a group's default command. Commander's own would take a misspelled command for its argument. */
export function completed(words: string[]): string[] {
  const [name = "", next] = words;
  const early = COMMON_OPTION.exec(name)?.[0];
  if (early) throw new CustodyError("invalid-input", `Put ${early} after the command: custody COMMAND ${early} ...`);
  const usual = DEFAULTS.get(name);
  const isAlone = next === undefined || (next.startsWith("-") && !isHelp(next));
  return usual && isAlone ? [name, usual, ...words.slice(1)] : words;
}
