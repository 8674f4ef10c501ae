/** RFC 8785 JSON. Properties that are `undefined` are left out, as `JSON.stringify` leaves them. */
export function canonicalJson(value: unknown): string {
  // The native serializer is several times faster, and is exact whenever the keys are already in order.
  return isOrdered(value) ? JSON.stringify(value) : serializeSorted(value as object);
}

function isOrdered(value: unknown): boolean {
  if (typeof value !== "object" || value === null) {
    if (typeof value === "number" && !Number.isFinite(value)) throw new RangeError(`JSON cannot hold ${value}.`);
    return true;
  }
  if (Array.isArray(value)) return value.every(isOrdered);
  let previous = "";
  for (const key in value) {
    if (key < previous || !isOrdered((value as Record<string, unknown>)[key])) return false;
    previous = key;
  }
  return true;
}

function serializeSorted(value: object): string {
  if (Array.isArray(value)) return `[${value.map((item) => canonicalJson(item ?? null)).join(",")}]`;
  let members = "";
  for (const key of Object.keys(value).sort()) {
    const member = (value as Record<string, unknown>)[key];
    if (member !== undefined) members += `,${JSON.stringify(key)}:${canonicalJson(member)}`;
  }
  return `{${members.slice(1)}}`;
}
