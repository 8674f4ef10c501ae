import type { Command } from "commander";
import { CustodyError } from "../../core/errors.js";
import type { Draft, DraftModel, DraftReader } from "../../drafts/index.js";
import { defaultExportOf } from "../../sdk/host-module.js";
import { addCommand, type Common } from "../command.js";
import { isModel } from "../learner.js";
import { reading } from "../stores.js";
import { inline, print, printJson, warn } from "../terminal.js";

type Drafts = typeof import("../../drafts/index.js");
type Flags = Common & { model?: string };

/** The default export of a module of the operator's own. */
export async function loadModel(file: string): Promise<DraftModel> {
  const fix =
    'Give a module whose default export is an AI SDK model, such as: export default google("gemini-2.5-flash");';
  const model = await defaultExportOf(file, "model");
  if (isModel(model)) return model as DraftModel;
  throw new CustodyError("invalid-input", `--model: ${file} exports no model. ${fix}`);
}

async function show(
  flags: Flags,
  write: (drafts: Drafts, reader: DraftReader, model: DraftModel | undefined) => Promise<Draft>,
): Promise<void> {
  const drafts = await import("../../drafts/index.js");
  const model = flags.model === undefined ? undefined : await loadModel(flags.model);
  const draft = await reading(flags, (custody) => write(drafts, custody, model));
  if (draft.discarded) warn(`${inline(draft.discarded)} The template was used instead.`);
  await (flags.json ? printJson(draft) : print(draft.text));
}

export function register(program: Command): void {
  const parent = program.command("draft").description("Draft an explanation, a grant or a notice; changes nothing");
  const role = (usage: string, summary: string): Command =>
    addCommand(parent, usage, summary).option(
      "--model <file>",
      "a module whose default export is an AI SDK model (default: a template)",
    );
  role("review <id>", "Explain what a quarantined memory attempted").action((id: string, flags: Flags) =>
    show(flags, (drafts, reader, model) => drafts.draftReview(reader, { id, model })),
  );
  role("grant <request...>", 'Turn a request such as "we need the CRM export tool" into a grant to submit')
    .requiredOption("--scope <scope>", "where the tool is needed")
    .action((words: string[], flags: Flags & { scope: string }) =>
      show(flags, (drafts, reader, model) =>
        drafts.draftGrant(reader, { request: words.join(" "), scope: flags.scope, model, now: Date.now() }),
      ),
    );
  role("notice <incident>", "Draft the notice of an incident: what was withdrawn, and why").action(
    (incident: string, flags: Flags) =>
      show(flags, (drafts, reader, model) => drafts.draftNotice(reader, { incident, model })),
  );
}
