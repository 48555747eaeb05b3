// Times the debugger in the platformer, after ten minutes of play: node web/test/debugger-speed.mjs

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import { folder, program, root, write } from "./support.mjs";

const FRAMES = 36_000;
const IDLE_FRAMES = 3000;
const game = path.join(root, "scripts/platformer/main.lua");

// The hero runs to and fro and jumps, and then stands still. docs/formats.md has the tags.
function recording() {
  const [LEFT, RIGHT, JUMP] = [0, 3, 25];
  const bytes = [...Buffer.from("CAROMREC"), 3, ...new Array(29).fill(0)];
  for (let frame = 0; frame < FRAMES; frame++) {
    const isPlaying = frame < FRAMES - IDLE_FRAMES;
    const held = { [LEFT]: frame % 120 < 50, [RIGHT]: frame % 120 >= 50, [JUMP]: frame % 40 < 20 };
    for (const [key, isHeld] of frame % 10 === 0 ? Object.entries(held) : []) bytes.push(isHeld && isPlaying ? 5 : 4, +key);
    bytes.push(2);
  }
  return Buffer.from([...bytes, 14]);
}

async function timed(work) {
  const start = performance.now();
  await work();
  return Math.round(performance.now() - start);
}

write("play.rec", recording());
const child = spawn(program, ["debug"]);
const client = new DebugClient("", "", "carom");
client.connect(child.stdout, child.stdin);
const untilStopped = (command) => Promise.all([once(client, "stopped"), client.send(command, { threadId: 1 })]);
const line = fs.readFileSync(game, "utf8").split("\n").indexOf("function update(dt)") + 2;
await client.initializeRequest();
await client.launchRequest({ program: game, headless: true, replay: path.join(folder, "play.rec") });
const breakpoints = [{ line, condition: `carom.frame() == ${FRAMES - 10}` }];
await client.setBreakpointsRequest({ source: { path: game }, breakpoints });

const playing = await timed(() => untilStopped("configurationDone"));
console.log(`A frame with a conditional breakpoint: ${(playing / FRAMES).toFixed(2)} ms`);
const steps = [];
for (let step = 0; step < 21; step++) steps.push(await timed(() => untilStopped("stepBack")));
steps.sort((a, b) => a - b);
console.log(`A step back: ${steps[10]} ms, and at worst ${steps[20]} ms`);
const why = async () => console.log((await client.evaluateRequest({ expression: ":why hero.facing" })).body.result);
console.log(`:why, for changes of 50 seconds ago: ${await timed(why)} ms`);
child.kill();
