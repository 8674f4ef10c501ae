/** A key with a colon is an address that a program made, as a LangGraph store does, where `a_b` is not `a-b`. */
export const isExactKey = (key: string): boolean => key.includes(":");

/** The form in which keys are compared: a model writes `home_city` one day and `home-city` the next. */
export const canonicalKey = (key: string): string => (isExactKey(key) ? key : key.replaceAll("_", "-"));

export const isSameKey = (a: string | null | undefined, b: string | null | undefined): boolean =>
  Boolean(a && b && canonicalKey(a) === canonicalKey(b));

/** How else a model may have written this key, the given spelling first. */
export const spellingsOf = (key: string): string[] =>
  isExactKey(key) ? [key] : [...new Set([key, canonicalKey(key), key.replaceAll("-", "_")])];
