import { formatId } from "../../core/ids.js";
import { counted } from "../../core/wording.js";
import type { ChangeStatement, Entry, EntryType } from "../../ledger/entries.js";
import { plansIn } from "../../ledger/records.js";

const TOOLS_NAMED = 10;

const joined = (...parts: unknown[]): string => parts.filter(Boolean).join(", ");
const capitalized = (word: unknown): string => String(word).replace(/^./, (first) => first.toUpperCase());
const shortDigest = (digest: unknown): string => String(digest).slice(0, 12);
const expiry = ({ expires }: ChangeStatement): string | false =>
  !!expires && `until ${new Date(expires as string | number).toISOString()}`;

function incidentChange(did: string, { incident, since, until, strict }: ChangeStatement): string {
  const window = `window ${since ?? "always"} to ${until ?? "open"}`;
  return joined(`${did} ${formatId("inc", incident as number)}`, window, strict && "strict");
}

function pinnedTools({ tools }: ChangeStatement): string {
  const names = (tools as { tool: string }[]).map(({ tool }) => tool);
  const more = names.length > TOOLS_NAMED && `and ${names.length - TOOLS_NAMED} more`;
  return `Saw new definitions of ${joined(...names.slice(0, TOOLS_NAMED), more)}`;
}

function grant(change: ChangeStatement): string {
  const fields = Object.entries(change.fields ?? {}).map(([field, given]) => `${field} as ${given}`);
  const site = change.site && `on ${change.site}`;
  return joined(`Granted ${change.tool} the class ${change.class}`, site, ...fields, expiry(change));
}

const WORDS: Partial<Record<EntryType, (change: ChangeStatement, records: number) => string>> = {
  created: ({ policy }) => `Created the store, with policy ${shortDigest(policy)}`,
  policy: ({ policy, mode }) => `Installed policy ${shortDigest(policy)}, in ${mode} mode`,
  "rule-withdrawn": ({ tool, incident }) =>
    `The policy withdrew a rule for ${tool}, under ${formatId("inc", incident as number)}`,
  "trust-granted": grant,
  "trust-withdrawn": ({ tool, incident }) => `Withdrew trust in ${tool}, under ${formatId("inc", incident as number)}`,
  "tools-pinned": pinnedTools,
  upgraded: ({ from, to }) => `Upgraded the store from format ${from} to ${to}`,
  "key-rotated": ({ verifierKey }) => `Handed over to the signing key ${verifierKey}`,
  "key-replaced": ({ verifierKey }) => `Replaced a lost signing key, with no handover, by ${verifierKey}`,
  "token-created": (change) =>
    joined(
      `Created the ${change.role} token ${change.name}`,
      `for ${(change.scopes as string[] | null)?.join(", ") ?? "all scopes"}`,
      expiry(change),
    ),
  "token-revoked": ({ name }) => `Revoked the token ${name}`,
  "mirror-attached": ({ name }) => `Attached the mirror ${name}`,
  "mirror-forgotten": ({ name, untracked }) =>
    `Stopped tracking the mirror ${name}, which had ${counted(untracked as number, "copy", "copies")}`,
  "alert-dismissed": ({ kind }) => `Dismissed the alert ${kind}`,
  "incident-opened": (change) => incidentChange("Opened", change),
  "incident-amended": (change) => incidentChange("Amended", change),
  "incident-lifted": (change) => incidentChange("Lifted", change),
  "evidence-read": () => "Read a user's text, as evidence",
  review: ({ hold, source, overturns }, records) =>
    joined(
      `${capitalized(hold)} ${counted(records, "record")}`,
      source && `from ${source}`,
      overturns && "overturning an earlier decision",
    ),
  erasure: ({ by, deep }, records) =>
    joined(`Erased ${counted(records, "record")}`, deep && "with all that derives", by === "user" && "for their user"),
};

/** What an entry did. `records` is how many of its records the report covers. */
export function describeEntry(entry: Entry, records: number): string {
  const [plan] = plansIn(entry);
  const words = WORDS[entry.type]?.(entry.change ?? {}, records);
  if (words !== undefined || !plan) return words ?? entry.type;
  if (plan.state === "needs_review") return "Held for review";
  return plansIn(entry).some(({ state }) => state === "undone") ? "Undid an earlier plan" : capitalized(plan.state);
}
