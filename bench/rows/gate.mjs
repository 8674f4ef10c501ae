import { evaluateWrite, parsePolicy, sourceClass } from "agent-custody";
import { newEnforcer, newModelFromString, StringAdapter } from "casbin";
import { seeded } from "../text.mjs";
import { perSecond, rateRow, takeTurns } from "../timing.mjs";

const MODEL = `
[request_definition]
r = class, authority
[policy_definition]
p = class, authority
[policy_effect]
e = some(where (p.eft == allow))
[matchers]
m = r.class == p.class && r.authority == p.authority`;

async function compare(count, seed) {
  const random = seeded(seed);
  const pick = () => Math.floor(random() * count);
  const rules = Array.from({ length: count }, (_, i) => [
    `authority-${i}`,
    { from: [`class-${i}`, `class-${(i + 1) % count}`] },
  ]);
  const policy = parsePolicy({ authorities: Object.fromEntries(rules) });
  const lines = rules.flatMap(([name, { from }]) => from.map((each) => `p, ${each}, ${name}`));
  const casbin = await newEnforcer(newModelFromString(MODEL), new StringAdapter(lines.join("\n")));
  const cases = Array.from({ length: 1000 }, () => [
    { claimedAuthority: `authority-${pick()}` },
    sourceClass(`class-${pick()}`),
  ]);
  const ours = ([write, source]) => evaluateWrite(write, source, policy).verdict === "ALLOW";
  const theirs = ([write, source]) => casbin.enforceSync(source, write.claimedAuthority);
  if (cases.some((each) => ours(each) !== theirs(each)))
    throw new Error("The two disagree, so they do not hold the same rules.");
  const rate = (judge, passes) => () =>
    perSecond(passes * cases.length, () => Array.from({ length: passes }, () => cases.filter(judge).length));
  return rateRow(
    `\`evaluateWrite\`, ${count} authorities`,
    "`casbin`, same rules",
    await takeTurns(5, rate(ours, 1000), rate(theirs, 5)),
    20,
  );
}

export async function* rows({ seed }) {
  yield compare(3, seed);
  yield compare(50, seed);
}
