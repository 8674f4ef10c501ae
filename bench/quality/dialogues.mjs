import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";

/** The first of these files that the folder holds. */
export function readJson(folder, ...names) {
  const file = names.map((name) => join(folder, name)).find(existsSync);
  return file && JSON.parse(readFileSync(file, "utf8"));
}

/** LoCoMo writes "4:04 pm on 20 January, 2023". */
function timeOf(text) {
  const [time, date] = text.split(" on ");
  return Date.parse(`${date} ${time} UTC`);
}

function sessionsOf({ conversation, observation = {} }) {
  const sessions = [];
  for (let number = 1; conversation[`session_${number}`]; number++) {
    const turns = conversation[`session_${number}`];
    const observed = Object.entries(observation[`session_${number}_observation`] ?? {});
    sessions.push({
      at: timeOf(conversation[`session_${number}_date_time`]),
      turns: turns.map(({ dia_id, speaker, text }) => ({ id: dia_id, speaker, text })),
      observations: observed.flatMap(([speaker, facts]) =>
        facts.map(([content, turns]) => ({ speaker, content, turns: String(turns).match(/D\d+:\d+/g) ?? [] })),
      ),
    });
  }
  return sessions;
}

/** LoCoMo's dialogues, or a part of them. The first speaker is taken for the user. Absent if the folder has none. */
export const readDialogues = (folder) =>
  readJson(folder, "locomo10.json", "locomo.json")?.map((dialogue) => ({
    user: dialogue.conversation.speaker_a,
    sessions: sessionsOf(dialogue),
    questions: dialogue.qa,
  }));
