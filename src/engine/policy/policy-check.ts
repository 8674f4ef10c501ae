import type { Request } from "../../api/calls.js";
import type { PolicyCheck } from "../../api/trust.js";
import { permit } from "../../core/caller.js";
import { nearNames } from "../../core/near-names.js";
import { parsePolicy, type SourceRule } from "../../core/policy.js";
import { ResultFields } from "../../core/result-fields.js";
import { pathsIn } from "../../core/result-paths.js";
import { parseUrl, underUrl } from "../../core/urls.js";
import { counted } from "../../core/wording.js";
import type { Reader } from "../../store/database.js";
import { readEvidence, readKeptResults } from "../../store/queries/evidence.js";
import type { Session } from "../../store/session.js";

const RESULTS_READ = 200;
const PATHS_COMPARED = 1000;

function suggestion(path: string, seen: ReadonlySet<string>): string {
  const inside = [...seen].find((each) => each.startsWith(`${path}.`));
  if (inside) return ` It holds several values, and a path names single ones, such as ${inside}.`;
  const near = [...seen].find((each) => each.endsWith(`.${path}`)) ?? nearNames(path, seen)[0];
  return near ? ` Did you mean ${near}?` : "";
}

async function missingPaths(reader: Reader, rule: SourceRule, place: string): Promise<string[]> {
  const prefix = parseUrl(rule.url ?? null);
  const results = (await readKeptResults(reader, rule, RESULTS_READ)).filter(
    ({ url }) => !prefix || underUrl(prefix, parseUrl(url)),
  );
  if (results.length === 0) return [];
  const missing = new Set([...Object.keys(rule.fields ?? {}), ...(rule.item === undefined ? [] : [rule.item])]);
  // The item is looked for as one more field.
  const fields = Object.fromEntries([...missing].map((path) => [path, ""]));
  const seen = new Set<string>();
  for (const { id } of results) {
    if (missing.size === 0) break;
    const text = (await readEvidence(reader, [id])).get(id)?.body ?? "";
    for (const found of new ResultFields(text, { fields }, "").fieldsFound()) missing.delete(found);
    for (const { path } of pathsIn(text)) if (seen.size < PATHS_COMPARED) seen.add(path);
  }
  const among = `the ${counted(results.length, "newest recorded result", "newest recorded results")} of ${rule.tool}`;
  return [...missing].map((path) => `${place} names ${path}, which is not in ${among}.${suggestion(path, seen)}`);
}

/** Compares a policy's `fields` and `item` with the results whose text is still kept. */
export async function checkPolicy({ store, caller }: Session, request: Request<"policy.check">): Promise<PolicyCheck> {
  permit(caller, undefined);
  const warnings: string[] = [];
  for (const [index, rule] of parsePolicy(request.policy).document.sources.entries())
    if (rule.fields || rule.item) warnings.push(...(await missingPaths(store.reader, rule, `sources[${index}]`)));
  return { warnings };
}
