// One browser for a file of tests. Each test's pages are closed after it.

import { after, afterEach } from "node:test";
import { isFirefox, launch, until } from "./support.mjs";

const browser = await launch();
const pages = [];
afterEach(() => Promise.all(pages.splice(0).map((page) => page.isClosed() || page.close())));
after(() => browser.close());
export const chromiumOnly = { skip: isFirefox && "it needs Chromium's protocol" };

// The page has `lines`, which is what it printed. `prepare` runs in it before its own scripts.
export async function open(address, prepare, viewport = { width: 1300, height: 740 }) {
  const page = await browser.newPage();
  pages.push(page);
  page.lines = [];
  page.on("console", (message) => page.lines.push(message.text()));
  page.on("pageerror", (error) => page.lines.push(`uncaught: ${error.message}`));
  page.heard = (line) => until(`${line} in ${page.lines}`, () => page.lines.includes(line));
  page.step = (frames) => page.evaluate((frames) => carom.step(frames), frames);
  page.shown = (id) => page.$eval(`#${id}`, (element) => (element.checkVisibility() ? element.textContent : ""));
  await page.setViewport(viewport);
  if (prepare) await page.evaluateOnNewDocument(prepare);
  await page.goto(address);
  await page.evaluate(() => window.carom?.ready);
  return page;
}
