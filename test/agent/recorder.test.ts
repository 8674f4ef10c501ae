import { expect, onTestFinished, test, vi } from "vitest";
import { Recorder } from "../../src/agent/recorder.js";
import { newStore, open } from "../support/stores.js";

test("a process drops a conversation's history after an hour without use", async () => {
  const custody = await open(newStore("sqlite"));
  const conversation = { id: "c-1", scope: "acme" };
  const now = vi.spyOn(performance, "now").mockReturnValue(1);
  onTestFinished(() => now.mockRestore());
  const recorderAt = (minutes) => {
    now.mockReturnValue(1 + minutes * 60_000);
    return Recorder.of(custody, conversation);
  };
  const first = recorderAt(0);
  expect(recorderAt(50)).toBe(first);
  expect(recorderAt(100)).toBe(first);
  expect(recorderAt(161)).not.toBe(first);
});
