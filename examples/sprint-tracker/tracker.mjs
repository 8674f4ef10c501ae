// A sprint tracker's database, and the only three things that an agent may do to it.
import { defineOperation } from "agent-custody";
import * as z from "zod";

export function createTables(db) {
  db.exec(`
    CREATE TABLE members (project TEXT, person TEXT, role TEXT NOT NULL, PRIMARY KEY (project, person));
    CREATE TABLE issues (id TEXT PRIMARY KEY, project TEXT NOT NULL, title TEXT NOT NULL, assignee TEXT, due TEXT);
    INSERT INTO members VALUES ('WEB', 'u-lead', 'editor'), ('WEB', 'u-dev', 'editor'), ('WEB', 'u-guest', 'viewer');
    INSERT INTO issues VALUES ('WEB-1', 'WEB', 'Fix the login page', NULL, '2099-03-01'), ('WEB-2', 'WEB', 'Add search', NULL, NULL);
  `);
}

const issueId = z.string().describe("An issue's id, such as WEB-1.");
const findIssue = (tx, id) => tx.prepare("SELECT * FROM issues WHERE id = ?").get(id);
const roleOf = (tx, project, person) =>
  tx
    .prepare("SELECT role FROM members WHERE project = ? AND person = ?")
    .pluck()
    .get(project, person ?? null);
const mayNotEdit = (tx, project, user) => roleOf(tx, project, user) !== "editor" && `The user may not edit ${project}.`;

/** An operation that sets one column of an issue to the input's field of the same name. */
function setColumn(column, { checkValue, ...definition }) {
  const read = (tx, id) => findIssue(tx, id)?.[column];
  const write = (tx, id, value) => void tx.prepare(`UPDATE issues SET ${column} = ? WHERE id = ?`).run(value, id);
  return defineOperation({
    ...definition,
    check(input, { tx, user }) {
      const issue = findIssue(tx, input.issue);
      // An issue that the user cannot see gets the same answer as one that does not exist.
      if (!issue || !roleOf(tx, issue.project, user))
        return `There is no issue ${input.issue}. Use an id from a search.`;
      return [mayNotEdit(tx, issue.project, user), checkValue?.(input, tx, issue)];
    },
    preview: (input, { tx }) => `${input.issue}: ${column} ${read(tx, input.issue) ?? "(none)"} -> ${input[column]}`,
    apply(input, { tx }) {
      const before = read(tx, input.issue);
      write(tx, input.issue, input[column]);
      return { before, after: input[column], result: findIssue(tx, input.issue) };
    },
    current: ({ issue }, { tx }) => read(tx, issue),
    undo: ({ issue }, { tx, before }) => write(tx, issue, before),
  });
}

const assignIssue = setColumn("assignee", {
  name: "assign_issue",
  description: "Assign an issue to a member of its project.",
  schema: z.object({ issue: issueId, assignee: z.string() }),
  checkValue: ({ assignee }, tx, { project }) =>
    !roleOf(tx, project, assignee) && `${assignee} is not a member of ${project}.`,
});

const setDueDate = setColumn("due", {
  name: "set_due_date",
  description: "Set the day on which an issue is due.",
  schema: z.object({ issue: issueId, due: z.iso.date() }),
  validate({ due }) {
    const today = new Date().toISOString().slice(0, 10);
    return [due < today && `${due} is in the past. Give ${today} or later.`];
  },
});

const createTask = defineOperation({
  name: "create_task",
  description: "Create a task in a project. It gets the project's next number.",
  schema: z.object({ project: z.string(), title: z.string().trim().min(1).max(200) }),
  check: ({ project }, { tx, user }) => [mayNotEdit(tx, project, user)],
  preview: ({ project, title }) => `New task in ${project}: ${title}`,
  apply({ project, title }, { tx }) {
    const last = tx.prepare(
      "SELECT MAX(CAST(substr(id, length(project) + 2) AS INTEGER)) FROM issues WHERE project = ?",
    );
    const id = `${project}-${last.pluck().get(project) + 1}`;
    tx.prepare("INSERT INTO issues (id, project, title) VALUES (?, ?, ?)").run(id, project, title);
    return { after: findIssue(tx, id), result: { id } };
  },
  current: (_input, { tx, after }) => findIssue(tx, after.id),
  undo: (_input, { tx, after }) => void tx.prepare("DELETE FROM issues WHERE id = ?").run(after.id),
});

export const operations = [assignIssue, setDueDate, createTask];
