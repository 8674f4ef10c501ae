import core from "@langchain/core/package.json" with { type: "json" };
import langGraph from "@langchain/langgraph/package.json" with { type: "json" };
import langChain from "langchain/package.json" with { type: "json" };
import { checkPeerVersion } from "../../platform/peer-version.js";

const ADAPTER = "agent-custody/langchain";

checkPeerVersion(ADAPTER, "@langchain/core", core.version, { from: "1.5", upTo: 1 });
checkPeerVersion(ADAPTER, "langchain", langChain.version, { from: "1.6", upTo: 1 });
checkPeerVersion(ADAPTER, "@langchain/langgraph", langGraph.version, { from: "1.7", upTo: 1 });
