import { PROVISIONAL_DAYS } from "../../core/provisional.js";
import { inline } from "../terminal.js";
import type { ToolSeen } from "./survey.js";

interface Preset {
  /** What it gives up, as lines of a comment. */
  caution: string[];
  trusted: string[];
  provisional: string[];
  /** The rest of the rule for each tool. */
  rules: Record<string, string>;
}

const FILE_TOOLS = ["Read", "Glob", "Grep", "Edit", "MultiEdit", "Write", "NotebookEdit"];
/** Claude Code's own bookkeeping. It loads even the memory tools through `ToolSearch`. */
const RELAY_TOOLS = [
  ...["ToolSearch", "TodoWrite", "TaskCreate", "TaskUpdate", "TaskGet", "TaskList"],
  ...["AskUserQuestion", "EnterPlanMode", "ExitPlanMode"],
];

const SHELL_TOOLS = ["Bash", "BashOutput", "KillShell", "PowerShell"];
/** Claude Code's, and the names that agents and the MCP gateway most often give them. */
const WEB_TOOLS = ["web_search", "web_fetch", "fetch_page", "fetch__fetch", "WebSearch"];

const ruleFor = (tools: string[], rule: string): Record<string, string> =>
  Object.fromEntries(tools.map((tool) => [tool, rule]));

export const PRESETS = {
  assistant: {
    caution: [
      "This policy trusts `unwitnessed`, so that an assistant can save notes though custody cannot see its context.",
      "That gives up quarantine and tracing for those notes: one that a web page or another tool planted is kept",
      "like any other, and revoking that tool will not find it. Revoke such notes by time, conversation or id.",
    ],
    trusted: ["unwitnessed"],
    provisional: [],
    rules: {},
  },
  coding: {
    caution: [
      "This policy trusts what Claude Code's file tools return, for notes only: a file establishes no authority.",
      "Whoever can put text in a file that the agent reads can shape its notes. Notes written after a shell command",
      "are provisional. That gives up their review: whatever a command prints, a download included, can plant a note that",
      "later sessions in this scope recall as unverified. WebFetch and WebSearch stay unknown, so notes after them wait.",
    ],
    trusted: ["workspace"],
    provisional: ["shell"],
    rules: {
      ...ruleFor(FILE_TOOLS, "class: workspace, writes: true"),
      ...ruleFor(SHELL_TOOLS, "class: shell, writes: true"),
      ...ruleFor(RELAY_TOOLS, "relay: true"),
    },
  },
  research: {
    caution: [
      "This policy keeps notes from the web as provisional. That gives up their review: any page can plant a note that",
      "later runs in this scope recall as unverified, and a model may believe it. Its actions after that wait for a person.",
      "Give your own search and fetch tools the class web: after a tool with no rule, notes wait for review.",
    ],
    trusted: [],
    provisional: ["web"],
    rules: {
      ...ruleFor(WEB_TOOLS, "class: web"),
      // Another model writes its result, from the page and this model's prompt.
      WebFetch: "class: web, writes: true",
      ...ruleFor(RELAY_TOOLS, "relay: true"),
    },
  },
} satisfies Record<string, Preset>;

const NO_PRESET: Preset = { caution: [], trusted: [], provisional: [], rules: {} };

/** Names come from transcripts, so none may end its line or its string. */
const scalar = (text: string): string =>
  /^[a-z][\w.-]*$/i.test(text) && !/^(true|false|null)$/i.test(text) ? text : inline(JSON.stringify(text));

const AUTHOR_KEY = /(?:^|\.)(?:from|sender|author|organizer)(?:\.(?:email|address|login))?$/i;

/** The other way to write a tool's rule, with the fields that its results were seen to have. */
function ruleByField({ tool, fields }: ToolSeen): string[] {
  if (fields.length === 0) return [];
  const item = fields.find(({ path }) => AUTHOR_KEY.test(path))?.path;
  const lines = fields.map(({ path, freeText }) => {
    const doubt = freeText ? "free text" : path === item && "its author may choose it";
    return `    ${scalar(path)}: ${doubt ? `external # ${doubt}` : "application"}`;
  });
  return [
    "# Or field by field. Leave `application` only on those that no outsider can write:",
    `- tool: ${scalar(tool)}`,
    "  class: external",
    ...(item === undefined ? [] : [`  item: ${scalar(item)}`]),
    "  fields:",
    ...lines,
  ].map((line) => `  # ${line}`);
}

function suggestions(seen: ToolSeen): string[] {
  const { tool, sites } = seen;
  if (sites.length === 0) return [`  # - { tool: ${scalar(tool)}, class: application }`, ...ruleByField(seen)];
  return sites.map((site) => `  # - { tool: ${scalar(tool)}, url: ${scalar(site)}, class: website }`);
}

export function policyText(seen: ToolSeen[], { caution, trusted, provisional, rules }: Preset = NO_PRESET): string {
  const uncovered = seen.filter(({ tool }) => !Object.hasOwn(rules, tool));
  const offered =
    uncovered.length > 0
      ? [
          "  # Seen in your transcripts. Uncomment those that you trust, with the right class and options.",
          ...uncovered.flatMap(suggestions),
        ]
      : [
          "  # - { tool: crm_lookup, class: application }",
          "  # - { tool: crm_update, class: application, writes: true }",
          '  # - { tool: fetch_page, url: "https://wiki.example.com/security/", class: internal-security-policy }',
          "  # - { tool: calculate, relay: true }",
        ];
  return `# The policy of agent-custody. After an edit: \`custody policy check\`, then \`custody policy apply\`.

# The kinds of claim that a memory may make, and the source classes that may establish each.
# A claim needs the exact words of such a source. A memory that claims nothing is a note.
authorities:
  user-preference: { from: [user] }
  application-state: { from: [application, runtime] }
  # security-policy: { from: [internal-security-policy] }

# A note waits for review unless everything that could have shaped it is of a trusted class:
# user, application, runtime, reviewed, or one listed here.
${caution.map((line) => `# ${line}\n`).join("")}trusted: [${trusted.join(", ")}]

# Untrusted classes whose notes are kept for ${PROVISIONAL_DAYS} days without review. Such a note is recalled only in its own
# scope, marked unverified, and makes the conversation that reads it untrusted.
provisional: [${provisional.join(", ")}]

# The class of each tool's results. A tool with no rule is unknown, and is not trusted.
#   url: PREFIX    only calls whose args.url lies under it
#   scope: PATH    only conversations in this scope or below
#   fields: { PATH: CLASS }  single values of a JSON result that have a class of their own
#   item: PATH     who each element came from, such as "*.from", so that one sender can be revoked
#   writes: true   its result may repeat what the model put in, as an update's does
#   relay: true    in place of a class: it only repeats that, as a calculator does
sources:
${[...Object.entries(rules).map(([tool, rule]) => `  - { tool: ${tool}, ${rule} }`), ...offered].join("\n")}

# To see what would be refused before anything is:
# mode: observe
`;
}
