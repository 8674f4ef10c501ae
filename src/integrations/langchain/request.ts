import { AIMessage, type BaseMessage, HumanMessage, ToolMessage } from "@langchain/core/messages";
import type { MessageEditor } from "../../agent/edits.js";
import { langChainEditor } from "../formats/langchain.js";

const CLASSES = { human: HumanMessage, ai: AIMessage, tool: ToolMessage };

export const messageEditor: MessageEditor<BaseMessage> = langChainEditor<BaseMessage>(
  (type, fields) => new (CLASSES[type] as new (fields: object) => BaseMessage)(fields),
);
