import type { TranscriptStep } from "../../api/conversation.js";
import { fieldPath } from "../../core/field-paths.js";
import { LIMITS } from "../../core/limits.js";
import { pathsIn } from "../../core/result-paths.js";
import { parseUrl } from "../../core/urls.js";
import type { Problem, ReadResult } from "../../transcripts/read.js";

export interface ToolSeen {
  tool: string;
  /** The first few sites that its calls went to. */
  sites: string[];
  /** The first few paths in its JSON results. */
  fields: { path: string; freeText: boolean }[];
}

const SITES_LISTED = 10;

const FIELDS_LISTED = 40;
const PROSE_KEY =
  /(?:body|comment|content|description|message|name|note|snippet|subject|summary|text|title)s?(?:\.\*)?$/i;
const LONG_STRING = 60;

/** A guess that errs on the side of caution: several words, or a key that usually holds them. */
const isFreeText = (path: string, text: string | undefined): boolean =>
  text !== undefined &&
  (PROSE_KEY.test(path) ||
    text.length > LONG_STRING ||
    text.split(/\s+/).filter((word) => /\p{L}/u.test(word)).length > 1);

/** Adds a result's paths to those seen, each with whether it has held free text. */
function addFields(fields: Map<string, boolean>, result: unknown): void {
  const json = typeof result === "string" ? result : (JSON.stringify(result) ?? "");
  if (json.length > LIMITS.eventLength) return;
  for (const { path, text } of pathsIn(json)) {
    const isListed = fields.has(path) || (fields.size < FIELDS_LISTED && fieldPath.safeParse(path).success);
    if (isListed) fields.set(path, fields.get(path) || isFreeText(path, text));
  }
}

/** No rule can give a class to a sub-agent's answer, an attachment, or one of our own tools. */
const takesRule = (step: TranscriptStep): step is TranscriptStep & { kind: "tool" } =>
  step.kind === "tool" && !step.relay && !step.unverified && !step.subagent;

export async function surveyTools(
  results: AsyncIterable<ReadResult>,
): Promise<{ tools: ToolSeen[]; problems: Problem[] }> {
  const sitesByTool = new Map<string, Set<string>>();
  const fieldsByTool = new Map<string, Map<string, boolean>>();
  const problems: Problem[] = [];
  for await (const result of results) {
    if ("problem" in result) {
      problems.push(result.problem);
      continue;
    }
    for (const { tool, args, result: returned, error } of result.transcript.steps.filter(takesRule)) {
      const sites = sitesByTool.get(tool) ?? new Set();
      const url = (args as { url?: unknown } | null | undefined)?.url;
      const origin = typeof url === "string" && /^https?:/i.test(url) ? parseUrl(url)?.origin : undefined;
      if (origin && sites.size < SITES_LISTED) sites.add(`${origin}/`);
      sitesByTool.set(tool, sites);
      const fields = fieldsByTool.get(tool) ?? new Map();
      if (!error) addFields(fields, returned);
      fieldsByTool.set(tool, fields);
    }
  }
  const tools = [...sitesByTool.keys()].sort().map((tool) => ({
    tool,
    sites: [...(sitesByTool.get(tool) ?? [])],
    fields: [...(fieldsByTool.get(tool) ?? [])].map(([path, freeText]) => ({ path, freeText })),
  }));
  return { tools, problems };
}
