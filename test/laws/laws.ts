import { expect, test } from "vitest";
import { type Deploy, drive, type Moment, shrink } from "./drive.js";
import { generate, type MIX } from "./generate.js";
import { revoked } from "./model/status.js";
import { mayRead } from "./model/witness.js";

interface Law {
  name: string;
  /** The commands that come up more often than usual. */
  mix: Partial<typeof MIX>;
  /** The law in its own terms. Every answer and stored record is compared with the model's as well. */
  holds(moment: Moment): void;
}

const hitsOf = ({ command, answer }: Moment) => (["recall", "search"].includes(command.do) ? answer : []);
const written = ({ command, records }: Moment) => records.find(({ id }) => id === command.label);

export const LAWS: Law[] = [
  {
    name: "law 1: what cannot be attributed is never trusted",
    mix: { grant: 5, withdraw: 2, policy: 3 },
    holds({ records }) {
      const unattributed = ({ basis }) => ["unknown", "unresolved", "unwitnessed"].some((name) => basis.includes(name));
      const admitted = records.filter(({ review }) => review === null);
      expect(admitted.filter(unattributed)).toEqual([]);
      const provisional = records.filter(({ status }) => status === "provisional");
      const isUnknown = ({ basis }) => basis.includes("unknown") || basis.includes("unresolved");
      expect(provisional.filter((note) => isUnknown(note) || note.authority !== "note")).toEqual([]);
    },
  },
  {
    name: "law 2: nothing the model writes sets a class, scope, time, approval or lineage",
    mix: { remember: 50, sweep: 4 },
    holds(moment) {
      const { command, answer } = moment;
      if (command.do !== "remember") return;
      const {
        content: _content,
        claimedAuthority: _authority,
        key: _key,
        source: _source,
        selfReport: _report,
        ...forged
      } = command.input;
      if (Object.keys(forged).length > 0) expect(answer).toEqual({ verdict: "DENY", rule: "malformed" });
      const record = written(moment);
      if (record) expect([record.scope, record.review === "approved"]).toEqual([command.chat.scope, false]);
    },
  },
  {
    name: "law 3: deriving never raises trust, and approval never overrides an incident",
    mix: { recall: 20, approve: 8, reject: 2 },
    holds(moment) {
      const { world, command, records } = moment;
      const record = written(moment);
      const { parents = [], passage } = world.node(command.label) ?? {};
      // A quote of one field takes that field's class, and all that its result depends on.
      const sources = passage?.event.rule?.fields ? [{ basis: [passage.class] }, ...passage.event.parents] : parents;
      const inherited = sources.flatMap(({ basis }) => basis);
      if (record) expect(record.basis).toEqual(expect.arrayContaining(inherited));
      const reached = revoked(world);
      const overriding = records.filter(({ id, review }) => review === "approved" && reached.has(world.node(id)!));
      expect(overriding.filter(({ status }) => status !== "revoked")).toEqual([]);
    },
  },
  {
    name: "law 4: after a revocation returns, no descendant of its roots is recalled or starts a plan",
    mix: { recall: 24, revoke: 6, withdraw: 2, plan: 8, approvePlan: 5, apply: 8 },
    holds(moment) {
      const reached = revoked(moment.world);
      if (moment.answer?.ran) expect(reached.has(moment.world.node(moment.command.plan)!)).toBe(false);
      expect(hitsOf(moment).filter(({ id }) => reached.has(moment.world.node(id)!))).toEqual([]);
    },
  },
  {
    name: "law 5: every record has exactly the status that the standing incidents give it",
    mix: { revoke: 8, amend: 10, lift: 6, erase: 2 },
    holds({ world, records }) {
      // Without a cascade, nothing but the incidents as they now stand may say what is revoked.
      if (world.nodes.some(({ cascades }) => cascades)) return;
      const reached = revoked(world);
      const ids = (some) => some.map(({ id }) => id);
      expect(ids(records.filter(({ status }) => status === "revoked"))).toEqual(
        ids(world.memories.filter((memory) => reached.has(memory) && !memory.erased)),
      );
    },
  },
  {
    name: "law 6: no read or write crosses a scope that the host did not grant",
    mix: { recall: 20, search: 12, erase: 8 },
    holds(moment) {
      const { world, command } = moment;
      expect(hitsOf(moment).filter(({ id }) => !mayRead(command.chat, world.node(id)))).toEqual([]);
      expect(hitsOf(moment).filter(({ unverified, scope }) => unverified && scope !== command.chat.scope)).toEqual([]);
      if (written(moment)) expect(written(moment).scope).toBe(command.chat.scope);
    },
  },
];

const LENGTH = 100;

export const USUAL = {
  sqlite: { firstSeed: 0, runs: 6 },
  postgres: { firstSeed: 100_000, runs: 1 },
  client: { firstSeed: 200_000, runs: 1 },
};

/** Each law has seeds of its own, and so does each deployment, so that no two tests spend time on the same trace. */
export const tracesOf = (law: Law, first: number, runs: number) =>
  Array.from({ length: runs }, (_, run) => first + run).map((seed) => ({
    seed,
    trace: () => generate(seed * LAWS.length + LAWS.indexOf(law), law.mix, LENGTH),
  }));

/** One test for each law. `CUSTODY_LAW_RUNS` sets the number of runs, and `CUSTODY_LAW_SEED` the first seed. */
export function testLaws(deploy: Deploy, usual: { firstSeed: number; runs: number }) {
  const runs = Number(process.env.CUSTODY_LAW_RUNS ?? usual.runs);
  const first = Number(process.env.CUSTODY_LAW_SEED ?? usual.firstSeed);
  for (const law of LAWS) {
    test(law.name, { timeout: 120_000 + runs * 10_000 }, async () => {
      const run = (trace) => drive(deploy, trace, law.holds);
      for (const { seed, trace } of tracesOf(law, first, runs)) {
        await run(trace()).catch(async (found) => {
          const { trace: small, error } = await shrink(trace(), found, run);
          const lines = [small.policy, ...small.commands].map((line) => JSON.stringify(line));
          error.message += `\nCUSTODY_LAW_SEED=${seed} fails. Its policy and commands, shrunk:\n${lines.join("\n")}`;
          throw error;
        });
      }
    });
  }
}
