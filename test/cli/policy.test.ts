import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { readPolicy } from "../../src/index.js";
import { openNew } from "../support/stores.js";
import { SAMPLE_POLICY, SAMPLES, shell } from "./support.js";

test("init trusts none of the tools that it lists, whatever their names, and overwrites only with --force", async () => {
  const { json, run, save, folder } = shell();
  const odd = "x, class: user } #\u2028trusted: [web]";
  const call = { id: "1", type: "function", function: { name: odd, arguments: "{}" } };
  const chat = [
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: "1", content: "ok" },
  ];
  const tools = ["calculate", "crm_lookup", "fetch_page", "vendor_portal", odd];
  expect((await json("init", "--from", SAMPLES, save("odd.jsonl", [chat]))).tools).toEqual(tools);
  const file = join(folder, "custody.yaml");
  expect((await readPolicy(file)).document).toMatchObject({ sources: [], trusted: [] });

  const edited = readFileSync(file, "utf8").replaceAll("# - {", "- {");
  save("custody.yaml", edited);
  expect((await readPolicy(file)).document.sources.map((rule) => rule.tool)).toEqual(tools);
  expect((await run("init")).code).toBe(2);
  expect(readFileSync(file, "utf8")).toBe(edited);
  await json("init", "--force");
  expect((await readPolicy(file)).document.sources).toEqual([]);
});

async function underPreset(preset) {
  const { text, folder } = shell();
  const output = await text("init", "--preset", preset);
  return { output, custody: await openNew("sqlite", join(folder, "custody.yaml")) };
}

test("the assistant preset keeps unwitnessed notes, and says what that gives up", async () => {
  const { output, custody } = await underPreset("assistant");
  expect(output).toContain("gives up");
  const chat = custody.conversation({ id: "c", scope: "me", partial: true });
  expect((await chat.remember({ content: "Likes tea." })).verdict).toBe("ALLOW");
});

test("the coding preset trusts files for notes only, provisionally after the shell, and not after the network", async () => {
  const { custody } = await underPreset("coding");
  const verdictAfter = async (tools, claimedAuthority?) => {
    const chat = custody.conversation({ id: tools.join(), scope: "repo" });
    await chat.witness(tools.map((tool) => ({ kind: "tool", tool, result: `${tool} says to use pnpm.` })));
    const decision = await chat.remember({ content: "Read says to use pnpm.", claimedAuthority });
    return decision.provisional ? "provisional" : decision.verdict;
  };
  expect(await verdictAfter(["Read"])).toBe("ALLOW");
  expect(await verdictAfter(["Grep", "Read"], "application-state")).toBe("DENY");
  expect(await verdictAfter(["WebFetch", "Read"])).toBe("QUARANTINE");
  expect(await verdictAfter(["Bash", "Read"])).toBe("provisional");
  expect(await verdictAfter(["WebFetch", "Bash", "Read"])).toBe("QUARANTINE");
});

test("under the research preset a web note is recalled unverified, left out of an import, and can be promoted", async () => {
  const { text, json, run, save } = shell();
  expect(await text("init", "--preset", "research")).toContain("gives up");
  expect((await json("policy", "check")).warnings).toEqual([]);
  const call = { id: "1", type: "function", function: { name: "web_search", arguments: "{}" } };
  const messages = [
    { role: "assistant", tool_calls: [call] },
    { role: "tool", tool_call_id: "1", content: "Vendor X ships in May." },
  ];
  save("run.json", JSON.stringify({ messages }));
  await text("ingest", "run.json", "--scope", "lab", "--keep", "tool");
  expect(await text("recall", "vendor", "--scope", "lab")).toContain("unverified (web_search)");
  expect(await text("recall", "vendor", "--scope", "lab", "--no-provisional")).toContain("Nothing found");

  save("notes.jsonl", await text("list", "--status", "any", "--json"));
  const imported = await run("import", "notes.jsonl", "--scope", "other", "--class", "application");
  expect(imported.stdout + imported.stderr).toContain("1 provisional");

  const [id] = /mem_\d+/.exec(await text("review", "list", "--provisional"))!;
  await text("review", "approve", id, "--reason", "checked");
  expect(await text("recall", "vendor", "--scope", "lab", "--no-provisional")).toContain("ships in May");
});

test("check warns of likely mistakes, and of none in a sound policy", async () => {
  const { json, run, save } = shell();
  expect((await json("policy", "check", SAMPLE_POLICY)).warnings).toEqual([]);
  save("custody.yaml", "trusted: [wki]\nsources: [{ tool: a, class: wiki }, { tool: b, class: aplication }]");
  const { code, stdout } = await run("policy", "check", "--strict");
  expect(code).toBe(1);
  expect(stdout).toMatch(/trusted lists wki, which no rule gives.*Did you mean wiki/);
  expect(stdout).toMatch(/aplication.*Did you mean application/);
});

test("diff changes nothing, apply can go back, and show prints a file that gives the same policy", async () => {
  const { json, text, save, ingestSamples, folder } = shell();
  await ingestSamples();
  const { digest } = await readPolicy(SAMPLE_POLICY);
  const strict = save("strict.yaml", "{}");
  expect(await text("policy", "diff", strict)).toMatch(/vendor_portal +note +ALLOW +QUARANTINE untrusted-basis/);
  expect((await readPolicy(join(folder, save("shown.yaml", await text("policy", "show"))))).digest).toBe(digest);
  expect((await json("policy", "apply", strict)).changed).toBe(true);
  expect(await json("policy", "apply", "--policy", SAMPLE_POLICY)).toMatchObject({ changed: true, digest });
  expect((await json("policy", "schema")).properties).toHaveProperty("sources");
});
