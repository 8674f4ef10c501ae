import { Command } from "commander";
import { readManifest } from "../platform/manifest.js";
import { printable } from "./terminal.js";

interface CommandFile {
  group: string;
  names: string[];
  load: () => Promise<{ register(program: Command): void }>;
}

const FILES: CommandFile[] = [
  { group: "Start:", names: ["demo"], load: () => import("./commands/demo.js") },
  { group: "Start:", names: ["init"], load: () => import("./commands/init.js") },
  { group: "Start:", names: ["ingest"], load: () => import("./commands/ingest.js") },
  { group: "Start:", names: ["import"], load: () => import("./commands/import.js") },
  { group: "Look:", names: ["recall", "list", "why"], load: () => import("./commands/memories.js") },
  { group: "Look:", names: ["user"], load: () => import("./commands/user.js") },
  { group: "Govern:", names: ["policy"], load: () => import("./commands/policy.js") },
  { group: "Govern:", names: ["trust"], load: () => import("./commands/trust.js") },
  { group: "Govern:", names: ["review"], load: () => import("./commands/review.js") },
  { group: "Respond:", names: ["alert"], load: () => import("./commands/alerts.js") },
  { group: "Respond:", names: ["revoke", "incident"], load: () => import("./commands/incidents.js") },
  { group: "Respond:", names: ["erase"], load: () => import("./commands/erase.js") },
  { group: "Respond:", names: ["actions"], load: () => import("./commands/actions.js") },
  { group: "Respond:", names: ["draft"], load: () => import("./commands/draft.js") },
  { group: "Prove:", names: ["report"], load: () => import("./commands/report.js") },
  {
    group: "Prove:",
    names: ["verify", "checkpoint", "export", "keygen", "replace-key"],
    load: () => import("./commands/ledger.js"),
  },
  { group: "Run:", names: ["status", "sweep"], load: () => import("./commands/health.js") },
  { group: "Run:", names: ["serve", "token"], load: () => import("./commands/serve.js") },
  { group: "Run:", names: ["mcp", "hook"], load: () => import("./commands/mcp.js") },
  { group: "Run:", names: ["mirror"], load: () => import("./commands/mirrors.js") },
  { group: "Run:", names: ["backup", "migrate"], load: () => import("./commands/transfer.js") },
  { group: "Run:", names: ["upgrade"], load: () => import("./commands/upgrade.js") },
];

/** Loads only the file of the command that is named, because start-up is most of a short command's time. */
export async function programFor(name: string | undefined): Promise<Command> {
  const program = new Command("custody")
    .description("Chain of custody for what AI agents write.")
    .exitOverride()
    .configureOutput({ outputError: (text, write) => write(printable(text)) })
    .showHelpAfterError("Add --help to see what this command takes.");
  const named = FILES.filter((file) => name !== undefined && file.names.includes(name));
  if (named.length === 0) program.version(readManifest().version);
  if (name === "--version" || name === "-V") return program;
  for (const file of named.length > 0 ? named : FILES) {
    program.commandsGroup(file.group);
    (await file.load()).register(program);
  }
  return program.helpCommand(true);
}
