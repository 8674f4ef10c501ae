import { connect } from "../rows/mcp.mjs";
import { COMMAND, environmentFor } from "../workshop.mjs";
import { checked } from "./stopwatch.mjs";

/** Starts `custody mcp` over stdio. Returns the way to call a tool, which resolves with the text of its answer. */
export async function mcpFor(shop, options, ...flags) {
  const environment = { ...environmentFor(options), XDG_STATE_HOME: shop.path("state") };
  const client = await connect(shop, [COMMAND, "mcp", "--store", options.store, ...flags], environment);
  return async (name, input) => {
    const { content } = await checked(client.callTool({ name, arguments: input }), ({ isError }) => !isError);
    return content.map(({ text }) => text).join("\n");
  };
}
