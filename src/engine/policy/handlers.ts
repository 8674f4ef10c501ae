import type { Handlers } from "../handler.js";
import { grant, withdraw } from "./grants.js";
import { listTrust } from "./list.js";
import { pinTools } from "./pins.js";
import { applyPolicy, currentPolicy } from "./policy.js";
import { checkPolicy } from "./policy-check.js";
import { diffPolicy } from "./policy-diff.js";

export const POLICY_HANDLERS = {
  "trust.list": listTrust,
  "trust.grant": grant,
  "trust.withdraw": withdraw,
  "trust.pin": pinTools,
  "policy.current": currentPolicy,
  "policy.authorities": async ({ store }) =>
    [...(await store.rules()).policy.authorities].map(([name, { from }]) => ({ name, from })),
  "policy.apply": applyPolicy,
  "policy.check": checkPolicy,
  "policy.diff": diffPolicy,
} satisfies Partial<Handlers>;
