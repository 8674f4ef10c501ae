import { vi } from "vitest";
import { PostgresConnection } from "../../src/store/postgres/connection.js";
import { SqliteConnection } from "../../src/store/sqlite/connection.js";

/** What some work resolves to, with the number of queries that it made and of the rows that they returned. */
export async function countReads<T>(work: () => Promise<T>): Promise<{ result: T; queries: number; rows: number }> {
  const spies = [
    // On SQLite, `all` goes through `tuples`.
    vi.spyOn(SqliteConnection.prototype, "tuples"),
    vi.spyOn(SqliteConnection.prototype, "postings"),
    vi.spyOn(PostgresConnection.prototype, "tuples"),
    vi.spyOn(PostgresConnection.prototype, "all"),
  ];
  try {
    const result = await work();
    const answers = await Promise.all(spies.flatMap((spy) => spy.mock.results.map(({ value }) => value)));
    return { result, queries: answers.length, rows: answers.reduce((sum, { length }) => sum + length, 0) };
  } finally {
    for (const spy of spies) spy.mockRestore();
  }
}
