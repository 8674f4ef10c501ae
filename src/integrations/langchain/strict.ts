import type { ModelRequest } from "langchain";

/** What `initChatModel`, `withConfig` and OpenAI's models have, in turn. None of their classes can be imported. */
interface Model {
  _getModelInstance?(): Promise<Model>;
  bound?: Model;
  supportsStrictToolCalling?: boolean;
}

async function innermost(model: Model): Promise<Model> {
  const inner = model.bound ?? (await model._getModelInstance?.());
  return inner ? innermost(inner) : model;
}

/**
 * Whether the tools may go to OpenAI as strict, which its models do unasked when there is a response format.
 * Other models keep the plain schemas, since Gemini's refuse a union with `null`.
 */
export async function mayBeStrict({
  model,
  modelSettings,
  responseFormat,
}: Pick<ModelRequest, "model" | "modelSettings" | "responseFormat">): Promise<boolean> {
  const inner = await innermost(model as Model);
  if (!("supportsStrictToolCalling" in inner)) return false;
  return Boolean(modelSettings?.strict ?? inner.supportsStrictToolCalling ?? responseFormat);
}
