import * as z from "zod";
import { name, scope, time } from "../core/fields.js";
import { conversationOptions } from "./conversation.js";
import { named } from "./define.js";

export const ROLES = ["admin", "auditor", "reviewer", "runtime", "agent"] as const;
export type Role = (typeof ROLES)[number];

export const tokenInput = z.strictObject({
  /** Who holds it. The ledger names them as the actor. */
  name,
  role: z.enum(ROLES).exclude(["agent"]),
  /** The scopes that it reaches, each with those below it. Default: all of the caller's. */
  scopes: z.array(scope).min(1).max(100).optional(),
  /** A time, or a span from now such as `90d`. */
  expires: time.optional(),
  /** Fail with `conflict` if the store has ever had an admin's token. Of several racing callers, one succeeds. */
  first: z.boolean().optional(),
});
export type TokenInput = z.input<typeof tokenInput>;

export const agentTokenInput = z.strictObject({
  conversation: conversationOptions,
  /** At most a day from now. Default: `1h`. */
  expires: time.optional(),
});
export type AgentTokenInput = z.input<typeof agentTokenInput>;

export const tokenView = named("TokenView", () =>
  z.strictObject({
    id: z.string(),
    name: z.string(),
    role: z.enum(ROLES),
    /** `null` for every scope. */
    scopes: z.array(z.string()).nullable(),
    /** The one conversation of an `agent` token. */
    conversation: conversationOptions.optional(),
    by: z.string(),
    createdAt: z.string(),
    expires: z.string().nullable(),
  }),
);
export type TokenView = z.output<typeof tokenView>;

export const newToken = named("NewToken", () =>
  tokenView.unwrap().extend({
    token: z.string(),
  }),
);
/** The only time that the secret is shown: the store keeps its hash. */
export type NewToken = z.output<typeof newToken>;
