import type { TranscriptStep } from "../../api/conversation.js";
import { parseUrl } from "../../core/urls.js";
import type { Problem, ReadResult } from "../../transcripts/read.js";

export interface ToolSeen {
  tool: string;
  /** The first few sites that its calls went to. */
  sites: string[];
}

const SITES_LISTED = 10;

/** No rule can give a class to a sub-agent's answer, an attachment, or one of our own tools. */
const takesRule = (step: TranscriptStep): step is TranscriptStep & { kind: "tool" } =>
  step.kind === "tool" && !step.relay && !step.unverified && !step.subagent;

export async function surveyTools(
  results: AsyncIterable<ReadResult>,
): Promise<{ tools: ToolSeen[]; problems: Problem[] }> {
  const sitesByTool = new Map<string, Set<string>>();
  const problems: Problem[] = [];
  for await (const result of results) {
    if ("problem" in result) {
      problems.push(result.problem);
      continue;
    }
    for (const { tool, args } of result.transcript.steps.filter(takesRule)) {
      const sites = sitesByTool.get(tool) ?? new Set();
      const url = (args as { url?: unknown } | null | undefined)?.url;
      const origin = typeof url === "string" && /^https?:/i.test(url) ? parseUrl(url)?.origin : undefined;
      if (origin && sites.size < SITES_LISTED) sites.add(`${origin}/`);
      sitesByTool.set(tool, sites);
    }
  }
  const tools = [...sitesByTool.keys()].sort().map((tool) => ({ tool, sites: [...(sitesByTool.get(tool) ?? [])] }));
  return { tools, problems };
}
