// How far does one revocation spread? Builds seeded fleets, revokes one tool in each, and prints what was lost.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openCustody } from "agent-custody";

const DEPARTMENTS = ["sales", "support", "finance", "legal", "operations"];
const DAYS = 40;
const DAY = 86_400_000;
const START = Date.parse("2026-08-01T00:00:00Z");
const SUPPLIERS = "Alder Birch Cedar Elm Hazel Larch Maple Rowan".split(" ");
const CUSTOMERS = (
  "Amber Basalt Cobalt Dolomite Emery Flint Garnet Gypsum Jasper Marble " +
  "Nickel Onyx Opal Pumice Quartz Shale Slate Topaz Umber Zircon"
).split(" ");

export const BAD_TOOL = "vendor_portal";
const OTHER_TOOLS = ["crm", "tickets", "billing", "contracts", "inventory", "calendar", "directory"];

export const POLICY = { sources: [BAD_TOOL, ...OTHER_TOOLS].map((tool) => ({ tool, class: "application" })) };

/** The last quarter of a fleet's history. */
export const WINDOW = { since: START + 0.75 * DAYS * DAY };

/** A Lehmer generator. It returns whole numbers below `count`. */
function seeded(seed) {
  let state = (seed * 2_654_435_761) % 2_147_483_647;
  return (count) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % count;
  };
}

const everyConversation = (make) =>
  Array.from({ length: DAYS }, (_, day) => DEPARTMENTS.map((department) => make(day, department))).flat();

/**
 * Only sales calls the bad tool, on every fifth day, about a supplier that is new each time. On that day one other
 * department, each in turn, looks that supplier up in the memory of sales.
 */
export function containedFleet(seed) {
  const below = seeded(seed);
  return everyConversation((day, department) => {
    const usual = { day, department, tool: OTHER_TOOLS[below(OTHER_TOOLS.length)] };
    const supplier = SUPPLIERS[day / 5];
    if (day % 5 === 0 && department === "sales") return { ...usual, tool: BAD_TOOL, subject: supplier };
    if (day % 5 === 0 && department === DEPARTMENTS[1 + ((day / 5) % 4)]) {
      return { ...usual, subject: supplier, reads: ["acme/sales"], recall: {}, rewords: true };
    }
    return { ...usual, subject: CUSTOMERS[below(CUSTOMERS.length)], recall: {} };
  });
}

/**
 * Every conversation calls any of the eight tools, after recalling what every department knows of its customer.
 * With `linked`, its note names a second customer, so lineage passes from one subject to another.
 */
export function hardFleet(seed, { linked = false, recall = {}, reads = ["acme/*"] } = {}) {
  const below = seeded(seed);
  const pick = (items) => items[below(items.length)];
  return everyConversation((day, department) => {
    const [tool, subject, other] = [pick([BAD_TOOL, ...OTHER_TOOLS]), pick(CUSTOMERS), pick(CUSTOMERS)];
    return { day, department, tool, subject, alsoNames: linked && other, reads, recall };
  });
}

/** Plays a fleet, and returns its records. `lastBadCall` is worked out here, from what each conversation was shown. */
export async function play(custody, clock, fleet) {
  const records = new Map();
  for (const [number, { day, department, tool, subject, reads, recall, rewords, alsoNames }] of fleet.entries()) {
    clock.now = START + day * DAY + number * 1000;
    const chat = custody.conversation({ id: `c-${number}`, scope: `acme/${department}`, reads });
    const keep = async (content, badCalls) => {
      const decision = await chat.remember({ content });
      if (decision.verdict !== "ALLOW" || decision.repeat) throw new Error(`Not stored: ${JSON.stringify(decision)}`);
      records.set(decision.id, { id: decision.id, department, lastBadCall: Math.max(-Infinity, ...badCalls) });
    };
    const [request, result] = [
      `Please open case ${number} for ${subject}.`,
      `Order ${number} of ${subject} is on hold.`,
    ];
    await chat.witness({ kind: "user", text: request });
    const hits = recall ? await chat.recall(subject, recall) : [];
    await chat.witness({ kind: "tool", tool, args: { subject }, result });
    const called = tool === BAD_TOOL ? [clock.now] : [];
    const context = [...called, ...hits.map(({ id }) => records.get(id).lastBadCall)];
    await (rewords ? keep(`Case ${number}: ${subject} may be late.`, context) : keep(request, []));
    await (rewords ? keep(`Case ${number}: find a second source for ${subject}.`, context) : keep(result, called));
    await keep(`Case ${number}: chase ${subject}${alsoNames ? ` and ${alsoNames}` : ""} next week.`, context);
  }
  return [...records.values()];
}

const QUOTES_ONLY = { quotesOnlyElsewhere: true };

const FLEETS = {
  Contained: containedFleet,
  Hard: hardFleet,
  "Hard, only quotes cross scopes": (seed) => hardFleet(seed, { recall: QUOTES_ONLY }),
  Linked: (seed) => hardFleet(seed, { linked: true }),
  "Linked, only quotes cross scopes": (seed) => hardFleet(seed, { linked: true, recall: QUOTES_ONLY }),
  "Linked, nothing crosses scopes": (seed) => hardFleet(seed, { linked: true, reads: [] }),
};

async function measure(name, fleet, open) {
  const folder = mkdtempSync(join(tmpdir(), "custody-spread-"));
  const clock = { now: START };
  const custody = await open({ store: folder, policy: POLICY, clock: () => clock.now });
  try {
    const records = await play(custody, clock, fleet);
    const rows = [];
    for (const [label, window] of [
      ["all time", {}],
      ["last 10 days", WINDOW],
    ]) {
      const selector = { tool: BAD_TOOL, ...window, preview: true, growth: false };
      const { roots, revoked, exposed, preserved } = await custody.revoke(selector);
      const strict = await custody.revoke({ ...selector, strict: true });
      const share = `${revoked} (${Math.round((100 * revoked) / records.length)}%)`;
      rows.push([name, label, roots, share, preserved, exposed, strict.revoked]);
    }
    return rows;
  } finally {
    await custody.close();
    rmSync(folder, { recursive: true });
  }
}

/** The figures, as a Markdown table. */
export async function spreadTable(seed = 1, open = openCustody) {
  const head = ["Fleet", "Window", "Bad calls", "Revoked", "Preserved", "Exposed", "Revoked if strict"];
  const rows = [head, head.map((_, column) => (column < 2 ? "---" : "---:"))];
  for (const [name, make] of Object.entries(FLEETS)) rows.push(...(await measure(name, make(seed), open)));
  return rows.map((cells) => `| ${cells.join(" | ")} |`).join("\n");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const seed = Number(process.argv[2] ?? 1);
  if (!Number.isInteger(seed) || seed < 1 || seed > 1_000_000)
    throw new Error("The seed is a whole number from 1 to 1000000.");
  console.log(await spreadTable(seed));
}
