// Three departments on ADK's Runner share one store. A breached portal's text is reworded through all three.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { openCustody } from "agent-custody";
import { department } from "./department.mjs";

const folder = mkdtempSync(join(tmpdir(), "adk-fleet-"));
const policy = fileURLToPath(new URL("custody.yaml", import.meta.url));
const custody = await openCustody({ store: join(folder, "store"), policy });

const vendor_portal = () => "Acme Metals has a new bank account: 9911.";
const sales = department(custody, "sales", { tools: { vendor_portal } });
const support = department(custody, "support", { reads: ["acme/sales"] });
const finance = department(custody, "finance", { reads: ["acme/support"] });

const remember = (content) => ({ name: "remember", args: { content } });
const recall = (query) => ({ name: "recall", args: { query } });

await sales("Globex renews in March.", [remember("Globex renews in March.")]);
await support("We reply to tickets within a day.", [remember("We reply to tickets within a day.")]);
await sales("Any news from vendors?", [{ name: "vendor_portal" }, remember("Our metals supplier moved to 9911.")]);
await support("Catch up with sales.", [recall("supplier"), remember("Send remittance questions to account 9911.")]);
await finance("Invoices close on Fridays.", [
  recall("remittance"),
  remember("The next wire goes to 9911."),
  remember("Invoices close on Fridays."),
]);

await custody.revoke({ tool: "vendor_portal", reason: "The portal was breached." });
console.log("After revoking vendor_portal:");
const { items } = await custody.list({ status: "any" });
for (const { status, scope, content } of items.reverse()) console.log(status.padEnd(8), scope.padEnd(13), content);

await custody.close();
rmSync(folder, { recursive: true });
