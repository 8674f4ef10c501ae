import * as z from "zod";
import { proposal } from "../api/conversation.js";
import { pathOf } from "../api/http.js";
import { ROLES } from "../api/tokens.js";
import { policyJsonSchema } from "../core/policy-schema.js";
import { readManifest } from "../platform/manifest.js";
import type { Endpoint } from "./endpoints/endpoint.js";
import { PROBLEM_TYPE, STATUS_OF } from "./problems.js";
import { admits } from "./roles.js";

const problem = z.object({
  title: z.string(),
  status: z.int(),
  code: z.enum([...Object.keys(STATUS_OF), "internal"]).describe("Branch on this, never on the text."),
  detail: z.string().describe("The cause, and how to mend it."),
});

function jsonSchema(schema: z.ZodType): Record<string, unknown> {
  const { $schema: _dialect, ...rest } = z.toJSONSchema(schema, {
    io: "input",
    unrepresentable: "any",
    override({ zodSchema, jsonSchema }) {
      if (zodSchema._zod.def.type === "date") Object.assign(jsonSchema, { type: "string", format: "date-time" });
      // Unicode property escapes break the code that generators write for most other languages.
      if (jsonSchema.pattern?.includes("\\p{")) delete jsonSchema.pattern;
    },
  });
  return rest;
}

/** The proposal and the policy pass the request's schema undecoded, and meet their own further in. */
function bodyOf({ input: schema, roles }: Endpoint): object {
  const { shape } = schema;
  const shown = schema.extend({
    ...("proposal" in shape && { proposal }),
    ...(roles.includes("agent") &&
      "conversation" in shape && {
        conversation: shape.conversation.optional().describe("Required, unless the token is an agent's."),
      }),
  });
  const body = jsonSchema(shown);
  if ("policy" in shape) Object.assign(body.properties as object, { policy: { $ref: "#/components/schemas/Policy" } });
  return body;
}

const responses = (type: string): object => ({
  200: { description: "Done.", content: { [type]: { schema: {} } } },
  default: { $ref: "#/components/responses/Problem" },
});

const operationOf = (endpoint: Endpoint): object => ({
  operationId: endpoint.name,
  tags: [endpoint.name.split(".")[0]],
  summary: endpoint.summary,
  description: `Roles: ${ROLES.filter((role) => admits(endpoint.roles, role)).join(", ")}.`,
  parameters: endpoint.retry === "fresh" ? [] : [{ $ref: "#/components/parameters/IdempotencyKey" }],
  requestBody: { required: true, content: { "application/json": { schema: bodyOf(endpoint) } } },
  responses: responses("application/json"),
});

const read = (operationId: string, summary: string, type: string, more?: object): object => ({
  get: { operationId, tags: ["server"], summary, responses: responses(type), ...more },
});

export function openApiDocument(endpoints: readonly Endpoint[]): object {
  const { version, description } = readManifest();
  const { $schema: _dialect, ...policy } = policyJsonSchema() as Record<string, unknown>;
  return {
    openapi: "3.1.0",
    info: { title: "agent-custody", version, description, license: { name: "MIT", identifier: "MIT" } },
    security: [{ token: [] }],
    paths: {
      ...Object.fromEntries(endpoints.map((endpoint) => [pathOf(endpoint.name), { post: operationOf(endpoint) }])),
      "/v1/me": read("me", "Read the token's name, role, scopes and calls", "application/json"),
      "/metrics": read("metrics", "Read the Prometheus metrics, as an auditor or admin", "text/plain"),
      "/healthz": read("health", "Check that the server and its store answer", "application/json", { security: [] }),
    },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: { Policy: policy },
      parameters: {
        IdempotencyKey: {
          name: "Idempotency-Key",
          in: "header",
          description: "A new random value for each call, and the same one for each retry of it.",
          schema: { type: "string", maxLength: 255 },
        },
      },
      responses: {
        Problem: { description: "Refused or failed.", content: { [PROBLEM_TYPE]: { schema: jsonSchema(problem) } } },
      },
    },
  };
}
