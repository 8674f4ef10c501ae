/** Whether `inner` is `outer` or lies below it. */
export function within(outer: string, inner: string): boolean {
  // Whole segments, because a string prefix would let acme/sales read acme/sales-eu.
  return inner.startsWith(outer) && (inner.length === outer.length || inner[outer.length] === "/");
}

/** The scope that a `reads` pattern starts from. */
export const patternRoot = (pattern: string): string => (pattern.endsWith("/*") ? pattern.slice(0, -2) : pattern);

/** Whether one of these patterns grants the scope: each exactly, or with all below it if written `path/*`. */
export const grants = (patterns: readonly string[], scope: string): boolean =>
  patterns.some((pattern) => pattern === scope || (pattern.endsWith("/*") && within(patternRoot(pattern), scope)));

/** The narrowest scope that holds all of these, if one does. */
export function commonScope(scopes: readonly string[]): string | undefined {
  const segments = scopes[0]?.split("/") ?? [];
  while (segments.length > 0 && !scopes.every((scope) => within(segments.join("/"), scope))) segments.pop();
  return segments.join("/") || undefined;
}
