import type { Command } from "commander";
import type { PolicyDiff } from "../../api/trust.js";
import { CustodyError } from "../../core/errors.js";
import type { Policy } from "../../core/policy.js";
import { addCommand, type Common, withStore } from "../command.js";
import { count, figure, nextSteps, quoted, section, show, table, warnings } from "../format.js";
import { likelyMistakes } from "../policies/likely-mistakes.js";
import { installedPolicy, optionsToCreate, POLICY_FILE, reading, readPolicyFile } from "../stores.js";
import { warn } from "../terminal.js";

type Flags = Common & { strict?: boolean };
type WithPolicy = (file: string, policy: Policy, flags: Flags) => Promise<void>;

/** A policy can be checked where there is no store, as in CI. */
async function missingFields(flags: Flags, { document }: Policy): Promise<string[]> {
  if (!document.sources.some(({ fields, item }) => fields || item)) return [];
  try {
    return (await reading(flags, (custody) => custody.policy.check(document))).warnings;
  } catch (error) {
    if (!(error instanceof CustodyError)) throw error;
    if (error.code !== "not-found") warn(`note: fields were not compared with recorded results. ${error.message}`);
    return [];
  }
}

const mistakesIn = async (flags: Flags, policy: Policy): Promise<string[]> => [
  ...likelyMistakes(policy),
  ...(await missingFields(flags, policy)),
];

const check: WithPolicy = async (file, policy, flags) => {
  const { authorities, sources } = policy.document;
  const mistakes = await mistakesIn(flags, policy);
  if (flags.strict && mistakes.length > 0) process.exitCode = 1;
  return show(flags, { file, valid: true, digest: policy.digest, warnings: mistakes }, () => [
    `${file} is valid: ${count(Object.keys(authorities).length, "authority", "authorities")}, ${count(sources.length, "source rule")}.`,
    ...warnings(mistakes),
  ]);
};

const suspensionLines = ({ suspended, restored }: Pick<PolicyDiff, "suspended" | "restored">): string[] => [
  ...(suspended ? [`It suspends ${count(suspended, "provisional note")}, until their classes are listed again.`] : []),
  ...(restored ? [`It brings back ${count(restored, "suspended note")}.`] : []),
];

const apply: WithPolicy = async (file, policy, flags) => {
  const isNew = (await installedPolicy(flags)) === undefined;
  // Opening an existing store with the policy would refuse one that it has replaced, and going back is allowed here.
  const options = isNew ? await optionsToCreate({ ...flags, policy: file }) : { policy: undefined };
  const applied = await withStore(flags, options, (custody) => custody.policy.apply(policy.document));
  const result = { ...applied, changed: applied.changed || isNew, warnings: await mistakesIn(flags, policy) };
  await show(flags, result, ({ changed, digest, incidents }) => [
    `${file} ${changed ? "is now" : "was already"} the policy in force (${digest.slice(0, 12)}).`,
    ...suspensionLines(applied),
    ...warnings(result.warnings),
    ...nextSteps(
      flags,
      ...incidents.map((id): [string, string] => [`incident show ${id}`, "opened for a withdrawn rule"]),
    ),
  ]);
};

function diffLines(flags: Flags, file: string, diff: PolicyDiff): string[] {
  const { replayed, changed, changes, unread } = diff;
  const ruling = ({ verdict, rule, provisional }: PolicyDiff["changes"][number]["to"]): string =>
    `${verdict} ${provisional ? "provisional" : (rule ?? "")}`.trim();
  const rows = changes.map((each) => [
    each.count,
    each.source,
    each.claimedAuthority,
    ruling(each.from),
    ruling(each.to),
  ]);
  const example = changes[0]?.examples[0];
  return [
    `Under ${file}, ${figure(changed)} of ${count(replayed, "recorded decision")} would have been decided differently. Nothing has changed.`,
    ...warnings(
      unread
        ? [
            `The text of ${count(unread, "result or quote", "results or quotes")} is gone, so it could not be tried against the new fields.`,
          ]
        : [],
    ),
    ...suspensionLines(diff),
    ...section("Changes", table(["COUNT", "SOURCE", "CLAIM", "WAS", "WOULD BE"], rows)),
    ...nextSteps(flags, example !== undefined && [`why --entry ${example}`, "one of them"], [
      `policy apply ${quoted(file)}`,
      "use it for new writes",
    ]),
  ];
}

const diff: WithPolicy = async (file, policy, flags) => {
  const found = await reading(flags, (custody) => custody.policy.diff(policy.document));
  await show(flags, found, () => diffLines(flags, file, found));
};

async function current(flags: Common): Promise<void> {
  const view = await reading(flags, (custody) => custody.policy.current());
  const { stringify } = await import("yaml");
  await show(flags, view, ({ digest, policy }) => [`# Policy ${digest}`, stringify(policy).trimEnd()]);
}

async function schema(flags: Common): Promise<void> {
  const { policyJsonSchema } = await import("../../core/policy-schema.js");
  await show(flags, policyJsonSchema(), (value) => [JSON.stringify(value, null, 2)]);
}

const onFile =
  (run: WithPolicy) =>
  async (given: string | undefined, flags: Flags): Promise<void> => {
    const file = given ?? flags.policy ?? POLICY_FILE;
    return run(file, await readPolicyFile(file), flags);
  };

export function register(program: Command): void {
  const policy = program.command("policy").description("Check, compare, apply or show the policy");
  addCommand(policy, "check [file]", `Check a policy file (default: ${POLICY_FILE}), and warn of likely mistakes`)
    .option("--strict", "exit 1 if there is a warning")
    .action(onFile(check));
  addCommand(policy, "diff [file]", "Show which recorded decisions a policy file would change").action(onFile(diff));
  addCommand(policy, "apply [file]", "Install a policy file, even one that the store has replaced before").action(
    onFile(apply),
  );
  addCommand(policy, "show", "Print the store's policy").action(current);
  addCommand(policy, "schema", "Print the JSON Schema of a policy file, for editors").action(schema);
}
