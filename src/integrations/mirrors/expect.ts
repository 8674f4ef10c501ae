import { CustodyError } from "../../core/errors.js";

/** Refuses the wrong object now, and not at the first write in the background. */
export function expectMethods(value: unknown, methods: readonly string[], fix: string): void {
  const missing = methods.find((method) => typeof Object(value)[method] !== "function");
  if (missing) throw new CustodyError("invalid-input", `${fix} This has no method ${missing}.`);
}
