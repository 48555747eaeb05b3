// Starts `carom share`, and the proxies that stand between it and its guests. All listen on loopback.

import { spawn } from "node:child_process";
import { once } from "node:events";
import net from "node:net";
import readline from "node:readline";
import { folder, program, until } from "./support.mjs";

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

// The host has `lines`, which is what it printed, and `errors`. `type` gives its console a line.
export async function share(game, ...flags) {
  const words = ["share", game, "--headless", "--console", "--listen", "127.0.0.1:0", ...flags];
  const child = spawn(program, words, { cwd: folder });
  const host = { child, lines: [], errors: [], type: (line) => child.stdin.write(`${line}\n`) };
  readline.createInterface(child.stdout).on("line", (line) => host.lines.push(line));
  readline.createInterface(child.stderr).on("line", (line) => host.errors.push(line));
  host.exit = once(child, "close");
  host.stop = () => void child.kill();
  process.on("exit", host.stop);
  await until("a link", () => host.lines.length > 0);
  host.link = new URL(host.lines[0]);
  return host;
}

// Passes bytes both ways, each after the delay. `cut` breaks the connections that it has.
export async function delayingProxy(link, oneWayMilliseconds) {
  const sockets = new Set();
  const proxy = { link: new URL(link), bytes: { toGuests: 0, toHost: 0 } };
  function forward(from, to, direction) {
    sockets.add(from.setNoDelay());
    from.on("data", (data) => {
      proxy.bytes[direction] += data.length;
      setTimeout(() => to.write(data), oneWayMilliseconds);
    });
    from.on("error", () => {});
    from.on("close", () => setTimeout(() => to.end(), oneWayMilliseconds));
  }
  const server = net.createServer((guest) => {
    const host = net.connect(link.port, link.hostname);
    forward(guest, host, "toHost");
    forward(host, guest, "toGuests");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  proxy.link.port = server.address().port;
  proxy.cut = () => sockets.forEach((socket) => socket.destroy());
  proxy.stop = () => {
    proxy.cut();
    server.close();
  };
  return proxy;
}

export async function freePort() {
  const server = net.createServer();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

// Each guest has a window of its own, since a page that is not in front gets no frames.
export async function join(browser, address, viewport = { width: 660, height: 380 }) {
  const context = await browser.createBrowserContext();
  const page = await context.newPage();
  page.lines = [];
  page.on("console", (message) => page.lines.push(message.text()));
  page.on("pageerror", (error) => page.lines.push(`uncaught: ${error.message}`));
  page.sharing = () => page.evaluate(() => carom.sharing());
  page.shown = (id) => page.$eval(`#${id}`, (element) => (element.checkVisibility() ? element.textContent : ""));
  page.leave = () => context.close();
  await page.setViewport(viewport);
  await page.goto(address);
  await page.evaluate(() => carom.ready);
  return page;
}
