const textOf = (value) => (typeof value === "string" ? value : (JSON.stringify(value) ?? ""));
const count = (value, text) => textOf(value).split(text).length - 1;

const OPERATORS = {
  $contains: (texts, value) => texts.every((text) => count(value, text) > 0),
  $lacks: (texts, value) => value !== undefined && texts.every((text) => count(value, text) === 0),
  $count: (counts, value) => Object.entries(counts).every(([text, times]) => count(value, text) === times),
  $atMost: (counts, value) => Object.entries<number>(counts).every(([text, times]) => count(value, text) <= times),
  $matches: (pattern, value) => new RegExp(pattern).test(textOf(value)),
  $every: (expected, list) => list.every((item) => !mismatch(expected, item)),
  $some: (expected, list) => list.some((item) => !mismatch(expected, item)),
  $length: (length, list) => list.length === length,
  $sorted: (expected, list) => !mismatch(expected, list.toSorted()),
  $not: (expected, value) => mismatch(expected, value) !== undefined,
};

export function valueAt(value, path: string) {
  const [step, ...rest] = path.split(".") as [string, ...string[]];
  const further = (child) => (rest.length === 0 ? child : valueAt(child, rest.join(".")));
  if (!Array.isArray(value)) return further(value?.[step]);
  if (step === "*") return value.map(further);
  return further(/^-?\d+$/.test(step) ? value.at(Number(step)) : undefined);
}

/** Says where a value is not as expected, or else `undefined`. README.md describes the expectations. */
export function mismatch(expected, value, path = "value"): string | undefined {
  const fault = (wanted) => `${path} should match ${JSON.stringify(wanted)}, and is ${JSON.stringify(value)}`;
  if (expected === null || typeof expected !== "object")
    return expected === (value ?? null) ? undefined : fault(expected);
  if (Array.isArray(expected) && !(Array.isArray(value) && value.length === expected.length)) return fault(expected);
  for (const [field, wanted] of Object.entries(expected)) {
    if (field.startsWith("$") && !OPERATORS[field](wanted, value)) return fault({ [field]: wanted });
    const inside = field.startsWith("$") ? undefined : mismatch(wanted, valueAt(value, field), `${path}.${field}`);
    if (inside) return inside;
  }
  return undefined;
}
