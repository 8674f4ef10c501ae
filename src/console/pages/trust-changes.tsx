import type { JSX } from "preact";
import type { GrantInput, GrantView } from "../../api/trust.js";
import { call } from "../api.js";
import { memories } from "../format.js";
import { go } from "../route.js";
import type { Change } from "../session.js";
import { Check, Field } from "../ui/form.js";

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
        <Check label="Its results may hand back what the model put in" name="writes" defaultChecked={given.writes} />
      </>
    ),
    async make(reason, { tool = "", scope = "", class: named = "", writes, ...limits }) {
      const input = { tool, scope, class: named, ...limits, writes: writes ? true : undefined, reason };
      const grant = await call("trust.grant", input);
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
