import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { text as readText } from "node:stream/consumers";
import { CustodyError } from "agent-custody";
import { chatPage, memoryPage, TEXT_LENGTH } from "./pages.mjs";

const STYLE = readFileSync(new URL("style.css", import.meta.url), "utf8");
const BODY_BYTES = 64_000;
const HEADERS = {
  "content-security-policy": "default-src 'none'; style-src 'self'; form-action 'self'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "cache-control": "no-store",
};

const reply = (status, type, body) => ({ status, headers: { "content-type": `${type}; charset=utf-8` }, body });
const page = (markup, status = 200) => reply(status, "text/html", markup.text);
const refusal = (status, reason) => reply(status, "text/plain", reason);
const redirect = (location) => ({ status: 303, headers: { location } });

async function send(assistant, { text = "" }) {
  const again = (status, problem) => page(chatPage(assistant.chat.messages, { problem, draft: text }), status);
  if (!text.trim() || text.length > TEXT_LENGTH) return again(400, `Write up to ${TEXT_LENGTH} characters.`);
  try {
    await assistant.send(text);
    return redirect("/");
  } catch (error) {
    console.error(`No reply: ${error.message}`);
    return again(502, "The assistant could not answer. Its terminal says why.");
  }
}

/** The store checks that the id is this user's, and says what is wrong with a bad form. */
async function changeMemory(assistant, change) {
  const again = async (problem) => page(memoryPage(await assistant.memories(), { problem }), 400);
  try {
    const outcome = await change();
    return outcome?.verdict === "DENY" ? again(outcome.reason) : redirect("/memory");
  } catch (error) {
    if (error instanceof CustodyError) return again(error.message);
    throw error;
  }
}

function routesOf(assistant) {
  const { me } = assistant;
  return {
    "GET /": () => page(chatPage(assistant.chat.messages)),
    "GET /memory": async () => page(memoryPage(await assistant.memories())),
    "GET /export": async () => reply(200, "application/json", JSON.stringify(await me.export(), null, 2)),
    "GET /style.css": () => reply(200, "text/css", STYLE),
    "POST /chat": (form) => send(assistant, form),
    "POST /chat/new": () => {
      assistant.newChat();
      return redirect("/");
    },
    "POST /memory/confirm": ({ id }) => changeMemory(assistant, () => me.confirm(id)),
    "POST /memory/reject": ({ id }) => changeMemory(assistant, () => me.reject(id)),
    "POST /memory/correct": ({ id, content }) => changeMemory(assistant, () => me.correct(id, { content })),
    "POST /memory/forget": ({ id }) => changeMemory(assistant, () => assistant.forget(id)),
  };
}

async function handle(routes, request) {
  const { method, url, headers } = request;
  // Another site can point its own name at 127.0.0.1, and would then count as the same origin.
  if (!/^(?:127\.0\.0\.1|localhost)(?::\d+)?$/.test(headers.host)) return refusal(403, "Open this at 127.0.0.1.");
  const route = routes[`${method} ${url.split("?")[0]}`];
  if (!route) return refusal(404, "There is no such page.");
  if (method === "GET") return route();
  // A post is taken for the user's own words, so no other site may send one.
  if (headers.origin !== `http://${headers.host}`) return refusal(403, "Only this site's own forms may post here.");
  if (!(Number(headers["content-length"]) <= BODY_BYTES)) return refusal(413, `Send at most ${BODY_BYTES} bytes.`);
  return route(Object.fromEntries(new URLSearchParams(await readText(request))));
}

/** There is no sign-in, so it listens on this machine only. */
export async function serve(assistant, port) {
  const routes = routesOf(assistant);
  const server = createServer(async (request, response) => {
    const { status, headers, body } = await handle(routes, request).catch((error) => {
      console.error(error);
      return refusal(500, "Something went wrong. The assistant's terminal says what.");
    });
    response.writeHead(status, { ...HEADERS, ...headers }).end(body);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  return server;
}
