import type { AuditReport, ReportSection } from "../../api/report.js";
import { counted, figure } from "../../core/wording.js";
import { shares, verdictsByDay } from "./charts.js";
import { type Html, html } from "./html.js";
import { STYLE } from "./style.js";
import { entryTable, incidentTable, moment } from "./tables.js";

const SOURCES_DRAWN = 10;

const LABELS: Record<string, string> = { needs_review: "held for review", byUsers: "asked for by users" };

function figures(counts: Record<string, number>): Html | false {
  const tiles = Object.entries(counts).map(
    ([name, count]) => html`<div><dt>${LABELS[name] ?? name.replaceAll("-", " ")}</dt><dd>${figure(count)}</dd></div>`,
  );
  return tiles.length > 0 && html`<dl class="figures">${tiles}</dl>`;
}

const listed = (section: ReportSection): Html => html`${figures(section.counts)}${entryTable(section)}`;

const quoted = (word: string): string => `'${word.replaceAll("'", "'\\''")}'`;

const periodOf = ({ since, until }: AuditReport): string =>
  `${since ? moment(since) : "The store's start"} to ${moment(until)} UTC`;

function heading(report: AuditReport): Html {
  const { entries, decisions, scopes, ledgerFailed } = report;
  const range = entries.total > 0 && `, from entry ${entries.first} to ${entries.last}`;
  return html`<h1>Audit report</h1>
<p>${periodOf(report)}, in ${scopes?.join(", ") ?? "all scopes"}.</p>
<p class="muted">Made ${moment(report.madeAt)} from ${counted(entries.total, "ledger entry", "ledger entries")}${range}. Every time is in UTC.</p>
${ledgerFailed && html`<p class="alarm">This ledger has failed a check. Do not rely on these figures until custody verify passes.</p>`}
${figures({
  decisions: decisions.allowed + decisions.quarantined + decisions.denied,
  "changes of trust": report.trust.total,
  reviews: report.reviews.total,
  incidents: report.incidents.total,
  erasures: report.erasures.total,
  "plans proposed": report.actions.counts.proposed ?? 0,
})}`;
}

function decisionsPart({ decisions }: AuditReport): Html {
  const { allowed, quarantined, denied, observed, repeats, byDay, byRule, refusedSources } = decisions;
  const sources = decisions.bySource.slice(0, SOURCES_DRAWN).map(({ source, refused, total }) => ({
    name: source,
    count: refused,
    label: `${figure(refused)} of ${figure(total)}`,
  }));
  const cut = refusedSources > sources.length && `: the first ${sources.length} of ${figure(refusedSources)}`;
  const refusals = html`<div class="columns">
<div><h3>Refusals by rule</h3>${shares(byRule.map(({ rule, refused }) => ({ name: rule, count: refused })))}</div>
<div><h3>Refusals by source${cut}</h3>${shares(sources)}</div></div>`;
  return html`<h2>Decisions</h2>
<p class="muted">Each memory that an agent proposes is allowed, quarantined for review, or denied. A repeat of a stored memory is counted apart.</p>
${figures({ allowed, quarantined, denied, repeats })}
${observed > 0 && html`<p>Observe mode allowed ${counted(observed, "write")} that enforcement would have refused. They count among the refusals below.</p>`}
${verdictsByDay(byDay)}${byRule.length > 0 && refusals}`;
}

function checkPart({ checkpoint, entries, madeAt, since, until, scopes, unsigned }: AuditReport): Html {
  const filter = [
    since && `--since ${since}`,
    `--until ${until}`,
    scopes?.length === 1 && `--scope ${quoted(scopes[0] as string)}`,
  ];
  const byType = Object.entries(entries.byType).map(([name, count]) => ({ name, count }));
  const otherScopes =
    scopes &&
    scopes.length > 1 &&
    " With several scopes, page through ledger.entries with the token that made this report instead.";
  const inFlight =
    until > madeAt &&
    entries.total > 0 &&
    ` The period was still running, so writes that were in flight may add a few, after entry ${entries.last}.`;
  return html`<h2>Ledger entries by type</h2>
<div class="columns">${byType.sort((a, b) => b.count - a.count).map((row) => html`<div>${shares([row], entries.total)}</div>`)}</div>
<h2>Checkpoint, and how to check it</h2>
<p>The checkpoint signs the ledger, and not this page. These steps show that the ledger is the one that was signed, and that the figures are its own.</p>
${unsigned > 0 && html`<p class="alarm">No writer has yet signed the last ${counted(unsigned, "entry", "entries")} counted here. Run custody sweep, and make the report again.</p>`}
<ol>
<li>Save this signed note as <code>checkpoint.txt</code>, and keep it where the store's writers cannot reach.<pre id="checkpoint">${checkpoint.note}</pre></li>
<li>Compare the key below with the one that the store's owner gave you by another route. Then run this where the store can be read. It must print <code>Verified.</code><pre id="verify">custody verify --against checkpoint.txt --key ${quoted(checkpoint.verifierKey)}</pre></li>
<li>Count the entries yourself. This must print ${entries.total}, and with <code>--type</code> it gives each count above.${inFlight}${otherScopes}<pre id="recount">custody export ${filter.filter(Boolean).join(" ")} | wc -l</pre></li>
</ol>`;
}

/** A report as one HTML page, which runs no script and makes no request. */
export function renderReport(report: AuditReport): string {
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Audit report: ${periodOf(report)}</title>
<style>${STYLE}</style>
</head>
<body><main>
${heading(report)}
${decisionsPart(report)}
<h2>Changes of policy and trust</h2>${listed(report.trust)}
<h3>Tokens, keys, mirrors and dismissed alerts</h3>${listed(report.access)}
<h2>Reviews</h2><p class="muted">The counts are of memories and plans. One review may decide many. What expired undecided is counted, and not listed.</p>${listed(report.reviews)}
<h3>Decided by users, through the host</h3>${listed(report.confirmations)}
<h3>Reviewers' looks at users' text</h3>${listed(report.looks)}
<h2>Incidents</h2>
<p class="muted">Those that stood at any time in the period. A standing one shows what it withholds as this report is made, and a lifted one what it withheld just before the lift.</p>
${incidentTable(report.incidents)}
<h3>Opened, amended and lifted</h3>${listed(report.incidentChanges)}
<h2>Erasures</h2>${listed(report.erasures)}
<h2>Actions</h2><p class="muted">Plans that were held or refused, and each outcome. An undo is a plan too.</p>${listed(report.actions)}
${checkPart(report)}
</main></body>
</html>
`.markup;
}
