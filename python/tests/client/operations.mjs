import * as z from "zod";
import { defineOperation } from "../../../dist/sdk/client/index.js";

const greet = defineOperation({
  name: "greet",
  schema: z.object({ first_name: z.string() }),
  external: true,
  apply: ({ first_name }) => ({ result: `Hello, ${first_name}` }),
});

export default { operations: [greet] };
