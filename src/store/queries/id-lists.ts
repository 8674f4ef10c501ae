import { column, type Reader } from "../database.js";
import { type Query, sql } from "../sql.js";

// A driver takes ten times as long to hand over many short rows as the database takes to join them into one text.

/** A subquery that gives the column `id` of `select` as one text. */
export const idList = (select: Query, order: Query = sql``): Query =>
  sql`(SELECT string_agg(CAST(id AS TEXT), ',' ${order}) FROM (${select}) listed)`;

export const parseIdList = (list: string | null | undefined): number[] => JSON.parse(`[${list ?? ""}]`) as number[];

/** In no order. */
export const readIds = async (reader: Reader, select: Query): Promise<number[]> =>
  parseIdList((await column<string | null>(reader, sql`SELECT ${idList(select)}`))[0]);
