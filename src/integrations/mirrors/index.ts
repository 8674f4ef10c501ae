export type { CopyAddress, Mirror, MirrorHit, MirrorSettings } from "../../api/mirrors.js";
export { type AdkMemoryService, adkMirror } from "./adk.js";
export { type LangGraphStore, langGraphMirror } from "./langgraph.js";
export { type Mem0, mem0Mirror } from "./mem0.js";
