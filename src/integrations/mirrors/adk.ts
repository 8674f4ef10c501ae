import type { CopyAddress, Mirror, MirrorHit, MirrorSettings } from "../../api/mirrors.js";
import { expectMethods } from "./expect.js";

interface Owner {
  appName: string;
  userId: string;
}

interface Entry {
  content: { role?: string; parts?: { text?: string }[] };
}

/** The part of ADK's `BaseMemoryService` that is used, and Vertex AI Memory Bank's `addMemory`. */
export interface AdkMemoryService {
  addSessionToMemory(session: Owner & { id: string; state: object; events: object[] }): Promise<void>;
  searchMemory(request: Owner & { query: string }): Promise<{ memories: Entry[] }>;
  addMemory?(request: Owner & { memories: Entry[] }): Promise<void>;
}

const NO_DELETE = "An ADK memory service has no delete. Remove the copies with the service's own tools.";

// An entry has no id, so ours travels in its text. It has no letters, so that it matches no word of a query.
const TAG = /\[#(\d+)#\]/g;
const tagged = (id: string, text: string): string => `[#${id.replace("mem_", "")}#] ${text.replace(TAG, "[$1]")}`;

function hitOf({ content }: Entry): MirrorHit {
  const text = (content?.parts ?? []).map((part) => part.text ?? "").join("\n");
  const [only, ...others] = new Set(Array.from(text.matchAll(TAG), ([, digits]) => `mem_${digits}`));
  return { id: others.length === 0 ? only : undefined };
}

/** The client inside ADK's service for Memory Bank. */
interface MemoryBank {
  retrieveInternal?(request: { similaritySearchParams?: object }): Promise<unknown>;
}

/**
 * Memory Bank gives three hits unless asked for more, which copies that it cannot delete would soon fill.
 * ADK's search takes no limit, so this view of the service adds one to the request that it makes.
 */
function withLimit(service: AdkMemoryService, topK: number): AdkMemoryService {
  const bank = (service as { memories?: MemoryBank }).memories;
  if (typeof bank?.retrieveInternal !== "function") return service;
  const retrieveInternal: MemoryBank["retrieveInternal"] = async (request) =>
    bank.retrieveInternal?.({ ...request, similaritySearchParams: { ...request.similaritySearchParams, topK } });
  return Object.assign(Object.create(service), { memories: { retrieveInternal } });
}

export function adkMirror(
  service: AdkMemoryService,
  { appName = "custody", ...settings }: MirrorSettings & { appName?: string } = {},
): Mirror {
  expectMethods(service, ["addSessionToMemory", "searchMemory"], "adkMirror takes an ADK memory service.");

  function addSession({ id, shelf }: CopyAddress, entries: Entry[]): Promise<void> {
    const now = Date.now();
    const actions = { stateDelta: {}, artifactDelta: {}, requestedAuthConfigs: {}, requestedToolConfirmations: {} };
    const events = entries.map((entry) => ({
      ...entry,
      id,
      invocationId: id,
      author: "user",
      actions,
      timestamp: now,
    }));
    const session = { id, appName, userId: shelf, state: {}, events, lastUpdateTime: now };
    return service.addSessionToMemory(session);
  }

  return {
    name: "adk",
    ...settings,
    retains: NO_DELETE,
    put(copy) {
      const memories = [{ content: { role: "user", parts: [{ text: tagged(copy.id, copy.text) }] } }];
      // Memory Bank has a model rewrite a session, but stores what `addMemory` gives it as it is.
      return service.addMemory?.({ appName, userId: copy.shelf, memories }) ?? addSession(copy, memories);
    },
    // A service that keeps sessions by id replaces the copy with this empty one. Nothing promises that.
    delete: (copy) => addSession(copy, []),
    search: async ({ query, shelf, limit }) =>
      (await withLimit(service, limit).searchMemory({ appName, userId: shelf, query })).memories.map(hitOf),
  };
}
