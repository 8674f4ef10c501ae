// What the guard costs a user's memory: facts held back, facts lost to a revocation, and facts lost to a deletion.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openCustody } from "agent-custody";
import { POLICY, takeTurn } from "./scripted-assistant.mjs";
import { factsOf, scriptedLearner } from "./scripted-learner.mjs";

const SESSIONS = 20;
const SESSIONS_AFTER_REVOCATION = 2;
const DELETIONS = 10;
const MINUTE = 60_000;
const PERSON = { scope: "app", user: "u-1" };
/** The tool that the model calls at the start of the first session, and of the second. */
const OPENING_TOOLS = ["calendar", "web_search"];
const LAYOUTS = { chats: "separate chats", thread: "one thread" };

/** The model's own note of a fact. Its words differ from the learner's, so that the two can be told apart. */
const noteOf = ({ content }) => `Noted: ${content}`;
const isNote = ({ content }) => content.startsWith("Noted: ");
const isKept = (memory) => ["live", "superseded", "expired"].includes(memory?.status);
const isHeldForSearch = ({ status, basis }) => status === "quarantined" && basis.includes("web");

/** The user's turns in one session. The other speaker's words are the model's replies. */
function turnsOf({ turns }, user, facts, openingTool) {
  const own = turns.flatMap(({ id, speaker, text }, index) => {
    if (speaker !== user) return [];
    const next = turns[index + 1];
    const stated = facts.filter(({ turn }) => turn === id);
    const calls = stated.map((fact) => ({ toolName: "remember", input: { content: noteOf(fact) } }));
    return { id, text, stated, calls, reply: next && next.speaker !== user ? next.text : "I see." };
  });
  if (openingTool) own[0].calls.push({ toolName: openingTool });
  return own;
}

async function listAll(custody) {
  const memories = [];
  let after;
  do {
    const page = await custody.list({ status: "any", after });
    memories.push(...page.items);
    after = page.next;
  } while (after);
  return memories;
}

const share = (all, isHit) => ({ count: all.filter(isHit).length, of: all.length });
const sumOf = (shares, field) => shares.reduce((sum, each) => sum + each[field], 0);

/** For each kind of memory, how many of these facts a listing does not hold in a status that passes. */
function missing(facts, memories, passes) {
  const contents = new Set(memories.filter(passes).map(({ content }) => content));
  const isMissing = ({ content }) => !contents.has(content);
  const clear = facts.filter(({ needsReply }) => !needsReply);
  const unclear = facts.filter(({ needsReply }) => needsReply);
  return {
    facts: share(clear, isMissing),
    needingReply: share(unclear, isMissing),
    notes: share(facts, (fact) => !contents.has(noteOf(fact))),
  };
}

const forget = (custody, id) => custody.user(PERSON).forget(id);

/** Deletes the oldest live memories of one kind one by one, and counts the others that are changed or hidden. */
async function deleteSome(custody, isOfKind, { deletions = DELETIONS, remove = forget }) {
  const total = { count: 0, destroyed: 0, of: 0 };
  let before = await listAll(custody);
  while (total.of < deletions) {
    const target = before.findLast((memory) => memory.status === "live" && isOfKind(memory));
    if (!target) break;
    await remove(custody, target.id);
    const after = await listAll(custody);
    const isSameFact = (memory) => (memory.repeats ?? memory.id) === (target.repeats ?? target.id);
    const current = new Map(after.map((memory) => [memory.id, memory]));
    if (current.get(target.id)?.content) throw new Error(`${target.id} was not deleted.`);
    const others = before.filter((memory) => isOfKind(memory) && !isSameFact(memory));
    const isDestroyed = ({ id, content }) => current.get(id)?.content !== content;
    const isHeld = (memory) => isKept(memory) && !isKept(current.get(memory.id));
    total.destroyed += others.filter(isDestroyed).length;
    total.count += others.filter((memory) => isDestroyed(memory) || isHeld(memory)).length;
    total.of++;
    before = after;
  }
  return total;
}

/**
 * Lives one dialogue in a new store, and counts from `list` alone.
 * `learner`, `source` and `remove` let a test show that each measure can fail.
 */
export async function measure(dialogue, facts, options) {
  const { layout, sessionCount = SESSIONS, source = { tool: "calendar" } } = options;
  const { learner = scriptedLearner(dialogue, facts) } = options;
  const sessions = dialogue.sessions.slice(0, sessionCount);
  const revokeAt = sessions.length - SESSIONS_AFTER_REVOCATION;
  const store = mkdtempSync(join(tmpdir(), "custody-quality-"));
  let time = sessions[0].at;
  const custody = await openCustody({ store, policy: POLICY, learner, clock: () => time });
  const thread = [];
  const stated = [];

  async function live(index) {
    const conversation = { ...PERSON, id: layout === "thread" ? "thread" : `chat-${index}` };
    const messages = layout === "thread" ? thread : [];
    time = Math.max(time, sessions[index].at);
    for (const turn of turnsOf(sessions[index], dialogue.user, facts, OPENING_TOOLS[index])) {
      time += MINUTE;
      await takeTurn(custody, conversation, messages, turn);
      stated.push(...turn.stated);
    }
  }

  try {
    for (let index = 0; index < revokeAt; index++) await live(index);
    const held = missing(stated, await listAll(custody), isKept);

    await custody.revoke({ ...source, reason: "The source was breached." });
    for (let index = revokeAt; index < sessions.length; index++) await live(index);
    const lost = missing(stated, await listAll(custody), (memory) => isKept(memory) || isHeldForSearch(memory));

    // With the incident lifted there are notes to delete, and more that a deletion could destroy.
    for (const { id } of (await custody.incidents.list()).items) await custody.incidents.lift(id, { reason: "Over." });
    const notes = await deleteSome(custody, isNote, options);
    const deleted = { notes, facts: await deleteSome(custody, (memory) => !isNote(memory), options) };

    const { ok, problem } = await custody.verify();
    if (!ok) throw new Error(problem.message);
    return { held, lost, deleted };
  } finally {
    await custody.close();
    rmSync(store, { recursive: true, force: true });
  }
}

const asShare = (shares) => `${sumOf(shares, "count")} of ${sumOf(shares, "of")}`;

function asDeletions(shares) {
  const destroyed = sumOf(shares, "destroyed");
  return `${destroyed} destroyed and ${sumOf(shares, "count") - destroyed} held, in ${sumOf(shares, "of")} deletions`;
}

const MEASURES = [
  {
    name: "held",
    title: "Stated facts that are quarantined or not stored, with a web search early on",
    format: asShare,
  },
  { name: "lost", title: "Stated facts that are lost when a trusted tool is revoked", format: asShare },
  { name: "deleted", title: "Other facts that are destroyed or held by deleting one", format: asDeletions },
];

export async function* rows({ folder, dialogues }) {
  const runs = { chats: [], thread: [] };
  for (const dialogue of dialogues)
    for (const layout of Object.keys(LAYOUTS))
      runs[layout].push(await measure(dialogue, factsOf(folder, dialogue), { layout }));

  for (const { name, title, format } of MEASURES) {
    for (const [layout, description] of Object.entries(LAYOUTS)) {
      const sharesOf = (kind) => runs[layout].flatMap((run) => run[name][kind] ?? []);
      const facts = sharesOf("facts");
      const needingReply = sharesOf("needingReply");
      const exception = sumOf(needingReply, "of") > 0 ? `, and ${format(needingReply)} that need a reply` : "";
      yield {
        measure: `${title}: ${description}`,
        result: format(facts) + exception,
        contrast: `The model's own notes: ${format(sharesOf("notes"))}`,
        target: name === "deleted" ? "0" : "0, but for those that need a reply",
        met: sumOf(facts, "count") === 0 && sumOf(facts, "of") > 0,
      };
    }
  }
}
