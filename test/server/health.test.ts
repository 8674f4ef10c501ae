import { describe, expect, test } from "vitest";
import { startProxy } from "../fleet/support.js";
import { hasPostgres, newStore, tamper } from "../support/stores.js";
import { get, post, serve } from "./support.js";

const STRANGER = `custody_${"a".repeat(43)}`;

describe.skipIf(!hasPostgres)("with PostgreSQL down", () => {
  test("/healthz answers 503 while it is silent, and 200 when it is back", async () => {
    const store = newStore("postgres");
    const proxy = await startProxy(store.store);
    const { url } = await serve({ ...store, store: proxy.url });
    expect((await get(url, "/healthz")).status).toBe(200);
    proxy.at("SELECT", "freeze");
    const answer = await get(url, "/healthz");
    expect([answer.status, await answer.json()]).toMatchObject([503, { code: "store-unavailable" }]);
    proxy.thaw();
    proxy.cutAll();
    expect((await get(url, "/healthz")).status).toBe(200);
  });

  test("a stranger is not told where it is", async () => {
    const store = newStore("postgres");
    const { url } = await serve(store);
    await tamper(store, "ALTER TABLE record RENAME TO away");
    const { status, body } = await post(url, STRANGER, "store.status");
    expect([(await get(url, "/healthz")).status, status]).toEqual([503, 503]);
    expect(body.detail).not.toContain(new URL(store.store).port);
  });
});
