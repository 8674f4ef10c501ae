import { wordEmbedder } from "../../embedder.mjs";

export default wordEmbedder();
