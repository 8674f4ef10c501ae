import { LARGE_SCOPE, SMALL_SCOPE } from "../fleet.mjs";
import { SURVEY_POLICY } from "./data.mjs";
import { checked, drain } from "./stopwatch.mjs";

let runs = 0;

/**
 * Times each feature of a generated store through one `Custody`, in milliseconds. It leaves the store much as it was.
 * The jobs that read or rewrite the whole store are run only with `longJobs`.
 */
export async function* timeFeatures({ custody, once, typical, text, longJobs }) {
  const tag = `survey-${runs++}`;
  const chat = (i, scope = SMALL_SCOPE) => custody.conversation({ id: `${tag}-${i}`, scope, user: tag });
  const said = Array.from({ length: 200 }, text.sentence);
  const source = { tool: "vendor_portal" };
  yield ["witness", await typical(200, (i) => chat(i % 10).witness([{ kind: "user", text: said[i] }]))];
  yield ["remember", await typical(200, (i) => chat(i % 10).remember({ content: said[i] }))];
  yield ["recall, 1,000 in scope", await typical(100, (i) => chat(i).recall(text.question()))];
  // The smallest store has all its memories in one scope.
  const hasTenth = (await custody.list({ scope: LARGE_SCOPE, limit: 1 })).items.length > 0;
  const inTenth = (count, options) =>
    hasTenth ? typical(count, (i) => chat(i, LARGE_SCOPE).recall(text.question(), options)) : "";
  yield ["recall, a tenth in scope", await inTenth(50)];
  yield ["the same, since a time", await inTenth(10, { since: "30d" })];
  yield ["the same, with history", await inTenth(10, { history: true })];
  yield ["the same, by metadata that none has", await inTenth(5, { where: { category: "travel" } })];
  yield ["search of every scope", await typical(5, () => custody.list({ query: text.question() }))];
  yield ["list a page", await typical(5, (i) => custody.list({ scope: i % 2 ? SMALL_SCOPE : undefined }))];
  const { items } = await custody.list({ scope: SMALL_SCOPE, limit: 20 });
  yield ["why, by id", await typical(20, (i) => custody.why(items[i].id))];
  yield ["why, by text", await typical(5, (i) => custody.why({ text: items[i].content }))];
  yield ["review queue", await typical(3, () => custody.review.groups())];
  yield ["trust list", await typical(3, () => custody.trust.list())];
  yield ["preview 5%", await typical(3, () => custody.revoke({ ...source, preview: true }))];
  let incident;
  yield ["revoke 5%", await once(async () => (incident = await custody.revoke({ ...source, reason: "survey" })))];
  const asOf = new Date().toISOString();
  yield ["lineage graph of it", await once(() => custody.incidents.graph({ incident: incident.id }))];
  yield ["status", await typical(3, () => custody.status())];
  yield ["list the alerts", await typical(3, () => custody.alerts.list())];
  yield ["lift", await once(() => custody.incidents.lift(incident.id, { reason: "survey" }))];
  yield ["list as of before the lift", await once(() => custody.list({ asOf }))];
  yield ["sweep", await once(() => custody.sweep())];
  yield ["export the newest entries", await once(() => drain(custody.export({ since: asOf })))];
  if (!longJobs) return;
  yield ["erase a user", await once(() => custody.erase({ user: tag, reason: "survey" }))];
  const policy = { ...SURVEY_POLICY, sources: SURVEY_POLICY.sources.slice(1) };
  yield ["policy diff", await once(() => custody.policy.diff(policy))];
  yield ["export", await once(() => drain(custody.export()))];
  yield ["audit report", await once(() => custody.report())];
  yield ["verify, in full", await once(() => checked(custody.verify(), ({ ok }) => ok))];
}
