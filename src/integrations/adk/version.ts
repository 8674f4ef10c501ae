import { version } from "@google/adk";
import { checkPeerVersion } from "../../platform/peer-version.js";

checkPeerVersion("agent-custody/adk", "@google/adk", version, { from: "2.0", upTo: 2 });
