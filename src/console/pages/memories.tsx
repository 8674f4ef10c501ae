import type { JSX } from "preact";
import type { ListInput, WhyInput } from "../../api/memories.js";
import { parseSpan } from "../../core/time.js";
import { STATUSES } from "../../core/vocabulary.js";
import { call } from "../api.js";
import { usePages } from "../load.js";
import { go, href, type Params } from "../route.js";
import { useSession } from "../session.js";
import { Field, Form, Select } from "../ui/form.js";
import { MemoryTable } from "../ui/memory-table.js";
import { Button, Card, PageHead } from "../ui/parts.js";
import { Empty, Loaded, Notice, Pager } from "../ui/states.js";
import { WhyCard } from "../why/card.js";

const PAGE = 50;
const OUR_ID = /^(mem|evt|plan)_\d+$/;

function questionIn({ id, text, about, entry, scope }: Params): WhyInput | undefined {
  if (id) return { id };
  if (entry) return { entry: Number(entry) };
  return text || about ? { text, source: about, scope } : undefined;
}

function List({ filter, current }: { filter: Params; current?: string }): JSX.Element {
  const { status = "any", ...rest } = filter;
  const input = { ...rest, status: status as ListInput["status"], limit: PAGE };
  const page = usePages((after) => call("memories.list", { ...input, after }), input);
  const empty = Object.values(filter).some((value) => value && value !== "any") ? (
    <Empty title="No memory matches">
      A denied write is never stored.{" "}
      {filter.query && (
        <a href={href("memories", { ...filter, text: filter.query, about: filter.source })}>
          Ask why this is not remembered.
        </a>
      )}
    </Empty>
  ) : (
    <Empty title="No memories yet">What agents save appears here, with where it came from.</Empty>
  );
  return (
    <Card
      title={filter.query ? "Best matches" : "Newest first"}
      note={filter.incident && `reached by ${filter.incident}`}
      flush
    >
      <Loaded from={page}>
        {({ items }) => (
          <MemoryTable
            rows={items}
            empty={empty}
            current={current}
            linkTo={(id) => href("memories", { ...filter, id })}
          />
        )}
      </Loaded>
      <Pager of={page} />
    </Card>
  );
}

export function Memories({ params }: { params: Params }): JSX.Element {
  const mayList = useSession().may("memories.list");
  const { query, status, scope, source, authority, user, incident, asOf } = params;
  const filter = { query, status, scope, source, authority, user, incident, asOf };
  const question = questionIn(params);
  const submit = ({ ask, ...values }: Params): void => {
    if (OUR_ID.test(values.query ?? "")) go("memories", { ...values, query: undefined, id: values.query });
    else go("memories", { ...values, ...(ask && { text: values.query, about: values.source }) });
  };
  return (
    <>
      <PageHead title="Memories" note="Everything that agents have saved, and why each is recalled or not." />
      <Form key={JSON.stringify(filter)} class="filters" onSubmit={submit}>
        <Field label="Search" name="query" type="search" placeholder="Words, or an id" defaultValue={query} wide />
        <Field label="Scope" name="scope" placeholder="All" defaultValue={scope} />
        <Field label="Source" name="source" placeholder="Any" defaultValue={source} />
        <Field
          label="As of (UTC)"
          name="asOf"
          placeholder="Now"
          title="A time such as 2026-08-14 09:30, or a span such as 3d"
          defaultValue={asOf}
        />
        {mayList && (
          <>
            <Field label="Authority" name="authority" placeholder="Any" defaultValue={authority} />
            <Field label="User" name="user" placeholder="Any" defaultValue={user} />
            <Select label="Status" name="status" options={["any", ...STATUSES]} initial={status} />
            <Button kind="primary">Search</Button>
          </>
        )}
        <button
          type="submit"
          class="button"
          name="ask"
          value="why"
          title="Explain the text or the source, refusals included"
        >
          Why, or why not?
        </button>
      </Form>
      {asOf && (
        <Notice tone="info">
          <span class="grow">
            As of {parseSpan(asOf) === undefined ? asOf : `${asOf} ago`}: what had been stored by then, with its status
            then. Erased text stays erased.
          </span>
          <a href={href("memories", { ...params, asOf: undefined })}>Show the present</a>
        </Notice>
      )}
      <div class={question && mayList ? "split" : "stack"}>
        {mayList && <List filter={filter} current={question && (params.id ?? "none")} />}
        {question && (
          <WhyCard
            key={JSON.stringify([question, asOf])}
            question={{ ...question, asOf }}
            onClose={() => go("memories", filter)}
          />
        )}
        {!question && !mayList && <Empty title="Ask about one memory">Your role may ask why, but not browse.</Empty>}
      </div>
    </>
  );
}
