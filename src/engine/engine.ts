import { CALLS, type Call, type CallName, type Request } from "../api/calls.js";
import type { CallEffect } from "../api/define.js";
import type { TokenView } from "../api/tokens.js";
import type { Caller } from "../core/caller.js";
import { decode } from "../core/decode.js";
import { CustodyError, hasCode } from "../core/errors.js";
import { type Policy, parsePolicy } from "../core/policy.js";
import { outsideTrace } from "../platform/telemetry.js";
import { warn } from "../platform/warn.js";
import { requireCurrentFormat } from "../store/database.js";
import type { Session } from "../store/session.js";
import { Store } from "../store/store.js";
import { AlertFeed } from "./alerts/feed.js";
import { noteLedgerFailure } from "./alerts/ledger-check.js";
import { CheckpointSigner } from "./checkpoints/checkpoint-signer.js";
import { currentSigner, findSigners, putKeyChain, readKeyChain, rotateIfAsked } from "./checkpoints/keys.js";
import { mayLackParentsUser, withParentsUser } from "./conversations/parent.js";
import { AttachedEmbedder } from "./embeddings/attached-embedder.js";
import { HANDLERS } from "./handlers.js";
import { locate } from "./location.js";
import { upgradeIfOld } from "./maintenance/upgrade.js";
import { Upkeep } from "./maintenance/upkeep.js";
import { type StoreOptions, storeOptions } from "./options.js";
import { installPolicy, putPolicy } from "./policy/policy.js";
import { readPolicy } from "./policy/policy-file.js";
import { authenticate } from "./tokens/tokens.js";

/** An open store. The library and the server are both layers over this. */
export interface Engine {
  /** The calls of one caller. Without one, those of the handle's own actor, in every scope. */
  as(caller?: Caller): Call;
  authenticate(secret: string): Promise<TokenView | undefined>;
  alerts: AlertFeed;
  /** Why every write fails, if it does. */
  whyReadOnly(): string | undefined;
  /** Set if it was opened on a ledger that does not extend its checkpoint. */
  damage: CustodyError | undefined;
  /** Makes sweeps stop waiting for the embedder's backlog, so that whoever waits for them can go on to close. */
  windDown(): void;
  close(): Promise<void>;
}

async function policyFrom(given: StoreOptions["policy"]): Promise<Policy | undefined> {
  if (given === undefined) return undefined;
  return typeof given === "string" ? readPolicy(given) : parsePolicy(given);
}

async function startWriting(
  session: Session,
  checkpoints: CheckpointSigner,
  policy: Policy | undefined,
): Promise<void> {
  const { store, caller } = session;
  await checkpoints.requireExtension(store.reader, await checkpoints.readKept());
  if ((await readKeyChain(store.reader)).length === 0) {
    const { verifierKey } = currentSigner(checkpoints.signers, []);
    const first = policy ?? parsePolicy({});
    await store.commit({
      run(tx) {
        if (tx.head.size > 0) return;
        putPolicy(tx, first);
        putKeyChain(tx, [{ verifierKey, from: 0 }]);
        const { origin, format } = store.database.meta;
        tx.append({
          actor: caller.actor,
          type: "created",
          change: { origin, format, policy: first.digest, verifierKey },
        });
      },
    });
  }
  const chain = await readKeyChain(store.reader);
  currentSigner(checkpoints.signers, chain);
  await rotateIfAsked(session, checkpoints.signers, chain);
  if (policy) await installPolicy(session, policy, false);
}

/** Until one of these is signed, an older copy of the database could be put back unseen. */
const SIGNED_AT_ONCE: readonly CallEffect[] = ["changes-trust", "erases-text", "ends-tokens"];

const isSignedAtOnce = (name: CallName, request: object): boolean =>
  CALLS[name].effects.some((effect) => SIGNED_AT_ONCE.includes(effect)) && !("preview" in request && request.preview);

function engineOver(
  own: Session,
  checkpoints: CheckpointSigner,
  upkeep: Upkeep,
  damage: CustodyError | undefined,
  embeddings?: AttachedEmbedder,
): Engine {
  const { store } = own;
  const alerts = new AlertFeed(store);
  let inFlight = 0;
  let onIdle = (): void => {};
  let closing: Promise<void> | undefined;

  async function tracked<T>(work: () => Promise<T>): Promise<T> {
    if (closing) throw new CustodyError("closed", "This store has been closed. Open it again.");
    inFlight++;
    try {
      return await work();
    } finally {
      if (--inFlight === 0) onIdle();
    }
  }

  async function close(): Promise<void> {
    embeddings?.windDown();
    if (inFlight > 0) await new Promise<void>((resolve) => (onIdle = resolve));
    await embeddings?.close();
    await alerts.close();
    await upkeep.stop();
    await store.idle();
    await store.database.close();
  }

  return {
    as(caller = own.caller): Call {
      const session = { store, caller, embeddings };
      return <Name extends CallName>(name: Name, input: unknown) =>
        tracked(async () => {
          const given = decode(CALLS[name].input, input, name) as Request<Name>;
          // Only these wait, so that other calls reach the write queue in the order in which they were made.
          const request = mayLackParentsUser(given) ? await withParentsUser(session, given) : given;
          const result = await HANDLERS[name](session, request, checkpoints);
          if (embeddings) outsideTrace(() => embeddings.after(CALLS[name].effects));
          if (isSignedAtOnce(name, request)) await upkeep.signNow();
          return result;
        });
    },
    authenticate: (secret) => tracked(() => authenticate(store, secret)),
    alerts,
    whyReadOnly: () => store.refusal?.message,
    damage,
    windDown: () => embeddings?.windDown(),
    close: () => (closing ??= close()),
  };
}

/** What opening does with a ledger that does not extend its checkpoint. A server stays up, to show the fault. */
export type OnDamage = "fail" | "read-only";

const DAMAGED =
  "The ledger does not extend its last checkpoint, so this server is read-only. Verify the ledger to find the fault, " +
  "restore the store, and start the server again.";

export async function openEngine(options: StoreOptions = {}, onDamage: OnDamage = "fail"): Promise<Engine> {
  decode(storeOptions, options, "openCustody");
  const { readOnly = false, actor = "host", onError = warn } = options;
  const policy = await policyFrom(options.policy);
  const { database, checkpointFile, checkpointFileOptional, ownKeyFile } = await locate(options);
  const clock = options.clock ?? database.clock ?? Date.now;
  const store = new Store(database, () => Math.floor(clock()));
  store.onError = (error) => {
    if (hasCode(error, "ledger-mismatch")) void noteLedgerFailure(store);
    onError(error);
  };
  const session = { store, caller: { actor } };
  let upkeep: Upkeep | undefined;
  try {
    if (readOnly) requireCurrentFormat(database);
    const chain = await readKeyChain(store.reader);
    const signers = await findSigners({ ...options, ownFile: ownKeyFile }, chain, !readOnly);
    // An upgrade stops the older release's writers, so only a process that could write in their place may make it.
    if (!readOnly) currentSigner(signers, chain);
    const checkpoints = new CheckpointSigner(store, signers, checkpointFile, checkpointFileOptional);
    const upgraded = await upgradeIfOld(session, checkpoints, options.onUpgrade);
    upkeep = new Upkeep(session, checkpoints, onError);
    if (upgraded) store.onAppend();
    let damage: CustodyError | undefined;
    if (readOnly)
      store.refusal = new CustodyError(
        "store-read-only",
        "This store was opened with readOnly. Open it without that to write.",
      );
    else
      await startWriting(session, checkpoints, policy).catch((error: unknown) => {
        if (onDamage === "fail" || !hasCode(error, "ledger-mismatch")) throw error;
        damage = new CustodyError("store-read-only", DAMAGED);
        store.refusal = damage;
        store.onError(error);
      });
    // A new policy or key is a change of trust.
    if (upkeep.unsigned) await upkeep.signNow();
    const { embedder, onEmbedding: onProgress } = options;
    const embeddings =
      embedder && new AttachedEmbedder(store, embedder, { readOnly: store.refusal !== undefined, onProgress });
    return engineOver(session, checkpoints, upkeep, damage, embeddings);
  } catch (error) {
    await upkeep?.stop();
    await database.close();
    throw error;
  }
}
