import * as z from "zod";
import type { Shown } from "../../agent/history.js";
import { mapStrings } from "../../agent/strings.js";
import { decode } from "../../core/decode.js";
import { type Fields, isObject } from "../../core/objects.js";
import { decodeAdk } from "../../transcripts/formats/adk.js";
import { invalid, isAbsent } from "../../transcripts/values.js";
import { asForeign, isForeign, RequestContents } from "./adk-contents.js";
import { shownInEvents } from "./adk-events.js";
import { type AdkEvent, type Content, essenceOf, RELAYS } from "./adk-parts.js";
import type { RequestSource, TurnFormat } from "./format.js";
import { changeAt } from "./listed-format.js";

/** Fields that hold the host's own data, whose keys are not ADK's to spell. */
const HOSTS_DATA = new Set(["args", "response", "output", "stateDelta", "customMetadata", "partMetadata"]);

const INSTRUCTION_START = "The text between <<<BEGIN_SYSTEM_INSTRUCTION>>>";

const use = z.object({ id: z.string().optional(), name: z.string() });
const parts = z.array(
  z.object({ text: z.string().optional(), functionCall: use.optional(), functionResponse: use.optional() }),
);
const eventOrContent = z.object({
  parts: parts.optional(),
  content: z.object({ parts: parts.optional() }).optional(),
  author: z.string().optional(),
  nodeInfo: z.object({ path: z.string().optional() }).optional(),
});

/** Python's objects dump their fields in snake case unless asked, and an absent one as null. */
function inCamelCase(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(inCamelCase);
  if (!isObject(value)) return value;
  const fields = Object.entries(value).flatMap(([field, child]) => {
    const camel = field.replace(/_([a-z])/g, (_, letter: string) => letter.toUpperCase());
    return isAbsent(child) ? [] : [[camel, HOSTS_DATA.has(camel) ? child : inCamelCase(child)]];
  });
  return Object.fromEntries(fields);
}

/** A host that calls Gemini itself has contents, and no events. */
const isContent = (message: Fields): boolean => "parts" in message;

const eventsIn = ({ history }: RequestSource): AdkEvent[] =>
  history.messages.map((message) => (isContent(message) ? { content: message } : message));

function history(source: RequestSource): Shown {
  const { agents = {}, history } = source;
  const isModelAgent = (name: string): boolean | undefined => (Object.hasOwn(agents, name) ? agents[name] : undefined);
  return { ...shownInEvents(history.messages, isModelAgent), views: history.digests };
}

export const adkFormat: TurnFormat = {
  essenceOf,
  relays: RELAYS,
  history,
  decode: (message, author) => decodeAdk({ author, ...message }),
  decodeAdded: ({ parts = [] }: Content) => asForeign(parts.filter(isForeign)),
  accept(message) {
    const accepted = inCamelCase(message) as Fields;
    decode(eventOrContent, accepted, "An ADK message");
    return accepted;
  },
  request(source) {
    if (!source.contents && !source.history.messages.every(isContent))
      throw invalid('The history holds events, from which ADK builds its request. Send the request\'s "contents" too.');
    const sent: readonly Content[] = source.contents ?? source.history.messages;
    const contents = new RequestContents(sent, eventsIn(source), source.agent);
    const others = contents.foreignParts();
    // Only where the host says that there is one, since a file that a tool loads could begin alike.
    const instruction = source.instructionInContents
      ? others.find(({ text }) => text?.startsWith(INSTRUCTION_START))
      : undefined;
    const foreign = others.filter((part) => part !== instruction);
    return {
      shown: {
        ...history(source),
        instructions: instruction?.text ? [instruction.text] : [],
        isAbsent: (index) => contents.isAbsent(index),
        otherTexts: () => foreign.flatMap(({ text }) => text ?? []),
      },
      foreign: asForeign(foreign),
      changes(edits, withdraw) {
        if (edits.size === 0 && !withdraw) return [];
        const edited = (content: Content): Content =>
          withdraw && instruction && content.parts?.includes(instruction)
            ? (mapStrings(content, withdraw) as Content)
            : content;
        return contents.edited(edits).flatMap((insert, at) => changeAt(at, [sent[at] as Content], insert.map(edited)));
      },
    };
  },
};
