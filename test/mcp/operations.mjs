import { defineOperation, sqliteHost } from "agent-custody";
import { taskHost } from "../server/operations.mjs";

console.log("A module may log while it loads.");
export default taskHost({ defineOperation, sqliteHost }).options;
