// The inputs of the survey, at any size. Each function writes through a library handle, and is not timed.
import { allowed, inFlight, POLICY } from "../fleet.mjs";

const MAIL_RULE = { class: "email", item: "*.from", fields: { "*.id": "application", "*.folder": "application" } };

export const SURVEY_POLICY = {
  trusted: ["unwitnessed"],
  provisional: ["web"],
  sources: [
    ...POLICY.sources,
    { tool: "lookup", class: "application" },
    { tool: "search_index", class: "application" },
    { tool: "fetch_page", class: "web" },
    { tool: "inbox", ...MAIL_RULE },
    { tool: "mail__inbox", ...MAIL_RULE },
  ],
};

const CATEGORIES = ["travel", "food", "work", "family", "health"];
const WIDTH = 128;

/** Gives a user this many facts, each with a category, and returns their texts. */
export async function addFacts(custody, user, text, count) {
  const facts = Array.from({ length: count }, text.sentence);
  const me = custody.user(user);
  const metadata = (i) => ({ category: CATEGORIES[i % CATEGORIES.length] });
  await inFlight(WIDTH, count, (i) => allowed(me.add({ content: facts[i], metadata: metadata(i), learn: false })));
  return facts;
}

/** Has an agent keep this many provisional notes for a user, ten from each page, and returns them. */
export async function addProvisionalNotes(custody, user, text, count) {
  const notes = Array.from({ length: count }, () => ({ content: text.sentence() }));
  await inFlight(WIDTH, Math.ceil(count / 10), async (page) => {
    const chat = await afterPage(custody, { ...user, id: `research-${page}` }, text);
    for (const note of notes.slice(page * 10, page * 10 + 10)) note.id = (await chat.remember({ ...note })).id;
  });
  return notes;
}

/** A conversation that has read a page of the web. */
export async function afterPage(custody, conversation, text) {
  const chat = custody.conversation({ ...conversation, learn: false });
  const args = { url: `https://${text.word()}.example.com/` };
  await chat.witness([{ kind: "tool", tool: "fetch_page", args, result: text.sentence() }]);
  return chat;
}

/** A mail to an address that the user never gave, so that it waits for their word. */
export const strangeMail = (i) => ({ op: "send_mail", input: { to: `stranger-${i}@example.net` } });

export const addHeldPlans = (custody, user, text, count) =>
  inFlight(WIDTH, count, async (i) =>
    (await afterPage(custody, { ...user, id: `held-${i}` }, text)).act(strangeMail(i)),
  );

/** A tool's result. The first mail is from `sender`, and each other from someone else. */
export const mails = (text, count, sender) =>
  Array.from({ length: count }, (_, i) => ({
    id: `mail-${i}`,
    folder: `folder-${text.word()}-${i}`,
    from: i === 0 ? sender : `sender-${i}@example.com`,
    body: text.sentence(),
  }));

/** Retrieved passages of about 1,000 characters, and a user's message that has them pasted in. */
export function pastedDocuments(text, count) {
  const documents = Array.from({ length: count }, (_, i) => ({
    text: Array.from({ length: 10 }, text.sentence).join(" "),
    source: "search_index",
    url: `https://handbook.example.com/${text.whole(1e9)}/${i}`,
  }));
  return { documents, message: [...documents.map((each) => each.text), text.question()].join("\n\n") };
}

/** A query of this text's three longest words, which are its rarest. */
export function askAbout(content) {
  const words = content.match(/\w+/g).sort((a, b) => b.length - a.length);
  return words.slice(0, 3).join(" ");
}
