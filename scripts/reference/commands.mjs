import { code, codes, linkTo, SharedRows, table } from "./markdown.mjs";

/** Help texts are plain, and Markdown would take some of their characters for emphasis or mathematics. */
const prose = (text) =>
  text.replace(/(?<=^|\s)(--[a-z-]+|\$[A-Z_]+|\S*\*[^\s,;)]*)/g, code).replace(/^./, (first) => first.toUpperCase());

const withSubcommands = (command) => [command, ...command.commands.flatMap(withSubcommands)];

const pathOf = (command) => (command.parent.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name());

function optionRow({ flags, description, argChoices, defaultValue }) {
  const choices = argChoices && `One of ${codes(argChoices)}`;
  const usual = typeof defaultValue === "string" && `Default: "${defaultValue}"`;
  return [code(flags), `${[prose(description), choices, usual].filter(Boolean).join(". ")}.`.replace(/\."\.$/, '."')];
}

function usageOf(command) {
  const args = command.registeredArguments.map((argument) => {
    const name = argument.name() + (argument.variadic ? "..." : "");
    return argument.required ? `<${name}>` : `[${name}]`;
  });
  const needed = command.options.filter(({ mandatory }) => mandatory).map(({ flags }) => flags);
  return ["custody", pathOf(command), ...args, ...needed].join(" ");
}

export function commandsPage({ program }) {
  const runnable = program.commands.flatMap(withSubcommands).filter(({ commands }) => commands.length === 0);
  const isCommon = ({ flags }) => runnable.every(({ options }) => options.some((option) => option.flags === flags));
  const sharedRows = new SharedRows();
  const section = (command) => {
    const heading = `${command.parent === program ? "##" : "###"} ${pathOf(command)}`;
    if (command.commands.length > 0) return [heading, `${prose(command.description())}.`];
    const rows = command.options
      .filter((option) => !isCommon(option))
      .toSorted((a, b) => b.mandatory - a.mandatory)
      .map(optionRow);
    const { own, shared } = sharedRows.split(pathOf(command), rows);
    return [
      heading,
      code(usageOf(command)),
      `${prose(command.description())}.`,
      table(["Option", "Meaning"], own),
      shared,
    ];
  };
  const groups = [...new Set(program.commands.map((command) => command.helpGroup()))].map((group) => [
    group.replace(":", ""),
    program.commands
      .filter((command) => command.helpGroup() === group)
      .map((command) => linkTo(command.name()))
      .join(", "),
  ]);
  return [
    "# Commands",
    "Every command and option of `custody`, as `--help` gives them. [Command line](cli.md) has an example, the exit codes, and the rules that all commands follow.",
    table(["Group", "Commands"], groups),
    "Every command takes these options:",
    table(["Option", "Meaning"], runnable[0].options.filter(isCommon).map(optionRow)),
    ...program.commands.flatMap(withSubcommands).flatMap(section),
  ];
}
