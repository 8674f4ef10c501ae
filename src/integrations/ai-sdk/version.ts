import manifest from "ai/package.json" with { type: "json" };
import { checkPeerVersion } from "../../platform/peer-version.js";

checkPeerVersion("agent-custody/ai-sdk", "ai", manifest.version, { from: "6.0", upTo: 7 });

export const AI_SDK_MAJOR: number = Number.parseInt(manifest.version, 10);
