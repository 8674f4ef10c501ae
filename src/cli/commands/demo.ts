import { once } from "node:events";
import type { Command } from "commander";
import { CustodyError } from "../../core/errors.js";
import type { StoreOptions } from "../../engine/options.js";
import { addCommand, type Common } from "../command.js";
import { show } from "../format.js";
import { interruption, wholeNumber } from "../options.js";
import { withScratchStore } from "../stores.js";
import { storyLines } from "../views/story.js";

type Flags = Common & { serve?: boolean; port?: number };

async function serveFleet(flags: Flags, store: StoreOptions, signal: AbortSignal): Promise<void> {
  const [{ BAD_DAYS, seedFleet }, { startServer }] = await Promise.all([
    import("../../demo/fleet.js"),
    import("../../server/index.js"),
  ]);
  await seedFleet(store);
  const { url, adminToken, close } = await startServer({ ...store, port: flags.port ?? 0 });
  try {
    await show(flags, { url, token: adminToken, signIn: `${url}/#token=${adminToken}` }, ({ signIn }) => [
      "The console is serving a month in the life of five departments. This link signs you in:",
      "",
      `  ${signIn}`,
      "",
      `The tool vendor_portal went bad ${BAD_DAYS} days ago, and nobody has revoked it yet.`,
      "Press Ctrl-C to stop. The store is temporary, and is then removed.",
    ]);
    if (!signal.aborted) await once(signal, "abort");
  } finally {
    await close();
  }
}

async function demo(flags: Flags): Promise<void> {
  if (flags.port !== undefined && !flags.serve) throw new CustodyError("invalid-input", "--port needs --serve.");
  const signal = interruption();
  if (flags.serve) return withScratchStore((store) => serveFleet(flags, store, signal));
  const { playStory } = await import("../../demo/story.js");
  await show(flags, await withScratchStore(playStory), storyLines);
}

export function register(program: Command): void {
  addCommand(
    program,
    "demo",
    "Watch a false claim denied, a bad source revoked and a chat recover, in a temporary store",
  )
    .option("--serve", "open the console on a month of a made-up company's history")
    .option("--port <n>", "with --serve, the port on 127.0.0.1 (default: any free one)", wholeNumber)
    .action(demo);
}
