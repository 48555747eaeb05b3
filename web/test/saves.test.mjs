// Saved data on a page, served from this machine so that all pages are of one site.

import assert from "node:assert/strict";
import fs from "node:fs";
import http from "node:http";
import path from "node:path";
import { after, test } from "node:test";
import { chromiumOnly, open } from "./browser.mjs";
import { folder, packSource, root, until, write } from "./support.mjs";

const server = http.createServer((request, response) => {
  const file = path.join(folder, path.basename(request.url.split("?")[0]));
  response.writeHead(fs.existsSync(file) ? 200 : 404, { "Content-Type": "text/html" });
  response.end(fs.existsSync(file) ? fs.readFileSync(file) : "");
});
await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
after(() => server.close().closeAllConnections());
const origin = `http://127.0.0.1:${server.address().port}`;
write("blank.html", "<p>Elsewhere");

// A game that runs whatever is typed into it, and prints the results.
function serve(name, source = "") {
  packSource(name, `${source} function update() if input.text() ~= "" then print(assert(load(input.text()))()) end end`);
  return `${origin}/${name}.html?manual`;
}

async function run(page, code) {
  const count = page.lines.length;
  await page.bringToFront();
  await page.keyboard.type(`return "=" .. tostring((function() ${code} end)(), nil)`);
  await page.step(1);
  const answer = () => page.lines.slice(count).find((line) => line.startsWith("="));
  await until(`the result of ${code}`, answer);
  return answer().slice(1);
}

async function reload(page) {
  await page.reload();
  await page.evaluate(() => carom.ready);
}

// Leaves no room in local storage.
function fillLocalStorage() {
  for (let size = 1 << 22, key = 0; size >= 1; ) {
    try {
      localStorage.setItem(`filler${key++}`, "x".repeat(size));
    } catch {
      size >>= 1;
    }
  }
}

test("two games with one title keep their own data, which may be larger than local storage", async () => {
  const [first, second] = await Promise.all(["cave1", "cave2"].map((name) => open(serve(name, `carom.config { title = "Cave" }`))));
  await run(first, `carom.save("a", ("x"):rep(2e7)) io.open("log", "a"):write("\\200\\0"):close()`);
  await run(second, `carom.save("a", "y")`);
  for (const [page, expected] of [[first, "20000000\t2"], [second, "1\t0"]]) {
    await new Promise((resolve) => setTimeout(resolve, 500));
    await reload(page);
    assert.equal(await run(page, `return #carom.load "a" .. "\\t" .. #(carom.read_file "log" or "")`), expected);
  }
});

test("two tabs see each other's saves, and keep each other's appends", async () => {
  const address = serve("tabs");
  const tabs = [await open(address), await open(address)];
  assert.equal(await run(tabs[1], `return carom.load "best"`), "nil");
  await run(tabs[0], `carom.save("best", 5)`);
  assert.equal(await run(tabs[1], `return math.max(2, carom.load "best")`), "5");
  await run(tabs[1], `carom.save("best", 2)`);
  await run(tabs[0], `carom.save("best", 5)`);
  for (const turn of [0, 1, 1, 0]) await run(tabs[turn], `io.open("log", "a"):write(${turn}):close()`);
  assert.equal(await run(await open(address), `return carom.load "best" .. " " .. carom.read_file "log"`), "5 0110");
});

test("on_quit saves when the page closes, and counts once however often the player has left", chromiumOnly, async () => {
  const quitting = `score = carom.load("score", 0)
    carom.on_quit(function() carom.save("score", score) io.open("quits", "a"):write "q" score = nil end)`;
  const address = serve("quitter", quitting);
  const page = await open(address, () => addEventListener("pageshow", (event) => (window.isRestored = event.persisted)));
  await run(page, "score = 1");
  await page.goto(`${origin}/blank.html`);
  await page.goBack();
  assert.ok(await page.evaluate(() => window.isRestored));
  await run(page, "score = score + 1");
  const other = await open(`${origin}/blank.html`);
  await run(page, `score = score + 1 carom.save("last", true)`);
  await other.evaluate(fillLocalStorage);
  await page.close({ runBeforeUnload: true });
  await until("the close", () => page.isClosed());
  const again = await open(address);
  assert.equal(await run(again, `return score .. carom.read_file "quits" .. tostring(carom.load "last")`), "3qtrue");
  await other.evaluate(() => localStorage.clear());
});

test("a save that the database never hears of is recovered from the journal", chromiumOnly, async () => {
  // The site's other games may have left journals of their own.
  const page = await open(serve("journal"), () => {
    window.countJournals = () => Object.values(localStorage).filter((text) => text.includes("unheard.save")).length;
    window.journalsAtStart = window.countJournals();
  });
  await page.evaluate(() => {
    IDBObjectStore.prototype.put = () => {};
    IDBTransaction.prototype.commit = IDBTransaction.prototype.abort;
  });
  await run(page, `carom.save("unheard", 7)`);
  await reload(page);
  assert.equal(await page.evaluate(() => window.journalsAtStart), 1);
  assert.equal(await run(page, `return carom.load "unheard"`), "7");
  await until("the journal's removal", () => page.evaluate(() => window.countJournals() === 0));
});

test("full storage is reported, keeps the old file through a rename, and is tried again", chromiumOnly, async () => {
  const address = serve("full").replace("127.0.0.1", "localhost");
  const page = await open("about:blank");
  const session = await page.createCDPSession();
  const setQuota = (quotaSize) => session.send("Storage.overrideQuotaForOrigin", { origin: new URL(address).origin, quotaSize });
  await setQuota(500_000);
  await page.goto(address);
  await page.evaluate(() => carom.ready);
  await run(page, `io.open("slot.txt", "w"):write("old"):close()`);
  const noise = "local t = {} for i = 1, 2e6 do t[i] = string.char(rng.int(0, 255)) end";
  await run(page, `${noise} io.open("slot.tmp", "w"):write(table.concat(t)):close()`);
  await run(page, `os.remove "slot.txt" os.rename("slot.tmp", "slot.txt") carom.save("small", 1)`);
  await until("the notice", async () => /storage is full/.test(await page.shown("notice")));
  await page.screenshot({ path: path.join(root, "target/storage-full.png") });
  const lengths = `return #carom.read_file "slot.txt" .. " " .. tostring(carom.load "small")`;
  const other = await open(address);
  await until("the small save", async () => (await reload(other), await run(other, lengths)) === "3 1");
  await setQuota(100_000_000);
  await until("the retry", async () => /has been saved/.test(await page.shown("notice")));
  await reload(other);
  assert.equal(await run(other, lengths), "2000000 1");
});

test("what an earlier release left in local storage is copied once", async () => {
  const page = await open(`${origin}/blank.html`);
  const fixture = JSON.parse(fs.readFileSync(path.join(root, "runtime-tests/fixtures/formats/local-storage.json"), "utf8"));
  await page.evaluate((entries) => Object.assign(localStorage, entries), fixture);
  await page.goto(serve("old", `best = carom.load "Best score" carom.config { title = "Cave Story" }`));
  await page.evaluate(() => carom.ready);
  assert.equal(await run(page, `carom.save("Best score", nil) return best .. carom.read_file "logs/a.txt"`), "41old");
  await reload(page);
  assert.equal(await run(page, `return tostring(best) .. #carom.read_file "logs/a.txt"`), "nil4");
  assert.equal(await page.evaluate(() => Object.keys(localStorage).filter((key) => key.startsWith("carom/")).length), 2);
  await page.evaluate(() => localStorage.clear());
});

test("in another site's frame, a browser that will forget the saves offers a tab of its own", chromiumOnly, async () => {
  write("portal.html", `<iframe src="${serve("framed").replace("127.0.0.1", "localhost")}"></iframe>`);
  const asSafari = () => Object.defineProperty(navigator, "vendor", { value: "Apple Computer, Inc." });
  const page = await open(`${origin}/portal.html`, asSafari);
  await page.frames()[1].waitForSelector("#notice a[target=_blank]");
});
