import type { JSX } from "preact";
import type { ListInput } from "../../api/memories.js";
import type { UserOptions } from "../../api/users.js";
import { STATUSES } from "../../core/vocabulary.js";
import { exportWhole } from "../../sdk/user-export.js";
import { call } from "../api.js";
import { download } from "../download.js";
import { usePages, useTask } from "../load.js";
import { erasing } from "../people/erasing.js";
import { PersonsMemory } from "../people/memory.js";
import { go, type Params } from "../route.js";
import { useSession } from "../session.js";
import { Field, Form, Select } from "../ui/form.js";
import { Button, Card, PageHead } from "../ui/parts.js";
import { Empty, Loaded, Notice, Pager } from "../ui/states.js";

const PAGE = 50;

function Person({ person, status }: { person: UserOptions; status: ListInput["status"] }): JSX.Element {
  const { may, confirm } = useSession();
  const { user, scope } = person;
  const input = { ...person, status, limit: PAGE };
  const page = usePages((after) => call("memories.list", { ...input, after }), input);
  const exporting = useTask();
  const save = async (): Promise<void> =>
    download(`${user}.json`, "application/json", JSON.stringify(await exportWhole(call, person), null, 2));
  const erase = (): void => confirm(erasing(`Erase everything of ${user} in ${scope} and below?`, "Erase", person));
  const actions = (
    <>
      {may("user.export") && (
        <Button icon="download" disabled={exporting.busy} onClick={() => exporting.run(save)}>
          Export
        </Button>
      )}
      {may("memories.erase") && (
        <Button kind="danger" onClick={erase}>
          Erase everything…
        </Button>
      )}
    </>
  );
  return (
    <Card title={user} note={`in ${scope} and below, newest first`} actions={page.data && actions} flush>
      <Notice tone="bad">{exporting.error}</Notice>
      <Loaded from={page}>
        {({ items }) =>
          items.length === 0 ? (
            <Empty title="No memory matches">Check the id and the scope. Their messages may still be kept.</Empty>
          ) : (
            <ul aria-label={`Memories of ${user}`}>
              {items.map((memory) => (
                <PersonsMemory key={memory.id} person={person} memory={memory} />
              ))}
            </ul>
          )
        }
      </Loaded>
      <Pager of={page} />
    </Card>
  );
}

export function People({ params }: { params: Params }): JSX.Element {
  const { me } = useSession();
  const { user, scope, status = "any" } = params;
  return (
    <>
      <PageHead title="People" note="What is remembered about one person, and the words that it rests on." />
      <Form key={JSON.stringify(params)} class="filters" onSubmit={(values) => go("people", values)}>
        <Field label="User" name="user" placeholder="Their id in your application" defaultValue={user} wide required />
        <Field label="Scope" name="scope" placeholder="acme" defaultValue={scope ?? me.scopes?.[0]} required />
        <Select label="Status" name="status" options={["any", ...STATUSES]} initial={status} />
        <Button kind="primary">Show</Button>
      </Form>
      {user && scope ? (
        <Person key={JSON.stringify([user, scope])} person={{ user, scope }} status={status as ListInput["status"]} />
      ) : (
        <div class="card">
          <Empty title="Name a person">
            Give their id and a scope, or follow a user's link from one of their memories.
          </Empty>
        </div>
      )}
    </>
  );
}
