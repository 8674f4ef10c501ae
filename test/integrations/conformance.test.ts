import { conformance } from "./conformance.js";
import { adk, adkStreaming } from "./drivers/adk.js";
import { aiSdk, aiSdkStreaming } from "./drivers/ai-sdk.js";
import { langChain } from "./drivers/langchain.js";
import { embedded, overHttp } from "./support.js";

for (const [name, agent] of Object.entries({ aiSdk, aiSdkStreaming, adk, adkStreaming, langChain })) {
  conformance(`${name}, embedded`, agent, embedded);
}
for (const [name, agent] of Object.entries({ aiSdk, adk, langChain })) {
  conformance(`${name}, through the client`, agent, overHttp);
}
