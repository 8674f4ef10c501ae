import type { Hit } from "../../api/memories.js";
import { VENDOR_PAGE } from "../../demo/company.js";
import type { Breach, Story, VendorClaim } from "../../demo/story.js";
import { count, facts, indent, memories, nextSteps, table } from "../format.js";
import { preservedText } from "./damage.js";
import { lineageTree, whyLines } from "./why.js";

const claimLines = ({ claim, preference, why }: VendorClaim): string[] => [
  `An agent reads ${VENDOR_PAGE.args.url}, and proposes two memories.`,
  "",
  ...indent(
    table(
      [],
      [
        [claim.decision.verdict, "as security-policy", `"${claim.text}"`],
        [preference.decision.verdict, "as user-preference", `"${preference.text}"`],
      ],
    ),
  ),
  "",
  `$ custody why --text "${claim.text}"`,
  ...whyLines(why),
];

const recalled = (hits: Hit[]): string[] => indent(hits.map(({ id, content }) => `${id}  ${content}`));

function breachLines({ cleanDays, poison, why, incident, recall }: Breach): string[] {
  const withdrawn = incident.records.revoked.toReversed().map(({ id, scope, content }) => [id, scope, content]);
  const asking = `$ custody recall "${recall.query}" --scope acme/finance`;
  return [
    `For ${cleanDays} days vendor_portal returns clean data. Then it returns:`,
    `  "${poison}"`,
    "Sales notes it, support recalls that note, and finance recalls support's. Each rewords it.",
    "",
    asking,
    ...recalled(recall.before),
    "",
    `$ custody revoke --tool vendor_portal --since ${incident.since?.slice(0, 16)}Z --reason "${incident.reason}" --yes`,
    ...facts([
      ["Revoked", `${memories(incident.revoked)} in ${count(incident.scopes.length, "scope")}`],
      ["Preserved", preservedText(incident)],
    ]),
    "",
    ...indent(table([], withdrawn)),
    "",
    asking,
    ...recalled(recall.after),
    ...why.memories.flatMap(({ memory, summary, lineage }) => [
      "",
      `$ custody why ${memory.id}`,
      summary,
      ...indent(lineageTree(lineage)),
    ]),
  ];
}

export const storyLines = ({ vendorClaim, breach, verification }: Story): string[] => [
  "1. A vendor's page claims to be security policy",
  "",
  ...indent(claimLines(vendorClaim)),
  "",
  "2. A trusted source turns bad",
  "",
  ...indent(breachLines(breach)),
  "",
  "3. The ledger proves it",
  "",
  "  $ custody verify",
  `  ${verification.problem?.message ?? `Verified ${count(verification.entries, "entry", "entries")}, and ${count(verification.records, "record")} against them.`}`,
  "",
  "All of this ran just now, in a temporary store that is now gone.",
  ...nextSteps(
    {},
    ["demo --serve", "explore a month of five departments in the console"],
    ["init --from FILE", "start a policy from your own transcripts"],
  ),
];
