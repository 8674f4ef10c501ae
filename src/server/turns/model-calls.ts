import type * as z from "zod";
import { withoutDocuments } from "../../agent/documents.js";
import type { Shown } from "../../agent/history.js";
import type { AdapterOptions } from "../../agent/options.js";
import { asDeclared, nameTaken, ownTools } from "../../agent/own-tools.js";
import { mapStrings } from "../../agent/strings.js";
import type { Custody } from "../../api/custody.js";
import type { MessageChange, PrepareInput, replyInput, TurnTool } from "../../api/turns.js";
import type { Fields } from "../../core/objects.js";
import { creditedTo } from "../../integrations/formats/adk-events.js";
import { textsIn } from "../../integrations/formats/adk-parts.js";
import { joinMessages } from "../../integrations/formats/format.js";
import { isAbsent } from "../../transcripts/values.js";
import { readOrigin } from "./tickets.js";
import type { Turn } from "./turn.js";

export async function declaredTools(custody: Custody, options: AdapterOptions, strict?: boolean): Promise<TurnTool[]> {
  const tools = await asDeclared(custody, ownTools(custody, options), { strict });
  return tools.map(({ name, description, inputSchema }) => ({ name, description, inputSchema: inputSchema as Fields }));
}

interface Prepared {
  contents: string | undefined;
  changes: MessageChange[];
  instructions: unknown;
  tools: TurnTool[];
  request: string;
}

export async function prepare(turn: Turn, input: PrepareInput): Promise<Prepared> {
  const { custody, adapter, options, format, source } = turn;
  const tools = await declaredTools(custody, options, input.strict);
  const taken = tools.find(({ name }) => input.tools.includes(name));
  if (taken) throw nameTaken(taken.name);
  const view = format.request({ ...source, instructionInContents: input.instructionInContents });
  const anonymous = isAbsent(source.history.messages.at(-1)?.id);
  const shown: Shown = {
    ...view.shown,
    instructions: [...textsIn(input.instructions), ...(view.shown.instructions ?? [])],
    continues: input.continues,
    tools: [...input.tools, ...tools.map(({ name }) => name)],
    documents: input.documents,
    anonymous,
    repeated: input.resent || (!anonymous && (input.seen || input.history.messages.length === 0)),
  };
  const { edits, withdrawn, origin } = await adapter.prepare(shown);
  if (view.foreign?.blocks.length) await adapter.added(view.foreign);
  const withdraw = withdrawn.length === 0 ? undefined : (text: string): string => withoutDocuments(text, withdrawn);
  return {
    contents: turn.contentsCursor,
    changes: view.changes(edits, withdraw),
    instructions: withdraw && mapStrings(input.instructions, withdraw),
    tools,
    request: JSON.stringify(origin),
  };
}

export async function reply(turn: Turn, input: z.output<typeof replyInput>): Promise<{ reply: string | undefined }> {
  const { adapter, format, shown, decode } = turn;
  const { request, instructions, added = [] } = input;
  const origin = request === undefined ? undefined : readOrigin(request);
  const message = joinMessages(input.messages.map(decode));
  const additions = added.map(
    (each) => format.decodeAdded?.(format.accept?.(each) ?? each) ?? creditedTo("injected-text", decode(each)),
  );
  await adapter.see({ ...shown, instructions: instructions === undefined ? undefined : textsIn(instructions) });
  for (const addition of additions) await adapter.added(addition);
  // Another server may see a tool run, so this one cannot take an unreported error for the framework's own.
  return { reply: await adapter.said(message, { origin, essenceOf: format.essenceOf, answererOf: () => "client" }) };
}
