import type { Command } from "commander";
import { addCommand, type Common } from "../command.js";
import { show, showAll } from "../format.js";
import { changing, reading } from "../stores.js";
import { alertLines, alertSteps } from "../views/alerts.js";

export function register(program: Command): void {
  const parent = program.command("alert").description("List and dismiss what needs a person");
  addCommand(parent, "list", "List the open alerts")
    .option("--scope <scope>", "only this scope and those below it")
    .action(async (flags: Common & { scope?: string }) =>
      showAll(flags, await reading(flags, (custody) => custody.alerts.list({ scope: flags.scope })), (alerts) =>
        alerts.length === 0 ? ["No open alerts."] : [...alerts.flatMap(alertLines), ...alertSteps(flags, alerts)],
      ),
    );
  addCommand(parent, "dismiss <id>", "Close an alert until it covers something new")
    .requiredOption("--reason <text>", "why, for the ledger")
    .action(async (id: string, flags: Common & { reason: string }) =>
      show(flags, await changing(flags, (custody) => custody.alerts.dismiss(id, { reason: flags.reason })), (alert) => [
        `Dismissed ${alert.id}: ${alert.summary}`,
      ]),
    );
}
