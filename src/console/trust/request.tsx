import type { JSX } from "preact";
import type { GrantDraft } from "../../api/drafts.js";
import { request } from "../api.js";
import { useTask } from "../load.js";
import { useSession } from "../session.js";
import { DraftView } from "../ui/draft.js";
import { Field, Form } from "../ui/form.js";
import { Button, Card } from "../ui/parts.js";
import { Loading, Notice, Warnings } from "../ui/states.js";
import { granting } from "./changes.js";

export function RequestCard(): JSX.Element {
  const { me, may, confirm } = useSession();
  const drafting = useTask<GrantDraft | undefined>();
  const draft = drafting.result;
  const submit = ({ grantInput, warnings }: GrantDraft): void => {
    const change = granting(grantInput, <Warnings of={warnings} />);
    confirm({
      ...change,
      async make(reason, values) {
        const done = await change.make(reason, values);
        drafting.run(async () => undefined);
        return done;
      },
    });
  };
  return (
    <Card title="Request a tool" note="Say what is needed. A draft grants nothing until an admin submits it.">
      <Form class="filters" onSubmit={(values) => drafting.run(() => request("drafts/grant", values))}>
        <Field label="Request" name="request" placeholder="We need the CRM export tool for two weeks" wide required />
        <Field
          label="For scope"
          name="scope"
          list="scopes"
          placeholder="acme/sales"
          defaultValue={me.scopes?.[0]}
          required
        />
        <Button icon="draft" disabled={drafting.busy}>
          Draft a grant
        </Button>
      </Form>
      {drafting.busy && <Loading />}
      <Notice tone="bad">{drafting.error}</Notice>
      {draft && <DraftView draft={draft} />}
      {draft && may("trust.grant") && (
        <div class="row end">
          <Button kind="primary" onClick={() => submit(draft)}>
            Edit and submit…
          </Button>
        </div>
      )}
    </Card>
  );
}
