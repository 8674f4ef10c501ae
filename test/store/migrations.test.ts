import { describe, expect, test } from "vitest";
import { newStore, open, STORES, tamper } from "../support/stores.js";
import { restore } from "./samples.js";

/** Columns are compared by name: no statement relies on their order, or on the default that filled old rows. */
const SCHEMA = {
  sqlite: `
    SELECT t.name || ' ' || t.type || ' ' || t.wr || t.strict || ' ' || c.name || ' ' || c.type || c."notnull" || c.pk AS line
    FROM pragma_table_list t, pragma_table_info(t.name) c WHERE t.schema = 'main' AND t.type <> 'view'
    UNION ALL SELECT replace(sql, '"', '') FROM sqlite_schema WHERE type = 'index' OR sql LIKE 'CREATE VIRTUAL%' ORDER BY 1`,
  postgres: `
    SELECT concat_ws(' ', table_name, column_name, udt_name, is_nullable, collation_name) AS line
    FROM information_schema.columns JOIN information_schema.tables USING (table_schema, table_name)
    WHERE table_schema = current_schema() AND table_type <> 'VIEW'
    UNION ALL SELECT replace(indexdef, current_schema() || '.', '') FROM pg_indexes WHERE schemaname = current_schema() ORDER BY 1`,
};

describe.each(STORES)("on %s", (kind) => {
  const schemaOf = async (options) => (await tamper(options, SCHEMA[kind])).map(({ line }) => line);

  test("an upgraded store has the schema of a new one", async () => {
    const [upgraded, fresh] = [await restore(kind), newStore(kind)];
    await open(upgraded);
    await open(fresh);
    expect(await schemaOf(fresh)).toContainEqual(expect.stringContaining("committed_terms"));
    expect(await schemaOf(upgraded)).toEqual(await schemaOf(fresh));
  });
});
