import type { Fields } from "../../core/objects.js";
import { type Block, contentBlocks, type Message, opaqueBlock, systemBlocks } from "../message.js";
import { expectList, fieldsOf, stringOf } from "../values.js";
import { decodeOpenAiResponses } from "./openai-responses.js";

/** Codex's own instructions and state, which it sends in the user's role. */
const OWN_CONTEXT = /^\s*(?:<(?:environment_context|user_instructions|turn_aborted)>|# AGENTS\.md instructions\b)/;
const IMAGE_LABEL = /^<\/?image\b[^>]*>$/;
/** An editor puts the open files and the selection ahead of this line. */
const REQUEST_HEADING = /^## My request(?: for Codex)?:/gm;
/** A snapshot of the files, and a summary in cipher of what the log already holds. */
const SILENT: ReadonlySet<unknown> = new Set([
  "ghost_snapshot",
  "compaction",
  "compaction_summary",
  "context_compaction",
]);

/** The texts that an event says were sent from the prompt. */
export function promptsIn(event: Fields): string[] {
  const item = fieldsOf(event.item);
  if (event.type === "user_message") return [stringOf(event.message) ?? ""];
  if (event.type !== "item_completed" || item.type !== "UserMessage") return [];
  return expectList(item.content, "content").map((part) => stringOf(fieldsOf(part).text) ?? "");
}

const injected = (text: string): Block => ({ type: "injected", source: "injected-text", text });

/** The last heading counts, since a selected file may hold one too. */
function promptBlocks(text: string): Block[] {
  const heading = [...text.matchAll(REQUEST_HEADING)].at(-1);
  if (!heading) return [{ type: "text", text }];
  const request: Block = { type: "text", text: text.slice(heading.index + heading[0].length).trim() };
  return heading.index === 0 ? [request] : [injected(text.slice(0, heading.index)), request];
}

function userBlocks(content: unknown, isPrompt: (text: string) => boolean): Block[] {
  const blocks = contentBlocks(content, (part) => opaqueBlock(part)).filter(
    (block) => block.type !== "text" || !IMAGE_LABEL.test(block.text),
  );
  // An event gives a prompt of several parts as one text.
  const isWholePrompt = isPrompt(blocks.map((block) => (block.type === "text" ? block.text : "")).join(""));
  return blocks.flatMap((block) => {
    if (block.type !== "text") return block;
    if (OWN_CONTEXT.test(block.text)) return systemBlocks(block.text);
    return isWholePrompt || isPrompt(block.text) ? promptBlocks(block.text) : injected(block.text);
  });
}

/** Without its server's name, an MCP tool could pass for one of Codex's own. */
function withNamespace(item: Fields): Fields {
  const namespace = stringOf(item.namespace);
  const name = stringOf(item.name);
  return namespace && name ? { ...item, name: `${namespace.replace(/__$/, "")}__${name}` } : item;
}

/** Reads the payload of a `response_item`, which is what the model was shown or said. */
export function decodeCodexItem(item: Fields, isPrompt: (text: string) => boolean): Message {
  if (SILENT.has(item.type)) return { speaker: "model", blocks: [] };
  const message = decodeOpenAiResponses(withNamespace(item));
  return message.speaker === "user" ? { speaker: "user", blocks: userBlocks(item.content, isPrompt) } : message;
}
