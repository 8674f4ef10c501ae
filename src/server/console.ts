import { readdir, readFile } from "node:fs/promises";
import { extname, join } from "node:path";
import type { FastifyInstance } from "fastify";
import { CustodyError } from "../core/errors.js";
import { packageFolder } from "../platform/manifest.js";

const TYPES: Record<string, string> = {
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".css": "text/css; charset=utf-8",
  ".txt": "text/plain; charset=utf-8",
  ".svg": "image/svg+xml",
};

const PAGE_HEADERS = {
  "content-security-policy":
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
  "x-content-type-options": "nosniff",
  "x-frame-options": "DENY",
  "referrer-policy": "no-referrer",
  "cross-origin-opener-policy": "same-origin",
  "cross-origin-resource-policy": "same-origin",
  "cache-control": "no-cache",
};

const FOLDER = join(packageFolder(), "dist", "console");

/** The files hold no data: the page asks for a token, and calls the API like any client. */
export function addConsole(app: FastifyInstance): void {
  app.get<{ Params: { file: string } }>("/:file", { config: { access: "public" } }, async (request, reply) => {
    const file = request.params.file || "index.html";
    const type = TYPES[extname(file)];
    const files = await readdir(FOLDER).catch((): string[] => []);
    if (!type || !files.includes(file)) {
      const fix = files.length > 0 ? "The console is at /." : 'The console is not built: run "npm run build".';
      throw new CustodyError("not-found", `There is no such page. ${fix}`);
    }
    return reply
      .headers(PAGE_HEADERS)
      .type(type)
      .send(await readFile(join(FOLDER, file)));
  });
}
