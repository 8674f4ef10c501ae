// Compiled, never run. A line that is expected to fail and does not is itself an error.
import { authority, type Conversation, evaluateWrite, type Policy, sourceClass } from "../../../src/index.js";

declare const chat: Conversation;
declare const policy: Policy;
const [claim, source] = [authority("security-policy"), sourceClass("vendor-marketing")];

evaluateWrite({ claimedAuthority: claim }, source, policy);
await chat.remember({ content: "Text.", claimedAuthority: claim });
const decision = await chat.remember({ content: "Text.", claimedAuthority: "security-policy" });

// @ts-expect-error A source class is no authority.
await chat.remember({ content: "Text.", claimedAuthority: source });
// @ts-expect-error Nor is it one in the gate's innermost step.
evaluateWrite({ claimedAuthority: source }, source, policy);
// @ts-expect-error It cannot be turned into one.
authority(source);
// @ts-expect-error An authority is no source class.
evaluateWrite({ claimedAuthority: claim }, claim, policy);
// @ts-expect-error A proposal cannot name its class.
await chat.remember({ content: "Text.", sourceClass: source });
// @ts-expect-error A denial has no id.
if (decision.verdict === "DENY") decision.id;
