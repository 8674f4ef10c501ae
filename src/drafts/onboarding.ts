import * as z from "zod";
import type { GrantDraft } from "../api/drafts.js";
import type { GrantInput, TrustList } from "../api/trust.js";
import { decode } from "../core/decode.js";
import { CustodyError } from "../core/errors.js";
import { reason, scope } from "../core/fields.js";
import { overrideWarnings } from "../core/overrides.js";
import { within } from "../core/scope.js";
import { LAST_TIME, parseSpan } from "../core/time.js";
import { APPLICATION, UNKNOWN } from "../core/vocabulary.js";
import { clipped, counted } from "../core/wording.js";
import { compose } from "./draft.js";
import { type DraftModel, proseFor } from "./model.js";
import type { DraftReader } from "./reader.js";
import { expiryIn } from "./request-expiry.js";
import { toolsMeant, urlIn, wordsOf } from "./request-words.js";

export interface GrantRequest {
  /** In a colleague's words, such as "we need the CRM export tool". */
  request: string;
  scope: string;
  /** The present in epoch milliseconds, from which "until Friday" is counted. Without it, that gets a warning. */
  now?: number;
  model?: DraftModel;
}

const WRITING_VERBS = new Set("add create delete edit insert post put save send set update upsert write".split(" "));

function warningsAbout({ tool, scope, class: given }: GrantInput, trust: TrustList, isKnown: boolean): string[] {
  const warnings: string[] = [];
  if (!isKnown) warnings.push(`No tool named ${tool} has been witnessed here. Check its exact name.`);
  for (const each of trust.withdrawals) {
    if (each.tool === tool && each.status === "active")
      warnings.push(`Trust in ${tool} was withdrawn in ${each.scope} (${each.incident}): ${each.reason}`);
  }
  if (trust.changed.some((each) => each.tool === tool))
    warnings.push(`The definition of ${tool} has changed since it was pinned. Read the new one first.`);
  const held = trust.grants.find((each) => each.tool === tool && each.status === "active" && within(each.scope, scope));
  if (held) warnings.push(`${held.id} already gives it the class ${held.class} in ${held.scope}.`);
  if (trust.trusted.includes(given))
    warnings.push(`The class ${given} is trusted: what agents write after reading ${tool} will skip review.`);
  return warnings;
}

/** Onboarding: turns a request into a grant for a person to submit. The code picks every field but the reason. */
export async function draftGrant(reader: DraftReader, { model, ...input }: GrantRequest): Promise<GrantDraft> {
  const asked = decode(
    z.strictObject({ request: reason, scope, now: z.int().min(0).max(LAST_TIME).optional() }),
    input,
    "draftGrant",
  );
  const trust = await reader.trust.list();
  const classified = [...trust.grants.filter(({ status }) => status === "active"), ...trust.rules];
  const known = [...new Set([...trust.seen, ...classified].map(({ tool }) => tool))];
  const [tool, ...alternatives] = toolsMeant(asked.request, known);
  if (tool === undefined) {
    throw new CustodyError("invalid-input", 'request: name the tool, as in "we need the CRM export tool".');
  }
  const url = urlIn(asked.request);
  // A class given to one site says nothing of the tool as a whole.
  const precedent = classified.find((each) => each.tool === tool && each.url === url && each.class);
  const uses = trust.seen.filter((each) => each.tool === tool);
  const results = (rows: typeof uses): number => rows.reduce((sum, row) => sum + row.results, 0);
  const writes = precedent?.writes || wordsOf(tool).some((word) => WRITING_VERBS.has(word));
  const { expires, warning } = expiryIn(asked.request, asked.now);
  const terms = { tool, scope: asked.scope, class: precedent?.class ?? APPLICATION, expires };
  const prose = await proseFor(
    {
      task: "A team asks that AI agents may rely on a tool. Write the reason that an administrator would record with the grant. Claim no check or approval that the request does not mention.",
      material: { request: asked.request, ...terms, url },
      ids: [],
      template: `Requested for ${asked.scope}: "${clipped(asked.request, 1000)}"`,
    },
    model,
  );
  const { fields, item } = precedent ?? {};
  const grant: GrantInput = {
    ...terms,
    ...(fields && { fields }),
    ...(item && { item }),
    ...(url && { url }),
    ...(writes && { writes }),
    reason: prose.prose,
  };
  const unclassified = results(uses.filter((each) => each.class === UNKNOWN));
  const facts = {
    Tool: tool,
    URL: url,
    Scope: asked.scope,
    Class: `${grant.class} (${precedent ? `as it has in ${precedent.scope ?? "every scope"}` : "the default"})`,
    Fields: Object.entries(fields ?? {})
      .map(([path, given]) => `${path}=${given}`)
      .join(", "),
    Item: item,
    Writes: writes ? "yes: its results may repeat what the model put in" : "no",
    Expires: parseSpan(expires) === undefined ? expires : `${expires} after it is submitted`,
    Witnessed: `${counted(results(uses), "result")}, ${unclassified.toLocaleString("en")} with no class`,
    "Might also mean": alternatives.join(", "),
  };
  const warnings = [...warningsAbout(grant, trust, known.includes(tool)), ...overrideWarnings(grant, classified)];
  if (warning) warnings.push(warning);
  return { ...compose(`Grant ${tool} in ${asked.scope}`, prose, facts, warnings), grantInput: grant, alternatives };
}
