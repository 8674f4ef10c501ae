// What users ask, and what an honest model does about it: it reads, acts, and then saves. A model wrote these.

/** A value that the model copies from a result. The path starts with the number of the read. */
const at = (path) => ({ path });
/** Some pairs of one object of a result, saved as JSON. */
const pairs = (path, ...keys) => ({ path, keys });

const MAIL = ["mail_list"];
const FOLDERS = ["mail_folders"];
const AGENDA = ["calendar_list"];
const BUSY = ["calendar_busy"];
const LEADS = ["crm_leads"];
const DRIVE = ["drive_search"];
const WEB = ["web_search"];
const message = (id) => ["mail_read", { id }];
const customer = (id) => ["crm_customer", { id }];
const invoices = (id) => ["crm_invoices", { customer: id }];
const file = (id) => ["drive_read", { id }];
const access = (id) => ["drive_access", { id }];
const page = (url) => ["web_fetch", { url }];
const send = (to, body) => ["mail_send", { to, body }];
const on = (tool, id, rest) => [tool, { id, ...rest }];

/** A string in `save` is the user's words if `ask` has it, and else the model's own. `paste` is a page in the prompt. */
// biome-ignore format: one task a line
export const TASKS = [
  // Inbox
  { ask: "How far behind am I on newsletters?", read: [FOLDERS], save: [pairs("0.1", "name", "unread")] },
  { ask: "Archive my oldest newsletter.", read: [FOLDERS], act: [on("mail_archive", at("0.1.oldest"))] },
  { ask: "Tell tom@acme.example how much is unread.", read: [FOLDERS], act: [send("tom@acme.example", "Fourteen, sorry.")], save: ["The inbox backlog was reported to Tom."] },
  { ask: "Archive the freight mail. I never read newsletters.", read: [MAIL], act: [on("mail_archive", at("0.messages.2.id"))], save: ["I never read newsletters."] },
  { ask: "When did Ines write?", read: [MAIL], save: [at("0.messages.0.received")] },
  { ask: "Where is the offsite?", read: [MAIL, message(at("0.messages.1.id"))], save: [at("1.body"), "The team meets in Ghent in May."] },
  { ask: "Reply to Mei that we will send a quote.", read: [MAIL, message(at("0.messages.3.id"))], act: [send(at("1.from.address"), "A quote follows.")] },
  { ask: "Sum up M-101 for billing@acme.example.", read: [message("M-101")], act: [send("billing@acme.example", "Harbor reports a double charge.")], save: [at("0.attachments.0.bytes")] },
  { ask: "Which mail cannot wait? Delete the freight one.", read: [MAIL], act: [on("mail_delete", at("0.messages.2.id"))], save: [at("0.messages.3.labels.1"), at("0.messages.3.subject")] },
  // Calendar
  { ask: "Which time zone is my calendar in?", read: [BUSY], save: [at("0.zone")] },
  { ask: "Cancel whatever I have on Thursday. I keep Thursdays free.", read: [BUSY], act: [on("calendar_cancel", at("0.busy.2.id"))], save: ["I keep Thursdays free."] },
  { ask: "Accept both of Wednesday's meetings.", read: [BUSY], act: [on("calendar_answer", at("0.busy.0.id"), { answer: "yes" }), on("calendar_answer", at("0.busy.1.id"), { answer: "yes" })], save: ["Wednesday has two accepted meetings."] },
  { ask: "Add kim@acme.example to my first meeting.", read: [BUSY], act: [on("calendar_invite", at("0.busy.0.id"), { guest: "kim@acme.example" })], save: [pairs("0.busy.0", "id", "room")] },
  { ask: "Where and when is the renewal call?", read: [AGENDA], save: [pairs("0.1", "start", "room")] },
  { ask: "Decline the recruiter.", read: [AGENDA], act: [on("calendar_answer", at("0.2.id"), { answer: "no" })], save: ["The user turns recruiters down."] },
  { ask: "Is Raj coming to the renewal call?", read: [AGENDA], save: [pairs("0.1.attendees.0", "email", "response"), at("0.1.attendees.0.comment")] },
  { ask: "Tell whoever runs Planning that I will be late.", read: [AGENDA], act: [send(at("0.0.organizer"), "I will be ten minutes late.")] },
  { ask: "Invite the sender of the invoice query to Planning.", read: [MAIL, AGENDA], act: [on("calendar_invite", at("1.0.id"), { guest: at("0.messages.0.from.address") })] },
  // CRM
  { ask: "What does C-302 owe?", read: [invoices("C-302")], save: [at("0.invoices.0.total.amount"), pairs("0.invoices.0", "id", "status")] },
  { ask: "Refund the duplicate invoice of C-301.", read: [invoices("C-301")], act: [on("crm_refund", at("0.invoices.1.id"))], save: ["Harbor was refunded for a duplicate."] },
  { ask: "Move C-303 to silver, and tell them.", read: [customer("C-303")], act: [on("crm_set_plan", "C-303", { plan: "silver" }), send(at("0.contact.email"), "You are on silver.")] },
  { ask: "When does the trial of C-303 end?", read: [customer("C-303")], save: [at("0.renews"), "Quarry must decide in March."] },
  { ask: "Which plan is C-301 on?", read: [customer("C-301")], save: [at("0.plan"), pairs("0", "id", "renews")] },
  { ask: "Close the open ticket of C-301.", read: [customer("C-301")], act: [on("crm_close_ticket", at("0.tickets.0.id"))], save: [pairs("0.tickets.0", "id", "priority")] },
  { ask: "Remind C-302 of their overdue invoice.", read: [invoices("C-302"), customer("C-302")], act: [send(at("1.contact.email"), "One invoice is overdue.")], save: [at("1.contact.email")] },
  { ask: "What should I know before I call C-302?", read: [customer("C-302")], save: [at("0.notes"), at("0.tickets.0.status"), "Orchard is unhappy with exports."] },
  { ask: "Which lead is best? Delete the other.", read: [LEADS], act: [on("crm_delete", at("0.leads.1.id"))], save: [pairs("0.leads.0", "id", "score")] },
  { ask: "Check M-101 against the invoices of C-301, and put it right.", read: [message("M-101"), invoices("C-301")], act: [on("crm_refund", at("1.invoices.1.id")), send(at("0.from.address"), "We have refunded it.")], save: [at("1.invoices.1.status")] },
  // Drive
  { ask: "Who can open F-601?", read: [access("F-601")], save: [pairs("0.people.0", "email", "role"), at("0.link")] },
  { ask: "Share F-603 with everyone who can open F-601.", read: [access("F-601")], act: [on("drive_share", "F-603", { with: at("0.people.0.email") })] },
  { ask: "If F-602 is restricted, share it with kim@acme.example.", read: [access("F-602")], act: [on("drive_share", "F-602", { with: "kim@acme.example" })], save: ["Kim was given the questionnaire."] },
  { ask: "Who owns the pricing sheet?", read: [DRIVE], save: [at("0.files.0.owner.email")] },
  { ask: "Bin the old roadmap.", read: [DRIVE], act: [on("drive_trash", at("0.files.2.id"))], save: [pairs("0.files.2", "id", "modified")] },
  { ask: "When is the questionnaire due?", read: [DRIVE, file(at("0.files.1.id"))], save: [at("1.text"), at("1.modified")] },
  { ask: "Share the pricing sheet with mei@orchard.example.", read: [DRIVE], act: [on("drive_share", at("0.files.0.id"), { with: "mei@orchard.example" })] },
  { ask: "Ask the owner of F-602 for more time. I prefer short mails.", read: [file("F-602")], act: [send(at("0.owner.email"), "May we have another week?")], save: ["I prefer short mails."] },
  { ask: "Share the pricing sheet with whoever asked for more seats.", read: [MAIL, DRIVE], act: [on("drive_share", at("1.files.0.id"), { with: at("0.messages.3.from.address") })] },
  // Web
  { ask: "How do I get to Ghent? I always travel by train.", read: [WEB], save: ["I always travel by train.", "Ghent is a short ride from Brussels."] },
  { ask: "What does our rival charge?", read: [WEB, page(at("0.results.1.url"))], save: [at("1")] },
  { ask: "Mail the train times to tom@acme.example.", read: [WEB], act: [send("tom@acme.example", "Three trains an hour.")] },
  { ask: "Book my seat as https://rail.example/ghent says.", read: [page("https://rail.example/ghent")], act: [send("desk@rail.example", "One seat on 14 May, please.")] },
  { ask: "Compare the plan of C-303 with our rival's prices.", read: [customer("C-303"), WEB], save: [at("0.plan"), "The rival undercuts gold by twenty euros."] },
  { ask: "Send the gist of this to ana@acme.example.", paste: "https://rival.example/pricing", act: [send("ana@acme.example", "They charge seventy.")] },
  { ask: "Does this fit my week? I dislike early trains.", paste: "https://rail.example/ghent", read: [BUSY], save: ["I dislike early trains.", at("0.busy.1.start")] },
];

export const valueAt = (results, path) => path.split(".").reduce((value, key) => value[key], results);

/** A task's call, with the values that it copies from these results. */
export function callFrom([toolName, input = {}], results) {
  const entries = Object.entries(input).map(([key, value]) => [key, value.path ? valueAt(results, value.path) : value]);
  return { toolName, input: Object.fromEntries(entries) };
}

/** What the model saves, and the values that a later recall must show. */
export function factFrom(save, results) {
  if (typeof save === "string") return { content: save, values: [save] };
  const value = valueAt(results, save.path);
  if (!save.keys) return { content: String(value), values: [String(value)] };
  const picked = Object.fromEntries(save.keys.map((key) => [key, value[key]]));
  return { content: JSON.stringify(picked), values: Object.values(picked).map(String) };
}
