import { Console } from "node:console";
import { resolve } from "node:path";
import { type Command, InvalidArgumentError, Option } from "commander";
import type { ConversationOptions } from "../../api/conversation.js";
import type { Custody } from "../../api/custody.js";
import type { Me } from "../../api/http.js";
import type { LearnerOptions } from "../../api/learning.js";
import type { ActionOptions } from "../../api/operations.js";
import { CustodyError, messageOf } from "../../core/errors.js";
import { parseSpan } from "../../core/time.js";
import type { Party } from "../../mcp/conversation-binding.js";
import { addCommand, type Common, withStore } from "../command.js";
import { type EmbedderFlags, embeddingPrinter, loadEmbedder, withEmbedder } from "../embedder.js";
import { type LearnerFlags, loadLearner, withLearner } from "../learner.js";
import { interruption, repeated } from "../options.js";
import { installedPolicy, optionsToCreate } from "../stores.js";
import { printJson, warn } from "../terminal.js";

interface Flags extends Common, Partial<Party> {
  url?: string;
}

interface McpFlags extends Flags, EmbedderFlags, LearnerFlags {
  conversation?: string;
  idle?: number;
  hooked?: boolean;
  config?: string;
  operations?: string;
}

const invalid = (message: string): CustodyError => new CustodyError("invalid-input", message);

function partyOf({ scope, reads, user, agent, shared, learn }: Flags): Party {
  if (scope === undefined) throw invalid("Name the scope to write to, as in --scope acme/sales.");
  if (learn && user === undefined)
    throw invalid("--learn needs --user: facts are private to the person whom they are about.");
  return { scope, reads, user, agent, shared, learn };
}

function span(text: string): number {
  const length = text === "never" ? Infinity : parseSpan(text);
  if (!length) throw new InvalidArgumentError("Give a span such as 30m, or never.");
  return length;
}

function token(): string {
  if (process.env.CUSTODY_TOKEN) return process.env.CUSTODY_TOKEN.trim();
  throw invalid("--url needs a token in CUSTODY_TOKEN. `custody token create` makes one.");
}

async function withServer<T>(
  url: string,
  acting: ActionOptions & LearnerOptions,
  use: (custody: Custody) => Promise<T>,
): Promise<T> {
  const { connectCustody } = await import("../../sdk/client/index.js");
  const custody = await connectCustody({ ...acting, url, token: token() });
  return use(custody).finally(() => custody.close());
}

/** The conversation that the token fixes, if it is an agent's. */
async function boundConversation(url: string, flags: McpFlags): Promise<ConversationOptions | undefined> {
  const { Connection } = await import("../../sdk/client/connection.js");
  const connection = new Connection(new URL(url), token(), 30_000, 0);
  const { conversation, calls, role } = (await connection.request("/v1/me").finally(() => connection.close())) as Me;
  if (!calls.includes("conversation.remember"))
    throw invalid(`CUSTODY_TOKEN has the role ${role}. Use a token of the role runtime or agent.`);
  const { scope = conversation?.scope, reads, user, agent, shared, operations } = flags;
  const others = [reads, user, agent, shared, flags.conversation, operations, flags.learner].some(
    (value) => value !== undefined,
  );
  if (conversation && (others || scope !== conversation.scope))
    throw invalid("An agent's token already sets its conversation and operations. Give only --url.");
  return conversation;
}

async function mcp(flags: McpFlags): Promise<void> {
  if (flags.config && process.env.CUSTODY_BEHIND_GATEWAY)
    throw invalid("A gateway's file lists a gateway, which could keep starting itself. Remove that entry.");
  // Standard output carries the protocol, and an operation may well log.
  Object.assign(console, new Console(process.stderr));
  const { url, config, operations, conversation, idle } = flags;
  const hooked = flags.hooked ? (await import("../../integrations/claude-code/calls.js")).hookedSessions : undefined;
  if (url === undefined) partyOf(flags);
  const stop = interruption();
  const upstreams = config ? await (await import("../../mcp/gateway/config.js")).readConfig(config) : undefined;
  const acting = operations ? await (await import("../../sdk/load-operations.js")).loadOperations(operations) : {};
  const learner = await loadLearner(flags);
  const embedder = await loadEmbedder(flags);
  if (embedder && url !== undefined)
    throw invalid("With --url, the server's embedder is used. Give --embedder to `custody serve`.");
  const embedding = { embedder, onEmbedding: embeddingPrinter() };
  const onError = (error: unknown): void => warn(`note: ${messageOf(error)}`);
  if (hooked) process.chdir(process.env.CLAUDE_PROJECT_DIR || ".");

  async function serve(custody: Custody): Promise<void> {
    const { launch } = await import("../../mcp/launch.js");
    const bound = url === undefined ? undefined : await boundConversation(url, flags);
    if (operations) await custody.actions.recover().catch(onError);
    const { keepLearning } = await import("../../sdk/learning/poll.js");
    const stopLearning = learner && keepLearning(custody, { scope: flags.scope, user: flags.user }, onError);
    await launch(custody, { party: bound ?? partyOf(flags), bound, conversation, idle, hooked, upstreams, warn }, stop)
      // Not awaited: it is closing the store that ends a pass under way.
      .finally(() => void stopLearning?.());
  }

  try {
    if (url === undefined)
      await withStore(flags, { ...(await optionsToCreate(flags)), ...acting, ...embedding, learner }, serve);
    else await withServer(url, { ...acting, learner }, serve);
  } finally {
    // The operations' module may hold a pool open, which only it could close.
    setTimeout(() => process.exit(), 100).unref();
  }
}

async function hook(flags: Flags & { mcpName: string; workspace?: string }): Promise<void> {
  const [{ readHookInput }, { handleHook }] = await Promise.all([
    import("../../integrations/claude-code/input.js"),
    import("../../integrations/claude-code/hook.js"),
  ]);
  if (process.stdin.isTTY) throw invalid("This is a Claude Code hook: it reads one event from standard input.");
  let kind = "PostToolUse";
  try {
    const input = await readHookInput(process.stdin);
    kind = input.kind;
    // A hook runs wherever the agent last went with `cd`, and must find the same store from there.
    process.chdir(process.env.CLAUDE_PROJECT_DIR || ".");
    async function withCustody(use: (custody: Custody) => Promise<unknown>): Promise<unknown> {
      if (flags.url !== undefined) return withServer(flags.url, {}, use);
      const isRoutine = kind !== "SessionStart" && (await installedPolicy(flags)) !== undefined;
      return withStore(flags, isRoutine ? {} : await optionsToCreate(flags), use);
    }
    const root = resolve(flags.workspace ?? ".");
    await handleHook(input, { party: partyOf(flags), root, mcpName: flags.mcpName, withCustody });
  } catch (cause) {
    const stopReason = `custody could not witness this: ${messageOf(cause)}`;
    // Exit code 2 blocks a prompt or a call. A result can no longer be blocked, so the turn is ended.
    if (kind.startsWith("PostToolUse")) await printJson({ continue: false, stopReason });
    throw new Error(stopReason, { cause });
  }
}

const withParty = (command: Command): Command =>
  command
    .option("--scope <path>", "the scope to write to")
    .option("--reads <path>", "another scope to read, or path/*; may be repeated", repeated)
    .option("--user <id>", "the person served, whose memories are private to them")
    .option("--shared", "let others in the scope read this user's memories")
    .option("--agent <name>", "the agent's name, for the policy and for revoking")
    .addOption(
      new Option("--url <url>", "use this `custody serve`, with the token in $CUSTODY_TOKEN").conflicts([
        "store",
        "policy",
      ]),
    );

export function register(program: Command): void {
  const summary = "Serve memory to an MCP client over stdio, and act as a gateway to other MCP servers";
  withEmbedder(withLearner(withParty(addCommand(program, "mcp", summary))))
    .option("--config <file>", "an mcpServers file: offer those servers' tools, and witness their results")
    .option("--operations <file>", "a module whose default export is { operations, host }")
    .addOption(new Option("--conversation <id>", "the conversation of every call").conflicts(["idle", "hooked"]))
    .option("--idle <span>", "the pause after which a new conversation begins, or never (default: 1h)", span)
    .addOption(new Option("--hooked", "take each call's conversation from `custody hook`").conflicts("idle"))
    .action(mcp);
  withParty(addCommand(program, "hook", "Witness one Claude Code hook event from standard input"))
    .option("--learn", "queue the user's prompts for the learner of `custody mcp` or `custody sweep`")
    .option("--mcp-name <name>", "the name of `custody mcp` in Claude Code's settings", "custody")
    .option("--workspace <dir>", "files outside it are unknown (default: $CLAUDE_PROJECT_DIR)")
    .action(hook);
}
