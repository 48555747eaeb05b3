// Games on an emulated phone, played with fingers alone.

import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";
import { chromiumOnly, open } from "./browser.mjs";
import { folder, pack, packSource, root, until, write } from "./support.mjs";

const PHONE = { deviceScaleFactor: 3, isMobile: true, hasTouch: true };
const ORIENTATIONS = { upright: { ...PHONE, width: 390, height: 844 }, sideways: { ...PHONE, width: 844, height: 390 } };

// A copy of one of the example games, which also prints an expression after each frame in which that has changed.
function packReporting(name, mainFile, expression) {
  const source = path.join(root, "scripts", name);
  const copy = path.join(folder, "reporting", name);
  fs.cpSync(source, copy, { recursive: true });
  const report = `
    local draw_game, reported = draw, nil
    function draw()
      draw_game()
      local report = ${expression}
      if report ~= reported then print(report) end
      reported = report
    end`;
  write(path.join("reporting", name, mainFile), fs.readFileSync(path.join(source, mainFile), "utf8") + report);
  return pack(copy);
}

async function openOnPhone(address, viewport) {
  const page = await open(`${address}?manual`, undefined, viewport);
  const rectOf = (selector) => page.$eval(selector, (it) => it.getBoundingClientRect().toJSON());
  page.picture = () => rectOf("#picture");
  page.controls = () => page.$$eval("[data-control]", (all) => all.filter((it) => !it.hidden).map((it) => it.dataset.control));
  page.control = async (name) => {
    const { x, y, width, height } = await rectOf(`[data-control="${name}"]`);
    assert.ok(width >= 44 && height >= 44, `${name} is ${width} by ${height}`);
    assert.ok(x >= 0 && y >= 0 && x + width <= viewport.width && y + height <= viewport.height, `${name} is cut off`);
    return [x + width / 2, y + height / 2];
  };
  // The middle of one of the game's pixels, on the page.
  page.at = async (x, y) => {
    const picture = await page.picture();
    const scale = picture.width / (await page.$eval("#picture", (it) => it.width));
    return [picture.x + (x + 0.5) * scale, picture.y + (y + 0.5) * scale];
  };
  // A browser hands over a finger's move with its next picture.
  page.play = async (frames) => {
    await page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));
    await page.step(frames);
  };
  page.press = async (point) => {
    const finger = await page.touchscreen.touchStart(...point);
    await page.play(1);
    await finger.end();
    await page.play(2);
  };
  page.keep = (name) => page.screenshot({ path: path.join(root, `target/web/${name}.png`) });
  await page.play(2);
  return page;
}

const platformer = packReporting("platformer", "main.lua", `hero.vx > 0 and hero.vy < 0 and "runs and jumps" or "waits"`);
const cards = packReporting("twenty_one.lua", "", `columns[3].total > 0 and #deck .. " left" or "new"`);

for (const [orientation, viewport] of Object.entries(ORIENTATIONS)) {
  test(`the platformer is played with two fingers, ${orientation}`, chromiumOnly, async () => {
    const page = await openOnPhone(platformer, viewport);
    await page.play(30);
    const picture = await page.picture();
    assert.ok(picture.width >= 0.85 * Math.min(viewport.width, (viewport.height * 16) / 9));
    assert.deepEqual(await page.controls(), ["stick", "jump"]);
    const [x, y] = await page.control("stick");
    const thumb = await page.touchscreen.touchStart(x, y);
    await thumb.move(x + 50, y);
    await page.play(10);
    await page.touchscreen.touchStart(...(await page.control("jump")));
    await page.play(8);
    await page.heard("runs and jumps");
    await page.keep(`platformer-${orientation}`);
    assert.deepEqual(await page.evaluate(() => [visualViewport.scale, scrollX, scrollY]), [1, 0, 0]);
  });

  test(`a card is dragged with one finger, ${orientation}`, chromiumOnly, async () => {
    const page = await openOnPhone(cards, viewport);
    assert.deepEqual(await page.controls(), ["menu"]);
    const finger = await page.touchscreen.touchStart(...(await page.at(42, 80)));
    await page.play(1);
    await finger.move(...(await page.at(226, 100)));
    await page.play(2);
    await page.keep(`twenty_one-${orientation}`);
    await finger.end();
    await page.play(2);
    await page.heard("39 left");

    await page.press(await page.control("menu"));
    await page.keep(`paused-${orientation}`);
    page.lines.length = 0;
    await page.press(await page.at(125, 132));
    await page.heard("new");
  });
}

const FIRST_CONTROLS = {
  "asteroids.lua": ["stick", "fire"],
  "breakout.lua": ["stick"],
  "slingshot.lua": ["r"],
  "stealth.lua": ["stick"],
  "sumo.lua": ["stick", "enter", "space"],
  "survivors.lua": ["stick"],
};

test("the other example games get the controls that they need", chromiumOnly, async () => {
  for (const [name, controls] of Object.entries(FIRST_CONTROLS)) {
    const page = await openOnPhone(pack(path.join(root, "scripts", name)), ORIENTATIONS.sideways);
    assert.deepEqual(await page.controls(), controls, name);
  }
  const page = await openOnPhone(pack(path.join(root, "scripts/dungeon")), ORIENTATIONS.sideways);
  await page.press(await page.at(160, 118));
  for (let speech = 0; speech < 2; speech++) {
    await page.play(20);
    await page.press(await page.control("strike"));
  }
  await page.play(2);
  assert.deepEqual(await page.controls(), ["menu", "stick", "strike"]);
});

test("controls follow what the game asks about, keep their places, and hide for a key", chromiumOnly, async () => {
  const source = `function update()
    input.pressed "mouse_left"
    if input.down "x" then print "x" end
    if carom.frame() > 10 and carom.frame() < 20 then input.pressed "a" end
  end`;
  const page = await openOnPhone(packSource("asking", source), ORIENTATIONS.upright);
  const place = await page.control("x");
  await page.play(12);
  assert.deepEqual(await page.controls(), ["x", "a"]);
  assert.deepEqual(await page.control("x"), place);
  await page.play(10);
  await page.play(200);
  assert.deepEqual(await page.controls(), ["x"]);
  await page.press(place);
  await page.heard("x");
  await page.keyboard.press("KeyQ");
  await page.play(1);
  assert.deepEqual(await page.controls(), []);
});

test("each finger has its exact pixel, and a field raises the keyboard", chromiumOnly, async () => {
  const source = `carom.config { width = 320, height = 180 }
  name = ""
  function draw()
    for _, touch in ipairs(input.touches()) do
      if touch.pressed then print(#input.touches() .. " " .. touch.x .. "," .. touch.y) end
    end
    name = carom.ui.field("", name, { box = { x = 100, y = 0, w = 100, h = 20 } })
    if name == "né" then print "typed" end
  end`;
  const page = await openOnPhone(packSource("fingers", source), ORIENTATIONS.sideways);
  const first = await page.touchscreen.touchStart(...(await page.at(1, 178)));
  await page.play(1);
  await page.press(await page.at(300, 101));
  await page.heard("1 1,178");
  await page.heard("2 300,101");
  await first.end();
  await page.play(2);
  await page.press(await page.at(150, 10));
  await until("the keyboard", () => page.evaluate(() => document.activeElement.inputMode === "text"));
  await page.keyboard.sendCharacter("né");
  await page.play(1);
  await page.heard("typed");
});
