export type { AdapterOptions, ToolCall } from "../shared/options.js";
export { custodyMiddleware, type LangChainOptions, type RunInfo, type ThreadConversation } from "./middleware.js";
export { CustodyStore } from "./store.js";
