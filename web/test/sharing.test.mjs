// Shared games, with real guests in the browser.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { after, test } from "node:test";
import { delayingProxy, freePort, join, share, sleep } from "./hosting.mjs";
import { carom as runCarom, folder, isFirefox, launch, root, until, write } from "./support.mjs";

const browser = await launch({ acceptInsecureCerts: true });
after(() => browser.close());
const chromiumOnly = { skip: isFirefox && "it needs Chromium's protocol" };
const PHONE = { width: 844, height: 390, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

// Sumo, which also prints all that its players are in each frame.
const SUMO = `${fs.readFileSync(path.join(root, "scripts/sumo.lua"), "utf8")}
  local draw_game = draw
  function draw()
    draw_game()
    local states = {}
    for number, player in ipairs(players) do
      states[number] = string.format("%s %.17g %.17g", player.is_human, player.x, player.y)
    end
    print("frame " .. carom.frame(), RADIUS, table.concat(states, " "))
  end`;
const ECHO = `function update() if input.pressed "pad_a" or input.pressed "q" then print "pressed" end end`;

const frames = (who) => who.lines.filter((line) => line.startsWith("frame "));
const isPlaying = async (page) => (await page.sharing()).confirmedFrame > 0 && (await page.shown("status")) === "";

test("two guests, one on a phone, agree with a host that edits the game", chromiumOnly, async (context) => {
  write("sumo/main.lua", SUMO);
  const host = await share("sumo", "--record", "sumo.rec");
  const proxy = await delayingProxy(host.link, 50);
  context.after(() => [host, proxy].forEach((it) => it.stop()));
  const laptop = await join(browser, `${proxy.link}?seat=1`);
  const phone = await join(browser, proxy.link.href, PHONE);
  await phone.screenshot({ path: path.join(root, "target/web/seats.png") });
  await phone.tap('#seats button[value="2"]');
  await until("both are playing", async () => (await isPlaying(laptop)) && (await isPlaying(phone)));
  await until("the phone has its controls", async () => (await phone.$('[data-control="pad2_a"]')) !== null);
  assert.equal(await phone.$('[data-control="pad1_a"]'), null);

  const stick = await phone.$eval("#stick", (it) => it.getBoundingClientRect().toJSON());
  async function playFor(rounds) {
    for (let round = 0; round < rounds; round++) {
      const key = ["ArrowRight", "ArrowUp", "ArrowLeft", "ArrowDown"][round % 4];
      await laptop.keyboard.down(key);
      const finger = await phone.touchscreen.touchStart(stick.x + stick.width / 2, stick.y + 20 + (round % 2) * 84);
      await sleep(250);
      await laptop.keyboard.up(key);
      await finger.end();
    }
  }
  await playFor(10);
  write("sumo/main.lua", SUMO.replace("14, 150, 45, 4", "22, 150, 45, 4"));
  await playFor(4);
  proxy.cut();
  await playFor(6);
  await phone.screenshot({ path: path.join(root, "target/web/sumo-phone.png") });
  await until("both are back", async () => (await isPlaying(laptop)) && (await isPlaying(phone)));
  host.type("carom.after(0.1, function() carom.quit() end)");
  assert.deepEqual(await host.exit, [0, null]);

  const played = frames(host);
  assert.match(played.at(-1), /^frame \d+\t22\ttrue \S+ \S+ true /);
  for (const guest of [laptop, phone]) {
    await until("the end", async () => (await guest.shown("goodbye")) === "The host has ended the game.");
    await until("the last frames", () => frames(guest).length === played.length);
    assert.deepEqual(frames(guest), played);
    const { rejoins, rollbacks, checkedFrames } = await guest.sharing();
    assert.ok(rejoins === 0 && rollbacks > 5 && checkedFrames > 50, `${[rejoins, rollbacks, checkedFrames]}`);
    await guest.leave();
  }
  const replayed = runCarom("sumo", "--headless", "--replay", "sumo.rec", "--verify");
  assert.deepEqual(replayed.trimEnd().split("\n"), played);
});

test("a guest sees an error as text until it is fixed, and stays away once it is kicked", async (context) => {
  write("echo/main.lua", ECHO);
  const host = await share("echo");
  context.after(host.stop);
  const guest = await join(browser, `${host.link}?seat=host`);
  await until("it is playing", () => isPlaying(guest));
  write("echo/main.lua", `function update() error "<b>oops</b>" end`);
  await until("the error", async () => (await guest.shown("status")).includes("main.lua:1: <b>oops</b>"));
  write("echo/main.lua", ECHO);
  await until("the fix", () => isPlaying(guest));
  await guest.keyboard.press("q");
  await until("the key", () => host.lines.includes("pressed") && guest.lines.includes("pressed"));

  host.type(":kick 5");
  await until("the reason", async () => (await guest.shown("goodbye")) === "The host has removed you from the game.");
  await sleep(600);
  assert.deepEqual(host.errors.filter((line) => line.startsWith("guest")), [
    "guest 5 (keyboard) has joined",
    "guest 5 (keyboard) was removed",
  ]);
  await guest.leave();
});

test("a game is played through nginx, with TLS and under a path", async (context) => {
  write("echo/main.lua", ECHO);
  const port = await freePort();
  const host = await share("echo", "--public-url", `https://127.0.0.1:${port}/games/`);
  context.after(host.stop);
  await until("the host's own address", () => host.lines.at(-1).startsWith("Point"));
  const subject = ["-subj", "/CN=localhost", "-keyout", "key.pem", "-out", "certificate.pem"];
  execFileSync("openssl", ["req", "-x509", "-newkey", "rsa:2048", "-nodes", ...subject], { cwd: folder, stdio: "pipe" });
  // The settings for the proxy are those in the guide.
  const location = fs.readFileSync(path.join(root, "docs/sharing.md"), "utf8").match(/```nginx\n([^`]*)```/)[1];
  const temporaryFolders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"].map((it) => `${it}_temp_path ${it};`);
  write("nginx.conf", `daemon off; master_process off; pid nginx.pid; events {}
    http {
      access_log off; ${temporaryFolders.join(" ")}
      server {
        listen 127.0.0.1:${port} ssl; ssl_certificate certificate.pem; ssl_certificate_key key.pem;
        ${location.replace("http://127.0.0.1:7000", host.lines.at(-1).match(/http\S+/)[0])}
      }
    }`);
  const nginx = spawn("/usr/sbin/nginx", ["-p", folder, "-c", "nginx.conf", "-e", "stderr"], { stdio: "inherit" });
  context.after(() => nginx.kill());
  await until("nginx has started", () => fs.existsSync(path.join(folder, "nginx.pid")));

  assert.match(host.link.href, /^https:\/\/127.0.0.1:\d+\/games\/[0-9a-f]{32}$/);
  const guest = await join(browser, `${host.link}?seat=3`);
  await until("it is playing", () => isPlaying(guest));
  await guest.keyboard.press("Space");
  await until("the button", () => host.lines.includes("pressed") && guest.lines.includes("pressed"));
  await guest.leave();
});
