// What an application brings to a store. Each part is a module, since the command takes it as a file.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { connectCustody } from "agent-custody/client";
import { onError } from "../../embedder.mjs";
import { COMMAND, environmentFor } from "../../workshop.mjs";
import embedder from "./embedder.mjs";
import learner from "./learner.mjs";
import actions from "./operations.mjs";

export const pathOf = (part) => fileURLToPath(new URL(`${part}.mjs`, import.meta.url));

export const HOST = { learner, embedder, ...actions, onError };

export const flagsFor = (...parts) => parts.flatMap((part) => [`--${part}`, pathOf(part)]);

/** Starts `custody serve` with these flags on the store that `custody` has open, and connects to it as an admin. */
export async function serveWith(shop, custody, options, flags, variables) {
  const { token } = await custody.tokens.create({ name: "survey", role: "admin" });
  const quiet = ["--json", "--quiet", "--rate", "1000000", "--sweep-every", "never"];
  const args = [COMMAND, "serve", "--port", "0", "--store", options.store, ...quiet, ...flags];
  const env = { ...environmentFor(options), ...variables };
  const child = spawn(process.execPath, args, { env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  shop.later(() => child.kill() && exited);
  const { url } = JSON.parse((await once(createInterface(child.stdout), "line"))[0]);
  const client = await connectCustody({ url, token });
  shop.later(() => client.close());
  return { url, token, client };
}
