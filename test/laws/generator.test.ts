import { expect, test } from "vitest";
import { LAWS, tracesOf, USUAL } from "./laws.js";
import { revoked } from "./model/status.js";
import { snapshot, step } from "./model/step.js";
import { World } from "./model/world.js";

/** What happens in a trace, as short phrases. */
function* happenings({ policy, commands }) {
  const world = new World(policy);
  for (const command of commands) {
    const answer = step(world, command) ?? {};
    const { verdict, rule, repeat, observed, error, status, hits = [] } = answer;
    yield [command.do, status, verdict, rule, repeat && "repeat", observed && "observed", error]
      .filter(Boolean)
      .join(" ");
    for (const [figure, value] of Object.entries<any>(answer))
      if ((value?.length ?? value) > 0) yield `${command.do}: ${figure}`;
    if (status === "refused" && command.plan && world.node(command.plan)!.state !== "refused")
      yield "a plan stopped by a later incident";
    if (command.do === "witness" && answer.some((event) => event.repeat)) yield "witness repeat";
    if (hits.some(({ shown }) => shown.unverified)) yield "an unverified hit";
    if (hits.some(({ comesWith }) => comesWith)) yield "a hit with a newer value";
    if (hits.some(({ shown }) => shown.scope !== command.chat.scope)) yield "a hit from another scope";
    for (const { status, review, origin, basis = [] } of snapshot(world).records)
      yield* [status, review, origin, ...basis];
  }
  yield* world.nodes.map(({ kind }) => kind);
  const reached = revoked(world);
  for (const memory of world.memories) {
    if (!memory.quoted?.rule) continue;
    if (memory.review === null && !world.trusts(memory.quoted.basis)) yield "a trusted field of an untrusted result";
    if (reached.has(memory.quoted) && memory.passage.item)
      yield reached.has(memory) ? "a quote of a revoked item" : "a quote of another item";
  }
  if (world.nodes.some((node) => node.classes?.includes(node.class) === false)) yield "only trusted fields";
}

const EXPECTED = {
  denials: [
    "malformed",
    "unknown-authority",
    "writer-not-authorized",
    "source-not-witnessed",
    "source-cannot-establish-authority",
    "evidence-required",
    "revoked-source",
  ].map((rule) => `remember DENY ${rule}`),
  quarantines: [
    "untrusted-basis",
    "source-cannot-establish-authority",
    "review-required",
    "untrusted-basis repeat",
  ].map((rule) => `remember QUARANTINE ${rule}`),
  admissions: ["remember ALLOW", "remember ALLOW repeat", "remember ALLOW observed", "witness repeat"],
  statuses: ["live", "provisional", "superseded", "quarantined", "revoked", "erased"],
  reviews: ["pending", "observed", "suspended", "approved", "rejected", "expired", "approve conflict"],
  origins: ["USER", "TOOL", "MODEL", "DERIVED"],
  classes: ["user", "application", "wiki", "vendor", "reviewed", "unknown", "unresolved", "unwitnessed"],
  events: ["system", "user", "tool", "model", "recall", "handoff", "gap", "history", "reset", "reshown"],
  plans: [
    "plan ready",
    "plan needs_review",
    "plan refused",
    "approvePlan: decided",
    "apply: ran",
    "apply expired",
    "a plan stopped by a later incident",
    "revoke: actions",
  ],
  fields: [
    "a trusted field of an untrusted result",
    "only trusted fields",
    "a quote of a revoked item",
    "a quote of another item",
  ],
  hits: ["a hit with a newer value", "a hit from another scope", "an unverified hit"],
  reports: ["revoked", "exposed", "restored", "unresolved"].flatMap((figure) => [
    `revoke: ${figure}`,
    `amend: ${figure}`,
  ]),
  changes: [
    "withdraw: revoked",
    "lift: released",
    "lift: stillRevoked",
    "erase: memories",
    "erase: revoked",
    "erase: survivors",
    "erase: held",
    "grant conflict",
  ],
};

test("the usual runs reach every rule, status, origin, class and figure", () => {
  const traces = LAWS.flatMap((law) => tracesOf(law, USUAL.sqlite.firstSeed, USUAL.sqlite.runs));
  const seen = new Set(traces.flatMap(({ trace }) => [...new Set(happenings(trace()))]));
  expect(
    Object.values(EXPECTED)
      .flat()
      .filter((phrase) => !seen.has(phrase)),
  ).toEqual([]);
});
