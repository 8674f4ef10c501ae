import { randomUUID } from "node:crypto";
import { median } from "../timing.mjs";
import { mails, pastedDocuments } from "./data.mjs";
import { checked, once } from "./stopwatch.mjs";

const CONVERSATIONS = 3;
const STEPS = 4;

/** One conversation of an agent that makes the turn calls itself, and sends only what is new. */
function agentOf({ url, token }, scope, history, note) {
  const conversation = { id: randomUUID(), scope, user: "u-1" };
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json" };
  let [after, unsent] = [undefined, history];

  async function send(verb, name, fields) {
    const body = JSON.stringify({
      conversation,
      format: "openai-chat",
      history: { after, messages: unsent },
      ...fields,
    });
    const post = async () => (await fetch(`${url}/v1/turns/${verb}`, { method: "POST", headers, body })).json();
    let answer;
    note(name, await once(async () => (answer = await checked(post(), ({ history }) => history))));
    [after, unsent] = [answer.history, []];
    return answer;
  }

  return {
    prepare: (name, documents) => send("prepare", name, { tools: ["lookup", "inbox"], documents }),
    /** The rest of a step, in which the model calls a tool that gives `value`. `names` has those of the timed calls. */
    async callTool({ request }, tool, value, names = {}) {
      const call = { id: randomUUID(), tool, args: {} };
      const made = { role: "assistant", tool_calls: [{ id: call.id, function: { name: tool, arguments: "{}" } }] };
      const { reply } = await send("reply", names.reply, { messages: [made], request });
      const { ticket } = await send("begin", names.begin, { call, reply });
      const message = { role: "tool", tool_call_id: call.id, content: JSON.stringify(value) };
      await send("result", names.result, { call, ticket, message });
      unsent = [made, message];
    },
  };
}

const changed = (pending) => checked(pending, ({ changes }) => changes.length > 0);

/** Milliseconds of each turn call over HTTP, on inputs of this size. */
export async function* timeTurnCalls(server, text, scope, size) {
  const times = new Map();
  const note = (name, ms) => name && times.set(name, [...(times.get(name) ?? []), ms]);
  const agent = (history) => agentOf(server, scope, history, note);
  const revoke = (source) => server.client.revoke({ ...source, scope, reason: "survey" });

  async function afterHistory() {
    const said = (_, i) => ({ role: i % 2 ? "assistant" : "user", content: text.sentence() });
    const { prepare, callTool } = agent(Array.from({ length: size.messages + 1 }, said));
    const names = { reply: "messages: `reply`", begin: "messages: `begin`", result: "messages: `result`" };
    let prepared = await prepare("messages: first `prepare`, which witnesses them");
    for (let step = 0; step < STEPS; step++) {
      await callTool(prepared, "lookup", text.sentence(), names);
      prepared = await prepare("messages: `prepare`");
    }
  }

  async function withDocuments() {
    const { documents, message } = pastedDocuments(text, size.documents);
    const { prepare, callTool } = agent([{ role: "user", content: message }]);
    await callTool(await prepare("documents: first `prepare`, which witnesses them", documents), "lookup", "Found.");
    await callTool(await prepare("documents: `prepare`", documents), "lookup", "Found too.");
    await revoke({ url: documents[0].url });
    await changed(prepare("documents: `prepare`, once one is revoked", documents));
  }

  async function withItems() {
    const sender = `${randomUUID()}@example.org`;
    const { prepare, callTool } = agent([{ role: "user", content: text.question() }]);
    await callTool(await prepare(), "inbox", mails(text, size.records, sender), { result: "items: `result`" });
    await prepare("items: the next `prepare`");
    await revoke({ tool: "inbox", item: sender });
    await changed(prepare("items: `prepare`, once a sender is revoked"));
  }

  for (const scenario of [afterHistory, withDocuments, withItems])
    for (let run = 0; run < CONVERSATIONS; run++) await scenario();
  for (const [name, each] of times) yield [name, median(each)];
}
