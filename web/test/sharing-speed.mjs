// Times a shared game in Chromium, with a round trip of 100 ms: node web/test/sharing-speed.mjs
// It takes six minutes, since the platformer has to be played for five.

import fs from "node:fs";
import path from "node:path";
import { delayingProxy, join, share, sleep } from "./hosting.mjs";
import { launch, root, until, write } from "./support.mjs";

const ONE_WAY_MS = 50;
const PLAY_SECONDS = 10;
const browser = await launch();
const started = Date.now();
const platformer = await share(path.join(root, "scripts/platformer"));
const isCaughtUp = ({ confirmedFrame, hostFrame }) => hostFrame > 0 && hostFrame - confirmedFrame < 5;

// Counts the pictures that a page shows.
function countPictures() {
  const draw = CanvasRenderingContext2D.prototype.putImageData;
  window.pictures = 0;
  CanvasRenderingContext2D.prototype.putImageData = function (...values) {
    window.pictures++;
    draw.apply(this, values);
  };
}

const sumo = fs.readFileSync(path.join(root, "scripts/sumo.lua"), "utf8");
write("sumo/main.lua", sumo);
const host = await share("sumo");
const proxy = await delayingProxy(host.link, ONE_WAY_MS);
const guests = [await join(browser, `${proxy.link}?seat=1`), await join(browser, `${proxy.link}?seat=2`)];
await sleep(3000);
await Promise.all(guests.map((guest) => guest.evaluate(countPictures)));
const bytesBefore = { ...proxy.bytes };
const playStart = performance.now();
for (let turn = 0; performance.now() - playStart < PLAY_SECONDS * 1000; turn++) {
  const key = ["ArrowRight", "ArrowUp", "ArrowLeft", "ArrowDown", "Space"][turn % 5];
  await Promise.all(guests.map((guest) => guest.keyboard.press(key, { delay: 200 })));
}
const pictures = await Promise.all(guests.map((guest) => guest.evaluate(() => window.pictures)));
const seconds = (performance.now() - playStart) / 1000;
const perGuest = (direction) => Math.round((proxy.bytes[direction] - bytesBefore[direction]) / seconds / guests.length);
console.log("Pictures a second:", pictures.map((count) => (count / seconds).toFixed(1)).join(" and "));
console.log(`Bytes a second for each guest: ${perGuest("toGuests")} down and ${perGuest("toHost")} up`);
console.log("The first guest:", await guests[0].sharing());

const delays = [];
for (let edit = 0; edit < 9; edit++) {
  const saved = performance.now();
  write("sumo/main.lua", `${sumo}\nfunction reloaded() print "edit ${edit}" end`);
  await until("the edit", () => guests[0].lines.includes(`edit ${edit}`));
  delays.push(Math.round(performance.now() - saved));
  await sleep(500);
}
console.log("Milliseconds from a save to a guest:", delays.sort((a, b) => a - b).join(" "));
await Promise.all(guests.map((guest) => guest.leave()));
host.stop();

await sleep(started + 5 * 60_000 - Date.now());
const late = await delayingProxy(platformer.link, ONE_WAY_MS);
const opened = performance.now();
const newcomer = await join(browser, `${late.link}?seat=host`);
await until("it has caught up", async () => isCaughtUp(await newcomer.sharing()));
const { hostFrame } = await newcomer.sharing();
console.log(`Milliseconds to join the platformer at frame ${hostFrame}:`, Math.round(performance.now() - opened));
await browser.close();
process.exit();
