import "./version.js";

export type { AdapterOptions, ToolCall } from "../../agent/options.js";
export type { RetrievedDocument } from "../../api/conversation.js";
export { custodyMiddleware, type LangChainOptions, type RunInfo, type ThreadConversation } from "./middleware.js";
export { CustodyStore } from "./store.js";
