import { startPython } from "../python.mjs";
import { stopwatch } from "./stopwatch.mjs";

/** These give an object to make calls on, and are no call themselves. */
const BINDERS = ["conversation", "user"];

/**
 * A `Custody` whose calls Python's sync client makes, so that each feature's timing serves it too. Its stopwatch runs
 * only while Python is inside the client.
 */
export function pythonClient(shop, server) {
  const ask = startPython(shop, server, new URL("python_client.py", import.meta.url));
  let spent = 0;
  async function send(chain) {
    const { value, ms } = await ask(chain);
    spent += ms;
    return value;
  }
  const at = (chain) =>
    new Proxy(() => {}, {
      // With a `then`, it would pass for a promise.
      get: (_, name) => (name === "then" ? undefined : at([...chain, { name }])),
      apply(_, __, args) {
        const { name } = chain.at(-1);
        const called = [...chain.slice(0, -1), { name, arguments: args.filter((each) => each !== undefined) }];
        return BINDERS.includes(name) ? at(called) : send(called);
      },
    });
  const client = at([]);
  const namedOtherwise = {
    revoke: ({ preview, ...input }) => (preview ? client.incidents.preview(input) : client.revoke(input)),
    report: client.ledger.report,
    actions: client.operations,
    async *export(filter = {}) {
      yield* await client.ledger.entriesAll(filter);
    },
  };
  return { custody: Object.setPrototypeOf(namedOtherwise, client), ...stopwatch(() => spent) };
}
