import { describe } from "vitest";
import { connect, serveNew } from "../server/support.js";
import { testLaws, USUAL } from "./laws.js";

describe("through the HTTP client", () => {
  testLaws(async (policy, clock) => {
    const { url, token, server } = await serveNew("sqlite", policy, { clock });
    return { open: () => connect(url, token), stop: () => server.close() };
  }, USUAL.client);
});
