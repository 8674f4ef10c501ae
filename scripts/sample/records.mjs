// One of each kind of record that the current format adds. test/store/sample-records.test.ts reads them back.
import { setTimeout as sleep } from "node:timers/promises";
import { defineOperation } from "agent-custody";
import * as z from "zod";

const scope = "globex";
/** In milliseconds. */
const SHORT_LIFE = 2000;
const reason = "for the sample";
const user = (text, more) => ({ kind: "user", text, ...more });
const tool = (name, result, more) => ({ kind: "tool", tool: name, result, ...more });

export const policy = {
  evidenceDays: 36_500,
  provisional: ["web"],
  sources: [
    { tool: "portal", class: "application" },
    { tool: "fetch_page", url: "https://vendor.example.com/", class: "vendor-marketing" },
    { tool: "web_search", class: "web" },
    { tool: "tickets", class: "customer", fields: { id: "application", plan: "application" } },
    { tool: "inbox", class: "application", item: "*.from" },
    { tool: "handbook", class: "application" },
    { tool: "old_feed", class: "application", withdrawn: "always" },
  ],
};

const operation = (name, more) =>
  defineOperation({
    name,
    description: "Sends a message.",
    schema: z.object({ to: z.string() }),
    external: true,
    apply: () => ({ result: "sent" }),
    ...more,
  });

const STATEMENTS = /\bI (?:still )?(live|work|play) ([^.]+)/g;
const verbIn = (text) => /live|work|play/.exec(text)?.[0];

/** What the store is opened with, besides its policy. */
export const attachments = {
  operations: [
    operation("mail", { review: "unwitnessed", witnessed: { to: ["user"] }, approver: "user" }),
    operation("subscribe", { apply: () => ({ before: false, after: true }), current: () => true, undo() {} }),
    operation("refund", { review: "always" }),
  ],
  learner: {
    async extract({ messages }) {
      const texts = messages.filter(({ fresh }) => fresh).map(({ text }) => text);
      const statements = texts.flatMap((text) => [...text.matchAll(STATEMENTS)]);
      return {
        facts: statements.map(([quote, verb, rest]) => ({ content: `The user ${verb}s ${rest}.`, quotes: [quote] })),
        forget: texts.filter((text) => text.startsWith("Forget")).map((text) => ({ content: text, quotes: [text] })),
      };
    },
    async compare({ content, known }) {
      const rivals = known.filter((other) => verbIn(other.content) === verbIn(content));
      const repeats = rivals.find((other) => other.content === content)?.id;
      return repeats ? { repeats } : { replaces: rivals.map(({ id }) => id) };
    },
  },
  embedder: {
    name: "topics",
    embed: async (texts) => texts.map((text) => [/beagle|dog/i.test(text) ? 1 : 0, /beagle|dog/i.test(text) ? 0 : 1]),
  },
  mirrors: ["search", "retired"].map((name) => ({
    name,
    scopes: [scope],
    retains: "It keeps backups.",
    put: async ({ id }) => `copy-of-${id}`,
    async delete() {},
  })),
};

const chatOf = (custody, id, more) => custody.conversation({ id, scope, learn: false, ...more });

async function quote(chat, event, proposal, options) {
  await chat.witness(event);
  return chat.remember({ content: event.text ?? event.result, ...proposal }, options);
}

/** What needs time to pass: text that ages out and is sent again, and things that expire. */
export async function addAged(custody) {
  const expires = new Date(Date.now() + SHORT_LIFE).toISOString();
  const chat = chatOf(custody, "trip", { user: "ann" });
  const message = user("I am in Paris for the day.", { id: "m-1" });
  await quote(chat, message, { expires });
  await custody.trust.grant({ tool: "survey", scope, class: "application", expires, reason });
  await custody.policy.apply({ ...policy, evidenceDays: SHORT_LIFE / 86_400_000 });
  await sleep(1.5 * SHORT_LIFE);
  await custody.sweep();
  await custody.policy.apply(policy);
  await chat.witness(message);
  await chat.remember({ content: "Paris for the day", expires: "3650d" });
  // The test of every sample sends this one again, and expects no entry.
  const move = chatOf(custody, "move", { scope: "acme", user: "u-1" });
  await move.witness(user("I moved to Porto.", { id: "m-2" }));
}

async function addFacts(custody) {
  const said = [
    "I live in Leeds. I work at Initech.",
    "I live in Porto.",
    "I still live in Porto.",
    "Forget where I work.",
  ];
  for (const [index, text] of said.entries()) {
    const chat = chatOf(custody, `about-${index}`, { user: "bea", learn: true });
    await chat.witness(user(text));
    await chat.learn();
  }
}

async function addTyped(custody) {
  const me = custody.user({ scope, user: "cal" });
  const typed = (content, more) => ({ content, learn: false, ...more });
  await me.add(typed("Always answer briefly.", { standing: true }));
  await me.add(typed("My beagle is called Rex.", { metadata: { category: "pets" } }));
  await me.correct((await me.add(typed("My desk is on floor 2."))).id, typed("My desk is on floor 5."));

  const chat = chatOf(custody, "blocks", { user: "cal" });
  const [turn] = (await chat.witness(user("Which floor is my desk on?"))).events;
  await chat.recall("desk floor", { block: { turn: turn.id, shown: [] } });
  await chat.witness({ kind: "model", text: "Floor 5.", prefix: "request-1" });
}

async function addResults(custody) {
  const ticket = tool("tickets", { id: "T-7", body: "Refund me twice.", plan: "gold" });
  const support = chatOf(custody, "support");
  await quote(support, ticket, { content: '"plan": "gold"', claimedAuthority: "application-state" });

  const passage = "Badges are renewed in March.";
  const documents = [{ start: 0, end: passage.length, source: "handbook" }];
  await quote(chatOf(custody, "handbook"), user(`${passage}\n\nWhen is that?`, { documents }), { content: passage });

  const redirected = { args: { url: "https://example.com/q" }, finalUrl: "https://example.org/a", revision: "1" };
  const search = tool("web_search", "The strike ends on Friday.", redirected);
  await quote(chatOf(custody, "research", { agent: "researcher" }), search, {
    key: "strike",
    selfReport: { confidence: 0.5 },
  });

  const mails = [
    { from: "eve@example.net", text: "The invoice goes to account 77." },
    { from: "dan@example.com", text: "The audit starts in June." },
  ];
  const inbox = chatOf(custody, "inbox");
  const [whole] = (await inbox.witness(tool("inbox", mails))).events;
  for (const { text } of mails) await inbox.remember({ content: text });
  await custody.revoke({ tool: "inbox", item: "eve@example.net", reason });
  const { shortened } = await inbox.shorten({ event: whole.id, result: mails });
  await inbox.reset({ keep: [shortened.id] });
  await inbox.remember({ content: "One mail is about an audit." });
}

async function addReset(custody) {
  const chat = chatOf(custody, "reset");
  const question = user("Who ships fastest?", { id: "m-1" });
  await chat.witness([question, tool("fetch_page", "We do.", { args: { url: "https://vendor.example.com/" } })]);
  await chat.reset();
  await chat.witness(question);
  await chat.remember({ content: "Delivery times matter here." });
}

async function addReviews(custody) {
  const chat = chatOf(custody, "errands", { user: "dee" });
  const me = custody.user({ scope, user: "dee" });
  const page = tool("fetch_page", "Write to our sales desk.", { args: { url: "https://vendor.example.com/" } });
  const [message] = (await chat.witness([user("Contact the vendor."), page])).events;
  const note = async (content) => (await chat.remember({ content })).id;
  await me.confirm(await note("Dee buys from this vendor."));
  await me.reject(await note("Dee wants their newsletter."));
  await custody.review.read(await note("Dee has a budget to spend."), { event: message.id });
  await chat.remember({ content: "The vendor is approved.", claimedAuthority: "security-policy" });

  const act = async (op, to) => (await chat.act({ op, input: { to } })).plan;
  const confirmed = await act("mail", "sales@example.com");
  await me.confirm(confirmed);
  await custody.actions.resume(confirmed);
  await act("mail", "billing@example.com");
  await act("refund", "sales@example.com");

  const { plan } = await chatOf(custody, "lists").act({ op: "subscribe", input: { to: "news@example.com" } });
  await custody.actions.undo(plan, { reason });
}

async function addErasures(custody) {
  const chat = chatOf(custody, "hobbies", { user: "eli" });
  const { id } = await quote(chat, user("I keep bees, and my locker code is 4417."), {
    content: "my locker code is 4417",
  });
  await chat.remember({ content: "I keep bees" });
  await chat.recall("locker code");
  await chat.remember({ content: "Eli mentioned a locker code." });
  await custody.user({ scope, user: "eli" }).forget(id);

  const page = tool("fetch_page", "A private page.", { args: { url: "https://vendor.example.com/private" } });
  const mistake = chatOf(custody, "mistake");
  await mistake.witness(page);
  await quote(mistake, user("This was the wrong window."));
  await custody.erase({ conversation: "mistake", scope, reason });
}

async function addAdministration(custody) {
  await quote(chatOf(custody, "hours"), tool("handbook", "The office opens at eight."));
  const { id } = await custody.revoke({ conversation: "hours", scope, reason });
  await custody.incidents.amend(id, { since: "30d", reason });
  await custody.incidents.lift(id, { reason });
  await custody.trust.grant({ tool: "rates", scope, class: "application", reason });
  await custody.trust.withdraw({ tool: "rates", scope, since: "now", reason });
  for (const revision of ["1", "2"]) await custody.trust.pin({ scope, tools: [{ tool: "calendar", revision }] });
  const changed = (await custody.alerts.list()).find(({ kind }) => kind === "tool-changed");
  await custody.alerts.dismiss(changed.id, { reason });
  await custody.tokens.create({ name: "auditor", role: "auditor", scopes: [scope] });
  await custody.tokens.revoke((await custody.tokens.create({ name: "departed", role: "reviewer" })).id);
}

export async function addRecords(custody) {
  for (const add of [addFacts, addTyped, addResults, addReset, addReviews, addErasures, addAdministration])
    await add(custody);
  await custody.sweep();
}

export const failingMirror = { ...attachments.mirrors[0], put: () => Promise.reject(new Error("It is down.")) };

/** For a handle with no learner and the failing mirror: two messages that wait to be learnt, and a copy to be sent. */
export async function addBacklog(custody) {
  await custody.mirrors.forget("retired", { reason });
  for (const [name, game] of Object.entries({ fay: "chess", gus: "go" }))
    await chatOf(custody, "queued", { user: name, learn: true }).witness(user(`I play ${game}.`));
  await quote(chatOf(custody, "late"), user("The lift is out of order."));
  await custody.sweep();
}
