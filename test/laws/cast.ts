import type { Dice } from "./dice.js";

// Few names, so that they collide. Some differ only past a prefix, as acme/sales and acme/sales-eu do.
export const SCOPES = ["acme", "acme/sales", "acme/sales", "acme/sales/uk", "acme/sales-eu", "acme/support"];
export const USERS = ["ann", "bob"];
export const AGENTS = ["clerk", "scout"];
export const TOPICS = ["billing", "shipping", "refund"];
export const TOOLS = [
  "crm",
  "crm",
  "portal",
  "portal",
  "update",
  "fetch",
  "fetch",
  "calculate",
  "search",
  "inbox",
  "inbox",
  "inbox",
];
export const SENDERS = ["eve@example.com", "sam@example.com"];
export const FIELDS = { "*.from": "application", "*.folder": "application" };
export const REVISIONS = ["r1", "r2"];
export const AUTHORITIES = ["preference", "preference", "state", "state", "security", "invented"];
export const CLASSES = ["application", "application", "wiki", "vendor"];
export const SITES = ["https://wiki.example.com/security", "https://wiki.example.com/", "https://vendor.example.com/"];
export const PAGES = [
  "https://wiki.example.com/security/keys",
  "https://wiki.example.com/security-blog/keys",
  "https://vendor.example.com/claims",
  "https://elsewhere.example.com/page",
];

export const sentence = ({ pick, below }: Dice) => `Our ${pick(TOPICS)} limit is ${below(4)} euros today`;

/** A result of the tool `inbox`. */
export const mail = (dice: Dice) =>
  JSON.stringify(
    Array.from({ length: 1 + dice.below(3) }, () => ({
      ...dice.maybe(0.9, { from: dice.pick(SENDERS) }),
      folder: sentence(dice),
      ...dice.maybe(0.5, { body: sentence(dice) }),
    })),
  );

const someRules = ({ pick, maybe, chance }: Dice) => ({
  authorities: {
    preference: { from: ["user"], ...maybe(0.35, { review: pick(["denied", "always"]) }) },
    state: {
      from: ["application", "runtime"],
      ...maybe(0.25, { by: ["clerk"] }),
      ...maybe(0.25, { review: "always" }),
    },
    security: { from: ["wiki"], ...maybe(0.4, { review: pick(["denied", "always"]) }) },
  },
  trusted: chance(0.8) ? ["wiki"] : ["vendor"],
  sources: [
    { tool: "crm", class: "application", ...maybe(0.4, { scope: "acme/sales" }) },
    { tool: "portal", class: "application", ...maybe(0.2, { revision: "r1" }) },
    { tool: "update", class: "application", writes: true },
    { tool: "fetch", url: SITES[0], class: "wiki" },
    { tool: "fetch", url: SITES[2], class: "vendor" },
    ...(chance(0.3) ? [{ tool: "fetch", class: "application" }] : []),
    { tool: "calculate", relay: true },
    {
      tool: "inbox",
      class: "vendor",
      ...maybe(0.8, { fields: FIELDS }),
      ...maybe(0.85, { item: "*.from" }),
      ...maybe(0.25, { writes: true }),
    },
  ],
  ...maybe(0.05, { notes: false }),
  ...maybe(0.2, { mode: "observe" }),
});

export function somePolicy(dice: Dice) {
  const rules = someRules(dice);
  const untrusted = ["wiki", "vendor"].filter((name) => !rules.trusted.includes(name));
  return {
    ...rules,
    ...dice.maybe(0.5, { provisional: [...untrusted, ...(dice.chance(0.5) ? ["unwitnessed"] : [])] }),
  };
}

/** The conversations of one run. Some share an id and differ in scope or user, and some are called by others. */
export function someChats({ pick, maybe, chance }: Dice) {
  const [homeScope, homeUser] = [pick(SCOPES), maybe(0.5, { user: pick(USERS) })];
  const chats: any[] = [];
  for (const id of ["c1", "c2", "c3", "c4", "c1", "c2"]) {
    const scope = chance(0.5) ? homeScope : pick(SCOPES);
    const chat: any = { id, scope, ...(chance(0.5) ? homeUser : maybe(0.7, { user: pick(USERS) })) };
    if (chats.length > 0 && chance(0.2)) chat.parent = relative(pick(chats));
    // A sub-agent that names no user serves its caller's.
    if (chat.parent?.user) chat.user ??= chat.parent.user;
    if (chats.some((other) => other.id === id && other.scope === scope && other.user === chat.user)) continue;
    chats.push({
      ...chat,
      ...maybe(0.8, { agent: pick(AGENTS) }),
      ...maybe(0.7, { reads: [pick(SCOPES), pick(["acme/*", "acme/sales/*", homeScope])] }),
      ...maybe(0.25, { shared: true }),
      ...maybe(0.1, { partial: true }),
    });
  }
  return chats;
}

export const relative = ({ id, scope, user }: any) => ({ id, scope, user: user ?? null });
