import * as z from "zod";
import { name, reason, scope } from "../../core/fields.js";
import { byId } from "../common.js";
import { defineCall } from "../define.js";
import { draft, grantDraft } from "../drafts.js";
import { incidentsCalls } from "./incidents.js";
import { reviewCalls } from "./review.js";
import { trustCalls } from "./trust.js";

/** Answered by the server itself. A draft is open to whoever may make the read that it rests on. */
export const draftsCalls = {
  review: defineCall({
    summary: "Explain what a waiting item attempted",
    input: byId,
    result: draft,
    roles: reviewCalls.show.roles,
    retry: "fresh",
    effects: [],
  }),
  grant: defineCall({
    summary: "Turn a request in words into a grant for an admin to submit",
    input: z.strictObject({ request: reason, scope }),
    result: grantDraft,
    roles: trustCalls.list.roles,
    retry: "fresh",
    effects: [],
  }),
  notice: defineCall({
    summary: "Draft the notice of an incident",
    input: z.strictObject({ incident: name }),
    result: draft,
    roles: incidentsCalls.show.roles,
    retry: "fresh",
    effects: [],
  }),
};
