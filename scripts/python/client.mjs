// Writes the methods of the Python client, once for threads and once for asyncio.
import { docstring, identifier, indented, literal, pascal } from "./names.mjs";
import { admitsNull, fieldsOf, nameIn } from "./types.mjs";

/** The calls that the TypeScript handle offers outside their own subject, by their names there. */
const SHORTCUTS = {
  root: {
    recall: "memories.recall",
    list: "memories.list",
    why: "memories.why",
    erase: "memories.erase",
    revoke: "incidents.open",
    learn: "learning.run",
    importConversation: "conversation.import",
    verify: "ledger.verify",
    checkpoint: "ledger.checkpoint",
    status: "store.status",
    sweep: "store.sweep",
  },
  conversation: { plan: "operations.plan", act: "operations.act", checkCitations: "conversation.citations" },
};
/** Their own names are taken by a shortcut. */
const RENAMED = { "conversation.plan": "recordPlan" };

const jsonSchemaOf = ({ content }) => content["application/json"].schema;

export function callsOf({ paths }) {
  return Object.entries(paths)
    .filter(([path]) => path.startsWith("/v1/"))
    .map(([, { get, post }]) => {
      const operation = post ?? get;
      const [subject, verb] = post ? operation.operationId.split(".") : ["root", operation.operationId];
      return {
        name: operation.operationId,
        subject,
        verb,
        docs: [`${operation.summary}.`, operation.description],
        fields: post && fieldsOf(jsonSchemaOf(post.requestBody)),
        result: jsonSchemaOf(operation.responses[200]),
        erases: operation["x-effects"]?.includes("erases-text"),
        bodyLimit: operation["x-body-limit"],
      };
    });
}

const isConversation = ({ schema }) => schema.$ref?.endsWith("/ConversationOptions");

/** An id or a query may be passed without its name, and so may the only thing that a call needs. */
export function positionalOf(fields) {
  const required = fields.filter((field) => field.required);
  return (
    fields.find(({ key, schema }) => key === "id" && schema.type === "string") ??
    required.find(({ key }) => key === "query" || key === "name") ??
    (required.length === 1 && required[0].key !== "reason" ? required[0] : undefined)
  );
}

/** Where the client has a call: its subject there, and its method's name. */
export function methodOf(call) {
  const shortcuts = Object.entries(SHORTCUTS).flatMap(([subject, verbs]) =>
    Object.entries(verbs).map(([verb, name]) => ({ subject, verb, name })),
  );
  const { subject, verb } = shortcuts.find(({ name }) => name === call.name) ?? call;
  return { subject, name: identifier(RENAMED[call.name] ?? verb) };
}

export class ClientModule {
  constructor({ calls, components, models, inputs }, isAsync) {
    Object.assign(this, { calls, components, models, inputs, isAsync });
    this.classPrefix = isAsync ? "Async" : "";
    this.def = isAsync ? "async def" : "def";
    this.send = isAsync ? "await self.transport.acall" : "self.transport.call";
    this.forEachPage = isAsync ? "async for page in self.transport.apages" : "for page in self.transport.pages";
  }

  /** One field as an argument: its declaration, and the value to send. */
  argument(field, owner, sendsNone) {
    const { key, schema, required } = field;
    const name = identifier(key);
    const ownType = this.inputs.typeOf(schema, owner + pascal(key), "inputs.");
    const type = isConversation(field) ? `${this.classPrefix}Conversation | ${ownType}` : ownType;
    const spellings = this.inputs.spellingsOf(schema, owner + pascal(key));
    const value = spellings ? `respelt(${name}, spellings.${spellings})` : name;
    if (required) return { declaration: `${name}: ${type}`, value };
    // A None that was meant to be a user or an id must not widen a call to everyone, so it is sent, and refused.
    if (admitsNull(schema) || sendsNone) return { declaration: `${name}: ${type} | Omit = OMIT`, value };
    return { declaration: `${name}: ${type} | None = None`, value: `or_omit(${value})` };
  }

  /** The parameters of a method, and the dictionary that it makes of them. `bound` holds ready-made entries. */
  signature(fields, owner, { erases = false, bound = [] } = {}) {
    const args = new Map(fields.map((field) => [field, this.argument(field, owner, erases || field.key === "user")]));
    const first = positionalOf(fields);
    const named = fields.filter((field) => field !== first).map((field) => args.get(field).declaration);
    const parameters = ["self", first && args.get(first).declaration, named.length > 0 && "*", ...named];
    const entries = [...fields.map((field) => `${literal(field.key)}: ${args.get(field).value}`), ...bound];
    const described = fields.filter(({ schema }) => schema.description);
    return {
      parameters: parameters.filter(Boolean).join(", "),
      body: fields.every((field) => field.required) ? `{${entries.join(", ")}}` : `given({${entries.join(", ")}})`,
      docs: described.map(({ key, schema }) => `${identifier(key)}: ${schema.description}`),
    };
  }

  converted(schema, owner, json) {
    const type = this.models.typeOf(schema, `${owner}Result`, "models.");
    const decoder = this.models.decoderOf(schema, `${owner}Result`, "models.");
    if (/^[\w.]+$/.test(decoder ?? "")) return { type, value: `${decoder}(${json})` };
    return { type, value: `cast(${literal(type)}, ${decoder ? `${decoder}(${json})` : json})` };
  }

  /** A paged list gets a second method, over all of its items. A paged document is only of use whole. */
  methods(call, verb, handle) {
    const owner = pascal(call.name);
    const fields = (call.fields ?? []).filter((field) => !handle?.binds(field));
    const method = (name, own, doc, write) => {
      const { parameters, body, docs } = this.signature(own, owner, { erases: call.erases, bound: handle?.entries });
      const { type, lines } = write(`${literal(call.name)}, ${call.fields ? body : "None"}`);
      return [`${this.def} ${name}(${parameters}) -> ${type}:`, ...indented([...docstring(...doc, ...docs), ...lines])];
    };
    const returning = (json) => {
      const { type, value } = this.converted(call.result, owner, json);
      return { type, lines: [`return ${value}`] };
    };
    const plain = () => method(identifier(verb), fields, call.docs, (args) => returning(`${this.send}(${args})`));

    const page = call.result.$ref && this.components[nameIn(call.result.$ref)].properties;
    const unpaged = fields.filter(({ key }) => key !== "after" && key !== "limit");
    if (!page?.next || !fields.some(({ key }) => key === "after")) return plain();
    if (!page.items)
      return method(identifier(verb), unpaged, [...call.docs, "It reads every page, and joins them."], (args) =>
        returning(`joined(${this.isAsync ? `[page ${this.forEachPage}(${args})]` : `self.transport.pages(${args})`})`),
      );
    const pageName = nameIn(call.result.$ref);
    const everyItem = (args) => ({
      type: `${this.classPrefix}Iterator[${this.models.typeOf(page.items.items, `${pageName}ItemsItem`, "models.")}]`,
      lines: [
        `${this.forEachPage}(${args}):`,
        ...indented(
          this.isAsync
            ? [`for item in models.${pageName}(page).items:`, "    yield item"]
            : [`yield from models.${pageName}(page).items`],
        ),
      ],
    });
    const doc = `Every item of \`${identifier(verb)}\`, read a page at a time.`;
    return [...plain(), ...method(identifier(`${verb}All`), unpaged, [doc], everyItem)];
  }

  methodsOf(subject, handle) {
    const shortcuts = Object.entries(SHORTCUTS[subject] ?? {}).map(([verb, name]) => ({
      verb,
      call: this.calls.find((call) => call.name === name),
    }));
    const moved = Object.values(SHORTCUTS).flatMap(Object.values);
    const own = this.calls
      .filter((call) => call.subject === subject && !(handle && moved.includes(call.name)))
      .map((call) => ({ verb: RENAMED[call.name] ?? call.verb, call }));
    return [...own, ...shortcuts].flatMap(({ verb, call }) => this.methods(call, verb, handle));
  }

  /** The subjects whose calls share some fields, which are given once, as in `custody.user(scope=..., user=...)`. */
  handles() {
    const isUser = ({ key }) => key === "scope" || key === "user";
    return {
      conversation: {
        doc: "One agent's history with one context. It holds no state, so make one whenever you need it.",
        fields: fieldsOf(this.components.ConversationOptions),
        binds: isConversation,
        entries: ['"conversation": self._options'],
      },
      user: {
        doc: "One user's memories, for a host that has signed them in. It holds no state.",
        fields: this.calls.find(({ subject }) => subject === "user").fields.filter(isUser),
        binds: isUser,
        entries: ["**self._options"],
      },
    };
  }

  /** A subject's class, and the member of the client that gives one. */
  subject(subject, handle) {
    const name = this.classPrefix + pascal(subject);
    const body = indented([...docstring(handle?.doc), ...this.methodsOf(subject, handle)]);
    if (!handle) {
      const member = [
        "@property",
        `def ${identifier(subject)}(self) -> ${name}:`,
        `    return ${name}(self.transport)`,
      ];
      return { definition: [`class ${name}(Calls):`, ...body], member };
    }
    const options = this.signature(handle.fields, `${pascal(subject)}Options`);
    const member = [
      `def ${subject}(${options.parameters}) -> ${name}:`,
      ...indented([...docstring(handle.doc, ...options.docs), `return ${name}(self.transport, ${options.body})`]),
    ];
    return { definition: [`class ${name}(BoundCalls):`, ...body], member };
  }

  source() {
    const handles = this.handles();
    const names = new Set(this.calls.map(({ subject }) => subject).filter((subject) => subject !== "root"));
    const subjects = [...names].map((subject) => this.subject(subject, handles[subject]));
    return [
      "from __future__ import annotations",
      "import builtins",
      "from collections.abc import AsyncIterator, Iterator, Mapping, Sequence",
      "from datetime import date, timedelta",
      "from typing import TYPE_CHECKING, Any, Literal, cast",
      "from .._calls import BoundCalls, Calls, Client",
      "from .._model import dict_of, joined, list_of, one_of",
      "from .._request import OMIT, Omit, given, or_omit, respelt",
      "from . import models, spellings",
      "if TYPE_CHECKING:",
      "    from . import inputs",
      ...subjects.flatMap(({ definition }) => definition),
      `class ${this.classPrefix}RootCalls(Client):`,
      ...indented([...subjects.flatMap(({ member }) => member), ...this.methodsOf("root")]),
    ];
  }
}
