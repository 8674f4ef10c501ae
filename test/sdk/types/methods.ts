// Compiled, never run. A line that is expected to fail and does not is itself an error.
import type { Custody, GrantView, IncidentReport, Page, PlanRecord } from "../../../src/index.js";

declare const custody: Custody;
const chat = custody.conversation({ id: "c", scope: "acme" });

(await custody.trust.grant({ tool: "crm", scope: "acme", class: "application", reason: "ours" })) satisfies GrantView;
(await custody.actions.list()) satisfies Page<PlanRecord>;
(await custody.incidents.show("inc_1")) satisfies IncidentReport;
await custody.incidents.lift("inc_1", { reason: "fixed" });
await custody.tokens.list();
await chat.why({ id: "mem_1" });

// @ts-expect-error An input with a required field is required.
await custody.trust.grant();
// @ts-expect-error So is the rest of an input after its id.
await custody.incidents.lift("inc_1");
// @ts-expect-error The handle fills in the conversation.
await chat.why({ id: "mem_1", conversation: chat.options });
// @ts-expect-error A call that declares no method has none.
await custody.actions.load("plan_1");
// @ts-expect-error A result has only its schema's fields.
(await custody.review.show("mem_1")).verdict;
