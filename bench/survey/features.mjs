import { LARGE_SCOPE, POLICY, SMALL_SCOPE } from "../fleet.mjs";
import { textSource } from "../text.mjs";
import { median, time } from "../timing.mjs";

let runs = 0;

/** The median time of some runs of the work, which is told which run it is. */
export async function typical(count, work) {
  const times = [];
  for (let run = 0; run < count; run++) times.push(await time(() => work(run)));
  return median(times);
}

export async function drain(items) {
  let count = 0;
  for await (const _ of items) count++;
  return count;
}

/** Times each feature of a generated store through one `Custody`, in milliseconds. It leaves the store much as it was. */
export async function* timeFeatures(custody, seed) {
  const tag = `survey-${runs++}`;
  const text = textSource(seed + runs);
  const chat = (i, scope = SMALL_SCOPE) => custody.conversation({ id: `${tag}-${i}`, scope, user: tag });
  const said = Array.from({ length: 200 }, text.sentence);
  const source = { tool: "vendor_portal" };
  yield ["witness", await typical(200, (i) => chat(i % 10).witness({ kind: "user", text: said[i] }))];
  yield ["remember", await typical(200, (i) => chat(i % 10).remember({ content: said[i] }))];
  yield ["recall, 1,000 in scope", await typical(100, (i) => chat(i).recall(text.question()))];
  yield ["recall, a tenth in scope", await typical(50, (i) => chat(i, LARGE_SCOPE).recall(text.question()))];
  yield ["search of every scope", await typical(5, () => custody.list({ query: text.question() }))];
  yield ["list a page", await typical(5, (i) => custody.list({ scope: i % 2 ? SMALL_SCOPE : undefined }))];
  const { items } = await custody.list({ scope: SMALL_SCOPE, limit: 20 });
  yield ["why, by id", await typical(20, (i) => custody.why(items[i].id))];
  yield ["why, by text", await typical(5, (i) => custody.why({ text: items[i].content }))];
  yield ["review queue", await typical(3, () => custody.review.groups())];
  yield ["trust list", await typical(3, () => custody.trust.list())];
  yield ["preview 5%", await typical(3, () => custody.revoke({ ...source, preview: true }))];
  let incident;
  yield ["revoke 5%", await time(async () => (incident = await custody.revoke({ ...source, reason: "survey" })))];
  yield ["lineage graph of it", await time(() => custody.incidents.graph({ incident: incident.id }))];
  yield ["status", await typical(3, () => custody.status())];
  yield ["lift", await time(() => custody.incidents.lift(incident.id, { reason: "survey" }))];
  yield ["sweep", await time(() => custody.sweep())];
  yield ["erase a user", await time(() => custody.erase({ user: tag, reason: "survey" }))];
  yield ["policy diff", await time(() => custody.policy.diff({ sources: POLICY.sources.slice(1) }))];
  yield ["export", await time(() => drain(custody.export()))];
  const verifying = async () => {
    if (!(await custody.verify()).ok) throw new Error("The store does not verify.");
  };
  yield ["verify, in full", await time(verifying)];
}
