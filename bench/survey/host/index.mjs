import { fileURLToPath } from "node:url";
import { onError } from "../../embedder.mjs";
import embedder from "./embedder.mjs";
import learner from "./learner.mjs";
import actions from "./operations.mjs";

export const pathOf = (part) => fileURLToPath(new URL(`${part}.mjs`, import.meta.url));

export const HOST = { learner, embedder, ...actions, onError };

export const flagsFor = (...parts) => parts.flatMap((part) => [`--${part}`, pathOf(part)]);
