import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import vm from "node:vm";

const Pacer = vm.runInNewContext(`${fs.readFileSync(path.join(import.meta.dirname, "../page/pacer.js"))}\nPacer`);

// The steps for each of a display's frames in ten seconds. Its clock is a millisecond off at times.
function play(refreshRate, rate) {
  const pacer = new Pacer();
  const timeOf = (frame) => Math.round((frame * 1000) / refreshRate + Math.sin(frame * 7));
  return Array.from({ length: Math.round(10 * refreshRate) }, (_, frame) => pacer.stepsAt(timeOf(frame), rate));
}

test("a game keeps its rate on any display", () => {
  for (const refreshRate of [30, 50, 59.94, 60, 75, 120, 144, 240]) {
    for (const rate of [30, 60, 240]) {
      const steps = play(refreshRate, rate).reduce((sum, count) => sum + count);
      assert.ok(Math.abs(steps - 10 * rate) <= 1 + rate / 30, `${steps} steps at ${rate} on ${refreshRate} Hz`);
    }
  }
});

test("on a display of its own rate it takes one step a frame, whatever the jitter", () => {
  assert.deepEqual(new Set(play(60, 60)), new Set([1]));
});

test("after a stall it catches up by four steps, and after a rest by none", () => {
  const pacer = new Pacer();
  pacer.stepsAt(0, 60);
  assert.equal(pacer.stepsAt(5000, 60), 4);
  pacer.rest();
  assert.equal(pacer.stepsAt(9000, 60), 0);
});
