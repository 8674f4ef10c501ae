import { CALLS, type Call, type CallName, type Input, type Results } from "../../api/calls.js";
import type { RecallOptions, Viewpoint } from "../../api/memories.js";
import { DEFAULT_HITS, type Mirror } from "../../api/mirrors.js";
import type { UserReceipt } from "../../api/users.js";
import { decode } from "../../core/decode.js";
import { CustodyError } from "../../core/errors.js";
import { outsideTrace } from "../../platform/telemetry.js";
import { reportTo } from "../../platform/warn.js";
import { MirrorSync, type PassOptions, type Report } from "./mirror-sync.js";
import { type Searcher, searcherOf } from "./searcher.js";

export interface Attached {
  /** One caller's calls, with the mirrors searched on recall and brought up to date after a change. */
  around(call: Call): Call;
  /** Waits for the calls in flight, and gives what they changed a few seconds to go out. */
  close(): Promise<void>;
}

type Overrides = { [Name in CallName]?: (call: Call, input: Input<Name>) => Promise<Results[Name]> };

const NO_DELETE = "It has no way to delete.";

const reporterOf =
  (onError: (error: unknown) => void): Report =>
  (mirror, failure, cause) => {
    // An outside store's error may quote a memory, so it goes along only as the cause, and stays out of logs.
    const detail = cause instanceof CustodyError ? `: ${cause.message}` : ".";
    reportTo(
      onError,
      new CustodyError("store-unavailable", `The mirror ${mirror.name} ${failure}${detail}`, { cause }),
    );
  };

function overridesFor(searchers: Searcher[], syncs: MirrorSync[]): Overrides {
  const drain = (options: PassOptions): Promise<unknown> => Promise.all(syncs.map((each) => each.pass(options)));

  async function search(
    call: Call,
    { scope, reads, user }: Viewpoint,
    { query, key, limit = DEFAULT_HITS }: RecallOptions & { query: string },
  ): Promise<(string | null)[][]> {
    if (searchers.length === 0 || key !== undefined || query.trim() === "") return [];
    const shelves = await call("mirrors.shelves", { scope, reads, user });
    return Promise.all(searchers.map((each) => each(query, shelves, limit)));
  }

  async function sendDeletes<Receipt extends UserReceipt>(call: Call, receipt: Receipt): Promise<Receipt> {
    const { entry } = receipt;
    if (entry === null || !receipt.outside.some(({ owed }) => owed > 0)) return receipt;
    // The erasure is done. If the rest fails, its receipt is still true: the deletes are owed.
    return drain({ retry: true, deletesOnly: true })
      .then(async () => ({ ...receipt, outside: await call("mirrors.copies", { entry }) }))
      .catch(() => receipt);
  }

  const sync = async (call: Call): Promise<Results["mirrors.sync"]> => {
    await drain({ retry: true });
    return call("mirrors.sync", {});
  };

  return {
    async "conversation.recall"(call, input) {
      const request = decode(CALLS["conversation.recall"].input, input, "conversation.recall");
      const found = await search(call, request.conversation, request);
      return found.flat().length > 0
        ? call("mirrors.recall", { ...request, found })
        : call("conversation.recall", input);
    },
    async "memories.recall"(call, input) {
      const request = decode(CALLS["memories.recall"].input, input, "memories.recall");
      const found = await search(call, request, request);
      return found.flat().length > 0 ? call("mirrors.peek", { ...request, found }) : call("memories.recall", input);
    },
    "memories.erase": async (call, input) => sendDeletes(call, await call("memories.erase", input)),
    "user.forget": async (call, input) => sendDeletes(call, await call("user.forget", input)),
    "user.erase": async (call, input) => sendDeletes(call, await call("user.erase", input)),
    "store.sweep": async (call, input) => ({ ...(await call("store.sweep", input)), mirrors: await sync(call) }),
    "mirrors.sync": sync,
  };
}

/** `own` carries the mirrors' own calls. Under `readOnly` they are only searched. */
export async function attachMirrors(
  own: Call,
  mirrors: readonly Mirror[],
  { readOnly = false, onError }: { readOnly?: boolean; onError: (error: unknown) => void },
): Promise<Attached> {
  if (mirrors.length === 0) return { around: (call) => call, close: async () => {} };
  const report = reporterOf(onError);
  const searchers: Searcher[] = [];
  for (const mirror of mirrors) {
    const { name, retains = mirror.delete ? undefined : NO_DELETE } = mirror;
    const given = mirror.scopes && [...mirror.scopes];
    const scopes = readOnly ? given : (await own("mirrors.attach", { name, scopes: given, retains })).scopes;
    if (mirror.search) searchers.push(searcherOf(mirror, scopes ?? undefined, report));
  }
  const syncs = readOnly ? [] : mirrors.map((mirror) => new MirrorSync(own, mirror, report));
  const overrides = overridesFor(searchers, syncs);
  const inFlight = new Set<Promise<unknown>>();
  const nudge = (): void => {
    for (const mirrorSync of syncs) outsideTrace(() => mirrorSync.nudge());
  };
  nudge();

  return {
    around: (call) => (name, input) => {
      const override = overrides[name];
      const changesMemories = CALLS[name].effects.includes("changes-memories");
      if (!override && !changesMemories) return call(name, input);
      const work = override ? override(call, input) : call(name, input);
      const done = (): void => {
        inFlight.delete(work);
        if (changesMemories) nudge();
      };
      inFlight.add(work);
      work.then(done, done);
      return work;
    },
    async close() {
      for (const mirrorSync of syncs) mirrorSync.windDown();
      await Promise.allSettled(inFlight);
      await Promise.all(syncs.map((mirrorSync) => mirrorSync.finish()));
    },
  };
}
