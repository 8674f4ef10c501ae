import * as escalation from "./escalation.js";
import * as onboarding from "./onboarding.js";
import { readingOnly } from "./reader.js";
import * as reviewer from "./reviewer.js";

export type { Draft, GrantDraft } from "../api/drafts.js";
export type { NoticeRequest } from "./escalation.js";
export type { DraftModel } from "./model.js";
export type { GrantRequest } from "./onboarding.js";
export type { DraftReader } from "./reader.js";
export type { ReviewRequest } from "./reviewer.js";

/** Explains what a quarantined memory or a held plan attempted. */
export const draftReview = readingOnly(reviewer.draftReview);
/** Turns a request in words into a grant for a person to submit. */
export const draftGrant = readingOnly(onboarding.draftGrant);
/** Drafts the notice after an incident, of what was cut and why. */
export const draftNotice = readingOnly(escalation.draftNotice);
