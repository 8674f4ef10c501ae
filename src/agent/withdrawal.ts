import type { ModelContext, ResetOptions, Shortened, TranscriptStep } from "../api/conversation.js";
import { addToGroup } from "../core/groups.js";
import { idNumber } from "../core/ids.js";
import { type Span, withoutSpans } from "../core/text/documents.js";
import { type Piece, splitUserText } from "../core/text/user-text.js";
import { UNKNOWN, USER } from "../core/vocabulary.js";
import type { Message, ResultBlock } from "../transcripts/message.js";
import { Translator } from "../transcripts/translator.js";
import type { SeparateDocument } from "./documents.js";
import { addEdit, type Edits } from "./edits.js";
import { type Entry, isTyped, type PlacedEntry, type Step } from "./entries.js";
import type { Instruction, Shown } from "./history.js";
import { noticeFor, type WithdrawnCall } from "./notice.js";
import { stringsIn } from "./strings.js";

/** A request, as far as it bears on what can be withdrawn. */
export interface Thread {
  shown: Shown;
  entries: readonly Entry[];
  placed: readonly PlacedEntry[];
  instructions: readonly Instruction[];
  documents: readonly SeparateDocument[];
  userTags: readonly string[] | undefined;
}

export interface Withdrawal {
  edits: Edits;
  /** The documents to take out of the instructions. */
  withdrawn: string[];
  /** What to reset the context to, unless it holds just that. */
  reset: ResetOptions | undefined;
}

const numberOf = (id: string | undefined): number => idNumber(id, "evt") ?? 0;

/** Shorter texts turn up in instructions by chance. */
const isDistinctive = (text: string): boolean => text.length >= 24 && text.split(" ", 4).length === 4;

function textsOf({ blocks }: Message): string[] {
  const values = blocks.map((block) =>
    "text" in block ? block.text : block.type === "call" ? block.args : block.value,
  );
  return stringsIn(values)
    .map((text) => text.trim())
    .filter(isDistinctive);
}

const isFile = (event: TranscriptStep): boolean => event.kind === "tool" && event.args !== undefined;

const textOf = (event: TranscriptStep): string[] =>
  stringsIn(event.kind === "tool" ? event.result : "text" in event && event.text);

/** `stays` has one answer for each piece that the user did not type, and the last for any beyond those. */
function piecesLeft(pieces: readonly Piece[], stays: readonly boolean[]): string[] {
  let other = 0;
  return pieces.flatMap(({ type, text }) =>
    type === "text" || stays[Math.min(other++, stays.length - 1)] ? text : [],
  );
}

/** Works out what one request must leave out, so that the model is shown nothing that an incident reaches. */
class Withdrawer {
  readonly #thread: Thread;
  readonly #context: ModelContext;
  readonly #revoked: ReadonlySet<string | undefined>;
  readonly #shortened: ReadonlyMap<Step, Shortened>;
  readonly #edits: Edits = new Map();
  readonly #omitted = new Set<PlacedEntry>();
  /** The results of each reply's calls. */
  readonly #results = new Map<PlacedEntry, { step: Step; entry: PlacedEntry }[]>();
  readonly #shownIds = new Set<string>();

  constructor(thread: Thread, context: ModelContext, shortened: ReadonlyMap<Step, Shortened>) {
    this.#shortened = shortened;
    this.#thread = thread;
    this.#context = context;
    this.#revoked = new Set(context.revoked);
    for (const entry of thread.placed) {
      for (const [step, caller] of entry.answers) addToGroup(this.#results, caller, { step, entry });
    }
  }

  run(): Withdrawal {
    const { placed, instructions, documents } = this.#thread;
    const frozenFrom = this.#frozenFrom();
    placed.forEach((entry, place) => {
      const editable = entry.index < frozenFrom;
      if (entry.answers.size > 0) this.#takeResults(entry, editable);
      else if (editable && this.#goesWhole(entry, placed[place - 1])) this.#omit(entry);
      else this.#takeWords(entry, editable);
    });
    this.#addNotices();
    for (const { stored } of instructions) for (const { event } of stored) if (event) this.#shownIds.add(event.id);
    const withdrawn: string[] = [];
    for (const { text, place, stored } of documents) {
      if (frozenFrom === 0 || !this.#isRevoked({ stored })) this.#shownIds.add(stored.event?.id as string);
      else if (place === "instructions") withdrawn.push(text);
    }
    return { edits: this.#edits, withdrawn, reset: this.#reset(frozenFrom === Infinity) };
  }

  #isRevoked({ stored }: Pick<Step, "stored">): boolean {
    return this.#revoked.has(stored.event?.id);
  }

  #revokedSpans({ stored }: Step): Span[] {
    return stored.event?.documents?.filter(({ id }) => this.#revoked.has(id)) ?? [];
  }

  /** One in the history can go only if its own turn listed it too, and so made it a part of that message. */
  #canWithdraw({ text, place }: SeparateDocument): boolean {
    if (place !== "history") return place === "instructions";
    const textAt = (index: number, i: number): string => textOf(this.#eventsIn(index)[i] as TranscriptStep).join("");
    return this.#thread.placed.some(({ steps, index }) =>
      steps.some((step, i) =>
        this.#revokedSpans(step).some(({ start, end }) => textAt(index, i).slice(start, end) === text),
      ),
    );
  }

  /**
   * Where something revoked must stay, every reply after it is revoked as it is made. Withdrawing those would keep the
   * model from ever seeing its own calls answered, so from there on the request is left as it is.
   */
  #frozenFrom(): number {
    const { placed, instructions, documents } = this.#thread;
    if (documents.some((document) => this.#isRevoked(document) && !this.#canWithdraw(document))) return 0;
    if (instructions.some(({ stored }) => stored.some(({ event }) => this.#revoked.has(event?.id)))) return 0;
    const isRevokedWords = (step: Step): boolean => step.stored.event?.class === USER && this.#isRevoked(step);
    const said = placed.find(({ steps }) => steps.some(isRevokedWords));
    const newest = placed.findLast(({ steps }) => steps.some(isTyped));
    const halted = this.#context.state === "halted";
    return Math.min(said?.index ?? Infinity, halted ? (newest?.index ?? 0) : Infinity, this.#firstCopied());
  }

  /** A host can copy a reply or a result to where we cannot edit it, as ADK's state does into the instructions. */
  #firstCopied(): number {
    const { shown, entries, instructions } = this.#thread;
    const written = instructions.map(({ text, stored }) => ({ text, id: numberOf(stored.at(-1)?.event?.id) }));
    const others = shown.otherTexts?.() ?? [];
    const index = entries.findIndex(({ steps }, place) => {
      const revoked = steps.find((step) => this.#isRevoked(step));
      if (!revoked) return false;
      const later = written.filter(({ id }) => id > numberOf(revoked.stored.event?.id)).map(({ text }) => text);
      const fixed = [...later, ...others];
      return fixed.length > 0 && textsOf(shown.decode(place)).some((text) => fixed.some((each) => each.includes(text)));
    });
    return index < 0 ? Infinity : index;
  }

  /** Providers refuse a call without its result, so a reply goes with the last of its results. */
  #goesWhole(entry: PlacedEntry, previous: PlacedEntry | undefined): boolean {
    const isUsers = entry.speaker === "user";
    if (entry.steps.length === 0) return !isUsers && previous !== undefined && this.#omitted.has(previous);
    if (isUsers) return entry.ids.flat().every((id) => this.#revoked.has(id));
    if (entry.ids.flat().some((id) => this.#revoked.has(id))) return true;
    return this.#results.get(entry)?.every(({ step }) => this.#isRevoked(step) && !this.#shortened.has(step)) ?? false;
  }

  #show(ids: readonly string[]): void {
    for (const id of ids) this.#shownIds.add(id);
  }

  #omit(entry: PlacedEntry): void {
    this.#omitted.add(entry);
    addEdit(this.#edits, entry.index, { omit: true });
  }

  /** The user's words stay, without what the host put beside them. */
  #takeWords({ index, ids, steps }: PlacedEntry, editable: boolean): void {
    const stays = (id: string | undefined): boolean => !editable || !this.#revoked.has(id);
    const all = ids.flat();
    this.#show(all.filter(stays));
    if (all.every(stays)) return;
    const events = this.#eventsIn(index);
    const texts = events.flatMap((event, i) => {
      const step = steps[i] as Step;
      const spans = step.stored.event?.documents ?? [];
      const own = (ids[i] ?? []).slice(spans.length);
      if (isFile(event)) return [];
      if (own.every(stays)) return textOf(event).map((text) => withoutSpans(text, this.#revokedSpans(step)));
      const hasWords = step.stored.event?.class === USER;
      if (event.kind !== "user" || (!hasWords && own.length === 1)) return [];
      const pieces = splitUserText(withoutSpans(event.text, spans), this.#thread.userTags);
      return piecesLeft(pieces, (hasWords ? own.slice(0, -1) : own).map(stays));
    });
    const keepsFiles = events.every((event, i) => !isFile(event) || ids[i]?.every(stays));
    addEdit(this.#edits, index, { words: { text: [noticeFor([]), ...texts].join("\n\n"), keepsFiles } });
  }

  #eventsIn(index: number): TranscriptStep[] {
    return new Translator({ live: true }).push(this.#thread.shown.decode(index)).map(({ step }) => step);
  }

  #takeResults(entry: PlacedEntry, editable: boolean): void {
    const { steps, answers, index } = entry;
    if ([...answers.values()].every((caller) => this.#omitted.has(caller)) && !steps.some(isTyped)) {
      this.#omit(entry);
      return;
    }
    // What else such a message holds came with one of its results, such as an image.
    const extras = steps.filter((step) => !answers.has(step) && !isTyped(step));
    const isShortened = steps.some((step) => this.#shortened.has(step));
    const extrasGo = editable && extras.some((step) => isShortened || this.#isRevoked(step));
    if (extrasGo) addEdit(this.#edits, index, { words: { text: this.#typedIn(entry), keepsFiles: false } });
    steps.forEach((step, i) => {
      const caller = answers.get(step);
      const replace = (value: unknown): void =>
        addEdit(this.#edits, index, { results: { [step.callId ?? ""]: value } });
      const shortened = editable ? this.#shortened.get(step) : undefined;
      if (caller && this.#omitted.has(caller)) replace(null);
      else if (shortened) {
        replace(`${shortened.notice}\n${shortened.json}`);
        this.#shownIds.add(shortened.id);
      } else if (caller && (extrasGo || (editable && this.#isRevoked(step))))
        replace(noticeFor(this.#callsOf(caller).filter(({ id }) => id === step.callId)));
      else if (caller || isTyped(step) || !extrasGo) this.#show(entry.ids[i] ?? []);
    });
  }

  #typedIn({ index }: PlacedEntry): string {
    return this.#eventsIn(index)
      .flatMap((event) => (event.kind === "user" ? event.text : []))
      .join("\n\n");
  }

  #callsOf(reply: PlacedEntry): WithdrawnCall[] {
    const { shown } = this.#thread;
    const { blocks } = shown.decode(reply.index);
    return blocks.flatMap((call) => {
      if (call.type !== "call") return [];
      const answer = this.#results.get(reply)?.findLast(({ step }) => step.callId === call.id);
      const block = (answer ? shown.decode(answer.entry.index).blocks : blocks).find(
        (each): each is ResultBlock => each.type === "result" && each.id === call.id,
      );
      // OpenAI's messages cannot say that a call failed, so only the store knows.
      const result = block && answer?.step.stored.event?.error ? { ...block, error: true } : block;
      const resultClass = answer?.step.stored.event?.class;
      // A steered model can make up a tool, and its name would carry the withdrawn text on.
      const isReal = call.hosted || shown.tools?.includes(call.tool) || (resultClass && resultClass !== UNKNOWN);
      return { id: call.id, tool: isReal ? call.tool : undefined, result, isOurs: resultClass === null };
    });
  }

  /** One line for each run of messages that are left out. */
  #addNotices(): void {
    const { placed } = this.#thread;
    for (let start = 0; start < placed.length; start++) {
      let end = start;
      while (this.#omitted.has(placed[end] as PlacedEntry)) end++;
      if (end === start) continue;
      const run = placed.slice(start, end);
      // A provider takes a last message of the model's for one to continue, and wants the first from the user.
      const speaker = start > 0 && placed[end]?.speaker === "user" ? "model" : "user";
      const text = noticeFor(run.flatMap((entry) => this.#callsOf(entry)));
      addEdit(this.#edits, (run[0] as PlacedEntry).index, { notice: { speaker, text } });
      start = end;
    }
  }

  /** What the host has trimmed away is kept unless it is revoked, since trimming alone must not end a taint. */
  #reset(recovers: boolean): ResetOptions | undefined {
    const { events, revoked, state, shortened = [] } = this.#context;
    const omitted = new Set([...this.#omitted].flatMap(({ ids }) => ids.flat()));
    // A result that the request has is held only in the form in which it is shown.
    const inRequest = new Set(shortened.length > 0 ? this.#thread.placed.flatMap(({ ids }) => ids.flat()) : []);
    for (const { id, whole } of shortened) if (inRequest.has(whole)) omitted.add(id);
    const staying = recovers ? events.filter((id) => !this.#revoked.has(id) && !omitted.has(id)) : events;
    const keep = new Set([...staying, ...this.#shownIds]);
    const isHeld = keep.size === events.length && events.every((id) => keep.has(id));
    if (isHeld && !(recovers && state === "tainted")) return undefined;
    return { keep: [...keep], cut: revoked.filter((id) => !keep.has(id)) };
  }
}

export const planWithdrawal = (
  thread: Thread,
  context: ModelContext,
  shortened: ReadonlyMap<Step, Shortened>,
): Withdrawal => new Withdrawer(thread, context, shortened).run();
