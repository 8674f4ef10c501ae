import type { BaseMemoryService, SearchMemoryRequest, SearchMemoryResponse, Session } from "@google/adk";
import { isInToolOf } from "../../agent/callers.js";
import type { ConversationAdapter } from "../../agent/conversation-adapter.js";
import { CustodyError } from "../../core/errors.js";
import { LIMITS } from "../../core/limits.js";
import { renderHits } from "../../sdk/render.js";
import { Translator } from "../../transcripts/translator.js";
import { shownIn } from "./session.js";

const SEARCH = { budget: 4_000, quotesOnlyElsewhere: true };

/** ADK's memory seam. A search names no session, so the plugin gives each invocation a copy that knows its own. */
export class CustodyMemoryService implements BaseMemoryService {
  readonly #govern: (session: Session) => ConversationAdapter;
  readonly #session: Session | undefined;
  readonly #served = new Set<string>();

  constructor(govern: (session: Session) => ConversationAdapter, session?: Session) {
    this.#govern = govern;
    this.#session = session;
  }

  /** Proposes each thing that the user typed as a note. Doing it again adds only what is new. */
  async addSessionToMemory(session: Session): Promise<void> {
    const adapter = this.#govern(session);
    const shown = shownIn(session);
    await adapter.see(shown);
    const translator = new Translator({ live: true });
    const steps = shown.views.flatMap((_, index) => translator.push(shown.decode(index)));
    for (const { step } of steps) if (step.kind === "user") await adapter.chat.remember({ content: step.text });
  }

  async searchMemory({ query }: SearchMemoryRequest): Promise<SearchMemoryResponse> {
    if (!this.#session) {
      const fix = "Search through a tool's context, in a Runner that has the custody plugin, or call custody.recall.";
      throw new CustodyError("forbidden", `This search belongs to no conversation, so it cannot be witnessed. ${fix}`);
    }
    const { chat } = this.#govern(this.#session);
    // `PreloadMemoryTool` searches before every request, without the model having asked.
    const automatic = !isInToolOf(chat.options);
    const text = renderHits(await chat.recall(query.slice(0, LIMITS.queryLength), { ...SEARCH, automatic }));
    if (!text) return { memories: [] };
    this.#served.add(text);
    return { memories: [{ content: { role: "user", parts: [{ text }] } }] };
  }

  /** An instruction without the memories that `PreloadMemoryTool` got from us, which are witnessed already. */
  withoutServed(instruction: string): string {
    const block = (text: string): string => `<PAST_CONVERSATIONS>\n${text}\n</PAST_CONVERSATIONS>`;
    return [...this.#served].reduce((rest, text) => rest.replaceAll(block(text), ""), instruction);
  }
}
