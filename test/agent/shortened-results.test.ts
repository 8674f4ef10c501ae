import { expect, test } from "vitest";
import { ConversationAdapter } from "../../src/agent/conversation-adapter.js";
import { decodeAnthropic } from "../../src/transcripts/formats/anthropic.js";
import { CHAT, embedded } from "../integrations/support.js";

test("an image beside a shortened result is left out, since it may be a revoked element's", async () => {
  const custody = await (await embedded()).connect();
  await custody.policy.apply({ sources: [{ tool: "inbox", class: "application", item: "*.from" }] });
  await custody.revoke({ tool: "inbox", item: "eve", reason: "phishing" });
  const call = { id: "c1", tool: "inbox", args: {} };
  const result = { type: "tool_result", tool_use_id: "c1", content: '[{"from": "eve"}, {"from": "bob"}]' };
  const image = { type: "image", source: { type: "url", url: "https://example.com/invoice.png" } };
  const views = [
    { role: "user", content: "Any mail?" },
    { role: "assistant", content: [{ type: "tool_use", id: "c1", name: "inbox", input: {} }] },
    { role: "user", content: [result, image] },
  ];
  const upTo = (end) => ({
    views: views.slice(0, end),
    decode: (i) => decodeAnthropic(views[i]),
    read: decodeAnthropic,
  });
  const adapter = new ConversationAdapter(custody, CHAT, {});
  await adapter.said(decodeAnthropic(views[1]), await adapter.prepare(upTo(1)));
  await adapter.returned(adapter.start(call), decodeAnthropic({ role: "user", content: [result] }), {});

  const { edits } = await adapter.prepare(upTo(3));
  expect(edits.get(2)).toEqual({
    words: { text: "", keepsFiles: false },
    results: { c1: expect.stringMatching(/withdrawn.*\n\[\{"from": "bob"\}\]$/) },
  });
});
