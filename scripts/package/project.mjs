import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { promisify } from "node:util";

export const root = fileURLToPath(new URL("../..", import.meta.url));
export const ours = (path) => join(root, "node_modules", path);
export const manifestOf = (folder) => JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));

export const ADDON = "build/Release/better_sqlite3.node";

/** `npm run` hands on the checkout's settings, and `legacy-peer-deps` among them would hide every conflict. */
const OF_CHECKOUT = /^npm_(?!config_)|^npm_config_(legacy_peer_deps|local_prefix|onnxruntime|loglevel|user_agent)/i;
const ENV = {
  ...Object.fromEntries(Object.entries(process.env).filter(([name]) => !OF_CHECKOUT.test(name))),
  npm_config_audit: "false",
  npm_config_fund: "false",
  npm_config_update_notifier: "false",
};

/** A user's project, in a folder outside the checkout. */
export class Project {
  constructor(folder, env = {}) {
    this.folder = folder;
    this.env = { ...ENV, ...env };
    this.write("package.json", '{ "private": true }');
  }

  path(...steps) {
    return join(this.folder, ...steps);
  }

  write(file, text) {
    mkdirSync(dirname(this.path(file)), { recursive: true });
    writeFileSync(this.path(file), text);
  }

  /** Resolves to what the program printed. */
  async run(program, ...args) {
    const options = { cwd: this.folder, env: this.env, maxBuffer: 64_000_000 };
    return (await promisify(execFile)(program, args, options)).stdout;
  }

  /** Resolves to the errors that the program printed, and rejects if it succeeds. */
  fail(program, ...args) {
    return this.run(program, ...args).then(
      () => Promise.reject(new Error(`This should have failed: ${program} ${args.join(" ")}`)),
      ({ stderr, signal }) => stderr || `It was ended by ${signal}.`,
    );
  }

  /** The checkout's build of the SQLite driver is reused, as compiling it again takes minutes. */
  async install(...packages) {
    const { version } = manifestOf(ours("better-sqlite3"));
    await this.run("npm", "install", "--ignore-scripts", `better-sqlite3@${version}`, ...packages);
    cpSync(ours(`better-sqlite3/${ADDON}`), this.path("node_modules/better-sqlite3", ADDON));
  }

  /** Borrows a package from the checkout. */
  link(name) {
    mkdirSync(dirname(this.path("node_modules", name)), { recursive: true });
    symlinkSync(ours(name), this.path("node_modules", name));
  }

  /** Checks a file's types, with those of its libraries unless `skipLibCheck`. */
  compile(file, { skipLibCheck }) {
    const options = ["--noEmit", "--module", "nodenext", "--types", "node", "--strict"];
    return this.run(ours(".bin/tsc"), ...options, "--skipLibCheck", String(skipLibCheck), file);
  }
}

/** Starts a server, and hands `use` the first line that it prints and matches. */
export async function whileServing(project, [program, ...args], pattern, use) {
  const server = spawn(program, args, { cwd: project.folder, env: project.env, stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(server, "exit");
  try {
    for await (const line of createInterface(server.stdout)) if (pattern.test(line)) return await use(line);
    throw new Error(`This ended before it was ready: ${program} ${args.join(" ")}`);
  } finally {
    server.kill();
    await exited;
  }
}
