// Writes python/src/custody_sdk/_generated from the built server's OpenAPI document. Give a folder to write elsewhere.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { createInterface } from "node:readline";
import { ClientModule, callsOf } from "./client.mjs";
import { makeEnvironment, program, ROOT } from "./environment.mjs";
import { docstring, indented, literal, pascal, tuple } from "./names.mjs";
import { Inputs, Models } from "./types.mjs";

const MARK = '# Code generated from the OpenAPI document by "npm run generate:python". DO NOT EDIT.';

async function readDocument() {
  const options = ["--temporary", "--stop-with-stdin", "--port=0", "--json", "--quiet"];
  const words = ["dist/cli/main.js", "serve", ...options, "--operations=scripts/python/no-operations.mjs"];
  const server = spawn(process.execPath, words, { cwd: ROOT, stdio: ["pipe", "pipe", "inherit"] });
  const exited = once(server, "exit");
  try {
    for await (const line of createInterface(server.stdout))
      return await (await fetch(`${JSON.parse(line).url}/openapi.json`)).json();
    throw new Error("The server did not start.");
  } finally {
    server.stdin.end();
    await exited;
  }
}

function errorsSource({ components }) {
  const meanings = components.schemas.HttpProblem.properties.code["x-enumDescriptions"];
  const codes = Object.keys(meanings);
  const classOf = (code) => `${pascal(code)}Error`;
  // As in the TypeScript client, the server's own failure is an unknown outcome to its caller.
  const entries = [...codes.map((code) => `"${code}": ${classOf(code)}`), '"internal": OutcomeUnknownError'];
  return [
    "from .._error import CustodyError",
    `__all__ = [${codes.map(classOf).sort().map(literal).join(", ")}]`,
    ...codes.flatMap((code) => [
      `class ${classOf(code)}(CustodyError):`,
      ...indented([...docstring(meanings[code]), `code = "${code}"`]),
    ]),
    `ERROR_CLASSES: dict[str, type[CustodyError]] = {${entries.join(", ")}}`,
  ];
}

function protocolSource({ info, components, "x-retry": retry }, calls) {
  const limits = calls.filter((call) => call.bodyLimit).map((call) => `"${call.name}": ${call.bodyLimit}`);
  return [
    `VERSION = "${info.version}"`,
    `KEY_HEADER = "${components.parameters.IdempotencyKey.name}"`,
    `RESENT_HEADER = "${components.parameters.IdempotencyResent.name}"`,
    `RETRY_CODES = ${tuple(retry.codes)}`,
    `INCONCLUSIVE_CODES = ${tuple(retry.inconclusiveCodes)}`,
    `GATEWAY_STATUSES = ${tuple(retry.gatewayStatuses)}`,
    `FIRST_PAUSE: float = ${retry.firstPause / 1000}`,
    `LONGEST_PAUSE: float = ${retry.longestPause / 1000}`,
    `BODY_LIMITS = {${limits.join(", ")}}`,
  ];
}

function sourcesOf(document) {
  const components = document.components.schemas;
  const api = { components, calls: callsOf(document), models: new Models(components), inputs: new Inputs(components) };
  // First, since writing the methods is what gathers their types.
  const clients = {
    sync_client: new ClientModule(api, false).source(),
    async_client: new ClientModule(api, true).source(),
  };
  return {
    ...clients,
    __init__: [],
    errors: errorsSource(document),
    protocol: protocolSource(document, api.calls),
    spellings: ["from .._request import Spellings", ...api.inputs.spellings.values()],
    models: api.models.source([
      "from __future__ import annotations",
      "import builtins",
      "from typing import Any, Literal, TypeAlias",
      "from .._model import Model, dict_of, list_of, one_of, field as _field",
    ]),
    inputs: api.inputs.source([
      "from collections.abc import Mapping, Sequence",
      "from datetime import date, timedelta",
      "from typing import Any, Literal, TypeAlias",
      "from typing_extensions import NotRequired, TypedDict",
    ]),
  };
}

makeEnvironment();
const folder = resolve(process.argv[2] ?? join(ROOT, "python/src/custody_sdk/_generated"));
const sources = sourcesOf(await readDocument());
mkdirSync(folder, { recursive: true });
for (const [name, lines] of Object.entries(sources))
  writeFileSync(join(folder, `${name}.py`), [MARK, "", ...lines, ""].join("\n"));
const ruff = (...args) =>
  execFileSync(program("ruff"), [...args, "--quiet", "--no-cache", "--config=ruff.toml", folder], {
    cwd: ROOT,
    stdio: "inherit",
  });
// Each module is given every import that it might need.
ruff("check", "--select=F401,I", "--fix");
ruff("format");
