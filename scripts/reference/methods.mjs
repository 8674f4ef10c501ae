/** The TypeScript methods of the calls that declare no `method`, as api/custody.ts has them. */
const WRITTEN_BY_HAND = {
  "conversation.witness": "chat.witness(events)",
  "conversation.remember": "chat.remember(proposal, {…})",
  "conversation.recall": "chat.recall(query, {…})",
  "conversation.import": "custody.importConversation({…})",
  "conversation.citations": "chat.checkCitations(ids)",
  "memories.recall": "custody.recall(query, {…})",
  "memories.list": "custody.list({…})",
  "memories.why": "custody.why({…})",
  "memories.erase": "custody.erase({…})",
  "incidents.preview": "custody.revoke({ preview: true, … })",
  "incidents.open": "custody.revoke({…})",
  "incidents.amend": "custody.incidents.amend(id, {…})",
  "policy.apply": "custody.policy.apply(policy)",
  "policy.check": "custody.policy.check(policy)",
  "policy.diff": "custody.policy.diff(policy)",
  "ledger.verify": "custody.verify({…})",
  "ledger.checkpoint": "custody.checkpoint()",
  "ledger.report": "custody.report({…})",
  "store.status": "custody.status({…})",
  "store.sweep": "custody.sweep()",
  "mirrors.forget": "custody.mirrors.forget(name, {…})",
  "learning.run": "custody.learn({…})",
  "user.export": "me.export()",
  "operations.tools": "custody.actions.tools()",
  "operations.plan": "chat.plan(steps, {…})",
  "operations.act": "chat.act(step, {…})",
  "operations.direct": "custody.actions.plan(steps, {…})",
  "operations.resume": "custody.actions.resume(id)",
  "operations.undo": "custody.actions.undo(id, {…})",
  "operations.undoIncident": "custody.incidents.undoActions(id, {…})",
  "operations.recover": "custody.actions.recover({…})",
};

export const HANDLES = { root: "custody", conversation: "chat", user: "me" };

/** `fields` are those that the handle does not fill in. There is none for a call that only our own code makes. */
export function typeScriptMethod({ name, subject, verb }, { method }, fields) {
  if (!method) return WRITTEN_BY_HAND[name];
  const first = method === "id" ? ["id"] : [];
  const rest = fields.length > first.length ? ["{…}"] : [];
  return `${HANDLES[subject] ?? `custody.${subject}`}.${verb}(${[...first, ...rest].join(", ")})`;
}
