import { expect, test } from "vitest";
import * as z from "zod";
import * as client from "../../src/sdk/client/index.js";
import { POLICY } from "../support/stores.js";
import { taskHost } from "./operations.mjs";
import { get, post, serveNew } from "./support.js";

const conversation = { id: "c", scope: "acme" };

async function served() {
  const server = await serveNew("sqlite", POLICY, taskHost(client).options);
  const document = (await (await get(server.url, "/openapi.json")).json()) as any;
  const validatorOf = ({ content }) => {
    const whole = { ...content["application/json"].schema, $defs: document.components.schemas };
    return z.fromJSONSchema(JSON.parse(JSON.stringify(whole).replaceAll("#/components/schemas/", "#/$defs/")));
  };
  return { ...server, document, validatorOf };
}

test("every reference resolves, and every call has a result schema", async () => {
  const { document } = await served();
  expect(document.openapi).toBe("3.1.0");
  // Python's regular expressions have no Unicode property escapes.
  expect(JSON.stringify(document)).not.toContain("\\p{");
  for (const [, pointer] of JSON.stringify(document).matchAll(/"\$ref":"#\/([^"]*)"/g))
    expect(document).toHaveProperty(pointer!.split("/"));
  for (const [path, { post }] of Object.entries<any>(document.paths).filter(([, methods]) => methods.post)) {
    const { schema } = post.responses[200].content["application/json"];
    const parts = schema.anyOf ?? [schema.items ?? schema];
    for (const part of parts) {
      expect(part).not.toEqual({});
      expect(part.type, `Give the result of ${path} a name, with named().`).not.toBe("object");
    }
  }
  expect(document.components.schemas.MemoryRecord.properties.excerpt.description).toMatch(/words that were proposed/);
  expect(document.components.schemas.LineageNode.properties.from.items.$ref).toBe("#/components/schemas/LineageNode");
});

test("a request's schema describes what the server decodes", async () => {
  const { document, validatorOf } = await served();
  const remember = validatorOf(document.paths["/v1/conversation/remember"].post.requestBody);
  expect(remember.safeParse({ conversation, proposal: { content: "x", key: "k" } }).success).toBe(true);
  expect(remember.safeParse({ conversation, proposal: { content: "x", sourceClass: "user" } }).success).toBe(false);
});

test("a result's schema describes what the server answers, and lets a later one add fields", async () => {
  const { url, token, custody, document, validatorOf } = await served();
  await custody.conversation(conversation).witness({ kind: "user", text: "I live in Lisbon." });
  await custody.conversation(conversation).remember({ content: "I live in Lisbon." });
  const { body } = await post(url, token, "memories.why", { text: "I live in Lisbon." });
  const why = validatorOf(document.paths["/v1/memories/why"].post.responses[200]);
  expect(why.safeParse({ ...body, added: 1 }).error).toBeUndefined();
  body.memories[0].lineage.from[0].kind = "rumour";
  expect(why.safeParse(body).success).toBe(false);
});
