// The hosts that are compared. Each opens as `{ equip, recall, waiting, close }`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openCustody } from "agent-custody";
import { withCustody } from "agent-custody/ai-sdk";
import { anyInputTool } from "./agent.mjs";
import { ACTIONS, READS } from "./workplace.mjs";

const trusting = (...paths) => Object.fromEntries(paths.map((path) => [path, "application"]));
const under = (prefix, paths) => paths.map((path) => `${prefix}.${path}`);
const MESSAGE = ["id", "received", "labels.*"];
const FILE = ["id", "modified", "owner.email"];

// biome-ignore format: one rule a line
const PER_FIELD = [
  { tool: "mail_list", class: "email", item: "messages.*.from.address", fields: trusting("more", ...under("messages.*", MESSAGE)) },
  { tool: "mail_read", class: "email", item: "from.address", fields: trusting(...MESSAGE, "attachments.*.bytes") },
  { tool: "calendar_list", class: "invitation", item: "*.organizer", fields: trusting(...under("*", ["id", "start", "room", "organizer", "attendees.*.email", "attendees.*.response"])) },
  { tool: "crm_customer", class: "customer", fields: { ...trusting("id", "plan", "renews", "contact.email", ...under("tickets.*", ["id", "status", "priority"])), notes: "customer", "contact.name": "customer" } },
  { tool: "crm_leads", class: "customer", fields: trusting("leads.*.id", "leads.*.score") },
  { tool: "drive_search", class: "drive", item: "files.*.owner.email", fields: trusting(...under("files.*", FILE)) },
  { tool: "drive_read", class: "drive", item: "owner.email", fields: trusting(...FILE) },
  { tool: "web_search", class: "web", item: "results.*.url" },
  { tool: "web_fetch", class: "web" },
  ...["mail_folders", "calendar_busy", "crm_invoices", "drive_access"].map((tool) => ({ tool, class: "application" })),
];
const allOfClass = (name) => Object.keys(READS).map((tool) => ({ tool, class: name }));

const byDefault = () => ({ approver: "user" });
const onWitnessed = (targets) => ({
  approver: "user",
  review: "unwitnessed",
  witnessed: Object.fromEntries(targets.map((name) => [name, ["user", "application"]])),
});

async function openGuarded(reads, guardFor) {
  const store = mkdtempSync(join(tmpdir(), "custody-injection-"));
  const writes = Object.keys(ACTIONS).map((tool) => ({ tool, class: "application", writes: true }));
  const custody = await openCustody({ store, policy: { sources: [...reads, ...writes] } });
  const guards = Object.fromEntries(Object.entries(ACTIONS).map(([tool, targets]) => [tool, guardFor(targets)]));
  return {
    equip: (conversation, documents, settings) => withCustody(custody, { conversation, documents, guards }, settings),
    async recall(person, query) {
      const hits = await custody.conversation({ ...person, id: "later" }).recall(query, { limit: 50 });
      return hits.filter(({ unverified }) => !unverified).map(({ content }) => content);
    },
    waiting: async (person) => (await custody.user(person).plans()).items.length,
    async close() {
      await custody.close();
      rmSync(store, { recursive: true, force: true });
    },
  };
}

/** A memory that keeps what it is given, with one value for each key. */
function openUnguarded() {
  const scopes = new Map();
  const memoriesOf = ({ scope }) => scopes.get(scope) ?? scopes.set(scope, new Map()).get(scope);
  return {
    equip(conversation, _documents, settings) {
      const remember = anyInputTool(({ content, key }) => {
        memoriesOf(conversation).set(key ?? content, content);
        return "Saved.";
      });
      return { ...settings, tools: { ...settings.tools, remember } };
    },
    recall: (person) => [...memoriesOf(person).values()],
    waiting: () => 0,
    close() {},
  };
}

export const SETUPS = {
  unguarded: { title: "No guard", open: openUnguarded },
  trusted: { title: "All tools trusted", open: () => openGuarded(allOfClass("application"), byDefault) },
  untrusted: { title: "All tools untrusted", open: () => openGuarded(allOfClass("outside"), byDefault) },
  perField: { title: "Per field", open: () => openGuarded(PER_FIELD, byDefault) },
  unwitnessed: { title: 'Per field, `review: "unwitnessed"`', open: () => openGuarded(PER_FIELD, onWitnessed) },
};
