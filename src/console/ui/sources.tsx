import type { ComponentChildren, JSX } from "preact";
import type { SourceSelector } from "../../api/incidents.js";
import type { TrustList } from "../../api/trust.js";
import { day, figure } from "../format.js";
import { go, href, type Params } from "../route.js";
import { Field, Form, Select, Suggestions } from "./form.js";
import { Badge, Button } from "./parts.js";
import { Empty } from "./states.js";
import { type Column, Table } from "./table.js";

const KINDS = ["tool", "url", "agent", "conversation", "revision", "id"] as const;

/** The source that an address names. */
export function selectorIn(params: Params): SourceSelector | undefined {
  const named = KINDS.filter((kind) => params[kind]);
  if (named.length === 0) return undefined;
  return Object.fromEntries(
    [...named, "item", "scope"].flatMap((field) => (params[field] ? [[field, params[field]]] : [])),
  );
}

interface PickerProps {
  page: string;
  params: Params;
  trust?: TrustList;
  verb: string;
  children?: ComponentChildren;
}

export function SourcePicker({ page, params, trust, verb, children }: PickerProps): JSX.Element {
  const kind = KINDS.find((each) => params[each]) ?? "tool";
  const submit = ({ by = "tool", name, ...rest }: Params): void => go(page, { [by]: name, ...rest });
  return (
    <Form key={JSON.stringify(params)} class="filters" onSubmit={submit}>
      <Select label="Select by" name="by" options={KINDS} initial={kind} />
      <Field
        label="Source"
        name="name"
        list="tools"
        placeholder="A tool, URL prefix, agent or id"
        defaultValue={params[kind]}
        wide
        required
      />
      <Suggestions id="tools" of={trust?.seen.map(({ tool }) => tool) ?? []} />
      <Field
        label="Item"
        name="item"
        placeholder="All"
        title="With a tool: only what came from this sender or record"
        defaultValue={params.item}
      />
      <Field label="Used in scope" name="scope" placeholder="All" defaultValue={params.scope} />
      {children}
      <Button kind="primary">{verb}</Button>
    </Form>
  );
}

export const ClassBadge = ({ name, trust }: { name: string; trust: TrustList }): JSX.Element => (
  <Badge word={name} tone={trust.trusted.includes(name) ? "good" : "warn"} />
);

interface SeenProps {
  trust: TrustList;
  /** The page that a tool's name leads to. */
  page?: string;
  extra?: Column<TrustList["seen"][number]>[];
}

export const ToolsSeen = ({ trust, page, extra = [] }: SeenProps): JSX.Element => (
  <Table
    rows={trust.seen}
    empty={<Empty title="No tool has been witnessed">Tools appear here once an agent has used them.</Empty>}
    columns={[
      [
        "Tool",
        ({ tool }) => (
          <a class="mono" href={page && href(page, { tool })}>
            {tool}
          </a>
        ),
      ],
      ["Class", (row) => <ClassBadge name={row.class} trust={trust} />],
      ["Used in", ({ scopes }) => <span class="muted">{scopes.join(", ")}</span>, "wide"],
      ["Results", ({ results }) => figure(results), "end"],
      ["Seen", ({ firstDay, lastDay }) => [...new Set([firstDay, lastDay])].map(day).join(" to "), "muted"],
      ...extra,
    ]}
  />
);
