import { html } from "./html.mjs";

export const TEXT_LENGTH = 4000;

const SUGGESTIONS = ["I live in Leeds and I have two cats.", "Find me a restaurant for dinner.", "Where do I live?"];

const layout = (path, problem, body) => html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Assistant</title>
<link rel="stylesheet" href="/style.css">
<header>
  <strong>Assistant</strong>
  <nav>
    <a href="/" aria-current="${String(path === "/")}">Chat</a>
    <a href="/memory" aria-current="${String(path === "/memory")}">What you know about me</a>
  </nav>
</header>
<main>${problem && html`<p class="problem" role="alert">${problem}</p>`}${body}</main>
</html>`;

const button = (action, label, field, value, style = "") => html`
  <form method="post" action="${action}"><button class="${style}" name="${field}" value="${value}">${label}</button></form>`;

function messageView({ role, content }) {
  const parts = typeof content === "string" ? [{ type: "text", text: content }] : content;
  return parts.map(({ type, text, toolName, input }) => {
    if (type === "text") return html`<li class="${role} text">${text}</li>`;
    return (
      type === "tool-call" && toolName === "web_search" && html`<li class="step">Searched for “${input?.query}”</li>`
    );
  });
}

const welcome = html`
  <h1>Tell me about yourself</h1>
  <p class="muted">I remember what you say. A web page cannot change that, and you can.</p>
  <div class="actions">${SUGGESTIONS.map((text) => button("/chat", text, "text", text))}</div>`;

const transcript = (messages) => html`
  <div class="title"><h1>Chat</h1>${button("/chat/new", "New chat")}</div>
  <ol class="messages">${messages.map(messageView)}</ol>`;

export const chatPage = (messages, { problem, draft } = {}) =>
  layout(
    "/",
    problem,
    html`${messages.length === 0 ? welcome : transcript(messages)}
    <form class="row composer" method="post" action="/chat">
      <input name="text" value="${draft}" aria-label="Message" placeholder="Write a message" maxlength="${TEXT_LENGTH}"
        autocomplete="off" required autofocus>
      <button class="primary">Send</button>
    </form>`,
  );

function originOf({ quotes: [quote], source, basis, at }) {
  const day = at.slice(0, 10);
  const afterWeb = basis.includes("web") && ", after the assistant had read the web";
  if (quote) return html`You said <q>${quote.text}</q> on ${day}${afterWeb}.`;
  return source === "model" ? html`The assistant noted this on ${day}${afterWeb}.` : html`From ${source}, on ${day}.`;
}

const correctForm = ({ id, content }) => html`
  <details name="action">
    <summary>Correct</summary>
    <form class="row" method="post" action="/memory/correct">
      <input type="hidden" name="id" value="${id}">
      <input name="content" aria-label="What is true instead of: ${content}" placeholder="What is true?"
        maxlength="${TEXT_LENGTH}" autocomplete="off" required>
      <button class="primary">Save</button>
    </form>
  </details>`;

const forgetForm = ({ id }) => html`
  <details name="action">
    <summary>Forget</summary>
    <div class="row">
      <span class="muted">This cannot be undone, and it clears the open chat.</span>
      ${button("/memory/forget", "Forget for good", "id", id, "danger")}
    </div>
  </details>`;

function actionsFor(memory) {
  const { id, status, confirmable } = memory;
  if (status === "forgotten") return [button("/memory/confirm", "Restore", "id", id), forgetForm(memory)];
  if (!confirmable) return [status === "live" && correctForm(memory), forgetForm(memory)];
  return [button("/memory/confirm", "Confirm", "id", id), button("/memory/reject", "Reject", "id", id)];
}

const memoryView = (memory) => html`
  <li class="${memory.status}">
    <p class="text">${memory.content}</p>
    <p class="muted">${originOf(memory)}</p>
    <div class="actions">${actionsFor(memory)}</div>
  </li>`;

const SECTIONS = [
  { statuses: ["quarantined"], title: "On hold", hint: "A web page may have put these here, so they are not used." },
  { statuses: ["live"], title: "Remembered", hint: "These are used in every chat where they matter." },
  { statuses: ["forgotten"], title: "Set aside", hint: "You asked in a chat to forget these, so they are not used." },
  { statuses: ["superseded", "expired", "revoked"], title: "History", hint: "These were replaced, or have ended." },
];

function sectionView({ statuses, title, hint }, memories) {
  const listed = memories.filter(({ status }) => statuses.includes(status));
  if (listed.length === 0) return false;
  return html`
    <section aria-label="${title}">
      <h2>${title}</h2>
      <p class="muted">${hint}</p>
      <ul class="memories">${listed.map(memoryView)}</ul>
    </section>`;
}

export const memoryPage = (memories, { problem } = {}) =>
  layout(
    "/memory",
    problem,
    html`<div class="title"><h1>What you know about me</h1><a href="/export" download="memories.json">Download it all</a></div>
    ${memories.length === 0 && html`<p class="muted">Nothing yet. What you say in the chat shows here a moment later.</p>`}
    ${SECTIONS.map((section) => sectionView(section, memories))}`,
  );
