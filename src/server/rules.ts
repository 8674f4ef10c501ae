import type { CallName } from "../api/calls.js";
import type { Role } from "../api/tokens.js";

export interface Rule {
  /** Who may make the call, besides an admin, who may make any. */
  roles: readonly Role[];
  /**
   * What a second delivery does. `fresh`: it is answered anew, since an old answer might hold revoked text.
   * `harmless`: it changes nothing more, on any server. `once`: it would act again, or fail because the first did not.
   */
  repeat: "fresh" | "harmless" | "once";
  summary: string;
}

export const ADMIN: Role[] = [];
export const RUNTIME: Role[] = ["runtime"];
export const AGENT: Role[] = ["runtime", "agent"];
const AUDITOR: Role[] = ["auditor"];
const REVIEWER: Role[] = ["reviewer"];
export const STAFF: Role[] = ["reviewer", "auditor"];

const rule =
  (repeat: Rule["repeat"]) =>
  (roles: readonly Role[], summary: string): Rule => ({ roles, repeat, summary });
export const [fresh, harmless, once] = [rule("fresh"), rule("harmless"), rule("once")];

export const RULES: Record<CallName, Rule> = {
  "conversation.witness": harmless(RUNTIME, "Record what the runtime saw, whole or not at all"),
  "conversation.remember": harmless(AGENT, "Put a model's proposal through the gate; a refusal is a result"),
  "conversation.recall": fresh(AGENT, "Search the live memories, and witness what is returned"),
  "conversation.why": fresh(AGENT, "Explain a decision to a model: ids, rules and times, never text"),
  "conversation.import": harmless(RUNTIME, "Witness a past conversation; a second import adds only what is new"),
  "conversation.citations": fresh(
    AGENT,
    "Check that the memories which an answer cites were recalled, and still stand",
  ),
  // These six take the caller's word for an operation's checks and effects, and return its values unmasked.
  "conversation.plan": harmless(RUNTIME, "Record a model's plan, as checked by the caller's own operations"),
  "actions.plan": once(RUNTIME, "Record a person's plan, as checked by the caller's own operations"),
  "actions.load": fresh(RUNTIME, "Read a plan's exact values, to apply or undo it in the caller"),
  "actions.intent": once(RUNTIME, "Claim a plan before the caller applies it"),
  "actions.outcome": harmless(RUNTIME, "Record what came of applying a plan"),
  "actions.undo": once(RUNTIME, "Record the plan that undoes another"),
  "actions.settle": once(ADMIN, "Record what a person found out about a plan that was left unknown"),
  "actions.list": fresh(["runtime", ...STAFF], "List plans, a page at a time"),
  "actions.show": fresh(["runtime", ...STAFF], "Explain a plan, with its lineage"),
  "memories.recall": fresh(["runtime", "auditor"], "Show what an agent would recall, and witness nothing"),
  "memories.list": fresh(AUDITOR, "List or search memories, a page at a time"),
  "memories.why": fresh(STAFF, "Explain why something is remembered, or why it is not"),
  "memories.erase": once(ADMIN, "Destroy the text of a user, conversation, scope or record for good"),
  "incidents.preview": fresh(AUDITOR, "Report what revoking a source would withdraw"),
  "incidents.open": once(ADMIN, "Revoke a source, and withdraw all that derives from it"),
  "incidents.list": fresh(AUDITOR, "List incidents, a page at a time"),
  "incidents.show": fresh(AUDITOR, "Report what an incident reaches"),
  "incidents.amend": once(ADMIN, "Move an incident's window"),
  "incidents.lift": once(ADMIN, "End an incident, and release what only it held"),
  "incidents.activity": fresh(AUDITOR, "Count a source's events over time"),
  "incidents.graph": fresh(AUDITOR, "Trace a source to the memories and plans that derive from it"),
  "trust.list": fresh(STAFF, "List rules, grants, withdrawals and the tools seen"),
  "trust.grant": once(ADMIN, "Give a tool a class in a scope"),
  "trust.withdraw": once(ADMIN, "Take a tool's class away, and open an incident for it"),
  "trust.pin": fresh(RUNTIME, "Pin tool definitions, and list those that have changed"),
  "policy.current": fresh(["runtime", ...STAFF], "Read the policy in force"),
  "policy.apply": once(ADMIN, "Install a policy"),
  "policy.diff": fresh(AUDITOR, "Replay the recorded decisions under another policy"),
  "review.groups": fresh(STAFF, "Count the review queue by source"),
  "review.list": fresh(STAFF, "List what waits for review, a page at a time"),
  "review.show": fresh(STAFF, "Show a waiting item with its evidence"),
  "review.approve": once(REVIEWER, "Approve waiting items"),
  "review.reject": once(REVIEWER, "Reject waiting items"),
  "tokens.create": once(ADMIN, "Create a token; its secret is shown only here"),
  "tokens.mint": fresh(RUNTIME, "Mint a short-lived agent token for one conversation"),
  "tokens.list": fresh(AUDITOR, "List the tokens in force, without their secrets"),
  "tokens.revoke": once(ADMIN, "Revoke a token, and the agent tokens that it minted"),
  "ledger.verify": fresh(AUDITOR, "Check the ledger, its signatures and the stored records"),
  "ledger.checkpoint": fresh(AUDITOR, "Get a signed checkpoint of the ledger"),
  "ledger.entries": fresh(AUDITOR, "Read the exact text of ledger entries, a page at a time"),
  "ledger.prove": fresh(AUDITOR, "Prove that an entry is in the ledger, or that the ledger only grew"),
  "store.status": fresh(STAFF, "Report counts, refusal rates and the age of the queue"),
  "store.sweep": fresh(ADMIN, "Do the scheduled work now"),
  "mirrors.attach": harmless(RUNTIME, "Name an outside store that the caller keeps in step"),
  "mirrors.claim": fresh(RUNTIME, "Claim a batch of the writes and deletes that a mirror is owed"),
  "mirrors.settle": once(RUNTIME, "Record what came of a claimed batch"),
  "mirrors.shelves": fresh(["runtime", "auditor"], "List where in a mirror a conversation may search"),
  "mirrors.recall": fresh(RUNTIME, "Recall with the ids that mirrors found, and witness what is returned"),
  "mirrors.peek": fresh(["runtime", "auditor"], "Show what an agent would recall with those ids, and witness nothing"),
  "mirrors.copies": fresh(AUDITOR, "Count the outside copies that are left of an erasure"),
  "mirrors.sync": fresh(RUNTIME, "Bring the server's mirrors up to date, and report on every mirror"),
  "mirrors.forget": once(ADMIN, "Stop tracking an outside store"),
};

export const admits = (roles: readonly Role[], role: Role): boolean => role === "admin" || roles.includes(role);
