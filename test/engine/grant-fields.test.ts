import { expect, test } from "vitest";
import { newStore, open } from "../support/stores.js";

test("a grant warns of the fields that it takes their classes from", async () => {
  const fields = { id: "application", plan: "application", notes: "customer" };
  const custody = await open({ ...newStore(), policy: { sources: [{ tool: "crm", class: "customer", fields }] } });
  const grant = { tool: "crm", scope: "acme", class: "customer", reason: "Billing sets the seats." };
  const narrow = await custody.trust.grant({ ...grant, fields: { seats: "application" } });
  expect(narrow.warnings).toEqual([expect.stringContaining("which had another: id, plan. ")]);
  const whole = await custody.trust.grant({ ...grant, fields: { ...fields, seats: "application" } });
  expect(whole.warnings).toBeUndefined();
});
