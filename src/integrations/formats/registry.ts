import type { TurnFormatName } from "../../api/turns.js";
import type { Fields } from "../../core/objects.js";
import { decodeAiSdk } from "../../transcripts/formats/ai-sdk.js";
import { decodeAnthropic } from "../../transcripts/formats/anthropic.js";
import { decodeBedrock } from "../../transcripts/formats/bedrock.js";
import { decodeOpenAiChat } from "../../transcripts/formats/openai-chat.js";
import { decodeOpenAiResponses } from "../../transcripts/formats/openai-responses.js";
import { decodePydanticAi } from "../../transcripts/formats/pydantic-ai.js";
import { adkFormat } from "./adk-format.js";
import { aiSdkEditor } from "./ai-sdk.js";
import { bedrockEditor } from "./bedrock.js";
import type { TurnFormat } from "./format.js";
import { decodeInHistory, essenceOf, langChainEditor } from "./langchain.js";
import { listedFormat } from "./listed-format.js";
import { chatEditor, isPartOfReply, responsesEditor, withoutReasoning } from "./openai.js";
import { pydanticAiEditor } from "./pydantic-ai.js";

export const FORMATS_OF_TURNS: Readonly<Record<TurnFormatName, TurnFormat>> = {
  adk: adkFormat,
  langchain: listedFormat({
    decode: decodeInHistory,
    editor: langChainEditor<Fields>((type, fields) => ({ type, ...fields })),
    essenceOf,
  }),
  "openai-responses": listedFormat({
    decode: decodeOpenAiResponses,
    editor: responsesEditor,
    replies: { isPart: isPartOfReply, withoutThinking: withoutReasoning },
  }),
  "openai-chat": listedFormat({ decode: decodeOpenAiChat, editor: chatEditor }),
  anthropic: listedFormat({ decode: decodeAnthropic, editor: chatEditor }),
  bedrock: listedFormat({ decode: decodeBedrock, editor: bedrockEditor }),
  "pydantic-ai": listedFormat({ decode: decodePydanticAi, editor: pydanticAiEditor }),
  "ai-sdk": listedFormat({ decode: decodeAiSdk, editor: aiSdkEditor }),
};
