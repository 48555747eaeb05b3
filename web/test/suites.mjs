// Runs Lua suites on the web's player, as `carom test` does: node web/test/suites.mjs [--filter TEXT] PATH...
// The player is the committed one, or with CAROM_PLAYER=target/web, the one that `web/build` last built. Carom's own
// Lua is read from `src`.

import fs from "node:fs";
import path from "node:path";
import { parseArgs } from "node:util";
import vm from "node:vm";
import zlib from "node:zlib";

const root = path.join(import.meta.dirname, "../..");
const read = (file) => fs.readFileSync(path.join(root, file));
const { values, positionals } = parseArgs({ options: { filter: { type: "string" } }, allowPositionals: true });

const isFolder = (file) => fs.statSync(file, { throwIfNoEntry: false })?.isDirectory();
const suitesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true })
    .filter((name) => /_(test|spec)\.lua$/.test(name))
    .sort()
    .map((name) => path.join(folder, name));
const ifThere = (work) => (file, bytes) => (fs.existsSync(file) ? work(file, bytes) : undefined);

const built = process.env.CAROM_PLAYER ?? "web/player";
const Player = vm.runInThisContext(`${read(`${built}/glue.js`)}\n${read("web/page/player.js")}\nPlayer`);
const player = await Player.load(zlib.gunzipSync(read(`${built}/player.wasm.gz`)), {
  suites: () => positionals.flatMap((file) => (isFolder(file) ? suitesIn(file) : file)).join("\n"),
  filter: () => values.filter,
  simd: () => process.env.CAROM_SIMD,
  ownLua: (name) => read(`src/${name.replaceAll(".", "/")}.lua`),
  print: (stream, bytes) => void process[stream === "output" ? "stdout" : "stderr"].write(bytes.slice()),
  readFile: ifThere((file) => {
    if (isFolder(file)) throw new Error("it is a folder");
    return fs.readFileSync(file);
  }),
  writeFile(file, bytes) {
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, bytes);
    return "";
  },
  removeFile: ifThere((file) => fs.rmSync(file)),
  listFolder: (file) => (isFolder(file) ? fs.readdirSync(file).join("\n") : undefined),
  realPath: ifThere((file) => fs.realpathSync(file)),
});

// With no JIT, the heaviest tests need more than the usual five seconds.
process.exitCode = player.call("test", 60) ? 0 : 1;
