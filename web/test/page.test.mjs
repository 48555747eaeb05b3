// Packed pages in a real browser.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { chromiumOnly, open } from "./browser.mjs";
import { GAMES, folder, isFirefox, pack, packSource, root, until, write } from "./support.mjs";
import { carom as command } from "./support.mjs";

// Catches what the page offers as a download.
function catchDownloads() {
  HTMLAnchorElement.prototype.click = async function () {
    window.offered = [this.download, [...new Uint8Array(await (await fetch(this.href)).arrayBuffer())]];
  };
}

async function takeDownload(page) {
  await until("a download", () => page.evaluate(() => window.offered));
  const [name, bytes] = await page.evaluate(() => window.offered);
  write(name, Buffer.from(bytes));
  return name;
}

test("random programs and library calls print the same as on the desktop", async () => {
  const game = path.join(root, "runtime-tests/fixtures/random");
  const page = await open(`${pack(game)}?manual&seed=3`, () => {
    window.printed = [];
    console.log = (line) => window.printed.push(line);
  });
  await page.step(300);
  const expected = command(game, "--headless", "--frames", "300", "--seed", "3").trimEnd().split("\n");
  assert.ok(expected.length >= 3300);
  assert.deepEqual(await page.evaluate(() => window.printed.join("\n").split("\n")), expected);
});

for (const name of GAMES) {
  test(`${name} plays with real keys and clicks, and its recording replays on the desktop`, async () => {
    const game = path.join(root, "scripts", name);
    const address = pack(game);
    assert.ok(fs.statSync(new URL(address)).size < 4_500_000);
    const page = await open(`${address}?manual&seed=7`, catchDownloads);
    for (const key of [" ", "ArrowRight", "ArrowUp", "ArrowLeft", " ", "ArrowRight"]) {
      await page.keyboard.down(key);
      await page.mouse.move(100 + 9 * key.length, 560);
      await page.mouse.down();
      await page.step(40);
      await page.mouse.up();
      await page.keyboard.up(key);
      await page.step(20);
    }
    await page.keyboard.press("F10");
    const recording = await takeDownload(page);
    const checksum = await page.evaluate(() => carom.checksum());
    command(game, "--headless", "--replay", recording, "--verify");
    const load = `sim.load([[${game}]], { replay = [[${recording}]] })`;
    write("same_test.lua", `it("a", function() local game = ${load} game:finish() print(game:checksum()) end)`);
    assert.match(command("test", "same_test.lua", "--allow", game), new RegExp(checksum));
    assert.deepEqual(page.lines, []);
    await page.screenshot({ path: path.join(root, `target/web/${path.parse(name).name}.png`) });
  });
}

const echo = packSource(
  "echo",
  `carom.config { width = 100, height = 50, title = "</title><script>alert(1)</script> & co" }
  local names = "w space left left_shift right_ctrl numpad_7 7 apostrophe f3 mouse_left mouse_right pad2_a pad2_left_trigger"
  function update()
    for name in names:gmatch "%S+" do
      if input.pressed(name) then print(name .. (name:find "mouse" and " " .. tostring(input.mouse()) or "")) end
      if input.released(name) then print("no " .. name) end
    end
    if input.text() ~= "" then print("typed " .. input.text()) end
    if input.wheel() ~= 0 then print("wheel " .. input.wheel()) end
    if input.stick "left".y ~= 0 then print("stick " .. input.stick "left".y) end
    if carom.frame() % 60 == 0 then print "tick" end
  end`,
);

test("keys go by their place, text by the layout, and the mouse by the game's pixels", async () => {
  const page = await open(`${echo}?manual`);
  assert.equal(await page.title(), "</title><script>alert(1)</script> & co");
  for (const key of ["KeyW", "Digit7", "'", "ArrowLeft", "ShiftLeft", "ControlRight", "F3"]) {
    await page.keyboard.press(key);
  }
  await page.keyboard.type("é");
  await page.mouse.click(13 * 10 + 6, 45 + 13 * 20 + 6, { button: "right" });
  await page.step(1);
  const pressed = "w|left|left_shift|right_ctrl|7|apostrophe|f3|mouse_right (10, 20)|typed w7'é|tick";
  await page.heard("tick");
  assert.equal(page.lines.filter((line) => !line.startsWith("no ")).join("|"), pressed);
  await page.mouse.wheel({ deltaY: -100 });
  await until("the wheel", async () => (await page.step(1), page.lines.some((line) => /^wheel \d/.test(line))));
});

test("the picture is scaled by a whole number of the screen's pixels, and F11 fills the screen", chromiumOnly, async () => {
  const page = await open(echo);
  await page.setViewport({ width: 500, height: 300, deviceScaleFactor: 1.5 });
  const place = () => page.$eval("canvas", (it) => ["x", "y", "width"].map((side) => it.getBoundingClientRect()[side]));
  await until("seven times", async () => (await place()).map((side) => Math.round(side * 1.5)).join() === "25,50,700");
  await page.keyboard.press("F11");
  await until("fullscreen", () => page.evaluate(() => document.fullscreenElement !== null));
});

test("the first finger is the mouse", chromiumOnly, async () => {
  const page = await open(echo);
  await page.touchscreen.tap(13 * 30 + 6, 45 + 13 * 5 + 6);
  await page.heard("mouse_left (30, 5)");
  await page.heard("no mouse_left");
});

test("pads come and go", async () => {
  const page = await open(`${echo}?manual`, () => (navigator.getGamepads = () => window.pads ?? []));
  await page.evaluate(() => {
    const buttons = (...down) => Array.from({ length: 17 }, (_, i) => ({ value: Number(down.includes(i)) }));
    const second = { index: 5, connected: true, buttons: buttons(0, 6), axes: [0, -1, 0, 0] };
    window.pads = [null, { index: 1, connected: true, buttons: buttons(), axes: [0.1, 0.1] }, second];
    carom.step(1);
    window.pads.pop();
    carom.step(1);
  });
  await page.heard("no pad2_left_trigger");
  assert.equal(page.lines.join("|"), "pad2_a|pad2_left_trigger|stick -1|tick|no pad2_a|no pad2_left_trigger");
});

test("a pad of another layout has one stick, and a button that is held as the focus goes is not pressed again", async () => {
  const page = await open(`${echo}?manual`, () => (navigator.getGamepads = () => window.pads ?? []));
  await page.evaluate(() => {
    const buttons = Array.from({ length: 9 }, (_, i) => ({ value: Number(i === 0 || i === 6) }));
    const standard = { index: 1, connected: true, mapping: "standard", buttons: [], axes: [] };
    window.pads = [{ index: 0, connected: true, mapping: "", buttons, axes: [0, 0, -1, -1] }, standard];
    carom.step(1);
    dispatchEvent(new Event("blur"));
    carom.step(3);
  });
  await page.heard("no pad2_a");
  assert.deepEqual(page.lines.filter((line) => line.includes("pad")), ["pad2_a", "no pad2_a"]);
});

test("a frame asks for a click, and has no focus before it", async () => {
  const game = packSource("asking", `function update() if was ~= carom.focused() then was = carom.focused() print(was) end end`);
  const page = await open(write("around.html", `<iframe src="${game}" width="640" height="360"></iframe>`));
  await page.heard("false");
  await page.frames()[1].waitForSelector("#prompt", { visible: true });
  await page.mouse.click(100, 100);
  await page.heard("true");
  await page.frames()[1].waitForSelector("#prompt", { hidden: true });
});

test("the error screen can start the game again", async () => {
  const page = await open(packSource("failing", `print "started" function update() error "no" end`));
  await page.waitForSelector("#restart", { visible: true });
  await page.click("#restart");
  await until("a second start", () => page.lines.filter((line) => line === "started").length === 2);
});

test("a hidden tab pauses, and releases the keys", chromiumOnly, async () => {
  const page = await open(echo);
  await page.keyboard.down("KeyW");
  await page.heard("w");
  await open("about:blank");
  await until("hiding", () => page.evaluate(() => document.hidden));
  const count = page.lines.length;
  await new Promise((resolve) => setTimeout(resolve, 1500));
  assert.equal(page.lines.length, count);
  await page.bringToFront();
  await page.heard("no w");
});

test("in a frame that has no storage, it plays, says so, and does not scroll the page around it", async () => {
  const game = packSource("framed", `carom.save("a", 1) function update() if input.pressed "down" then print(carom.load "a") end end`);
  const frame = `<iframe sandbox="allow-scripts" src="${game}" width="640" height="360"></iframe>`;
  const page = await open(write("outer.html", `<body style="height: 5000px">${frame}`));
  await until("the message", () => page.lines.some((line) => line.includes("refused this page its storage")));
  await page.mouse.click(100, 100);
  for (const key of [" ", "PageDown", "End", "ArrowDown"]) await page.keyboard.press(key, { delay: 50 });
  await page.heard("1");
  await new Promise((resolve) => setTimeout(resolve, 300));
  assert.equal(await page.evaluate(() => scrollY), 0);
});

test("sound begins at the first key, music loops without a click, and its queue seldom runs dry", async (context) => {
  const wave = Buffer.alloc(44 + 2 * 4800);
  wave.write("RIFF\xa4\x25\0\0WAVEfmt \x10\0\0\0\x01\0\x01\0\x80\xbb\0\0\0\x77\x01\0\x02\0\x10\0data\x80\x25\0\0", "latin1");
  for (let i = 0; i < 4800; i++) wave.writeInt16LE(Math.round(16000 * Math.sin((i * Math.PI) / 50)), 44 + 2 * i);
  write("hum/hum.wav", wave);
  const page = await open(packSource("hum", `audio.music "hum.wav" function update() end`), () => {
    window.blocks = [];
    const start = AudioBufferSourceNode.prototype.start;
    AudioBufferSourceNode.prototype.start = function (when) {
      window.blocks.push([Math.round(when * 48000), [...this.buffer.getChannelData(0)]]);
      window.meter ??= new AnalyserNode(this.context);
      this.connect(window.meter);
      start.call(this, when);
    };
  });
  assert.equal(await page.evaluate(() => window.blocks.length), 0);
  await page.keyboard.press("KeyA");
  if (isFirefox && !(await page.evaluate(() => new AudioContext().state === "running"))) {
    return context.skip("Firefox has no sound device here");
  }
  const loudness = () => {
    const samples = new Float32Array(2048);
    window.meter?.getFloatTimeDomainData(samples);
    return Math.max(...samples);
  };
  await until("the sound", async () => (await page.evaluate(loudness)) > 0.2);
  await until("a second of it", () => page.evaluate(() => window.blocks.flatMap((block) => block[1]).length > 60000));
  const blocks = await page.evaluate(() => window.blocks);
  const samples = blocks.flatMap((block) => block[1]).slice(12000);
  assert.ok(samples.slice(1).every((sample, i) => Math.abs(sample - samples[i]) < 0.04 && (sample || samples[i])));
  // A busy machine may let the queue run dry a few times, after each of which it is longer.
  const gaps = blocks.slice(1).filter(([start], i) => start !== blocks[i][0] + blocks[i][1].length);
  assert.ok(gaps.length < 4, `${gaps.length} gaps in ${blocks.length} blocks`);
});

test("an error is shown as text, and its recording fails the same way on the desktop", async () => {
  write("broken/<b>.lua", `return function() assert(not input.pressed "up", "<img src=x> at " .. math.sin(carom.frame())) end`);
  const page = await open(packSource("broken", `update = require "<b>"`), catchDownloads);
  await page.keyboard.press("ArrowUp");
  await until("the error", () => page.shown("problem"));
  const [message] = (await page.shown("problem")).split("\n");
  assert.match(message, /^<b>\.lua:1: <img src=x> at /);
  await page.screenshot({ path: path.join(root, "target/web/error.png") });
  await page.click("#download");
  const recording = await takeDownload(page);
  assert.throws(
    () => command("broken", "--headless", "--replay", recording),
    (error) => error.stderr.includes(message),
  );
});

for (const [what, source, problem] of [
  ["an endless loop", "while true do pcall(function() while true do end end) end", /main.lua:2: stopped after 5 seconds/],
  ["an endless pattern", `("a"):rep(99):find(("a*"):rep(20) .. "b")`, /main.lua:2: stopped after 5 seconds/],
  ["endless memory", `local t = {} for i = 1, 1e9 do t[i] = ("x"):rep(1e7) .. i end`, /not enough memory/],
  ["endless recursion", "local function f() return (('a'):gsub('a', f)) end f()", /stack overflow/],
  ["the FFI", `require "ffi"`, /main.lua:2: .*--trust/s],
  ["bytecode", `assert(load "\\27Lua")`, /main.lua:2: .*binary/],
  ["a way out", `assert(getfenv(0).io.popen or getfenv(print).os.execute or debug.getupvalue or string.dump)`, /assertion/],
]) {
  test(`${what} is an error on the page`, async () => {
    const page = await open(`${packSource("limit", `function update() local _\n_ = nil; ${source}\nend`)}?manual`);
    await page.step(1);
    assert.match(await page.shown("problem"), problem);
  });
}

test("a page asks for nothing from outside, and says when it is cut short", chromiumOnly, async () => {
  const page = await open("about:blank");
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  await page.goto(echo);
  await page.heard("tick");
  assert.deepEqual(
    requests.filter((address) => !address.startsWith("data:")),
    [echo],
  );
  await page.goto(write("cut.html", fs.readFileSync(path.join(folder, "echo.html")).subarray(0, 1_000_000)));
  await until("the error", async () => /cut short/.test(await page.shown("problem")));
  const share = await page.$eval("progress", (bar) => bar.value);
  assert.ok(share > 0.1 && share < 0.5);
});
