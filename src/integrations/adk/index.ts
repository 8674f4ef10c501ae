import "./version.js";

export type { AdapterOptions, ToolCall } from "../../agent/options.js";
export type { RetrievedDocument } from "../../api/conversation.js";
export type { CustodyMemoryService } from "./memory-service.js";
export { type AdkOptions, CustodyPlugin, type SessionConversation } from "./plugin.js";
