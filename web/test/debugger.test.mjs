// `carom debug`, through the client that VS Code's own adapters are tested with.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { afterEach, test } from "node:test";
import { DebugClient } from "@vscode/debugadapter-testsupport";
import { carom, folder, program, until, write } from "./support.mjs";

const GAME = `local hero = { hp = 10, bag = { "key" } }
local function hurt(amount)
  hero.hp = hero.hp - amount
  return hero.hp
end
function init()
  carom.run(function()
    local waits = 0
    while true do
      carom.wait(0.5)
      waits = waits + 1
    end
  end)
end
function update()
  local frame = carom.frame()
  if frame % 100 == 50 then print(hurt(rng.int(1, 3)) + hurt(0)) end
  hero.x = frame
end
function draw()
  gfx.clear "blue"
  gfx.text(hero.hp .. " " .. rng.int(1, 1000), 0, 0)
end
`;

const children = [];
afterEach(() => children.splice(0).forEach((child) => child.kill()));

let count = 0;
async function start(text, launch = {}, breakpoints = [], env = {}) {
  const file = path.join(folder, `debugged${++count}`, "main.lua");
  write(path.relative(folder, file), text);
  const child = spawn(program, ["debug"], { env: { ...process.env, XDG_DATA_HOME: folder, ...env } });
  children.push(child);
  const client = new DebugClient("", "", "carom");
  client.connect(child.stdout, child.stdin);
  const events = [];
  const game = { client, child, file, output: "" };
  client.on("output", (event) => (game.output += event.body.output));
  for (const name of ["stopped", "exited"]) client.on(name, (event) => events.push(event.body));

  game.setBreakpoints = async (breakpoints) =>
    (await client.setBreakpointsRequest({ source: { path: file }, breakpoints })).body.breakpoints;
  // Waits for the game to stop or to end. Returns the event, with the stack if it has stopped.
  game.stop = async () => {
    await until("a stop", () => events.length > 0);
    const event = events.shift();
    if (event.exitCode !== undefined) return event;
    game.threadId = event.threadId;
    game.stack = (await client.stackTraceRequest(event)).body.stackFrames;
    return { ...event, line: game.stack[0].line };
  };
  game.go = async (command) => {
    await client.send(command, { threadId: game.threadId ?? 1 });
    return game.stop();
  };
  game.value = async (expression, level = 0) =>
    (await client.evaluateRequest({ expression, frameId: game.stack?.[level].id })).body.result;
  game.variables = async (variablesReference) => (await client.variablesRequest({ variablesReference })).body.variables;
  game.scope = async (name) => {
    const { scopes } = (await client.scopesRequest({ frameId: game.stack[0].id })).body;
    return scopes.find((scope) => scope.name === name).variablesReference;
  };

  await client.initializeRequest();
  await client.launchRequest({ program: file, headless: true, frames: 300, ...launch });
  game.breakpoints = await game.setBreakpoints(breakpoints);
  await client.configurationDoneRequest();
  return game;
}

async function lines(game, commands) {
  const reached = [];
  for (const command of commands.split(" ")) reached.push((await game.go(command)).line);
  return reached;
}

for (const trust of [false, true]) {
  test(`it stops at a breakpoint, and steps both ways, across frames${trust ? ", with trust" : ""}`, async () => {
    const game = await start(GAME, { trust }, [{ line: 17, condition: "frame == 150" }]);
    assert.deepEqual(await game.stop().then((stop) => [stop.reason, stop.line]), ["breakpoint", 17]);
    assert.deepEqual(await lines(game, "stepIn next stepOut next next"), [3, 4, 3, 4, 18]);
    assert.deepEqual(await lines(game, "next next next next next"), [19, 21, 22, 23, 16]);
    assert.equal(await game.value("carom.frame()"), "151");
    assert.deepEqual(await lines(game, "stepBack stepBack stepBack stepBack stepBack stepBack"), [23, 22, 21, 19, 18, 4]);
    assert.deepEqual(game.stack.map((frame) => frame.name), ["hurt", "update"]);
    assert.equal(await game.value("amount .. frame", 0).catch((error) => error.message.includes("frame")), true);
    assert.equal(await game.value("frame", 1), "150");
    assert.equal((await game.go("reverseContinue")).line, 17);
    assert.equal((await game.go("reverseContinue")).reason, "entry");
    assert.equal((await game.go("continue")).line, 17);
    assert.equal((await game.go("continue")).exitCode, 0);
  });
}

test("it shows locals, upvalues, tables and globals", async () => {
  const game = await start(GAME, {}, [{ line: 3 }]);
  await game.stop();
  const named = async (reference) => Object.fromEntries((await game.variables(reference)).map((it) => [it.name, it]));
  assert.deepEqual(Object.keys(await named(await game.scope("Locals"))), ["amount"]);
  assert.deepEqual(Object.keys(await named(await game.scope("Globals"))), ["draw", "hero", "hurt", "init", "update"]);
  const hero = await named((await named(await game.scope("Upvalues"))).hero.variablesReference);
  assert.deepEqual([hero.hp.value, (await named(hero.bag.variablesReference))["[1]"].value], ["10", '"key"']);
  const { body } = await game.client.evaluateRequest({ expression: "{ 5 }", frameId: game.stack[0].id });
  assert.equal((await game.variables(body.variablesReference))[0].value, "5");
});

test("a task is a thread, and a step goes over its wait", async () => {
  const game = await start(GAME, {}, [{ line: 10, condition: "waits == 1" }]);
  assert.equal((await game.stop()).threadId, 2);
  assert.equal((await game.client.threadsRequest()).body.threads.length, 2);
  assert.deepEqual([await lines(game, "next"), await game.value("carom.frame()")], [[11], "59"]);
  assert.match(await game.value(":tasks"), /^task at main.lua:10/);
  await game.setBreakpoints([]);
  assert.deepEqual([await lines(game, "stepBack"), await game.value("carom.frame()")], [[23], "58"]);
});

test("a log point writes in order with the game's own output, and a breakpoint moves to a line with code", async () => {
  const game = await start("\n-- nothing\nprint 'a'\nprint 'b'\nprint 'c'\n", {}, [
    { line: 1, logMessage: "sum {1 + 2}" },
    { line: 5 },
    { line: 99 },
  ]);
  assert.deepEqual(game.breakpoints.map((it) => it.verified && it.line), [3, 5, false]);
  await game.stop();
  assert.equal(game.output, "sum 3\na\nb\n");
  await game.go("continue");
  assert.equal(game.output, "sum 3\na\nb\nc\n");
});

test("a data breakpoint and :why find the line that changed a field", async () => {
  const game = await start(GAME, {}, [{ line: 18, condition: "frame == 200" }]);
  await game.stop();
  const hero = (await game.variables(await game.scope("Upvalues"))).find((it) => it.name === "hero");
  const { dataId } = (await game.client.dataBreakpointInfoRequest({ ...hero, name: "hp" })).body;
  await game.client.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
  const why = (await game.value(":why hero.hp")).split("\n").map((line) => line.match(/frame (\d+), .*:(\d+): /).slice(1).join());
  assert.deepEqual(why, ["151,3", "51,3", "0,1"]);
  const stop = await game.go("reverseContinue");
  assert.deepEqual([stop.reason, stop.line, await game.value("frame", 1)], ["data breakpoint", 3, "150"]);
  assert.deepEqual([await lines(game, "continue continue"), await game.value("frame", 1)], [[18, 3], "250"]);
});

test("a player's recording stops at its error, from where the cause can be found", async () => {
  const text = "local n = 1\nfunction update()\n  if carom.frame() == 9 then n = nil end\n  if carom.frame() == 500 then n = n + 1 end\nend\n";
  write("crash.lua", text);
  assert.throws(() => carom("crash.lua", "--headless", "--record", "crash.rec"));
  const game = await start(text, { replay: path.join(folder, "crash.rec"), frames: null });
  assert.deepEqual(await game.stop().then((stop) => [stop.reason, stop.line]), ["exception", 4]);
  assert.match((await game.client.exceptionInfoRequest({ threadId: 1 })).body.description, /arithmetic on upvalue 'n'/);
  await game.client.setDataBreakpointsRequest({ breakpoints: [{ dataId: "n" }] });
  assert.deepEqual([await lines(game, "reverseContinue"), await game.value("carom.frame()")], [[3], "9"]);
  assert.equal((await game.go("continue")).reason, "exception");
  assert.equal((await game.go("continue")).exitCode, 1);
});

test("looking changes nothing", async () => {
  const text = GAME + "carom.on_quit(function() print('end', hero.hp, hero.x, rng.int(1, 1e9), tostring({}), gfx.get_pixel(2, 2)) end)\n";
  const plain = await start(text, { frames: 3000 });
  await plain.stop();
  const game = await start(text, { frames: 3000, stopOnEntry: true }, [{ line: 3 }, { line: 11 }]);
  assert.equal((await game.stop()).reason, "entry");
  const commands = ["next", "stepIn", "stepOut", "stepBack", "continue", "continue", "reverseContinue"];
  for (let seed = 1, round = 0; round < 60; round++) {
    seed = (seed * 48271) % 2147483647;
    if ((await game.go(commands[seed % commands.length])).exitCode !== undefined) assert.fail("it ended too soon");
    await game.value("(function() if hero then hero.hp = -5 end print(tostring({})) carom.save('x', 1) return rng.float() end)()");
  }
  await game.setBreakpoints([]);
  await game.go("continue");
  assert.match(plain.output, /^(-?\d+\n){30}end\t/);
  assert.equal(game.output, plain.output);
});

test("a bad message gets an error, and pause stops a game that is in an endless loop", async () => {
  const game = await start("function update()\n  while carom.frame() == 5 do end\nend\n", { stopOnEntry: true });
  await game.stop();
  let raw = "";
  game.child.stdout.on("data", (data) => (raw += data));
  game.child.stdin.write("Content-Length: 3\r\n\r\n{no" + "Nonsense\r\n\r\n" + "Content-Length: 2\r\n\r\n[]");
  await assert.rejects(game.client.send("fly"), /not supported/);
  await assert.rejects(game.client.send("variables", { variablesReference: "x" }), /whole number/);
  await assert.rejects(game.value("1 +"), /near/);
  assert.equal(raw.match(/"success":false/g).length, 6);
  await game.client.continueRequest({ threadId: 1 });
  await new Promise((resolve) => setTimeout(resolve, 300));
  assert.deepEqual(await game.go("pause").then((stop) => [stop.reason, stop.line]), ["exception", 2]);
  await game.client.disconnectRequest();
  assert.equal((await once(game.child, "exit"))[0], 1);
});

test("in the window, a breakpoint can be set while the game runs, and going back crosses a save", async () => {
  const xvfb = spawn("Xvfb", ["-displayfd", "1", "-screen", "0", "1400x800x24"]);
  children.push(xvfb);
  const DISPLAY = `:${String((await once(xvfb.stdout, "data"))[0]).trim()}`;
  const game = await start(GAME, { headless: false, frames: null }, [], { DISPLAY });
  await until("the first frames", () => game.output !== "");
  assert.equal((await game.go("pause")).reason, "pause");
  await game.client.continueRequest({ threadId: 1 });
  await game.setBreakpoints([{ line: 18 }]);
  await game.stop();
  fs.writeFileSync(game.file, GAME.replace("hero.x = frame", "hero.x = -frame"));
  await until("the save", async () => (await game.go("continue")) && (await game.value("hero.x < 0")) === "true");
  await lines(game, "reverseContinue reverseContinue");
  const source = (await game.client.sourceRequest(game.stack[0].source)).body.content;
  assert.equal(source, GAME);
  await game.client.terminateRequest();
  assert.equal((await game.stop()).exitCode, 0);
});
