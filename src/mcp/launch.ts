import { type ConversationOptions, conversationOptions } from "../api/conversation.js";
import type { Custody } from "../api/custody.js";
import { decode } from "../core/decode.js";
import { CustodyError, messageOf } from "../core/errors.js";
import { UNWITNESSED } from "../core/vocabulary.js";
import { alone, type Binder, ofToken, type Party } from "./conversation-binding.js";
import type { UpstreamConfig } from "./gateway/config.js";
import { idleSessions } from "./idle-sessions.js";
import { Runs } from "./runs.js";
import { serveOverStdio } from "./stdio.js";
import { ownTools } from "./tools.js";

interface Launch {
  party: Party;
  /** The conversation of an agent's token, which then decides alone. */
  bound?: ConversationOptions;
  conversation?: string;
  idle?: number;
  /** Takes each call's conversation from a hook of the client, which witnesses the rest of its context. */
  hooked?: (custody: Custody, party: Party) => Binder;
  upstreams?: UpstreamConfig[];
  warn(message: string): void;
}

function binderFor(custody: Custody, { party, bound, conversation, idle, hooked }: Launch): Binder {
  if (bound) return () => ofToken(bound);
  decode(conversationOptions, { ...party, id: conversation ?? "any" }, "mcp");
  if (hooked) return hooked(custody, party);
  return conversation === undefined ? idleSessions(party, idle) : () => alone(party, conversation);
}

const EVERY_NOTE_HELD =
  "note: this policy does not trust `unwitnessed`, so each note in the model's own words will wait for `custody review`. " +
  "To keep them at once, run `custody init --preset assistant`, then `custody policy apply custody.yaml`.";

async function holdsEveryNote(custody: Custody): Promise<boolean> {
  const { trusted, mode } = (await custody.policy.current()).policy;
  return mode !== "observe" && !trusted.includes(UNWITNESSED);
}

/** Serves on standard input and output until the client leaves. */
export async function launch(custody: Custody, options: Launch, stop: AbortSignal): Promise<void> {
  const { party, bound, hooked, upstreams, warn } = options;
  if (bound && (hooked || upstreams))
    throw new CustodyError("forbidden", "--config and --hooked witness events. Use a token of the role runtime.");
  const bind = binderFor(custody, options);
  const isAlone = !bound && !hooked;
  if (isAlone && (await holdsEveryNote(custody))) warn(EVERY_NOTE_HELD);
  const tools = ownTools(custody.actions.tools(), bound ? undefined : new Runs(), isAlone);
  const gateway =
    upstreams && new (await import("./gateway/gateway.js")).Gateway(upstreams, custody, party.scope, warn);
  try {
    await serveOverStdio({ custody, bind, tools, gateway, onError: (error) => warn(messageOf(error)) }, stop);
  } finally {
    await gateway?.close();
  }
}
