// Starts the game, runs it, and offers `carom` to automation.
/* global Pacer, Player, display, element, lineWriter, listenToKeyboard, listenToPads, listenToPointer, loading */
/* global SaveStorage, SharedGame, listenToTouchControls, speaker, warnOfTemporaryStorage, watchForLeaving */

(() => {
  const query = new URLSearchParams(location.search);
  const isManual = query.has("manual");
  /** @type {Player} */
  let player;
  /** @type {ReturnType<typeof listenToPads>} */
  let pads;
  /** @type {ReturnType<typeof listenToTouchControls>} */
  let touchControls;
  const storage = new SaveStorage(`carom:${document.documentElement.dataset.game}`);
  const sharedGame = document.documentElement.dataset.mode === "guest" ? new SharedGame() : undefined;
  let resume = () => {};
  let rate = 60;
  let isRunning = true;

  /** @param {unknown} problem Of Carom's own or the browser's, and not the script's. */
  function fail(problem) {
    isRunning = false;
    console.error(problem);
    display.stop(`The game cannot run: ${problem instanceof Error ? problem.message : problem}`, false);
  }

  function offerRecording() {
    const [name, bytes] = player.request("recording") ?? [];
    if (!bytes) return;
    const href = URL.createObjectURL(new Blob([bytes], { type: "application/octet-stream" }));
    Object.assign(document.createElement("a"), { href, download: name }).click();
    setTimeout(() => URL.revokeObjectURL(href), 60_000);
  }

  /** @param {number} frames */
  function step(frames) {
    if (!isRunning) return;
    try {
      resume();
      pads.poll();
      const hasPicture = player.call("step", frames);
      speaker.feed(player);
      sharedGame?.showStatus();
      if (!hasPicture) return;
      player.call("show");
      display.refresh();
      touchControls.update(frames);
    } catch (problem) {
      fail(problem);
    }
  }

  const reportFullscreen = () => player.call("fullscreen", Boolean(document.fullscreenElement));

  function listen() {
    const keyboard = listenToKeyboard(player, offerRecording);
    touchControls = listenToTouchControls(player, keyboard.setTyping);
    pads = listenToPads(player, touchControls.hide);
    const devices = [keyboard, listenToPointer(player), touchControls, pads];
    const isFramed = window !== top;
    function releaseAll() {
      player.call("focus", false);
      devices.forEach((device) => device.forget());
      element("prompt").hidden = document.hidden;
    }
    function regainFocus() {
      if (!document.hasFocus()) return;
      player.call("focus", true);
      element("prompt").hidden = true;
    }
    // Until a frame is clicked, keys go to the page around it.
    if (isFramed && !document.hasFocus()) releaseAll();
    addEventListener("blur", releaseAll);
    addEventListener("focus", regainFocus);
    document.addEventListener("visibilitychange", () => (document.hidden ? releaseAll() : regainFocus()));
    document.addEventListener("fullscreenchange", reportFullscreen);
    if (!sharedGame) resume = watchForLeaving(player, storage);
    element("download").addEventListener("click", offerRecording);
    setInterval(() => speaker.feed(player), 10);
  }

  function run() {
    const pacer = new Pacer();
    document.addEventListener("visibilitychange", () => pacer.rest());
    requestAnimationFrame(function frame(now) {
      const steps = pacer.stepsAt(now, rate);
      if (steps > 0 && !document.hidden) step(steps);
      if (isRunning) requestAnimationFrame(frame);
    });
  }

  async function start() {
    await loading.finish();
    const [wasm, ownLua, game] = await Promise.all(["wasm", "lua", "game"].map((name) => loading.take(name)));
    if (!sharedGame) {
      await storage.open();
      warnOfTemporaryStorage();
    }
    const modules = JSON.parse(new TextDecoder().decode(ownLua));
    const printers = { output: lineWriter(console.log), errors: lineWriter(console.error) };
    player = await Player.load(wasm, {
      ...(sharedGame ?? storage).host,
      ownLua: (name) => modules[name],
      game: () => game,
      locale: () => navigator.language,
      seed: () => query.get("seed") ?? (isManual ? "0" : undefined),
      print: (stream, bytes) => printers[stream === "output" ? "output" : "errors"](bytes),
      play: (_, bytes) => speaker.play(bytes),
      notice: (text) => display.notify(text),
      icon: (width, pixels) => display.setIcon(Number(width), pixels),
      fail,
      show(text, pixels) {
        /** @type {View} */
        const view = JSON.parse(text);
        rate = view.rate;
        display.show(view, pixels);
        if (sharedGame) return void (sharedGame.error = view.error);
        isRunning = view.error === null && !view.isOver;
        if (view.error !== null) display.stop(view.error, true);
        if (view.fullscreenRequest !== null) display.setFullscreen(view.fullscreenRequest).catch(reportFullscreen);
      },
    });
    if (sharedGame) sharedGame.start(player, query.get("seat"));
    else player.call("start", Date.now() / 1000);
    display.scaleFor = (width, height) => player.call("scale", width, height);
    element("loading").hidden = true;
    listen();
    step(0);
    if (!isManual) run();
  }

  for (const type of ["keydown", "pointerdown", "pointerup"]) addEventListener(type, () => speaker.wake(), true);
  element("restart").addEventListener("click", () => location.reload());
  const ready = start();
  ready.catch(fail);
  const carom = {
    ready,
    step: (frames = 1) => step(Math.max(0, frames)),
    checksum: () => player.request("checksum")?.[0],
    sharing: () => sharedGame?.status(),
  };
  Object.assign(window, { carom });
})();
