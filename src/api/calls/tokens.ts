import * as z from "zod";
import { byId, nothing } from "../common.js";
import { defineCall } from "../define.js";
import { agentTokenInput, newToken, tokenInput, tokenView } from "../tokens.js";

export const tokensCalls = {
  create: defineCall({
    summary: "Create a token; its secret is shown only here",
    input: tokenInput,
    result: newToken,
    roles: [],
    retry: "once",
    effects: ["changes-trust"],
    method: "input",
  }),
  /** A short-lived token that can only propose and recall, in one conversation. */
  mint: defineCall({
    summary: "Mint a short-lived agent token for one conversation",
    input: agentTokenInput,
    result: newToken,
    roles: ["runtime"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  list: defineCall({
    summary: "List the valid tokens, without their secrets",
    input: nothing,
    result: z.array(tokenView),
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  revoke: defineCall({
    summary: "Revoke a token, and the agent tokens that it minted",
    input: byId,
    result: tokenView,
    roles: [],
    retry: "once",
    effects: ["ends-tokens"],
    method: "id",
  }),
};
