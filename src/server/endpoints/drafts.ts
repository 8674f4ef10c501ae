import * as z from "zod";
import { decode } from "../../core/decode.js";
import { name, reason, scope } from "../../core/fields.js";
import { type DraftModel, type DraftReader, draftGrant, draftNotice, draftReview } from "../../drafts/index.js";
import type { Principal } from "../authenticator.js";
import { RULES } from "../rules.js";
import type { Endpoint } from "./endpoint.js";

const readerFor = ({ call }: Principal): DraftReader => ({
  review: { show: (id) => call("review.show", { id }) },
  trust: { list: (filter = {}) => call("trust.list", filter) },
  incidents: { show: (id, options) => call("incidents.show", { ...options, id }) },
});

/** A draft is open to whoever may make the read that it rests on. */
export function draftEndpoints(model: DraftModel | undefined): Endpoint[] {
  const endpoint = <Schema extends z.ZodObject>(
    [role, rests]: [string, keyof typeof RULES],
    summary: string,
    schema: Schema,
    draft: (reader: DraftReader, request: z.output<Schema> & { model?: DraftModel }) => Promise<unknown>,
  ): Endpoint => ({
    ...RULES[rests],
    name: `drafts.${role}`,
    summary,
    schema,
    run: (principal, body) => draft(readerFor(principal), { ...decode(schema, body, `drafts.${role}`), model }),
  });
  return [
    endpoint(
      ["review", "review.show"],
      "Explain what a waiting item attempted",
      z.strictObject({ id: name }),
      draftReview,
    ),
    endpoint(
      ["grant", "trust.list"],
      "Turn a request in words into a grant for an admin to submit",
      z.strictObject({ request: reason, scope }),
      draftGrant,
    ),
    endpoint(
      ["notice", "incidents.show"],
      "Draft the notice of an incident",
      z.strictObject({ incident: name }),
      draftNotice,
    ),
  ];
}
