import { execFileSync } from "node:child_process";
import { randomBytes } from "node:crypto";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, describe, expect } from "vitest";
import { generateSigningKey, openCustody } from "../../src/index.js";
import { postgresBin } from "../support/postgres-cluster.mjs";
import { fakeClock, POLICY, postgresUrl, STORES, tamper } from "../support/stores.js";

export const WIKI = "https://wiki.example.com/security/vendors";
export const VENDOR = "https://vendorx.example.com/trust";

/** The docs' policy with its rules in force in every scope, and an authority for each option. */
export const RULES: any = {
  ...POLICY,
  authorities: {
    ...POLICY.authorities,
    "credit-limit": { from: ["application"], by: ["finance"] },
    "legal-position": { from: ["user"], review: "denied" },
    "payment-details": { from: ["user"], review: "always" },
  },
  sources: POLICY.sources.map(({ scope: _, ...rule }) => rule),
};

export const user = (text, more?): any => ({ kind: "user", text, ...more });
export const model = (text, more?): any => ({ kind: "model", text, ...more });
export const tool = (name, result, more?): any => ({ kind: "tool", tool: name, result, ...more });
export const page = (url, result, more?) => tool("fetch_page", result, { args: { url }, ...more });
export const contents = (hits) => hits.map((hit) => hit.content);
export const ids = (records) => records.map((record) => record.id);
export const times = (count, make) => Array.from({ length: count }, (_, i) => make(i));

export const failsWith = (call, code, message: string | RegExp = "") =>
  expect(call).rejects.toMatchObject({ code, message: expect.stringMatching(message) });

export async function exported(custody) {
  const leaves: string[] = [];
  for await (const leaf of custody.export()) leaves.push(leaf);
  return leaves;
}

/** All that someone who took the store would hold: every byte of its folder, or a dump of its schema. */
export function everyByte({ store }) {
  if (!store.startsWith("postgres")) {
    return readdirSync(store)
      .map((file) => readFileSync(join(store, file), "latin1"))
      .join("\n");
  }
  const url = new URL(store);
  const schema = url.searchParams.get("schema")!;
  url.search = "";
  return execFileSync(join(postgresBin()!, "pg_dump"), ["-n", schema, url.href], { maxBuffer: 2 ** 28 }).toString();
}

/** A store that the tests of one group share, each in a scope of its own. */
export class World {
  readonly clock = fakeClock();
  custody: any;
  options: any;
  scope = "";
  private folder = "";
  private count = 0;

  constructor(readonly kind: string) {}

  async create(policy) {
    this.folder = mkdtempSync(join(tmpdir(), "custody-engine-"));
    this.options = { store: join(this.folder, "store"), clock: this.clock };
    if (this.kind === "postgres") {
      const url = new URL(postgresUrl!);
      url.searchParams.set("schema", `test_${randomBytes(8).toString("hex")}`);
      const keys = { signingKey: generateSigningKey(), checkpointFile: join(this.folder, "checkpoint") };
      Object.assign(this.options, { store: url.href, ...keys });
    }
    this.custody = await openCustody({ ...this.options, policy });
  }

  async destroy() {
    await this.custody.close();
    if (this.kind === "postgres") {
      await this.sql(`DROP SCHEMA ${new URL(this.options.store).searchParams.get("schema")} CASCADE`);
    }
    rmSync(this.folder, { recursive: true, force: true });
  }

  async restart() {
    await this.custody.close();
    this.custody = await openCustody(this.options);
  }

  /** A second handle on the store, as another process would have. */
  another = () => openCustody(this.options);

  unique = (prefix) => `${prefix}-${++this.count}`;
  sql = (statement) => tamper(this.options, statement);

  /** A conversation that outlives restarts. */
  chat(options = {}) {
    const named = { id: this.unique("chat"), scope: this.scope, ...options };
    const through =
      (call) =>
      (...args) =>
        this.custody.conversation(named)[call](...args);
    const [witness, remember, recall, why] = ["witness", "remember", "recall", "why"].map(through);
    return { ...named, witness, remember, recall, why } as any;
  }

  async after(events, options?) {
    const chat = this.chat(options);
    await chat.witness(events);
    return chat;
  }

  /** Witnesses an event in a new conversation, and proposes the whole of it. */
  async keep(event, proposal?, options?) {
    return (await this.after(event, options)).remember({ content: event.text ?? event.result, ...proposal });
  }

  /** Recalls in a new conversation, and saves what the model makes of it. */
  async reword(query, content, options?) {
    const chat = this.chat(options);
    expect(await chat.recall(query)).not.toEqual([]);
    return chat.remember({ content });
  }

  async record({ id }) {
    return (await this.custody.why(id)).memories[0].memory;
  }

  statuses(...decisions) {
    return Promise.all(decisions.map(async (decision) => (await this.record(decision)).status));
  }

  async found(query, options?) {
    return contents(await this.custody.recall(query, { scope: this.scope, ...options }));
  }

  async listed(status = "any") {
    return (await this.custody.list({ scope: this.scope, status, limit: 10_000 })).items;
  }

  revoke(selector) {
    return this.custody.revoke({ scope: this.scope, reason: "breach", ...selector });
  }
}

/** Defines a group of tests once for each database. Whatever they do, the store must verify at the end. */
export function onEachStore(title, define: (world: World) => void, policy = RULES) {
  describe.each(STORES)(`${title}, on %s`, (kind) => {
    const world = new World(kind);
    beforeAll(() => world.create(policy));
    beforeEach(() => {
      world.scope = world.unique("team");
    });
    afterAll(async () => {
      const { problem } = await world.custody.verify().finally(() => world.destroy());
      expect(problem).toBeNull();
    });
    define(world);
  });
}
