import { digestOf } from "../../agent/identity.js";
import type { Custody } from "../../api/custody.js";
import { CustodyError } from "../../core/errors.js";
import { DAY } from "../../core/time.js";
import type { Binder, Party, ToolCall } from "../../mcp/conversation-binding.js";
import { StateFiles } from "../../mcp/state-files.js";
import { Sessions } from "./sessions.js";

/** Claude Code sends its id of the call here. That is not documented, so the call's content serves without it. */
const CALL_ID = "claudecode/toolUseId";

interface Announced {
  session: string;
  id: string;
  /** A digest of the tool and its arguments. */
  content: string;
  /** The MCP server has had it. */
  taken?: true;
}

const contentOf = ({ name, args }: ToolCall): string => digestOf([name, args]);
const keyOf = (session: string, id: string): string => digestOf([session, id]);

/**
 * Ties a call of our MCP server to the session that made it. A server is told no session and outlives `/clear`, so the
 * hook announces each call just before it is made. Nothing passes through the model.
 */
export class Announcements {
  readonly #files: StateFiles<Announced>;

  constructor(party: Party) {
    // A permission prompt may stay open overnight.
    this.#files = new StateFiles(party, "calls", DAY);
  }

  announce(session: string, id: string, call: ToolCall): void {
    this.#files.put(keyOf(session, id), { session, id, content: contentOf(call) });
  }

  /** The session that made this call. */
  take(call: ToolCall): string {
    const [id, content] = [call.meta?.[CALL_ID], contentOf(call)];
    const fitting = this.#files
      .list()
      .filter(({ value }) => !value.taken && (id === undefined ? value.content === content : value.id === id));
    const [session, rival] = new Set(fitting.map(({ value }) => value.session));
    for (const { key, value } of rival ? fitting : fitting.sort((a, b) => b.written - a.written).slice(0, 1))
      this.#files.put(key, { ...value, taken: true });
    if (rival) throw new CustodyError("conflict", "Not done: another session made the same call. Make it again.");
    if (session) return session;
    throw new CustodyError(
      "forbidden",
      "Not done: no hook announced this call, so its session is unknown. If a second try fails too, tell the user " +
        "that PreToolUse must run `custody hook`, with this server's --scope and --user.",
    );
  }

  /** Whether our server had this call, and so has itself witnessed all that its result holds. */
  conclude(session: string, id: string): boolean {
    const key = keyOf(session, id);
    const taken = this.#files.get(key)?.value.taken === true;
    this.#files.remove(key);
    return taken;
  }
}

export function hookedSessions(custody: Custody, party: Party): Binder {
  const [announcements, sessions] = [new Announcements(party), new Sessions(party)];
  return async (call) => {
    const session = announcements.take(call);
    await sessions.settle(custody, session);
    return { conversation: sessions.conversation(session) };
  };
}
