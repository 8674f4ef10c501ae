import { describe, expect, test } from "vitest";
import * as z from "zod";
import { defineOperation } from "../../../src/index.js";
import { newStore, open } from "../../support/stores.js";
import { CHAT } from "./support.js";

const operation = (name, schema: any = z.object({})) =>
  defineOperation({ name, schema, external: true, review: "never", apply: (input) => ({ result: input }) });
const withOperations = (...operations) => open({ ...newStore(), operations });
const schemaOf = async (schema) => (await withOperations(operation("op", schema))).actions.tools()[0].inputSchema;

describe("a tool's name", () => {
  test("is one that OpenAI, Anthropic and Gemini all take", async () => {
    const names = ["orders.refund", "crm:accounts/close", "2fa-reset", "x".repeat(100), "set_due"];
    const tools = (await withOperations(...names.map((name) => operation(name)))).actions.tools();
    expect(tools.map(({ name }) => name)).toEqual([
      "orders_refund",
      "crm_accounts_close",
      "_2fa-reset",
      "x".repeat(64),
      "set_due",
    ]);
    expect(tools.map(({ operation }) => operation)).toEqual(names);
  });

  test("names the operation in a step, unless it could be two", async () => {
    const custody = await withOperations(operation("orders.refund"), operation("a.b"), operation("a/b"));
    const chat = custody.conversation(CHAT);
    expect(await chat.act({ op: "orders_refund", input: {} })).toMatchObject({ status: "applied" });
    expect((await custody.actions.list({ op: "orders.refund" })).items).toHaveLength(1);
    expect(await chat.act({ op: "a_b", input: {} })).toMatchObject({ status: "refused" });
  });
});

describe("the root of a tool's schema is a plain object", () => {
  test("for a union", async () => {
    const card = z.object({ to: z.literal("card"), amount: z.number(), last4: z.string() });
    const credit = z.object({ to: z.literal("credit"), amount: z.int().optional() }).describe("Store credit");
    expect(await schemaOf(z.discriminatedUnion("to", [card, credit]).describe("Refund."))).toEqual({
      type: "object",
      description: 'Refund. Give one of: {to: "card", amount, last4}; {to: "credit", amount?} (Store credit).',
      properties: {
        to: { type: "string", enum: ["card", "credit"] },
        amount: { anyOf: [{ type: "number" }, expect.objectContaining({ type: "integer" })] },
        last4: { type: "string" },
      },
      required: ["to"],
      additionalProperties: false,
    });
  });

  const a = z.object({ a: z.string() });
  test.each([
    ["an intersection", z.intersection(a, z.object({ b: z.string() })), ["a", "b"]],
    ["an object or null", a.nullable(), ["a"]],
    ["a union of named schemas", z.union([a.meta({ id: "A" }), a.extend({ b: z.string() }).meta({ id: "B" })]), ["a"]],
  ])("for %s", async (_, schema, required) => {
    const { $defs, description, ...root } = await schemaOf(schema);
    const properties = expect.objectContaining({ a: { type: "string" } });
    expect(root).toEqual({ type: "object", properties, required, additionalProperties: false });
  });

  test("for any input", async () => {
    expect(await schemaOf(z.unknown())).toEqual({ type: "object", properties: {} });
  });
});
