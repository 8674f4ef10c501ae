import { type Command, InvalidArgumentError } from "commander";
import type { GrantInput, GrantView, InScope, ListedRule, TrustList, WithdrawInput } from "../../api/trust.js";
import { CustodyError } from "../../core/errors.js";
import { addCommand, type Common } from "../command.js";
import { facts, section, show, showAll, table, warnings, when } from "../format.js";
import { own, single, TIME } from "../options.js";
import { changing, creating, reading } from "../stores.js";
import { inline } from "../terminal.js";
import { incidentLines } from "../views/damage.js";

const terms = ({
  url,
  revision,
  writes,
  withdrawn,
  item,
  fields = {},
  overriddenBy = [],
}: Partial<ListedRule>): string =>
  [
    url,
    revision && `revision ${revision}`,
    writes && "writes",
    withdrawn && `withdrawn ${withdrawn}`,
    item && `item ${item}`,
    ...Object.entries(fields).map(([path, given]) => `${path}=${given}`),
    ...overriddenBy.map(({ grant, scope }) => `overridden in ${scope} by ${grant}`),
  ]
    .filter(Boolean)
    .join(", ");

function listLines({ trusted, rules, grants, withdrawals, changed, seen }: TrustList): string[] {
  const tables: [string, string[], Parameters<typeof table>[1]][] = [
    [
      "Rules of the policy",
      ["TOOL", "CLASS", "SCOPE", "TERMS"],
      rules.map((rule) => [rule.tool, rule.class ?? "relay", rule.scope ?? "(all)", terms(rule)]),
    ],
    [
      "Grants",
      ["TOOL", "CLASS", "SCOPE", "STATUS", "UNTIL", "TERMS", "BY", "REASON"],
      grants.map((g) => [g.tool, g.class, g.scope, g.status, when(g.until, "-"), terms(g) || null, g.by, g.reason]),
    ],
    [
      "Withdrawals",
      ["TOOL", "SCOPE", "URL", "STATUS", "INCIDENT", "BY", "REASON"],
      withdrawals.map((w) => [w.tool, w.scope, w.url, w.status, w.incident, w.by, w.reason]),
    ],
    [
      "Changed since they were pinned, and unknown until granted again",
      ["TOOL", "SCOPE", "PINNED", "NOW"],
      changed.map(({ tool, scope, pinned, latest }) => [tool, scope, pinned, latest]),
    ],
    [
      "Tools seen",
      ["TOOL", "CLASS", "RESULTS", "LAST", "SCOPES"],
      seen.map((use) => [use.tool, use.class, use.results, use.lastDay, use.scopes.join(" ")]),
    ],
  ];
  return [
    `Trusted classes: ${trusted.join(", ")}`,
    ...tables.flatMap(([title, head, rows]) => section(title, table(head, rows))),
  ];
}

async function list(flags: Common & InScope): Promise<void> {
  const found = await reading(flags, (custody) => custody.trust.list(own(flags)));
  const { rules: rule, grants: grant, withdrawals: withdrawal, changed, seen } = found;
  const kinds = { trusted: found.trusted.map((name) => ({ class: name })), rule, grant, withdrawal, changed, seen };
  const rows = Object.entries(kinds).flatMap(([kind, items]) => items.map((item) => ({ kind, ...item })));
  await showAll(flags, rows, () => listLines(found));
}

function addField(text: string, earlier: Record<string, string> = {}): Record<string, string> {
  const at = text.lastIndexOf("=");
  const path = text.slice(0, at);
  if (at < 1) throw new InvalidArgumentError("Give a path and a class, such as tickets.*.status=application.");
  if (Object.hasOwn(earlier, path)) throw new InvalidArgumentError("Give each field once.");
  return { ...earlier, [path]: text.slice(at + 1) };
}

type GrantFlags = Common & GrantInput & { field?: GrantInput["fields"]; override?: boolean };

function refuseOverrides({ warnings }: GrantView): void {
  if (!warnings) return;
  const fix = "Nothing was granted. Narrow the grant with --url, or add --override if you mean that.";
  throw new CustodyError("conflict", [...warnings, fix].join(" "));
}

const grant = ({ field, override, ...flags }: GrantFlags): Promise<void> =>
  creating(flags, async (custody) => {
    const input = { ...own(flags), fields: field };
    if (!override) refuseOverrides(await custody.trust.grant({ ...input, preview: true }));
    const granted = await custody.trust.grant(input);
    const { trusted } = await custody.trust.list({ scope: granted.scope });
    await show(flags, granted, () => [
      inline(
        `From now on, results of ${granted.tool} in ${granted.scope} and below have the class ${granted.class}${granted.fields ? ", but for the fields named" : ""}.`,
      ),
      ...facts([
        ["Grant", granted.id],
        ["Terms", terms(granted)],
        ["Expires", when(granted.until)],
        [
          "Note",
          !trusted.includes(granted.class) &&
            `the policy does not trust ${granted.fields ? granted.class : "this class"}, so its notes wait for review`,
        ],
      ]),
      ...warnings(granted.warnings ?? []),
    ]);
  });

async function withdraw(flags: Common & WithdrawInput): Promise<void> {
  const withdrawn = await changing(flags, (custody) => custody.trust.withdraw(own(flags)));
  await show(flags, withdrawn, ({ tool, scope, report }) => [
    inline(`${tool} is unknown in ${scope} and below until it is granted again.`),
    "",
    ...incidentLines(flags, report),
  ]);
}

const withTarget = (command: Command): Command =>
  command
    .requiredOption("--tool <name>", "the tool", single)
    .requiredOption("--scope <scope>", "in this scope and those below it", single)
    .requiredOption("--reason <text>", "why, for the ledger")
    .option("--url <prefix>", "only calls to this origin and path, or below", single);

export function register(program: Command): void {
  const trust = program.command("trust").description("List, grant or withdraw trust in tools");
  addCommand(trust, "list", "Show rules, grants, withdrawals and the tools seen")
    .option("--scope <scope>", "only what applies to this scope")
    .action(list);
  withTarget(addCommand(trust, "grant", "Give a tool a class in one scope"))
    .requiredOption("--class <class>", "the class of its results")
    .option("--field <path=class>", "a value of its JSON results that has a class of its own (repeatable)", addField)
    .option("--item <path>", "where each element says who it came from, such as *.from", single)
    .option("--revision <digest>", "only this revision; any other is unknown")
    .option("--writes", "its results may repeat what the model put in")
    .option("--expires <time>", "a time, or a span from now such as 30d")
    .option("--override", "grant it even if that overrides the class of a URL")
    .action(grant);
  withTarget(addCommand(trust, "withdraw", "Stop trusting a tool in one scope, and open an incident at once"))
    .requiredOption("--since <time>", `when it went bad: ${TIME}, now or always`)
    .option("--strict", "also revoke clean quotes chosen after the tool entered their conversation")
    .action(withdraw);
}
