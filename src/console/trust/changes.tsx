import type { JSX } from "preact";
import type { GrantInput, GrantView } from "../../api/trust.js";
import { call } from "../api.js";
import { memories } from "../format.js";
import { go, type Params } from "../route.js";
import type { Change } from "../session.js";
import { Check, Field, Lines } from "../ui/form.js";
import { fieldsText, parseFields } from "./terms.js";

function inputOf(
  reason: string,
  { tool = "", scope = "", class: named = "", writes, fields, ...limits }: Params,
): GrantInput {
  return {
    tool,
    scope,
    class: named,
    ...limits,
    fields: parseFields(fields),
    writes: writes ? true : undefined,
    reason,
  };
}

export function granting(given: Partial<GrantInput>, lead?: JSX.Element): Change {
  return {
    title: given.tool ? `Grant ${given.tool}?` : "New grant",
    verb: "Submit grant",
    reason: given.reason,
    body: (
      <>
        {lead}
        <div class="fields">
          <Field label="Tool" name="tool" list="tools" defaultValue={given.tool} required />
          <Field label="Scope, and those below it" name="scope" defaultValue={given.scope} required />
          <Field label="Class" name="class" list="classes" defaultValue={given.class} required />
          <Field label="Expires" name="expires" placeholder="Never, or 30d" defaultValue={given.expires?.toString()} />
          <Field label="Only under this URL" name="url" placeholder="Any" defaultValue={given.url} />
          <Field label="Only this revision" name="revision" placeholder="Any" defaultValue={given.revision} />
        </div>
        <Lines
          label="Fields with a class of their own, one a line"
          name="fields"
          placeholder="tickets.*.status=application"
          defaultValue={fieldsText(given.fields)}
        />
        <Field
          label="Item: where each element says who it came from"
          name="item"
          placeholder="*.from"
          defaultValue={given.item}
        />
        <Check label="Its results may hand back what the model put in" name="writes" defaultChecked={given.writes} />
      </>
    ),
    warnings: async (reason, values) =>
      (await call("trust.grant", { ...inputOf(reason, values), preview: true })).warnings ?? [],
    async make(reason, values) {
      const grant = await call("trust.grant", inputOf(reason, values));
      return `Granted ${grant.tool} the class ${grant.class} in ${grant.scope}.`;
    },
  };
}

export const withdrawing = ({ tool, scope, url }: GrantView): Change => ({
  title: `Withdraw ${tool} in ${scope}?`,
  verb: "Withdraw",
  dangerous: true,
  body: (
    <>
      <p>The tool loses its class, and an incident revokes what it has touched since the time that you give.</p>
      <Field label="Bad since" name="since" placeholder="now, 3d, 2026-08-14 or always" required />
    </>
  ),
  async make(reason, { since = "" }) {
    const { incident, report } = await call("trust.withdraw", { tool, scope, url, since, reason });
    go("incidents", { incident });
    return `Withdrew ${tool}: ${memories(report.revoked)} revoked.`;
  },
});
