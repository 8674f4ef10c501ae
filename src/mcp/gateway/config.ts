import { readFile, stat } from "node:fs/promises";
import * as z from "zod";
import { decode } from "../../core/decode.js";
import { CustodyError, messageOf } from "../../core/errors.js";
import { isObject } from "../../core/objects.js";
import { parseJsonc } from "../../transcripts/jsonc.js";
import { fieldsOf, invalid } from "../../transcripts/values.js";
import { prefixOf } from "./names.js";

const MOST_BYTES = 1_000_000;
const MOST_SERVERS = 200;

export type UpstreamConfig = { name: string; prefix: string; hidden: string[] } & (
  | { command: string; args?: string[]; env?: Record<string, string>; cwd?: string }
  | { url: string; headers?: Record<string, string>; sse: boolean }
);

const VARIABLE = /\$\{(?:env:)?([^}]+?)(?::-([^}]*))?\}/g;

const expanded = z.union([z.string(), z.number(), z.boolean()], { error: "must be text" }).transform((value, context) =>
  String(value).replace(VARIABLE, (whole, variable: string, fallback: string | undefined) => {
    const found = process.env[variable] || (fallback ?? process.env[variable]);
    if (found === undefined) context.addIssue(`${whole} is not set; set it, or give a default after :-`);
    return found ?? "";
  }),
);
const table = z.record(z.string(), expanded).optional();
const address = expanded.pipe(z.url({ protocol: /^https?$/, error: "must be an http or https URL" })).optional();

/** Other fields are some client's own settings, and are left alone. */
const entry = z.object({
  type: z
    .string()
    .regex(/^(stdio|sse|http|streamable[-_]?http)$/i, "must be stdio, http or sse")
    .optional(),
  command: expanded.optional(),
  args: z.array(expanded).optional(),
  env: table,
  cwd: expanded.optional(),
  url: address,
  serverUrl: address,
  httpUrl: address,
  headers: table,
  disabled: z.literal(false, "must be true or false").optional(),
  disabledTools: z.array(z.string()).default([]),
});

function upstreamOf(name: string, value: unknown, file: string): UpstreamConfig {
  const place = `${file}: the server ${JSON.stringify(name)}`;
  const { type, command, args, env, cwd, headers, disabledTools, ...rest } = decode(entry, value, place);
  const url = rest.url ?? rest.serverUrl ?? rest.httpUrl;
  const named = { name, prefix: prefixOf(name), hidden: disabledTools };
  if (!named.prefix) throw invalid(`${place} needs a name with a Latin letter or a digit in it.`);
  if (command && !url) return { ...named, command, args, env, cwd };
  if (url && !command) return { ...named, url, headers, sse: type?.toLowerCase() === "sse" };
  throw invalid(`${place} needs either "command" or "url".`);
}

async function textOf(file: string): Promise<string> {
  try {
    if ((await stat(file)).size > MOST_BYTES) throw new Error(`it is over ${MOST_BYTES} bytes`);
    return new TextDecoder("utf-8", { fatal: true }).decode(await readFile(file));
  } catch (error) {
    throw invalid(`${file}: cannot be read: ${messageOf(error)}. Give a JSON file in UTF-8 that has "mcpServers".`);
  }
}

function documentIn(text: string, file: string): unknown {
  const parsed = parseJsonc(text);
  if ("value" in parsed) return parsed.value;
  const line = text.slice(0, parsed.offset).split("\n").length;
  throw invalid(`${file}:${line}: This is not valid JSON (${parsed.cause}). Fix the syntax.`);
}

/** The servers of an `mcpServers` file, but for the disabled ones. */
export async function readConfig(file: string): Promise<UpstreamConfig[]> {
  const { mcpServers, servers } = fieldsOf(documentIn(await textOf(file), file));
  const listed = mcpServers ?? servers;
  if (!isObject(listed))
    throw invalid(`${file} must be one JSON object: { "mcpServers": { "NAME": { "command": "..." } } }.`);
  const wanted = Object.entries(listed).filter(([, value]) => fieldsOf(value).disabled !== true);
  if (wanted.length > MOST_SERVERS)
    throw new CustodyError("limit-exceeded", `${file} lists over ${MOST_SERVERS} servers. Use several gateways.`);
  const upstreams = wanted.map(([name, value]) => upstreamOf(name, value, file));
  for (const { name, prefix } of upstreams) {
    const twin = upstreams.find((other) => other.prefix === prefix && other.name !== name);
    if (twin) throw invalid(`${file}: "${name}" and "${twin.name}" would both name tools ${prefix}__*. Rename one.`);
  }
  return upstreams;
}
