import type { Command } from "commander";
import { REPORT_LIMITS, type ReportInput } from "../../api/report.js";
import { renderReport } from "../../sdk/report/page.js";
import { addCommand, type Common } from "../command.js";
import { own, wholeNumber, withLedgerFilter } from "../options.js";
import { reading } from "../stores.js";
import { printJson, write } from "../terminal.js";

async function report(flags: Common & ReportInput): Promise<void> {
  const found = await reading(flags, (custody) => custody.report(own(flags)));
  await (flags.json ? printJson(found) : write(renderReport(found)));
}

export function register(program: Command): void {
  withLedgerFilter(addCommand(program, "report", "Print an audit report of a period, as one HTML page"))
    .option("--limit <number>", `the rows that each list keeps (default: ${REPORT_LIMITS.rows})`, wholeNumber)
    .action(report);
}
