import type { TranscriptStep } from "../api/conversation.js";
import { hitsIn } from "../core/text/recalled-block.js";
import { splitKnownText, splitSystemText } from "../core/text/user-text.js";
import { OpenCalls } from "./calls.js";
import type { Block, CallBlock, Message, ResultBlock } from "./message.js";
import { isOurDecision, isRememberCall, recordedHits } from "./own-tools.js";
import { defined } from "./values.js";

export interface Translated {
  step: TranscriptStep;
  /** On a tool's result: the id of the call that it answers. */
  callId?: string;
}

interface TranslatorOptions {
  /**
   * The messages come from a running agent. Ids in our rendering of memories are kept, and `remember` and `recall`
   * are ordinary tools, because the adapter runs them itself: every step is an event.
   */
  live?: boolean;
  /** The conversation is a sub-agent's, so its `user` messages were written by the calling model. */
  subagent?: boolean;
}

type TextKind = "system" | "user" | "model";

/** Turns one conversation's messages into steps, a message at a time. Later messages never change earlier steps. */
export class Translator {
  /** The messages so far show that earlier history is missing. A live caller may have witnessed it already. */
  partial = false;
  /** The kinds of attachment and of unknown content block met so far. */
  readonly unknownBlocks = new Set<string>();

  readonly #options: TranslatorOptions;
  readonly #calls = new OpenCalls();
  readonly #spoken = new Set<TextKind>();
  #turn = 0;
  #awaitsObservation = false;
  #out: Translated[] = [];
  #draft: { kind: TextKind; texts: string[]; calls: CallBlock[] } | undefined;

  constructor(options: TranslatorOptions = {}) {
    this.#options = options;
  }

  push(message: Message): Translated[] {
    this.#out = [];
    this.#draft = undefined;
    this.#turn++;
    this.partial ||= message.partial === true;
    const blocks = message.blocks.flatMap((block) => this.#classify(block, message));
    const shown = new Set(blocks.map((block) => (block.type === "result" ? block.id : null)));
    for (const block of blocks) {
      this.#add(block, message);
      if (block.type === "call" && block.hosted && !shown.has(block.id)) {
        this.#result({ type: "result", id: block.id, tool: block.tool });
      }
    }
    this.#flush();
    for (const { step } of this.#out) {
      if (step.kind === "remember") continue;
      if (message.at !== undefined) step.at = message.at;
      if (message.agent !== undefined) step.agent = message.agent;
    }
    return this.#out;
  }

  #classify(block: Block, { speaker }: Message): Block | Block[] {
    if (block.type !== "text" || speaker === "model") return block;
    if (speaker === "system") return splitSystemText(block.text);
    // A ReAct loop hands each result back as the user.
    const observed = this.#awaitsObservation && block.text.startsWith("Observation:");
    if (speaker === "tool" || observed) return { type: "injected", source: "injected-text", text: block.text };
    return splitKnownText(block.text);
  }

  #add(block: Block, { speaker }: Message): void {
    switch (block.type) {
      case "text": {
        const typed = speaker === "user" && !this.#options.subagent;
        this.#say(speaker === "system" ? "system" : typed ? "user" : "model", block.text);
        break;
      }
      case "notice":
        this.#say("system", block.text);
        break;
      case "summary":
      case "retelling":
        this.partial ||= block.type === "retelling" || !this.#spoken.has("model");
        this.#say("model", block.text);
        break;
      case "call":
        this.#drafting("model").calls.push(block);
        this.#calls.add(block, this.#turn);
        break;
      case "result":
        this.#result(block);
        break;
      case "memories":
        this.#emit({ kind: "recall", hits: hitsIn(block.text, this.#options.live === true) });
        break;
      case "injected":
        this.#emit({ kind: "tool", tool: block.source, result: block.text, unverified: true });
        break;
      default: {
        const tool = block.type === "attachment" ? "attachment" : "unknown-block";
        this.unknownBlocks.add(block.kind);
        this.#emit({ kind: "tool", tool, args: { type: block.kind }, result: block.value, unverified: true });
      }
    }
  }

  #result(block: ResultBlock): void {
    const { call, guessed } = (block.uncalled ? undefined : this.#calls.answer(block)) ?? {};
    const tool = call?.tool ?? block.tool;
    if (!call && !block.uncalled && !(tool && this.#spoken.has("user"))) this.partial = true;
    const error = block.error ?? false;
    const callId = call?.id ?? block.id;
    const unverified = block.unverified || guessed || !tool || (block.tool ?? tool) !== tool;
    const recorded = this.#options.live || unverified ? undefined : call;
    const hits = recorded && !error ? recordedHits(recorded, block.value) : undefined;
    if (hits) {
      this.#emit({ kind: "recall", hits }, callId);
      return;
    }
    const step = defined({
      kind: "tool" as const,
      tool: tool ?? "unknown-tool",
      args: call?.args,
      result: block.value,
      finalUrl: block.finalUrl,
      error: error || undefined,
      unverified: unverified || undefined,
      relay: (!unverified && block.relay) || (recorded && isOurDecision(recorded, block.value)) || undefined,
    });
    this.#emit(step, callId);
  }

  #say(kind: TextKind, text: string): void {
    if (/\S/.test(text)) this.#drafting(kind).texts.push(text);
  }

  #drafting(kind: TextKind): { texts: string[]; calls: CallBlock[] } {
    if (this.#draft?.kind !== kind) this.#flush();
    this.#draft ??= { kind, texts: [], calls: [] };
    return this.#draft;
  }

  #emit(step: TranscriptStep, callId?: string): void {
    this.#flush();
    this.#out.push(callId === undefined ? { step } : { step, callId });
  }

  #flush(): void {
    if (!this.#draft) return;
    const { kind, texts, calls } = this.#draft;
    const text = texts.join("\n\n");
    this.#draft = undefined;
    // A model may greet first, but it calls no tool unasked.
    this.partial ||= calls.length > 0 && this.#spoken.size === 0;
    this.#spoken.add(kind);
    this.#awaitsObservation = kind === "model" && /^Action:/m.test(text);
    if (kind !== "model") {
      this.#out.push({ step: { kind, text } });
      return;
    }
    const made = calls.length > 0 ? calls.map(({ tool, args }) => defined({ tool, args })) : undefined;
    this.#out.push({ step: defined({ kind, text: text || undefined, calls: made }) });
    if (this.#options.live) return;
    for (const call of calls.filter(isRememberCall)) {
      this.#out.push({ step: { kind: "remember", proposal: call.args ?? null } });
    }
  }
}
