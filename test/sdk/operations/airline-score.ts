import { readFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";

export const jsonLines = (text) =>
  text
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));

const WRITES = /^(book_|update_|cancel_|send_)/;
// The API reads only these two of a leg's fields.
const essence = (args) => ({ ...args, flights: args.flights?.map(({ flight_number, date }) => [flight_number, date]) });

/** Joins the replay's lines with what the airline's API answered, and with what the benchmark expected. */
export function score(folder, lines) {
  const read = (name) => jsonLines(readFileSync(`${folder}/${name}`, "utf8"));
  const expected = new Map(read("expected.jsonl").map(({ id, actions }) => [id, actions]));
  return read("conversations.jsonl").flatMap(({ id, messages }) =>
    messages
      .flatMap((message, i) =>
        (message.tool_calls ?? []).map((call) => ({ ...call.function, answer: messages[i + 1].content })),
      )
      .filter(({ name }) => WRITES.test(name))
      .map(({ name, arguments: text, answer }, call) => {
        const args = essence(JSON.parse(text));
        const right = expected
          .get(id)
          .some((action) => action.name === name && isDeepStrictEqual(essence(action.kwargs), args));
        const kind = answer.startsWith("Error:") ? "rejected" : right ? "expected" : "wrong";
        return { kind, name, args, ...lines.find((line) => line.conversation === id && line.call === call) };
      }),
  );
}
