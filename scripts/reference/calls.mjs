import { callsOf, methodOf, positionalOf } from "../python/client.mjs";
import { fieldsOf } from "../python/types.mjs";
import { code, codes, linkTo, SharedRows, table } from "./markdown.mjs";
import { HANDLES, typeScriptMethod } from "./methods.mjs";
import { fieldName, TypeWriter } from "./schemas.mjs";

/** In the page's order: each subject's heading, and what its calls share. */
const SUBJECTS = {
  conversation: [
    "Conversations",
    "`chat = custody.conversation({…})` holds no state, so make one whenever you need it, with the same options each time. Over HTTP, send these as the field `conversation`. An agent's token leaves it out.",
  ],
  user: [
    "Users",
    "`me = custody.user({ scope, user })` acts for [one user](users.md). `add` writes to `scope`, and every other call covers the scopes below it too. Over HTTP, send `scope` and `user` with each call.",
  ],
  memories: ["Memories", "These cover every user, and witness nothing."],
  learning: ["Learning", "See [Learning](learning.md)."],
  incidents: ["Incidents", "See [Incidents](incidents.md)."],
  review: ["Review", "See [Review](review.md)."],
  policy: ["Policy", "See [Policy](policy.md)."],
  trust: ["Trust", "See [Policy](policy.md)."],
  operations: [
    "Operations",
    "These run [typed operations](actions.md). The routes need `custody serve --operations FILE`. In TypeScript the operations can also run in your own process.",
  ],
  actions: ["Plans", "See [Actions](actions.md)."],
  store: ["Store", "See [Deploying](../guides/deploying.md)."],
  alerts: ["Alerts", "See [Alerts](alerts.md)."],
  ledger: ["Ledger", "See [Ledger](ledger.md). In TypeScript, `custody.export({…})` yields every entry."],
  tokens: ["Tokens", "See [The server](server.md)."],
  mirrors: ["Mirrors", "See [Mirrors](mirrors.md)."],
  drafts: ["Drafts", "See [Drafts](drafts.md)."],
  turns: ["Turns", "For writing an adapter in another language. [Turn calls](turn-calls.md) gives their order."],
};

const INTRODUCTION = [
  "# Calls",
  "Every call, with its TypeScript method, its Python method and its HTTP route. For examples, see [Library](library.md), [Python](python.md) and [The server](server.md).",
  `- A field with \`?\` is optional. An unknown field is an error. Python writes the fields in snake case, as keyword arguments.
- A **time** is a \`Date\`, epoch milliseconds, ISO 8601 text (UTC if it has no zone), \`now\`, or a span such as \`90m\` or \`3d\`. A span counts back from now, or forward for an expiry.
- A call that works **a page at a time** takes \`limit\` (default: 100) and \`after\`. A **page** is \`{ items, next }\`: pass \`next\` as \`after\` until it is \`null\`.
- The roles are those of the [tokens](server.md#roles) that may use the route.`,
];

const isPaging = ({ key, schema }) => (key === "limit" && !schema.description) || key === "after";

/** Whether `chat` or `me` fills this field in. */
const isBound = (handle, { key }) =>
  ({ conversation: ["conversation"], user: ["scope", "user"] })[handle]?.includes(key);

class CallsPage {
  sharedRows = new SharedRows();

  constructor(source) {
    this.source = source;
    this.components = source.document.components.schemas;
    this.types = new TypeWriter(this.components);
  }

  /** A table of the fields that have a doc comment, and a line for the rest. */
  fields(heading, fields) {
    const rows = fields
      .toSorted((a, b) => b.required - a.required)
      .map((field) => [code(fieldName(field)), this.types.typeOf(field.schema), field.schema.description]);
    const { own, shared } = this.sharedRows.split(heading, rows);
    const described = own.filter(([, , doc]) => doc);
    const rest = own
      .filter(([, , doc]) => !doc)
      .map(([name, type]) => (type === "string" ? name : `${name} (${type})`));
    const label = described.length > 0 || shared ? "Other fields" : "Fields";
    return [table(["Field", "Type", "Meaning"], described), shared, rest.length > 0 && `${label}: ${rest.join(", ")}.`];
  }

  opening() {
    const { StoreOptions, ClientOptions } = this.source.docs;
    const options = (heading, docs) => {
      const { own, shared } = this.sharedRows.split(
        heading,
        Object.entries(docs).map(([name, doc]) => [code(name), doc]),
      );
      return [`### ${heading}`, table(["Option", "Meaning"], own), shared];
    };
    return [
      "## Opening a store",
      "`openCustody({…})` from `agent-custody` opens a store in this process. `connectCustody({…})` from `agent-custody/client` connects to a server. Both resolve to the same `custody`.",
      ...options("openCustody", StoreOptions),
      ...options("connectCustody", ClientOptions),
    ];
  }

  call(call) {
    const python = methodOf(call);
    const all = call.fields.filter((field) => !isBound(python.subject, field));
    const isPaged = all.some(({ key }) => key === "limit") && all.some(({ key }) => key === "after");
    const first = positionalOf(all);
    const parameters = [first?.key, all.some((field) => field !== first) && "…"].filter(Boolean);
    const typeScript = typeScriptMethod(call, this.source.declarations[call.name], all);
    const pythonHandle = HANDLES[python.subject] ?? `custody.${python.subject}`;
    const ways = [
      typeScript && `TypeScript ${code(typeScript)}`,
      `Python ${code(`${pythonHandle}.${python.name}(${parameters.join(", ")})`)}`,
      code(`POST /v1/${call.subject}/${call.verb}`),
    ];
    const [summary, roles] = call.docs;
    return [
      `### ${call.name}`,
      `${summary} Returns ${this.types.typeOf(call.result)}. ${roles}`,
      ways.filter(Boolean).join(" · "),
      ...this.fields(call.name, isPaged ? all.filter((field) => !isPaging(field)) : all),
    ];
  }

  events() {
    const kinds = this.components.EventInput.oneOf.map((kind) => fieldsOf(kind).filter(({ key }) => key !== "kind"));
    const isCommon = ({ key }) => kinds.every((fields) => fields.some((field) => field.key === key));
    return [
      "## Events",
      "An event has a `kind`, and the fields of that kind. Every kind may have these:",
      ...this.fields("Events", kinds[0].filter(isCommon)),
      ...this.components.EventInput.oneOf.flatMap(({ properties }, index) => {
        const heading = `${properties.kind.const} event`;
        return [
          `### ${heading}`,
          ...this.fields(
            heading,
            kinds[index].filter((field) => !isCommon(field)),
          ),
        ];
      }),
    ];
  }

  /** The schema's own descriptions are written for a model. */
  proposals() {
    const fields = fieldsOf(this.components.Proposal).map((field) => ({
      ...field,
      schema: { ...field.schema, description: this.source.docs.Proposal[field.key] },
    }));
    return [
      "## Proposals",
      "What a model asks to remember. Pass its arguments as they are.",
      ...this.fields("Proposals", fields),
    ];
  }

  /** Only what the calls return. The types inside those are named, and left to the editor. */
  results() {
    this.types.stopGathering();
    const sections = [...this.types.linked].flatMap((name) => {
      const fields = fieldsOf(this.components[name]);
      const rows = fields.map((field) => [
        code(fieldName(field)),
        this.types.nameOf(field.schema),
        field.schema.description,
      ]);
      const { own, shared } = this.sharedRows.split(name, rows);
      const named = ([field, type]) => (type ? `${field} (${type})` : field);
      const plain = own
        .filter(([, , doc]) => !doc)
        .map(named)
        .join(", ");
      const items = [shared, plain, ...own.filter(([, , doc]) => doc).map((row) => `${named(row)}: ${row[2]}`)];
      return [
        `### ${name}`,
        items
          .filter(Boolean)
          .map((item) => `- ${item}`)
          .join("\n"),
      ];
    });
    return [
      "## Results",
      "The fields of each result. A later release may add more. Your editor and `/openapi.json` have their full types.",
      ...sections,
    ];
  }

  internalCalls(calls) {
    const row = ({ subject, verb, docs, fields }) => [
      code(`${subject}/${verb}`),
      docs.join(" "),
      codes(fields.map(fieldName)),
    ];
    return [
      "## Calls that clients make for you",
      "The TypeScript client makes these when operations, a learner or mirrors run in your process. You need them only to write such a client.",
      table(["`POST /v1/`", "Job", "Fields"], calls.map(row)),
    ];
  }

  lines() {
    const { document, declarations, SERVED_CALLS } = this.source;
    const calls = callsOf(document).filter(({ fields }) => fields);
    const isPublic = (call) => call.name in SERVED_CALLS || typeScriptMethod(call, declarations[call.name], []);
    const unplaced = calls.find(({ subject }) => !SUBJECTS[subject]);
    if (unplaced) throw new Error(`Give the subject "${unplaced.subject}" a heading in scripts/reference/calls.mjs.`);
    const subjects = Object.entries(SUBJECTS).flatMap(([subject, [heading, note]]) => [
      `## ${heading}`,
      note,
      ...(subject === "conversation" ? this.fields(heading, fieldsOf(this.components.ConversationOptions)) : []),
      ...calls.filter((call) => call.subject === subject && isPublic(call)).flatMap((call) => this.call(call)),
      ...(subject === "conversation" ? [...this.events(), ...this.proposals()] : []),
    ]);
    const body = [
      ...this.opening(),
      ...subjects,
      ...this.internalCalls(calls.filter((call) => !isPublic(call))),
      ...this.results(),
    ];
    const headings = body.filter((line) => /^## /.test(line)).map((line) => linkTo(line.slice(3)));
    return [...INTRODUCTION, headings.join(" · "), ...body];
  }
}

export const callsPage = (source) => new CallsPage(source).lines();
