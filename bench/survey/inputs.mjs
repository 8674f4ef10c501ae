// Features whose time depends on the size of their input. Each is written once, for any handle.
import { allowed } from "../fleet.mjs";
import {
  addFacts,
  addHeldPlans,
  addProvisionalNotes,
  afterPage,
  askAbout,
  mails,
  pastedDocuments,
  strangeMail,
} from "./data.mjs";
import { checked, someFound } from "./stopwatch.mjs";

const RUNS = 5;
const reason = "survey";

async function* facts({ custody, setup, once, typical, text, scope, size, embeds, erasesAll }) {
  const user = { scope, user: "with-facts" };
  const known = await addFacts(setup, user, text, size.records);
  const chat = (id) => custody.conversation({ ...user, id });
  const me = custody.user(user);
  const recalling = (name, options) =>
    typical(RUNS, (i) => someFound(chat(`${name}-${i}`).recall(askAbout(known[i]), options?.(i))));
  if (embeds) {
    const embedding = () => checked(custody.sweep(), ({ embeddings }) => embeddings.pending === 0);
    yield ["facts: embed them all", await once(embedding)];
  }
  yield ["facts: recall", await recalling("plain")];
  yield ["facts: recall since a time", await recalling("since", () => ({ since: "1h" }))];
  const where = { category: ["travel", "food"] };
  const filtered = (i) => someFound(chat(`where-${i}`).recall(askAbout(known[i % 2]), { where }));
  yield ["facts: recall by metadata", await typical(RUNS, filtered)];
  yield ["facts: `user.list`", await typical(RUNS, () => someFound(me.list()))];
  yield ["facts: `user.list` by words", await typical(RUNS, (i) => someFound(me.list({ query: askAbout(known[i]) })))];
  yield ["facts: `user.export`", await once(() => checked(me.export(), ({ memories }) => memories.length > 0))];
  const { items } = await me.list({ limit: 2 * RUNS });
  const typed = () => ({ content: text.sentence(), learn: false });
  yield ["facts: `user.correct`", await typical(RUNS, (i) => allowed(me.correct(items[i].id, typed())))];
  yield ["facts: recall with history", await recalling("history", () => ({ history: true }))];
  yield ["facts: `user.add`", await typical(RUNS, () => allowed(me.add(typed())))];
  const compared = () => allowed(me.add({ content: text.sentence() }));
  yield ["facts: `user.add`, compared by the learner", await typical(RUNS, compared)];
  async function learning(i) {
    await chat(`learn-${i}`).witness([{ kind: "user", text: text.sentence() }]);
    await checked(chat(`learn-${i}`).learn(), (learnt) => learnt.facts.length === 1);
  }
  yield ["facts: witness a message and learn from it", await typical(RUNS, learning)];
  yield ["facts: `user.forget`", await typical(RUNS, (i) => me.forget(items[RUNS + i].id, { reason }))];
  yield ["facts: preview `user.erase`", await once(() => me.erase({ preview: true }))];
  if (erasesAll) yield ["facts: `user.erase`", await once(() => me.erase({ reason }))];
}

async function* events({ custody, setup, once, typical, text, scope, size, settle, erasesAll }) {
  const options = { id: "long", scope, user: "with-events", learn: false };
  const said = Array.from({ length: size.records }, text.sentence);
  const eventOf = (words, i) => (i % 2 ? { kind: "tool", tool: "crm", result: words } : { kind: "user", text: words });
  const witnessed = await setup.conversation(options).witness(said.map(eventOf));
  const quoted = said.filter((_, i) => i < RUNS || i % 100 === 0);
  const quotes = await Promise.all(quoted.map((content) => setup.conversation(options).remember({ content })));
  await settle();
  const chat = custody.conversation(options);
  const ids = witnessed.events.map(({ id }) => id);
  yield ["events: `context`", await typical(RUNS, () => chat.context())];
  yield ["events: `reset`, keeping nearly all", await typical(3, (i) => chat.reset({ keep: ids.slice(i + 1) }))];
  yield ["events: erase a quote by id", await typical(3, (i) => custody.erase({ id: quotes[i].id, reason }))];
  if (erasesAll)
    yield ["events: erase the conversation", await once(() => custody.erase({ conversation: "long", scope, reason }))];
}

async function* items({ custody, once, typical, text, scope, size }) {
  const sender = "eve@example.org";
  const results = Array.from({ length: 3 }, () => mails(text, size.records, sender));
  const chat = (i) => custody.conversation({ id: `inbox-${i}`, scope });
  const ids = [];
  const witnessing = async (i) =>
    ids.push((await chat(i).witness([{ kind: "tool", tool: "inbox", result: results[i] }])).events[0].id);
  yield ["items: witness the result", await typical(3, witnessing)];
  const quoting = (i) => allowed(chat(0).remember({ content: results[0].at(-1 - i).folder }));
  yield ["items: quote a trusted field", await typical(RUNS, quoting)];
  const revoking = () => checked(custody.revoke({ tool: "inbox", item: sender, scope, reason }), ({ id }) => id);
  yield ["items: revoke one sender", await once(revoking)];
  const shortening = (i) => checked(chat(i).shorten({ event: ids[i], result: results[i] }), (each) => each.shortened);
  yield ["items: `shorten` the result", await typical(3, shortening)];
}

async function* documents({ custody, once, typical, text, scope, size }) {
  const turns = Array.from({ length: RUNS }, () => pastedDocuments(text, size.documents));
  const chat = (i) => custody.conversation({ id: `retrieval-${i}`, scope, user: "with-documents", learn: false });
  const spansOf = ({ documents, message }) =>
    documents.map(({ text: pasted, ...source }) => {
      const start = message.indexOf(pasted);
      return { ...source, start, end: start + pasted.length };
    });
  const messages = turns.map((turn) => ({ kind: "user", text: turn.message, documents: spansOf(turn) }));
  yield ["documents: witness the message", await typical(RUNS, (i) => chat(i).witness([messages[i]]))];
  const quoting = (i) => allowed(chat(i).remember({ content: turns[i].documents[0].text.split(". ")[3] }));
  yield ["documents: quote one", await typical(RUNS, quoting)];
  const { url } = turns[0].documents[0];
  yield ["documents: revoke one", await once(() => custody.revoke({ url, reason }))];
}

async function* provisional({ custody, setup, typical, text, scope, size, settle }) {
  const user = { scope, user: "with-notes" };
  const notes = await addProvisionalNotes(setup, user, text, size.records);
  await settle();
  const chat = await afterPage(custody, { ...user, id: "researching" }, text);
  const keeping = () => checked(chat.remember({ content: text.sentence() }), (decision) => decision.provisional);
  yield ["provisional notes: remember one more", await typical(RUNS, keeping)];
  yield ["provisional notes: recall", await typical(RUNS, (i) => someFound(chat.recall(askAbout(notes[i].content))))];
  const listing = () => someFound(custody.review.list({ provisional: true, scope }));
  yield ["provisional notes: `review.list`", await typical(3, listing)];
  const approving = (i) => custody.review.approve({ ids: [notes[i].id], reason });
  yield ["provisional notes: approve one", await typical(RUNS, approving)];
  yield [
    "provisional notes: `user.confirm`",
    await typical(RUNS, (i) => custody.user(user).confirm(notes[RUNS + i].id)),
  ];
}

async function* plans({ custody, setup, typical, text, scope, size }) {
  const user = { scope, user: "with-plans" };
  await addHeldPlans(setup, user, text, size.plans);
  const me = custody.user(user);
  const chat = await afterPage(custody, { ...user, id: "mailing" }, text);
  const holding = (i) => checked(chat.act(strangeMail(`new-${i}`)), ({ status }) => status === "needs_review");
  yield ["held plans: hold one more", await typical(RUNS, holding)];
  yield ["held plans: `user.plans`", await typical(RUNS, () => someFound(me.plans()))];
  yield ["held plans: list the alerts", await typical(RUNS, () => someFound(custody.alerts.list({ scope })))];
  const waiting = (await me.plans()).items;
  yield ["held plans: `user.confirm`", await typical(RUNS, (i) => me.confirm(waiting[i].id))];
  const resuming = (i) => checked(custody.actions.resume(waiting[i].id), ({ status }) => status === "applied");
  yield ["held plans: resume one", await typical(RUNS, resuming)];
}

/**
 * Times each feature through `custody`, in milliseconds, on inputs of `size` in a new `scope`. `setup` is a library
 * handle on the same store. Where `custody` embeds, it catches up before anything is timed.
 * Erasing a user or a conversation rewrites an SQLite file, and is timed only with `erasesAll`.
 */
export async function* timeInputs(run) {
  const settle = async () => run.embeds && run.custody.sweep();
  for (const feature of [facts, events, items, documents, provisional, plans]) {
    await settle();
    yield* feature({ ...run, settle });
  }
}
