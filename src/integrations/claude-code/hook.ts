import type { EventInput } from "../../api/conversation.js";
import type { Custody } from "../../api/custody.js";
import type { Party } from "../../mcp/conversation-binding.js";
import { expectName, expectText, fieldsOf, stringOf } from "../../transcripts/values.js";
import { Announcements } from "./calls.js";
import { agentStartedBy, promptEvents, resultEvent } from "./events.js";
import { callIdOf, type HookInput, toolOf } from "./input.js";
import { readUnseen } from "./log.js";
import { Sessions } from "./sessions.js";
import { Workspace } from "./workspace.js";

interface HookOptions {
  party: Party;
  /** The project's folder. */
  root: string;
  /** What Claude Code calls our MCP server. */
  mcpName: string;
  /** Opens the store for the length of `use`. Only the events that need it pay for that. */
  withCustody(use: (custody: Custody) => Promise<unknown>): Promise<unknown>;
}

/** Tools whose `prompt` comes back later as if the user had typed it. */
const SCHEDULERS = ["CronCreate", "ScheduleWakeup"];

/** Acts on one event. Events of other kinds bring nothing into the model's context, and are passed over. */
export async function handleHook(input: HookInput, { party, root, mcpName, withCustody }: HookOptions): Promise<void> {
  const { session, fields } = input;
  const [sessions, announcements] = [new Sessions(party), new Announcements(party)];
  const around = { workspace: new Workspace(root, input.cwd), sessions };
  const ourPrefix = `mcp__${mcpName.replace(/[^\w-]/g, "_")}__`;

  const witness = (events: EventInput[], earlier: string[] = [], resumed = true): Promise<unknown> =>
    withCustody(async (custody) => {
      for (const each of [...earlier, session]) await sessions.settle(custody, each);
      if (events.length > 0) await custody.conversation({ ...sessions.conversation(session), resumed }).witness(events);
    });

  /** Witnesses the events, after whatever the log shows that the model got past the hooks. */
  async function witnessWithLog(events: EventInput[]): Promise<void> {
    const log = stringOf(fields.transcript_path);
    const unseen = log ? await readUnseen(log, sessions.logPosition(session), around) : undefined;
    const all = [...(unseen?.events ?? []), ...events];
    if (all.length > 0) await witness(all);
    if (unseen) sessions.noteLogPosition(session, unseen.end);
  }

  function start(source: string): Promise<unknown> {
    sessions.prune();
    // An approved plan and running tasks are carried over `/clear`, so the new session depends on the old.
    const earlier = source === "clear" ? sessions.justCleared().filter((id) => id !== session) : [];
    const links = earlier.map((subagent): EventInput => ({ kind: "tool", tool: "cleared-session", subagent }));
    const isWhole = source === "startup" || earlier.length > 0;
    return witness([{ kind: "system", text: `Claude Code session: ${source}` }, ...links], earlier, !isWhole);
  }

  async function announce(tool: string): Promise<void> {
    if (!tool.startsWith(ourPrefix)) return;
    await witnessWithLog([]);
    const call = { name: tool.slice(ourPrefix.length), args: fieldsOf(fields.tool_input) };
    announcements.announce(session, expectName(fields.tool_use_id, '"tool_use_id"'), call);
  }

  async function result(tool: string): Promise<void> {
    const isOurs = tool.startsWith(ourPrefix);
    if (isOurs && announcements.conclude(session, callIdOf(input) ?? "")) return;
    // The hook cannot hold a result back, so the debt is noted before anything that could fail.
    const paid = sessions.owe(session, tool);
    const { prompt } = fieldsOf(fields.tool_input);
    if (SCHEDULERS.includes(tool) && typeof prompt === "string") sessions.noteScheduled(prompt);
    const agent = agentStartedBy(input);
    if (agent) sessions.noteLocalAgent(agent);
    await witnessWithLog([resultEvent(input, around)]);
    paid();
  }

  switch (input.kind) {
    case "SessionStart":
      await start(expectName(fields.source, '"source"'));
      break;
    case "SessionEnd":
      if (fields.reason === "clear") sessions.noteCleared(session);
      break;
    case "UserPromptSubmit": {
      const prompt = expectText(fields.prompt, "prompt");
      const paid = sessions.owe(session, "unwitnessed-prompt");
      // A failure blocks the prompt, so the debt stands only if this process is killed, which lets the prompt through.
      await witnessWithLog(promptEvents(prompt, around)).finally(paid);
      break;
    }
    case "PreToolUse":
      await announce(toolOf(input));
      break;
    case "PostToolUse":
    case "PostToolUseFailure":
      await result(toolOf(input));
  }
}
