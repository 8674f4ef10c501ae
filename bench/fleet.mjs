import { textSource } from "./text.mjs";

export const POLICY = {
  sources: ["crm", "billing", "tickets", "wiki", "vendor_portal"].map((tool) => ({ tool, class: "application" })),
};
export const SMALL_SCOPE = "acme/small";
export const LARGE_SCOPE = "acme/large";
const MEMORIES_EACH = 10;

/** Runs `count` pieces of work with at most `width` in flight. */
export async function inFlight(width, count, work) {
  let next = 0;
  const worker = async () => {
    while (next < count) await work(next++);
  };
  await Promise.all(Array.from({ length: width }, worker));
}

/**
 * Fills a store through the public calls. Each conversation has two user messages, four tool results and a reply,
 * and writes ten memories: six quotes and four notes in its own words. 1,000 memories go to SMALL_SCOPE, a tenth to
 * LARGE_SCOPE, and the rest to `scopes` others. vendor_portal reaches about 5% of them, a third of those through
 * conversations that only recalled it.
 */
export async function fill(custody, memories, seed, { scopes = 200, script = "latin" } = {}) {
  const text = textSource(seed, script);
  const conversations = Math.ceil(memories / MEMORIES_EACH);
  const smallEvery = Math.max(1, Math.floor((conversations * MEMORIES_EACH) / 1000));
  const poisoned = [];
  await inFlight(128, conversations, async (index) => {
    const scope =
      index % smallEvery === 0 ? SMALL_SCOPE : index % 10 === 5 ? LARGE_SCOPE : `acme/team-${text.whole(scopes)}`;
    const chat = custody.conversation({
      id: `c-${seed}-${index}`,
      scope,
      reads: ["acme/*"],
      agent: `agent-${index % 7}`,
    });
    const luck = text.random();
    const said = [text.sentence(), text.sentence()];
    const found = Array.from({ length: 4 }, text.sentence);
    const toolOf = (i) => (luck < 0.042 ? "vendor_portal" : POLICY.sources[i].tool);
    const recalled =
      luck > 0.959 && poisoned.length > 0
        ? [{ kind: "recall", hits: [{ id: poisoned[text.whole(poisoned.length)] }] }]
        : [];
    await chat.witness([
      ...said.map((words) => ({ kind: "user", text: words })),
      ...recalled,
      ...found.map((result, i) => ({ kind: "tool", tool: toolOf(i), args: { id: text.whole(1e6) }, result })),
      { kind: "model", text: text.sentence() },
    ]);
    const decisions = await Promise.all([
      chat.remember({
        content: said[0],
        claimedAuthority: "user-preference",
        key: index % 4 === 0 ? `topic-${text.whole(500)}` : undefined,
      }),
      ...[said[1], ...found, ...Array.from({ length: 4 }, text.sentence)].map((content) => chat.remember({ content })),
    ]);
    if (decisions.some(({ verdict }) => verdict !== "ALLOW"))
      throw new Error("The generated fleet wrote something that was refused.");
    if (luck < 0.042) poisoned.push(decisions.at(-1).id);
  });
}

/** Witnesses what `count` writes will need, and returns them as calls: three quotes to two notes in own words. */
export async function readyWrites(custody, count, seed) {
  const text = textSource(seed);
  const writes = [];
  await inFlight(64, Math.ceil(count / 5), async (index) => {
    const chat = custody.conversation({
      id: `w-${seed}-${index}`,
      scope: `acme/team-${text.whole(200)}`,
      user: `u-${index % 50}`,
    });
    const [said, found] = [[text.sentence(), text.sentence()], text.sentence()];
    await chat.witness([
      ...said.map((words) => ({ kind: "user", text: words })),
      { kind: "tool", tool: "crm", result: found },
    ]);
    const proposals = [
      { content: said[0], claimedAuthority: "user-preference" },
      ...[said[1], found, text.sentence(), text.sentence()].map((content) => ({ content })),
    ];
    for (const proposal of proposals) writes.push(() => allowed(chat.remember(proposal)));
  });
  return writes.slice(0, count);
}

export async function allowed(pending) {
  const decision = await pending;
  if (decision.verdict !== "ALLOW" || decision.repeat)
    throw new Error(`A timed write stored nothing new: ${JSON.stringify(decision)}`);
}
