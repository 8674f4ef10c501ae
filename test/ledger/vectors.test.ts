// The vectors are from cyberphone/json-canonicalization, transparency-dev/merkle and transparency-dev/tessera
// (Apache-2.0), and C2SP (CC-BY-4.0).
import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { canonicalJson } from "../../src/core/canonical.js";
import { openNote, verifyConsistency, verifyInclusion } from "../../src/index.js";
import { Frontier, leafHash } from "../../src/ledger/merkle.js";
import { formatTreeHead } from "../../src/ledger/notes.js";
import { hasSharedData, sharedData } from "../support/needs.js";

const read = (path) => readFileSync(sharedData(`vectors/${path}`), "utf8");
const hex = (base64) => Buffer.from(base64 ?? "", "base64").toString("hex");

/** The root of each prefix of the leaves, the empty one first. */
function rootsOf(leaves) {
  const tree = new Frontier();
  const roots = [tree.root()];
  for (const leaf of leaves) {
    tree.append(leafHash(leaf));
    roots.push(tree.root());
  }
  return roots;
}

describe.skipIf(!hasSharedData())("the published vectors", () => {
  test("RFC 8785 documents", () => {
    const files = readdirSync(sharedData("vectors/rfc8785/input"));
    expect(files).toHaveLength(6);
    for (const file of files) {
      expect(canonicalJson(JSON.parse(read(`rfc8785/input/${file}`)))).toBe(read(`rfc8785/output/${file}`));
    }
  });

  test("RFC 8785 numbers", () => {
    for (const line of read("rfc8785/numbers.csv").trim().split(/\r?\n/)) {
      const [bits, text] = line.split(",");
      expect(canonicalJson(Buffer.from(bits!.padStart(16, "0"), "hex").readDoubleBE())).toBe(text);
    }
  });

  test("RFC 6962 roots", () => {
    const { leaves, roots } = JSON.parse(read("rfc6962/eight-leaves.json"));
    expect(rootsOf(leaves.map((leaf) => Buffer.from(leaf, "hex").toString()))).toEqual(roots);
  });

  test.each([
    [
      "inclusion",
      (c, proof) =>
        verifyInclusion({ index: c.leafIdx, size: c.treeSize, leafHash: hex(c.leafHash), root: hex(c.root), proof }),
    ],
    [
      "consistency",
      (c, proof) =>
        verifyConsistency({ oldSize: c.size1, oldRoot: hex(c.root1), size: c.size2, root: hex(c.root2), proof }),
    ],
  ])("RFC 6962 %s proofs", (kind, accepts) => {
    const cases = JSON.parse(read(`rfc6962/${kind}.json`));
    expect(cases).toHaveLength(98);
    expect(cases.filter((each) => accepts(each, (each.proof ?? []).map(hex)) === each.wantErr)).toEqual([]);
  });

  test("the signed-note example opens, but not when changed or under another key", () => {
    const [note, key] = [
      read("signed-notes/spec-example/note.txt"),
      read("signed-notes/spec-example/verifier-key.txt"),
    ];
    expect(openNote(note, key)).toBe("This is an example message.\n");
    expect(openNote(note.replace("This", "That"), key)).toBeUndefined();
    expect(openNote(note, read("signed-notes/tessera/verifier-key.txt"))).toBeUndefined();
  });

  test("Tessera's checkpoints sign the tree heads that we would write", () => {
    const key = read("signed-notes/tessera/verifier-key.txt");
    const roots = rootsOf(JSON.parse(read("signed-notes/tessera/entries.json")));
    expect(roots).toHaveLength(16);
    roots.forEach((root, size) => {
      const head = formatTreeHead({ origin: "example.com/log/testdata", size, root });
      expect(openNote(read(`signed-notes/tessera/checkpoint.${size}`), key)).toBe(head);
    });
  });
});
