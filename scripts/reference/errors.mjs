import { code, table } from "./markdown.mjs";

export const errorsPage = ({ ERROR_CODES, STATUS_OF }) => [
  "# Errors",
  `A call that fails throws a \`CustodyError\`. Branch on its \`code\`: the message names the cause and the fix, and its wording may change. A write that [the gate](../concepts/overview.md) denies or holds is a result, not an error.`,
  `In Python each code has a class in \`custody_sdk.errors\`, such as \`NotFoundError\`. The command prints the message and [exits with 2](cli.md#exit-codes), or with 1 for \`ledger-mismatch\`.`,
  table(
    ["`code`", "HTTP", "Meaning, and what to do"],
    Object.entries(ERROR_CODES).map(([name, meaning]) => [code(name), STATUS_OF[name], meaning]),
  ),
  "## Over HTTP",
  "A failure is `application/problem+json`, with the `code` and the message as `detail`. Some failures have a more exact status than the table gives:",
  table(
    ["HTTP", "`code`", "Meaning"],
    [
      [408, "`limit-exceeded`", "The request took too long to arrive."],
      [422, "`conflict`", "The `Idempotency-Key` was already used for a different request."],
      [429, "`busy`", "The token is over its rate. `Retry-After` says when to try again, as it does with 503."],
      [431, "`limit-exceeded`", "The headers are too long."],
      [500, "`internal`", "The server itself failed. Our clients report it as `outcome-unknown`."],
    ],
  ),
];
