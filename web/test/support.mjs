// Packs games, and opens them from the disk in a real browser: Chromium, or with CAROM_BROWSER=firefox-esr, Firefox.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";
import puppeteer from "puppeteer-core";

export const root = path.join(import.meta.dirname, "../..");
export const GAMES = [
  "asteroids.lua", "breakout.lua", "dungeon", "platformer", "slingshot.lua", "stealth.lua", "sumo.lua", "survivors.lua",
  "twenty_one.lua",
];

export const program = process.env.CAROM ?? path.join(root, "target/debug/carom");
const browserName = process.env.CAROM_BROWSER ?? "chromium";
export const isFirefox = browserName.includes("firefox");

// Screenshots go there.
fs.mkdirSync(path.join(root, "target/web"), { recursive: true });

export const folder = fs.mkdtempSync(path.join(os.tmpdir(), "carom-web-"));
process.on("exit", () => fs.rmSync(folder, { recursive: true, force: true }));

export function carom(...words) {
  return execFileSync(program, words, { cwd: folder, encoding: "utf8", stdio: "pipe" });
}

export function write(name, contents) {
  fs.mkdirSync(path.dirname(path.join(folder, name)), { recursive: true });
  fs.writeFileSync(path.join(folder, name), contents);
  return pathToFileURL(path.join(folder, name)).href;
}

// Returns the page's address.
export function pack(game) {
  const page = path.join(folder, `${path.parse(game).name}.html`);
  carom("pack", game, "-o", page);
  return pathToFileURL(page).href;
}

export function packSource(name, source) {
  write(`${name}/main.lua`, source);
  return pack(name);
}

export function launch(options = {}) {
  const executablePath = execFileSync("sh", ["-c", 'command -v "$0"', browserName], { encoding: "utf8" }).trim();
  const quiet = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"];
  const args = isFirefox ? [] : [...quiet, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
  return puppeteer.launch({ browser: isFirefox ? "firefox" : "chrome", executablePath, args, ...options });
}

export async function until(what, isSo) {
  for (const start = Date.now(); !(await isSo()); await new Promise((resolve) => setTimeout(resolve, 20))) {
    if (Date.now() - start > 20_000) throw new Error(`never happened: ${what}`);
  }
}
