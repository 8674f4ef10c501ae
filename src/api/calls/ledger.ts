import * as z from "zod";
import { checkpoint, entriesInput, proof, proofInput, verification, verifyInput } from "../audit.js";
import { nothing, pageOf } from "../common.js";
import { defineCall } from "../define.js";
import { auditReport, reportInput } from "../report.js";

export const ledgerCalls = {
  verify: defineCall({
    summary: "Check the ledger, its signatures and the stored records",
    input: verifyInput,
    result: verification,
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
  }),
  checkpoint: defineCall({
    summary: "Get a signed checkpoint of the ledger",
    input: nothing,
    result: checkpoint,
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
  }),
  /** The exact text of each leaf. */
  entries: defineCall({
    summary: "Read the exact text of ledger entries, a page at a time",
    input: entriesInput,
    result: pageOf(z.string()),
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  report: defineCall({
    summary: "Report on a period for an auditor, from the ledger",
    input: reportInput,
    result: auditReport,
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
  }),
  prove: defineCall({
    summary: "Prove that an entry is in the ledger, or that the ledger only grew",
    input: proofInput,
    result: proof,
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
};
