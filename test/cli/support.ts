import { spawn } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { expect } from "vitest";
import { newStore, tempFolder } from "../support/stores.js";

export const path = (relative) => fileURLToPath(new URL(`../../${relative}`, import.meta.url));
export const SAMPLES = path("samples/transcripts.jsonl");
export const SAMPLE_POLICY = path("samples/custody.yaml");
export const KEEP_ALL = ["--keep", "user,tool,model"];

export const jsonLines = (text): any[] =>
  text
    .split("\n")
    .filter(Boolean)
    .map((line) => JSON.parse(line));

export async function finished(child, input = "") {
  const out = { stdout: "", stderr: "" };
  for (const stream of ["stdout", "stderr"])
    child[stream].setEncoding("utf8").on("data", (text) => (out[stream] += text));
  child.stdin.on("error", () => {}).end(input);
  const code = await new Promise((resolve) => child.on("close", resolve));
  return { ...out, code };
}

/** The real command, in an empty folder, by default on a store that does not exist yet. */
export function shell(kind = "sqlite", options = newStore(kind)) {
  const [folder, temp] = [tempFolder(), tempFolder()];
  const env = {
    PATH: process.env.PATH,
    TMPDIR: temp,
    XDG_STATE_HOME: folder,
    CUSTODY_ACTOR: "on-call",
    CUSTODY_STORE: options.store,
    CUSTODY_SIGNING_KEY: options.signingKey,
    CUSTODY_CHECKPOINT_FILE: options.checkpointFile,
  };
  const start = (...args) => spawn(process.execPath, [path("dist/cli/main.js"), ...args], { cwd: folder, env });
  const run = (...args) => finished(start(...args));
  async function text(...args) {
    const result = await run(...args);
    expect(result.code, result.stderr).toBe(0);
    return result.stdout;
  }
  const rows = async (...args) => jsonLines(await text(...args, "--json"));
  const json = async (...args) => JSON.parse(await text(...args, "--json"));
  function save(name, content) {
    const asText = typeof content === "string" ? content : content.map((each) => JSON.stringify(each)).join("\n");
    writeFileSync(join(folder, name), asText);
    return name;
  }
  const ingestSamples = (...more) =>
    json("ingest", SAMPLES, "--scope", "acme", "--policy", SAMPLE_POLICY, ...KEEP_ALL, ...more);
  return { folder, temp, options, start, run, text, rows, json, save, ingestSamples };
}

export const said = (...texts) => texts.map((content) => ({ role: "user", content }));
