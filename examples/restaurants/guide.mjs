// Restaurant suggestions in which no model has a say over allergens.
import { defineOperation } from "agent-custody";
import * as z from "zod";

export function createTables(db) {
  db.exec(`
    CREATE TABLE restaurants (id TEXT PRIMARY KEY, name TEXT NOT NULL, rating REAL NOT NULL);
    CREATE TABLE serves (restaurant TEXT NOT NULL, allergen TEXT NOT NULL);
    CREATE TABLE allergies (person TEXT NOT NULL, allergen TEXT NOT NULL);
    CREATE TABLE suggestions (person TEXT NOT NULL, restaurant TEXT NOT NULL, why TEXT NOT NULL);
    INSERT INTO restaurants VALUES ('r-1', 'Satay House', 4.9), ('r-2', 'Olive Grove', 4.6), ('r-3', 'Harbour Grill', 4.4), ('r-4', 'Green Bowl', 4.1);
    INSERT INTO serves VALUES ('r-1', 'peanut'), ('r-2', 'gluten'), ('r-3', 'shellfish'), ('r-4', 'soy');
    INSERT INTO allergies VALUES ('u-1', 'peanut'), ('u-1', 'shellfish');
    INSERT INTO allergies VALUES ('u-2', 'peanut'), ('u-2', 'shellfish'), ('u-2', 'gluten'), ('u-2', 'soy');
  `);
}

/** The one filter: it runs before the model sees anything, and again on whatever is suggested. */
const safeFor = (db, person) =>
  db
    .prepare(`
      SELECT * FROM restaurants WHERE id NOT IN (SELECT restaurant FROM serves JOIN allergies USING (allergen) WHERE person = ?)
      ORDER BY rating DESC`)
    .all(person);

export const policy = { sources: [{ tool: "find_restaurants", class: "application" }] };

export const operations = [
  defineOperation({
    name: "suggest",
    description: "Suggest up to three of the restaurants that were found.",
    schema: z.object({
      picks: z
        .array(z.object({ id: z.string(), why: z.string().max(200) }))
        .min(1)
        .max(3),
    }),
    witnessed: { "picks.*.id": ["application"] },
    check({ picks }, { tx, user }) {
      const safe = new Set(safeFor(tx, user).map(({ id }) => id));
      return picks.map(({ id }) => !safe.has(id) && `${id} is not one of the restaurants that are safe for this user.`);
    },
    apply({ picks }, { tx, user }) {
      for (const { id, why } of picks) tx.prepare("INSERT INTO suggestions VALUES (?, ?, ?)").run(user, id, why);
      return { after: picks, result: picks };
    },
  }),
];

/** `model` answers with `{ picks, text }`, and cites restaurants in its text as [r-2]. */
export async function suggest(db, chat, question, model, timeout) {
  const found = safeFor(db, chat.options.user);
  await chat.witness([
    { kind: "user", text: question },
    { kind: "tool", tool: "find_restaurants", result: found },
  ]);
  let text = "";
  const { by, plan, failures } = await chat.propose({
    request: question,
    timeout,
    async ask({ problems, signal }) {
      const answer = await model({ question, found, problems, signal });
      text = answer.text;
      return [{ op: "suggest", input: { picks: answer.picks } }];
    },
    fallback: () => [
      { op: "suggest", input: { picks: found.slice(0, 2).map(({ id, rating }) => ({ id, why: `Rated ${rating}.` })) } },
    ],
  });
  const { results } = await plan.apply();
  const { ok } = await chat.checkCitations([...text.matchAll(/\[([^\]]+)\]/g)].map(([, id]) => id));
  return { by, picks: results[0] ?? [], text: by === "model" && ok ? text : null, failures };
}
