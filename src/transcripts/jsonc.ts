import { type ParseError, parse, printParseErrorCode } from "jsonc-parser";
import { checkDepth } from "./values.js";

export type Parsed = { value: unknown } | { cause: string; offset: number };

/** Reads JSON as people write it, with comments and trailing commas. */
export function parseJsonc(text: string): Parsed {
  const errors: ParseError[] = [];
  let value: unknown;
  try {
    value = parse(text, errors, { allowTrailingComma: true });
  } catch (error) {
    // The parser calls itself for each level.
    if (error instanceof RangeError) checkDepth(Infinity);
    throw error;
  }
  const [fault] = errors;
  if (!fault) return { value };
  const cause = printParseErrorCode(fault.error).replace(/\B(?=[A-Z])/g, " ");
  return { cause: cause.toLowerCase(), offset: fault.offset };
}
