import { CustodyError } from "../../core/errors.js";
import { formatId } from "../../core/ids.js";
import { type Restatement, readableEntry } from "../../ledger/entries.js";
import type { Reader } from "../../store/database.js";
import { type FullMemory, readMemories } from "../../store/queries/memories.js";
import { readStatedNodes, type StatedNode } from "../../store/queries/stated.js";
import { faultInNode, readRestatements } from "./node.js";

function faultIn(memory: FullMemory, node: StatedNode | undefined, restatement?: Restatement): string | undefined {
  const entry = node && readableEntry(node.entry_body ?? "");
  const statement = entry?.nodes?.find(({ id }) => id === memory.id);
  if (!node || !entry || !statement?.memory) return "has no ledger entry.";
  if (statement.memory.hold && memory.hold === null) return "was held for review, and is stored as allowed.";
  const { content, excerpt, key, report, evidence, metadata } = memory;
  const text =
    content === null
      ? undefined
      : { content, excerpt, key, report, evidence, metadata, committed_terms: node.committed_terms };
  return faultInNode({ node, memory, text, restatement }, statement, entry);
}

async function faultsIn(reader: Reader, memories: readonly FullMemory[]): Promise<Map<number, string>> {
  const ids = memories.map(({ id }) => id);
  const nodes = new Map((await readStatedNodes(reader, ids)).map((node) => [node.id, node]));
  const restatements = await readRestatements(reader, nodes.values());
  const faults = new Map<number, string>();
  for (const memory of memories) {
    const fault = faultIn(memory, nodes.get(memory.id), restatements.get(memory.id));
    if (fault) faults.set(memory.id, fault);
  }
  return faults;
}

/** Those of the memories whose rows are what their ledger entries state. Each of the others is reported. */
export async function onlyAsRecorded(
  reader: Reader,
  memories: FullMemory[],
  report: (error: CustodyError) => void,
): Promise<FullMemory[]> {
  const suspects = await faultsIn(reader, memories);
  if (suspects.size === 0) return memories;
  // An erasure between the two reads makes honest rows disagree, so only a fault that shows twice is reported.
  const again = await readMemories(reader, [...suspects.keys()]);
  const faults = await faultsIn(reader, again);
  for (const [id, fault] of faults) {
    const message = `${formatId("mem", id)} ${fault} It is withheld. Run \`custody verify\`, and restore a backup or erase it.`;
    report(new CustodyError("ledger-mismatch", message));
  }
  const sound = new Map(again.filter(({ id, erased }) => !faults.has(id) && !erased).map((each) => [each.id, each]));
  return memories.flatMap((memory) => (suspects.has(memory.id) ? (sound.get(memory.id) ?? []) : memory));
}
