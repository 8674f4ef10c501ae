import { type Command, Option } from "commander";
import type { NewToken, TokenInput, TokenView } from "../../api/tokens.js";
import { addCommand, type Common } from "../command.js";
import { show, showAll, table, when } from "../format.js";
import { repeated } from "../options.js";
import { changing, creating, reading } from "../stores.js";
import { inline } from "../terminal.js";

type CreateFlags = Common & { role: TokenInput["role"]; scope?: string[]; expires?: string };

const scopesOf = ({ scopes }: TokenView): string => scopes?.join(", ") ?? "every scope";

const created = (made: NewToken): string[] => [
  inline(`Created ${made.id}: ${made.name}, ${made.role} in ${scopesOf(made)}, expires ${when(made.expires)}.`),
  "Keep the token now, as it is not shown again:",
  `  ${made.token}`,
];

const listed = (tokens: TokenView[]): string[] =>
  tokens.length === 0
    ? ["No tokens. Make one with: custody token create NAME --role ROLE"]
    : table(
        ["ID", "NAME", "ROLE", "EXPIRES", "SCOPES"],
        tokens.map((token) => [token.id, token.name, token.role, when(token.expires), scopesOf(token)]),
      );

/** These work on the store itself, so they need no server and no token. */
export function addTokenCommands(program: Command): void {
  const parent = program.command("token").description("Manage the tokens that the server accepts");
  addCommand(parent, "create <name>", "Create a token; the ledger names its holder by this name")
    .addOption(
      new Option("--role <role>", "what it may do")
        .choices(["runtime", "reviewer", "auditor", "admin"])
        .makeOptionMandatory(),
    )
    .option("--scope <scope>", "limit it to this scope and those below; may be repeated (default: all)", repeated)
    .option("--expires <time>", "a time, or a span from now such as 90d (default: never)")
    .action(async (name: string, flags: CreateFlags) => {
      const input = { name, role: flags.role, scopes: flags.scope, expires: flags.expires };
      await show(flags, await creating(flags, (custody) => custody.tokens.create(input)), created);
    });
  addCommand(parent, "list", "List the valid tokens").action(async (flags: Common) =>
    showAll(flags, await reading(flags, (custody) => custody.tokens.list()), listed),
  );
  addCommand(parent, "revoke <id>", "Revoke a token, and the agent tokens that it minted").action(
    async (id: string, flags: Common) =>
      show(flags, await changing(flags, (custody) => custody.tokens.revoke(id)), (token) => [
        inline(`Revoked ${token.id} (${token.name}). Every server refuses it within a second.`),
      ]),
  );
}
