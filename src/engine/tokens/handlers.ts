import type { Handlers } from "../handler.js";
import { createToken, listTokens, mintAgentToken, revokeToken } from "./tokens.js";

export const TOKEN_HANDLERS = {
  "tokens.create": createToken,
  "tokens.mint": mintAgentToken,
  "tokens.list": listTokens,
  "tokens.revoke": revokeToken,
} satisfies Partial<Handlers>;
