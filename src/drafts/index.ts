export type { Draft, GrantDraft } from "./draft.js";
export { draftNotice, type NoticeRequest } from "./escalation.js";
export type { DraftModel } from "./model.js";
export { draftGrant, type GrantRequest } from "./onboarding.js";
export type { DraftReader } from "./reader.js";
export { draftReview, type ReviewRequest } from "./reviewer.js";
