import { nodeId } from "../../core/ids.js";
import { ERASURE } from "../../core/selector.js";
import type { Reader } from "../../store/database.js";
import { readLocated } from "../../store/queries/erasure.js";
import { readMarkedIncidents } from "../../store/queries/inventory.js";
import { readNodes } from "../../store/queries/lineage.js";
import { readReached, readTaints } from "../../store/queries/revocations.js";
import { loadRules } from "../../store/queries/rules.js";
import type { HeadRow } from "../../store/tables.js";
import { incidentName } from "../explain/lineage-tree.js";
import { Reach, walk } from "../lineage/reach.js";
import { Fault } from "./fault.js";

async function compare(reader: Reader, incident: number, reach: Reach): Promise<void> {
  const marked = new Set(await readReached(reader, incident));
  const wrong = [...reach.nodes.keys()]
    .filter((id) => !marked.has(id))
    .concat([...marked].filter((id) => !reach.nodes.has(id)));
  const name = incidentName(incident);
  if (wrong.length > 0) {
    const id = wrong.reduce((a, b) => Math.min(a, b));
    const [node] = await readNodes(reader, [id]);
    const what = marked.has(id)
      ? `is marked as withdrawn by ${name}, which does not reach it`
      : `should be withdrawn by ${name}, and is not`;
    throw new Fault(node?.entry ?? null, `${nodeId(node?.kind ?? "memory", id)} ${what}.`);
  }
  const taints = await readTaints(reader, incident);
  const expected = new Set(reach.taints.map(String));
  if (taints.length !== expected.size || taints.some((taint) => !expected.has(String(taint)))) {
    throw new Fault(
      incident === ERASURE ? null : incident,
      `the conversations that ${name} reaches are not the ones marked.`,
    );
  }
}

/** Works out afresh what each incident and erasure reaches, from rows that have already been checked. */
export async function checkStatuses(reader: Reader, head: HeadRow, cascade: readonly number[]): Promise<void> {
  const { policy, incidents } = await loadRules(reader, head.epoch);
  if (head.observing !== Number(policy.document.mode === "observe"))
    throw new Fault(null, "Observe mode is not set as the policy says.");
  const erasures = new Reach(false, head.nodes);
  await erasures.extend(reader, await readLocated(reader, cascade));
  await compare(reader, ERASURE, erasures);
  const standing = incidents.filter(({ lifted }) => !lifted);
  for (const { id, selector } of standing)
    await compare(reader, id, (await walk(reader, selector, head.nodes, id)).reach);
  for (const marked of await readMarkedIncidents(reader)) {
    if (marked !== ERASURE && !standing.some(({ id }) => id === marked))
      await compare(reader, marked, new Reach(false, 0));
  }
}
