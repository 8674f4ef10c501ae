// Serves a new store for each scenario, in one process, since starting one for each would take most of the time.
// It reads a command from each line of its input, and answers with a line.
import { rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

// Inside the package, where its imports resolve.
const bundle = new URL(`.stores-${process.pid}.mjs`, import.meta.url);
await build({
  entryPoints: [fileURLToPath(new URL("stores.ts", import.meta.url))],
  outfile: fileURLToPath(bundle),
  bundle: true,
  packages: "external",
  platform: "node",
  format: "esm",
});
const { commands } = await import(bundle).finally(() => rmSync(bundle));

for await (const line of createInterface(process.stdin)) {
  const { command, ...input } = JSON.parse(line);
  process.stdout.write(`${JSON.stringify(await commands[command](input))}\n`);
}
await commands.close();
