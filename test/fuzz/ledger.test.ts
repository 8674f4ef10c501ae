import fc from "fast-check";
import { expect, test } from "vitest";
import { canonicalJson } from "../../src/core/canonical.js";
import { leafHash, nodeHash } from "../../src/ledger/merkle.js";
import { formatTreeHead, generateSigningKey, openNote, parseSigner, parseTreeHead } from "../../src/ledger/notes.js";
import { consistencyPath, inclusionPath, verifyConsistency, verifyInclusion } from "../../src/ledger/proofs.js";
import { edited, mutated, outcomeOf, runs } from "./mutations.js";

const KEY = generateSigningKey();
const signer = parseSigner(KEY);
const head = { origin: "example.com/log", size: 12, root: leafHash("root") };
const note = signer.sign(formatTreeHead(head));

test("canonical JSON is what sorting every object's keys gives", () => {
  const slowly = (value) => {
    if (Array.isArray(value)) return `[${value.map(slowly)}]`;
    if (typeof value !== "object" || value === null) return JSON.stringify(value);
    const keys = Object.keys(value).sort();
    return `{${keys.map((key) => `${JSON.stringify(key)}:${slowly(value[key])}`)}}`;
  };
  const keys = fc.oneof(fc.constantFrom("", "9", "10", "__proto__", "toJSON", "\uffff"), edited("a"));
  const values = fc.dictionary(keys, fc.oneof(fc.jsonValue(), fc.dictionary(keys, fc.jsonValue({ maxDepth: 1 }))));
  for (const value of fc.sample(values, runs(500))) expect(canonicalJson(value)).toBe(slowly(value));
});

test("a damaged note or verifier key never opens to other text", () => {
  for (const text of fc.sample(edited(note), runs(500))) {
    const opened = openNote(text, signer.verifierKey);
    if (opened !== undefined) expect(parseTreeHead(opened)).toEqual(head);
    expect(parseTreeHead(text)?.root ?? head.root).toMatch(/^[0-9a-f]{64}$/);
  }
  for (const key of fc.sample(edited(signer.verifierKey), runs(500)))
    expect(openNote(note, key) !== undefined).toBe(key.trim() === signer.verifierKey);
});

test("a damaged signing key is refused", async () => {
  for (const key of fc.sample(edited(KEY), runs(300)))
    if (key !== KEY) expect(await outcomeOf(() => parseSigner(key))).toEqual({ code: "signing-key" });
});

function rootOf(start, end) {
  if (end - start === 1) return leafHash(String(start));
  const middle = start + 2 ** Math.floor(Math.log2(end - start - 1));
  return nodeHash(rootOf(start, middle), rootOf(middle, end));
}

test("a true proof holds, and one with a damaged hash or of another shape is false", () => {
  const hashes = (path) => path.map(({ start, end }) => rootOf(start, end));
  for (const [index, more] of fc.sample(fc.tuple(fc.nat(40), fc.nat(40)), runs(30))) {
    const [oldSize, size] = [index + 1, index + 2 + more];
    const root = rootOf(0, size);
    const claims: [any, object, object][] = [
      [
        verifyInclusion,
        { index, size },
        { leafHash: rootOf(index, oldSize), proof: hashes(inclusionPath(index, size)) },
      ],
      [
        verifyConsistency,
        { oldSize, size },
        { oldRoot: rootOf(0, oldSize), proof: hashes(consistencyPath(oldSize, size)) },
      ],
    ];
    for (const [verify, place, given] of claims) {
      expect(verify({ ...place, ...given, root })).toBe(true);
      for (const damaged of fc.sample(mutated({ ...given, root }), runs(40)))
        if (verify({ ...place, ...damaged })) expect(damaged).toEqual({ ...given, root });
    }
  }
});
