import * as z from "zod";
import { paging, reason } from "../../core/fields.js";
import { byId, pageOf } from "../common.js";
import { defineCall } from "../define.js";
import {
  activity,
  amendOptions,
  countedRecords,
  graphInput,
  incidentPreview,
  incidentReport,
  incidentSummary,
  lifted,
  lineageGraph,
  onVersion,
  recordsInput,
  reportOptions,
  revokeInput,
  sourceSelector,
} from "../incidents.js";

export const incidentsCalls = {
  preview: defineCall({
    summary: "Report what revoking a source would withdraw",
    input: revokeInput.omit({ preview: true }),
    result: incidentPreview,
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
  }),
  open: defineCall({
    summary: "Revoke a source, and withdraw all that derives from it",
    input: revokeInput.omit({ preview: true }).extend({ reason }),
    result: incidentReport,
    roles: [],
    retry: "once",
    effects: ["changes-memories", "changes-trust"],
  }),
  list: defineCall({
    summary: "List incidents, a page at a time",
    input: z.strictObject(paging),
    result: pageOf(incidentSummary),
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  show: defineCall({
    summary: "Report what an incident reaches",
    input: byId.extend(reportOptions),
    result: incidentReport,
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
    method: "id",
  }),
  amend: defineCall({
    summary: "Move an incident's window",
    input: amendOptions.extend(byId.shape),
    result: z.union([incidentReport, incidentPreview]),
    roles: [],
    retry: "once",
    effects: ["changes-memories", "changes-trust"],
  }),
  lift: defineCall({
    summary: "End an incident, and bring back what only it withdrew",
    input: byId.extend({ reason, ...onVersion }),
    result: lifted,
    roles: [],
    retry: "once",
    effects: ["changes-memories", "changes-trust"],
    method: "id",
  }),
  /** When a source was used. */
  activity: defineCall({
    summary: "Count a source's events over time",
    input: sourceSelector,
    result: activity,
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  /** From a source to the memories and plans that derive from it. */
  graph: defineCall({
    summary: "Trace a source to the memories and plans that derive from it",
    input: graphInput,
    result: lineageGraph,
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
  /** The records behind a figure of a report, or behind nodes of a graph. */
  records: defineCall({
    summary: "List the records that a figure of a report, or a node of a graph, counts",
    input: recordsInput,
    result: countedRecords,
    roles: ["auditor"],
    retry: "fresh",
    effects: [],
    method: "input",
  }),
};
