import type { Queryable } from "../../api/postgres.js";
import { conflictClause, type Table } from "../columns.js";
import { type Changes, column, type SearchDocument, type Writer } from "../database.js";
import { type Parameter, Query, sql } from "../sql.js";
import { type Server, serverFailure } from "./errors.js";

const NUMBER_TYPES = new Set([20, 21, 23, 700, 701, 1700]);
const BYTEA = 17;
const fromHex = (text: string): Buffer => Buffer.from(text.slice(2), "hex");
// Set on each query, so that a host's own type parsers neither affect us nor are affected.
const types = {
  getTypeParser: (oid: number): ((text: string) => unknown) =>
    NUMBER_TYPES.has(oid) ? Number : oid === BYTEA ? fromHex : String,
};

/** The driver would quote and escape each number of a list. */
const encode = (value: Parameter): Parameter =>
  Array.isArray(value) && value.every((item) => typeof item === "number") ? `{${value}}` : value;

/** A tsvector holds at most 1 MB. */
const ROW_LENGTH = 250_000;

/** A column that is left out is null, and costs the server nothing to parse. */
const withoutNulls = (_name: string, value: unknown): unknown => value ?? undefined;

function toJson({ columns }: Table, rows: object[]): string {
  const blobs = Object.keys(columns).filter((name) => columns[name]?.type === "blob");
  const spelt = (row: object): object => ({
    ...row,
    ...Object.fromEntries(blobs.map((name) => [name, `\\x${(row as Record<string, Buffer>)[name]?.toString("hex")}`])),
  });
  return JSON.stringify(blobs.length > 0 ? rows.map(spelt) : rows, withoutNulls);
}

export class PostgresConnection implements Writer {
  private readonly client: Queryable;
  private readonly schema: string;
  private readonly server: Server;

  constructor(client: Queryable, schema: string, server: Server) {
    this.client = client;
    this.schema = schema;
    this.server = server;
  }

  /** Tables are named in full, and statements are unnamed, so that a transaction pooler can sit between. */
  async send<Result>({ text, parameters }: Query, rowMode?: "array"): Promise<Result> {
    let position = 0;
    const translated = text.replace(/IN \?\[\]|\?(?:\[\])?|#(?=[a-z])/g, (found) => {
      if (found === "#") return `"${this.schema}".`;
      return found.startsWith("IN") ? `= ANY($${++position})` : `$${++position}`;
    });
    const config = { text: translated, values: parameters.map(encode), rowMode, types };
    try {
      return (await this.client.query(config)) as Result;
    } catch (error) {
      throw serverFailure(error, this.server);
    }
  }

  async all<Row>(query: Query): Promise<Row[]> {
    return (await this.send<{ rows: Row[] }>(query)).rows;
  }

  async tuples<Row extends unknown[]>(query: Query): Promise<Row[]> {
    return (await this.send<{ rows: Row[] }>(query, "array")).rows;
  }

  async run(query: Query): Promise<void> {
    await this.send(query);
  }

  /** Every table in one statement, so in one round trip. */
  async write(changes: Changes): Promise<void> {
    const inserts = [...changes.keys()].map(
      (table, i) =>
        `w${i} AS (INSERT INTO #${table.name} AS old SELECT * FROM json_populate_recordset(NULL::#${table.name}, ?)${conflictClause(table)})`,
    );
    await this.run(
      new Query(
        `WITH ${inserts.join(", ")} SELECT`,
        [...changes].map(([table, rows]) => toJson(table, rows)),
      ),
    );
  }

  writePairs(table: Table, numbers: readonly number[], value: number): Promise<void> {
    const text = `INSERT INTO #${table.name} (${table.key.join(", ")}) SELECT unnest(?::bigint[]), ?::bigint`;
    return this.run(new Query(text, [numbers, value]));
  }

  async postings(groups: readonly string[][], match: "whole" | "prefix"): Promise<number[][]> {
    const lookups = groups.map(() => "(SELECT json_agg(DISTINCT id) FROM #search WHERE tokens @@ ?::tsquery)");
    const queries = groups.map((tokens) =>
      tokens.map((token) => (match === "prefix" ? `${token}:*` : token)).join("|"),
    );
    const lists = await column<string | null>(this, new Query(`VALUES (${lookups.join("), (")})`, queries));
    return lists.map((list) => JSON.parse(list ?? "[]") as number[]);
  }

  index(documents: readonly SearchDocument[]): Promise<void> {
    const rows: { id: number; tokens: string }[] = [];
    for (const { id, tokens } of documents) {
      for (let start = 0; start < tokens.length; ) {
        const end = tokens.indexOf(" ", start + ROW_LENGTH) + 1 || tokens.length;
        rows.push({ id, tokens: tokens.slice(start, end) });
        start = end;
      }
    }
    return this.run(
      sql`INSERT INTO #search SELECT * FROM json_populate_recordset(NULL::#search, ${JSON.stringify(rows)})`,
    );
  }

  unindex(documents: readonly SearchDocument[]): Promise<void> {
    return this.run(sql`DELETE FROM #search WHERE id IN ${documents.map(({ id }) => id)}`);
  }
}
