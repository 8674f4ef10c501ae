import type { Block, Message } from "../message.js";
import type { Thread } from "../threads.js";

/** Call ids are left out: the same call has one id as output and another when it is sent back. */
const signature = ({ speaker }: Message, block: Block): string =>
  JSON.stringify([block.type === "text" ? speaker : null, { ...block, id: undefined }]);

/** Each span repeats the history so far. This picks out what an agent had not seen before. */
export class History {
  readonly thread: Thread;
  readonly #seen = new Map<string, number>();
  #lastOutput: string | undefined;

  constructor(thread: Thread) {
    this.thread = thread;
  }

  newInput(input: Message[], at: number | undefined): Message[] {
    const lastReply = input.findLastIndex(({ speaker }) => speaker === "model");
    const reply = input[lastReply];
    // What follows our last output is new even if a trimmed history makes it look like a repeat.
    const resumes = reply?.blocks.some((block) => signature(reply, block) === this.#lastOutput);
    this.#lastOutput = undefined;
    const counts = new Map<string, number>();
    return input.map((message, index) => {
      const blocks = message.blocks.filter((block) => {
        const key = signature(message, block);
        const count = (counts.get(key) ?? 0) + 1;
        counts.set(key, count);
        const isNew = count > (this.#seen.get(key) ?? 0) || (resumes && index > lastReply);
        if (isNew) this.#count(key);
        return isNew;
      });
      return { ...message, blocks, at: index > lastReply ? at : undefined };
    });
  }

  addOutput(message: Message): void {
    for (const block of message.blocks) {
      this.#lastOutput = signature(message, block);
      this.#count(this.#lastOutput);
    }
  }

  #count(key: string): void {
    this.#seen.set(key, (this.#seen.get(key) ?? 0) + 1);
  }
}
