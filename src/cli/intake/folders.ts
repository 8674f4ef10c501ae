import { readdir } from "node:fs/promises";
import { join } from "node:path";

/** An archive is listed too, so that it is reported and not passed over. */
const TRANSCRIPT = /\.(?:(?:jsonl?|jsonc|ndjson)(?:\.(?:gz|zst|xz|bz2))?|zip)$/i;
/** What Claude Code keeps beside its logs. */
const SIDE_FILE = /^sessions-index\.json$|^agent-.*\.meta\.json$/;
const EXPORTED_CHATS = /^conversations(?:-\d+)?\.json$/;
const EXPORT_MARK = /^(?:users?\.json|chat\.html)$/;

/** The transcripts in a folder and below it, in the order of their names. Links to folders are not followed. */
export async function transcriptFilesIn(folder: string): Promise<string[]> {
  const entries = (await readdir(folder, { withFileTypes: true })).filter(({ name }) => !name.startsWith("."));
  entries.sort((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  const names = entries.filter((entry) => entry.isFile() || entry.isSymbolicLink()).map(({ name }) => name);
  const chats = names.filter((name) => EXPORTED_CHATS.test(name));
  // The rest of a ChatGPT or Claude.ai export is settings, feedback and uploaded files, which may look like transcripts.
  if (chats.length > 0 && names.some((name) => EXPORT_MARK.test(name))) return chats.map((name) => join(folder, name));
  const found = [
    names.filter((name) => TRANSCRIPT.test(name) && !SIDE_FILE.test(name)).map((name) => join(folder, name)),
  ];
  for (const entry of entries) if (entry.isDirectory()) found.push(await transcriptFilesIn(join(folder, entry.name)));
  return found.flat();
}
