// Times each game's frames in a page and natively, in one run: node web/test/speed.mjs
// Both play the same 1,800 frames with no input, and hash each picture, as a recording needs. Each is the best of three.

import path from "node:path";
import { GAMES, carom, launch, pack, root } from "./support.mjs";

const FRAMES = 1800;
const browser = await launch();

function nativeTime(game, frames) {
  const start = performance.now();
  carom(game, "--headless", "--frames", String(frames), "--record", "timed.rec");
  return performance.now() - start;
}

async function pageTime(address) {
  const page = await browser.newPage();
  await page.goto(`${address}?manual`);
  const time = await page.evaluate(async (frames) => {
    await window.carom.ready;
    const start = performance.now();
    window.carom.step(frames);
    return performance.now() - start;
  }, FRAMES);
  await page.close();
  return time;
}

console.log("| Game | Native, ms | Page, ms | Times as long |\n|---|---|---|---|");
for (const name of GAMES.filter((game) => game.includes(process.argv[2] ?? ""))) {
  const game = path.join(root, "scripts", name);
  const address = pack(game);
  let [native, web] = [Infinity, Infinity];
  for (let run = 0; run < 3; run++) {
    native = Math.min(native, (nativeTime(game, FRAMES) - nativeTime(game, 0)) / FRAMES);
    web = Math.min(web, (await pageTime(address)) / FRAMES);
  }
  console.log(`| ${path.parse(name).name} | ${native.toFixed(2)} | ${web.toFixed(2)} | ${(web / native).toFixed(1)} |`);
}
await browser.close();
