import type { ToolDefinition } from "../../api/actions.js";
import type { ActionOptions, Host, Operation } from "../../api/operations.js";
import { CustodyError } from "../../core/errors.js";
import { toolNameOf } from "../../core/tool-names.js";
import { defineOperation } from "./define.js";
import { jsonSchemaOf } from "./json-schema.js";

export interface Catalog {
  operations: ReadonlyMap<string, Operation>;
  host: Host | undefined;
}

const NONE: readonly Operation[] = [];
const DEFAULT_TIMEOUT = 30_000;
// A server makes a handle for each request, always from the same list.
const indexed = new WeakMap<readonly Operation[], Map<string, Operation>>();

function index(operations: readonly Operation[]): Map<string, Operation> {
  if (!Array.isArray(operations)) throw new CustodyError("invalid-input", "operations must be a list.");
  const byName = new Map<string, Operation>();
  for (const operation of operations.map((each: Operation) => defineOperation(each))) {
    if (byName.has(operation.name))
      throw new CustodyError("invalid-input", `Two operations are named ${operation.name}. Rename one.`);
    byName.set(operation.name, operation);
  }
  indexed.set(operations, byName);
  return byName;
}

export function catalogOf({ operations = NONE, host }: ActionOptions): Catalog {
  const byName = indexed.get(operations) ?? index(operations);
  const hosted = operations.find(({ external }) => !external);
  if (hosted && typeof host?.transaction !== "function") {
    throw new CustodyError(
      "invalid-input",
      `${hosted.name} needs a host: pass sqliteHost(db) or postgresHost(pool) as host, or mark it external.`,
    );
  }
  const blind = operations.find(({ undo, current, external }) => undo && !current && (external || !host?.savepoint));
  if (blind) {
    throw new CustodyError(
      "invalid-input",
      `${blind.name} has undo but no current function, so an undo could not tell whether the data has changed since. Add current.`,
    );
  }
  return { operations: byName, host };
}

export function withOperations(catalog: Catalog, operations: readonly Operation[] | undefined): Catalog {
  if (!operations) return catalog;
  const { host } = catalog;
  return { host, operations: new Map([...catalog.operations, ...catalogOf({ operations, host }).operations]) };
}

export const toolsOf = ({ operations }: Catalog): ToolDefinition[] =>
  [...operations.values()].map(({ name, description, schema, external = false }) => {
    const inputSchema = jsonSchemaOf(schema).forModel();
    const told = description ?? String(inputSchema.description ?? name);
    return { name: toolNameOf(name), operation: name, description: told, inputSchema, external };
  });

/** A step may name an operation as its tool is named, unless that could be two of them. */
export function operationNamed({ operations }: Catalog, name: string): Operation | undefined {
  if (operations.has(name)) return operations.get(name);
  const [only, second] = [...operations.values()].filter((operation) => toolNameOf(operation.name) === name);
  return second ? undefined : only;
}

/** How long the worker of these steps has. */
export const leaseFor = ({ operations }: Catalog, steps: readonly { op: string }[]): number =>
  Math.max(1, ...steps.map(({ op }) => operations.get(op)?.timeout ?? DEFAULT_TIMEOUT));
