import { column, type Reader } from "../database.js";
import { sql } from "../sql.js";

const parsed = <T>(bodies: string[]): T[] => bodies.map((body) => JSON.parse(body) as T);

export async function readRecord<T>(reader: Reader, kind: string, id: string): Promise<T | undefined> {
  return parsed<T>(await column(reader, sql`SELECT body FROM #record WHERE kind = ${kind} AND id = ${id}`))[0];
}

export async function readRecords<T>(reader: Reader, kind: string): Promise<T[]> {
  return parsed(await column(reader, sql`SELECT body FROM #record WHERE kind = ${kind} ORDER BY id`));
}

export async function readSetting<T>(reader: Reader, id: string): Promise<T | undefined> {
  return parsed<T>(await column(reader, sql`SELECT body FROM #setting WHERE id = ${id}`))[0];
}
