import type { SeenEvent } from "./context.js";
import type { Span } from "./text/documents.js";
import { isWitnessed } from "./vocabulary.js";

/** The events that came inside a user's message, such as files and retrieved documents. */
export class MessageParts {
  /** Where each retrieved document stood in the message that held it. */
  private readonly spans = new Map<number, Span>();
  /** By the event that stands for the whole message. */
  private readonly byMessage = new Map<number, SeenEvent[]>();
  private readonly ahead: SeenEvent[] = [];

  add(event: SeenEvent, marks: string): void {
    const span = marks === "" ? null : /span:(\d+):(\d+)/.exec(marks);
    if (span) this.spans.set(event.id, { start: Number(span[1]), end: Number(span[2]) });
    if (marks.includes("part")) this.ahead.push(event);
    else if (this.ahead.length > 0 && isWitnessed(event.kind)) this.byMessage.set(event.id, this.ahead.splice(0));
  }

  of(message: SeenEvent): readonly SeenEvent[] {
    return this.byMessage.get(message.id) ?? [];
  }

  documentsOf(message: SeenEvent): ({ id: number } & Span)[] {
    return this.of(message).flatMap(({ id }) => {
      const span = this.spans.get(id);
      return span ? { id, ...span } : [];
    });
  }
}
