import { describe } from "vitest";
import { openCustody } from "../../src/index.js";
import { newStore, STORES } from "../support/stores.js";
import { testLaws, USUAL } from "./laws.js";

describe.each(STORES)("on %s", (kind) => {
  testLaws(async (policy, clock) => {
    const store = { ...newStore(kind), clock };
    await (await openCustody({ ...store, policy })).close();
    return { open: () => openCustody(store) };
  }, USUAL[kind]);
});
