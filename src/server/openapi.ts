import * as z from "zod";
import { proposal } from "../api/conversation.js";
import { named } from "../api/define.js";
import { HTTP_LIMITS, type Me, RETRY_RULES } from "../api/http.js";
import { ROLES, tokenView } from "../api/tokens.js";
import { ERROR_CODES } from "../core/errors.js";
import { policyDocument } from "../core/policy-schema.js";
import { readManifest } from "../platform/manifest.js";
import { pathOf } from "../sdk/client/protocol.js";
import type { Endpoint } from "./endpoints/endpoint.js";
import { OpenApiSchemas } from "./openapi-schemas.js";
import { PROBLEM_TYPE, STATUS_OF } from "./problems.js";
import { admits } from "./roles.js";

type Declared = Omit<Endpoint, "run">;

const problem = named("HttpProblem", () =>
  z.object({
    title: z.string(),
    status: z.int(),
    code: z
      .enum([...Object.keys(STATUS_OF), "internal"])
      .meta({ description: "Branch on this, never on the text.", "x-enumDescriptions": ERROR_CODES }),
    detail: z.string().describe("The cause, and how to fix it."),
  }),
);

const me: z.ZodType<Me> = named("Me", () =>
  tokenView.unwrap().extend({ calls: z.array(z.string()), readOnly: z.string().optional() }),
);

/** The proposal and the policy pass the request's schema undecoded, and meet their own further in. */
function bodyOf({ name, input: schema, roles }: Declared, schemas: OpenApiSchemas): object {
  const { shape } = schema;
  const shown = schema.extend({
    ...("proposal" in shape && { proposal }),
    ...("policy" in shape && { policy: policyDocument }),
    ...(roles.includes("agent") &&
      "conversation" in shape && {
        conversation: shape.conversation.optional().describe("Required, unless the token is an agent's."),
      }),
  });
  return schemas.request(name, shown);
}

const responses = (type: string, schema: object): object => ({
  200: { description: "Done.", content: { [type]: { schema } } },
  default: { $ref: "#/components/responses/Problem" },
});

const RETRY_PARAMETERS = [
  { $ref: "#/components/parameters/IdempotencyKey" },
  { $ref: "#/components/parameters/IdempotencyResent" },
];

const operationOf = (endpoint: Declared, schemas: OpenApiSchemas): object => ({
  operationId: endpoint.name,
  tags: [endpoint.name.split(".")[0]],
  summary: endpoint.summary,
  description: `Roles: ${ROLES.filter((role) => admits(endpoint.roles, role)).join(", ")}.`,
  parameters: endpoint.retry === "fresh" ? [] : RETRY_PARAMETERS,
  "x-effects": endpoint.effects,
  "x-body-limit": endpoint.bodyLimit ?? HTTP_LIMITS.bodyBytes,
  requestBody: { required: true, content: { "application/json": { schema: bodyOf(endpoint, schemas) } } },
  responses: responses("application/json", schemas.result(endpoint.result)),
});

const read = (operationId: string, summary: string, answers: object, more?: object): object => ({
  get: { operationId, tags: ["server"], summary, responses: answers, ...more },
});

export function openApiDocument(endpoints: readonly Declared[]): object {
  const { version, description } = readManifest();
  const schemas = new OpenApiSchemas();
  const problemSchema = schemas.result(problem);
  return {
    openapi: "3.1.0",
    info: { title: "agent-custody", version, description, license: { name: "MIT", identifier: "MIT" } },
    security: [{ token: [] }],
    "x-retry": RETRY_RULES,
    paths: {
      ...Object.fromEntries(
        endpoints.map((endpoint) => [pathOf(endpoint.name), { post: operationOf(endpoint, schemas) }]),
      ),
      "/v1/me": read(
        "me",
        "Read the token's name, role, scopes and calls",
        responses("application/json", schemas.result(me)),
      ),
      "/metrics": read(
        "metrics",
        "Read the Prometheus metrics, as an auditor or admin",
        responses("text/plain", { type: "string" }),
      ),
      "/healthz": read(
        "health",
        "Check that the server and its store answer",
        responses("application/json", { type: "object" }),
        { security: [] },
      ),
    },
    components: {
      securitySchemes: { token: { type: "http", scheme: "bearer" } },
      schemas: schemas.components,
      parameters: {
        IdempotencyKey: {
          name: "Idempotency-Key",
          in: "header",
          description: "A new random value for each call, and the same one for each retry of it.",
          schema: { type: "string", maxLength: 255 },
        },
        IdempotencyResent: {
          name: "Idempotency-Resent",
          in: "header",
          description: "Send it with a retry, once an earlier attempt may have reached a server.",
          schema: { type: "string", const: "true" },
        },
      },
      responses: {
        Problem: { description: "Refused or failed.", content: { [PROBLEM_TYPE]: { schema: problemSchema } } },
      },
    },
  };
}
