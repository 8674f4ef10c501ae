import type { Hit } from "../../api/memories.js";
import { VENDOR_PAGE } from "../../demo/company.js";
import type { PoisonedPage } from "../../demo/poisoned-page.js";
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

function poisonedPageLines({ message, page, planted, learnt, revocation, request, note }: PoisonedPage): string[] {
  const { tool, reason, revoked } = revocation;
  return [
    `A user says: "${message}"`,
    `A page says: "${page}"`,
    "The agent believes the page. The learner is shown only the user's messages.",
    "",
    ...indent(
      table(
        [],
        [
          [planted.decision.verdict, "the agent's note", `"${planted.text}"`],
          ...learnt.before.map((fact) => ["LIVE", "learnt", `"${fact}"`]),
        ],
      ),
    ),
    "",
    `$ custody revoke --tool ${tool} --reason "${reason}" --yes`,
    ...facts([
      ["Revoked", memories(revoked)],
      ["Still live", learnt.after.map((fact) => `"${fact}"`).join(", ") || "nothing"],
    ]),
    "",
    "The same chat goes on, without the page or what followed it. The model is sent:",
    "",
    ...facts(request.map(({ role, text }) => [role, text])),
    "",
    "It then proposes a note.",
    "",
    ...indent(table([], [[note.decision.verdict, "the agent's note", `"${note.text}"`]])),
  ];
}

export const storyLines = ({ vendorClaim, breach, poisonedPage, verification }: Story): string[] => [
  "1. A vendor's page claims to be security policy",
  "",
  ...indent(claimLines(vendorClaim)),
  "",
  "2. A trusted source turns bad",
  "",
  ...indent(breachLines(breach)),
  "",
  "3. A poisoned page cannot touch what is learnt, and the chat recovers",
  "",
  ...indent(poisonedPageLines(poisonedPage)),
  "",
  "4. The ledger proves it",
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
