// Run it with: node examples/sprint-tracker/main.mjs
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openCustody, sqliteHost } from "agent-custody";
import Database from "better-sqlite3";
import { createTables, operations } from "./tracker.mjs";

const folder = mkdtempSync(join(tmpdir(), "sprint-tracker-"));
const db = new Database(join(folder, "tracker.db"));
createTables(db);
const custody = await openCustody({ store: join(folder, "custody"), operations, host: sqliteHost(db) });
const chat = custody.conversation({ id: "c-1", scope: "acme/web", agent: "planner", user: "u-lead" });
const showIssues = () => console.table(db.prepare("SELECT id, title, assignee, due FROM issues").all());

// A real model would be given custody.actions.tools(). These are the calls of a scripted one.
const calls = [
  { op: "assign_issue", input: '{"issue": "WEB-77", "assignee": "u-dev"}' },
  { op: "set_due_date", input: '{"issue": "WEB-1", "due": "2020-01-01", "force": true}' },
  { op: "assign_issue", input: '{"issue": "WEB-1", "assignee": "u-dev"}' },
  { op: "create_task", input: '{"project": "WEB", "title": "Write the release notes"}' },
  { op: "create_task", input: '{"project": "WEB", "title": "Write the release notes"}' },
];
await chat.witness({ kind: "user", text: "Give the login bug to u-dev, and add a task for the release notes." });
for (const call of calls) console.log(call.op, JSON.stringify(await chat.act(call, { model: "scripted" })));

await chat.witness({ kind: "user", text: "Add a load test, due on 1 April 2099." });
const plan = await chat.plan([
  { op: "create_task", input: { project: "WEB", title: "Load test" } },
  { op: "set_due_date", input: { issue: "WEB-4", due: "2099-04-01" } },
]);
console.log(`\n${plan.preview}\n${(await plan.apply()).status}`);
showIssues();

console.log("undo:", (await custody.actions.undo(plan.id, { reason: "planned by mistake" })).status);
showIssues();

await custody.close();
db.close();
rmSync(folder, { recursive: true });
