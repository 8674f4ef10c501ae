import { createMcpHandler } from "@modelcontextprotocol/server";
import type { FastifyRequest } from "fastify";
import * as z from "zod";
import type { Custody } from "../api/custody.js";
import type { TokenView } from "../api/tokens.js";
import { permit } from "../core/caller.js";
import { decode } from "../core/decode.js";
import { CustodyError } from "../core/errors.js";
import { name, scope, scopePattern } from "../core/fields.js";
import { alone, type ConversationBinding, ofToken } from "./conversation-binding.js";
import type { Runs } from "./runs.js";
import { mcpServer } from "./server.js";
import { ownTools } from "./tools.js";

const address = z.strictObject({
  scope,
  conversation: name,
  user: name.optional(),
  agent: name.optional(),
  reads: z.preprocess((value) => [value].flat(), z.array(scopePattern)).optional(),
  shared: z.stringbool().optional(),
});

/** The URL is the host's, as a launch option is: a model fills in only a tool's arguments. */
function bindingOf(token: TokenView, query: object): ConversationBinding {
  if (token.conversation) {
    if (Object.keys(query).length === 0) return ofToken(token.conversation);
    throw new CustodyError(
      "forbidden",
      "An agent's token already sets its conversation. Leave the query out of the URL.",
    );
  }
  const form = "Without an agent's token, the URL is /mcp?scope=SCOPE&conversation=ID";
  const { conversation, ...party } = decode(address, query, form);
  permit({ actor: token.name, scopes: token.scopes ?? undefined }, party.scope);
  return alone(party, conversation);
}

/** Answers one request that has passed the server's guard. Nothing outlives it, so any server can take the next. */
export function answerRequest(
  { query, headers, body }: FastifyRequest,
  token: TokenView,
  custody: Custody,
  runs: Runs,
  onError: (error: unknown) => void,
): Promise<Response> {
  // A batch would count as one request against the token's rate.
  if (Array.isArray(body)) throw new CustodyError("invalid-input", "Send one JSON-RPC message a request, not a batch.");
  const binding = bindingOf(token, query as object);
  const tools = ownTools(custody.actions.tools(), token.role === "agent" ? undefined : runs, !token.conversation);
  const handler = createMcpHandler(() => mcpServer({ custody, bind: () => binding, tools, onError }), {
    // The tools never change, and an open stream would outlast its token.
    maxSubscriptions: 0,
  });
  const request = new Request("http://localhost/mcp", { method: "POST", headers: headers as Record<string, string> });
  return handler.fetch(request, { parsedBody: body });
}
