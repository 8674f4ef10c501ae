import * as z from "zod";
import { byFieldPath, fieldPath } from "./field-paths.js";
import { label, name, scope, time, webUrl } from "./fields.js";
import { LIMITS } from "./limits.js";

/** Classes and authorities are lower case, so that `Application` cannot pass for a class of its own. */
const lowerLabel = label.toLowerCase();

const classExcept = (...reserved: string[]): typeof lowerLabel =>
  lowerLabel.refine(
    (text) => !reserved.includes(text),
    `must not be ${reserved.join(", ")}, which is reserved for custody itself`,
  );

const listedClass = classExcept("unknown", "unresolved", "system");
export const givenClass = classExcept("unresolved", "unwitnessed", "reviewed", "system");

export const fieldClasses = byFieldPath(givenClass);

export const authorityRule = z.strictObject({
  from: z.array(listedClass).describe("The source classes that may establish this authority."),
  by: z.array(name).optional().describe("The only agents that may claim it."),
  review: z
    .enum(["denied", "always"])
    .optional()
    .describe("denied: quarantine what the classes would deny. always: also quarantine what they would allow."),
});

export const sourceRule = z.strictObject({
  tool: name,
  class: givenClass.optional().describe("What this tool's results are."),
  fields: fieldClasses
    .optional()
    .describe("Gives single values of a JSON result their own class, by path, such as tickets.*.status."),
  item: fieldPath.optional().describe("The path of who or what each element came from, such as *.from."),
  url: webUrl.optional().describe("Only calls whose args.url lies under this origin and path."),
  scope: scope.optional().describe("Only conversations in this scope or below it."),
  revision: name.optional().describe("Only this revision of the tool. Any other is unknown."),
  writes: z.boolean().optional().describe("The result may repeat what the model put in."),
  relay: z.boolean().optional().describe("The result only repeats what the model put in. It takes no class."),
  context: z
    .array(name)
    .max(LIMITS.contextFields)
    .optional()
    .describe("The fields that a quote of a JSON result shows beside its value. Default: id and status."),
  withdrawn: time.optional().describe("The source has been bad since this time, or `always`."),
});

export const policyDocument = z.strictObject({
  $schema: z.string().optional(),
  authorities: z.record(label, authorityRule).nullish().describe("The kinds of claim that a write may make."),
  trusted: z.array(listedClass).nullish().describe("Classes trusted besides user, application, runtime and reviewed."),
  provisional: z
    .array(listedClass)
    .nullish()
    .describe("Untrusted classes whose notes are kept for 30 days, marked unverified, instead of waiting for review."),
  sources: z.array(sourceRule).nullish().describe("Gives tools their classes. Any other tool is unknown."),
  notes: z.boolean().optional().describe("Whether a write may claim no authority. Default: true."),
  evidenceDays: z.number().min(0).max(36_500).optional().describe("How long event text is kept. Default: 7."),
  mode: z.enum(["enforce", "observe"]).optional().describe("observe keeps and marks what the policy would refuse."),
});

/** The contents of `custody.yaml`. */
export type PolicyDocument = z.input<typeof policyDocument>;

export const policyJsonSchema = (): object => z.toJSONSchema(policyDocument, { io: "input", unrepresentable: "any" });
