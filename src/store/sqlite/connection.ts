import Sqlite from "better-sqlite3";
import { LRUCache } from "lru-cache";
import { conflictClause, type Table } from "../columns.js";
import type { Changes, SearchDocument, Writer } from "../database.js";
import { Query } from "../sql.js";
import { fileFailure } from "./errors.js";

const STATEMENTS_KEPT = 500;

const translate = (text: string): string =>
  text.replaceAll("IN ?[]", "IN (SELECT value FROM json_each(?))").replace(/#(?=[a-z])/g, "");

const bind = (query: Query): unknown[] =>
  query.parameters.map((value) => {
    if (Array.isArray(value)) return JSON.stringify(value);
    // A plain number is bound as a float, which would turn integer arithmetic into fractions.
    return Number.isInteger(value) ? BigInt(value as number) : value;
  });

export class SqliteConnection implements Writer {
  readonly native: Sqlite.Database;
  private readonly folder: string;
  private readonly statements = new LRUCache<string, Sqlite.Statement>({ max: STATEMENTS_KEPT });
  private readonly rowShapes = new WeakMap<Sqlite.Statement, { names: string[]; empty: object }>();
  private readonly inserts = new Map<Table, { statement: Sqlite.Statement; columns: string[] }>();

  constructor(file: string, folder: string, options: Sqlite.Options) {
    this.folder = folder;
    this.native = this.guard(() => new Sqlite(file, options));
  }

  guard<T>(work: () => T): T {
    try {
      return work();
    } catch (error) {
      throw fileFailure(error, this.folder);
    }
  }

  prepare(text: string): Sqlite.Statement {
    let statement = this.statements.get(text);
    if (!statement) {
      statement = this.native.prepare(translate(text));
      this.statements.set(text, statement);
    }
    return statement;
  }

  /** A wide row that grew a field at a time would become a hash table, which is slow to read and to copy. */
  private shapeOf(statement: Sqlite.Statement): { names: string[]; empty: object } {
    const names = statement.columns().map(({ name }) => name);
    const shape = { names, empty: Object.fromEntries(names.map((name) => [name, null])) };
    this.rowShapes.set(statement, shape);
    return shape;
  }

  /** Making the objects here takes half the time that the driver takes to. */
  async all<Row>(query: Query): Promise<Row[]> {
    const tuples = await this.tuples(query);
    if (tuples.length === 0) return [];
    const statement = this.prepare(query.text);
    const { names, empty } = this.rowShapes.get(statement) ?? this.shapeOf(statement);
    return tuples.map((tuple) => {
      const row: Record<string, unknown> = { ...empty };
      for (let i = 0; i < names.length; i++) row[names[i] as string] = tuple[i];
      return row as Row;
    });
  }

  async tuples<Row extends unknown[]>(query: Query): Promise<Row[]> {
    return this.guard(() => this.prepare(query.text).raw(true).all(bind(query)) as Row[]);
  }

  async run(query: Query): Promise<void> {
    this.guard(() => this.prepare(query.text).run(bind(query)));
  }

  private insertInto(table: Table): { statement: Sqlite.Statement; columns: string[] } {
    let insert = this.inserts.get(table);
    if (!insert) {
      const columns = Object.keys(table.columns);
      const text = `INSERT INTO ${table.name} AS old (${columns.join(", ")}) VALUES (${columns.map(() => "?").join(", ")})${conflictClause(table)}`;
      insert = { statement: this.native.prepare(text), columns };
      this.inserts.set(table, insert);
    }
    return insert;
  }

  async write(changes: Changes): Promise<void> {
    this.guard(() => {
      for (const [table, rows] of changes) {
        const { statement, columns } = this.insertInto(table);
        for (const row of rows) statement.run(...columns.map((name) => (row as Record<string, unknown>)[name]));
      }
    });
  }

  writePairs(table: Table, numbers: readonly number[], value: number): Promise<void> {
    const text = `INSERT INTO ${table.name} (${table.key.join(", ")}) SELECT value, ? FROM json_each(?)`;
    return this.run(new Query(text, [value, numbers]));
  }

  async postings(groups: readonly string[][], match: "whole" | "prefix"): Promise<number[][]> {
    return this.guard(() => {
      const statement = this.prepare("SELECT json_group_array(rowid) FROM search WHERE search MATCH ?").pluck();
      const phrase = (token: string): string => `"${token}"${match === "prefix" ? "*" : ""}`;
      return groups.map((tokens) => JSON.parse(statement.get(tokens.map(phrase).join(" OR ")) as string) as number[]);
    });
  }

  async index(documents: readonly SearchDocument[]): Promise<void> {
    this.eachDocument("INSERT INTO search (rowid, tokens) VALUES (?, ?)", documents);
  }

  async unindex(documents: readonly SearchDocument[]): Promise<void> {
    this.eachDocument("INSERT INTO search (search, rowid, tokens) VALUES ('delete', ?, ?)", documents);
  }

  private eachDocument(text: string, documents: readonly SearchDocument[]): void {
    this.guard(() => {
      const statement = this.prepare(text);
      for (const { id, tokens } of documents) statement.run(BigInt(id), tokens);
    });
  }
}
