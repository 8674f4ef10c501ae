export type { AdapterOptions, ToolCall } from "../../agent/options.js";
export { custodyMiddleware, type LangChainOptions, type RunInfo, type ThreadConversation } from "./middleware.js";
export { CustodyStore } from "./store.js";
