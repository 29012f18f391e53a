// The bar's layout, which needs no client: `node --test tests/client/bar.test.mjs`.
import assert from "node:assert/strict";
import { test } from "node:test";
import { barLines } from "../../plugin/hooks/bar.mjs";

const now = new Date(2027, 0, 5, 14, 27).getTime();
const bar = {
  tokens: 140_000,
  parts: [
    { label: "setup", color: "blue", tokens: 20_000 },
    { label: "files", color: "green", tokens: 70_000 },
    { label: "output", color: "magenta", tokens: 40_000 },
    { label: "chat", color: "cyan", tokens: 10_000 },
  ],
  window: 200_000,
  compactsAt: 167_000,
  cachedUntil: now + 300_000,
  coldNote: "It is cold.",
};
const quotas = [
  { kind: "five_hour", percentUsed: 42.4 },
  { kind: "seven_day", percentUsed: 85, resetsAt: new Date(2027, 0, 8, 9).toISOString() },
];

/** @param {number} columns */
function shown(columns, at = now) {
  const lines = barLines(bar, { tokens: 146_000, quotas, now: at }, columns);
  return lines.map((line) => line.map((span) => span.text).join(""));
}

test("a wide bar says everything, and a narrow one what matters most", () => {
  assert.deepEqual(shown(115), [
    "Context 73% of 200k ███████████████████░░░░░░ ■ setup 20k ■ files 70k ■ output 40k ■ chat 10k ■ recent 6k",
    "Compacts in 21k tokens · cache warm until 14:32 · 5-hour quota 42% used · weekly quota 85% used, resets Fri 09:00",
  ]);
  assert.deepEqual(shown(75), [
    "Context 73% of 200k █████████████░░░░ ■ setup 20k ■ files 70k ■ output 40k",
    "Compacts in 21k tokens · cache warm · 5-hour quota 42% · weekly quota 85%",
  ]);
  assert.deepEqual(shown(35), ["Context 73% of 200k ██████░░", "Compacts in 21k · weekly quota 85%"]);
});

test("it fits any width", () => {
  for (let columns = 11; columns <= 300; columns++) {
    for (const line of shown(columns)) {
      assert.ok(line.length <= columns, `${columns}: ${line}`);
    }
  }
});

test("the price is named only while the cache is cold", () => {
  assert.equal(shown(115, now + 299_999).length, 2);
  const [, facts, note] = shown(115, now + 300_000);
  assert.match(facts, /cache cold/);
  assert.equal(note, "It is cold.");
});
