// Saves the game when the player leaves the page.
//
// A page is never told that it is closing for good: a phone may discard a hidden one without a word, and Back may bring
// one back after `pagehide`. So whenever the page is hidden, the game's `on_quit` runs, what it saves is stored, and
// the game is put back as it was. If the player returns, those saves are taken back and the game plays on.
/* exported watchForLeaving, warnOfTemporaryStorage */
/* global display */

/**
 * Returns a function to call before the game goes on.
 * @param {Player} player
 * @param {SaveStorage} storage
 */
function watchForLeaving(player, storage) {
  /** @type {(() => void) | undefined} */
  let undoSaves;

  function leave() {
    try {
      undoSaves ??= storage.tentatively(() => player.callAndRestore("close"));
    } finally {
      storage.flush();
    }
  }

  function resume() {
    undoSaves?.();
    undoSaves = undefined;
  }

  document.addEventListener("visibilitychange", () => (document.hidden ? leave() : storage.refresh()));
  addEventListener("pagehide", leave);
  return resume;
}

/** WebKit, which every browser on an iPhone uses, keeps another site's frame's storage only until it is closed. */
function warnOfTemporaryStorage() {
  const isInOtherSite = [...(location.ancestorOrigins ?? [])].some((origin) => origin !== location.origin);
  if (isInOtherSite && navigator.vendor.startsWith("Apple")) {
    display.notify("This browser forgets an embedded game's saves when it closes. ");
    display.addLink("Play in a tab of its own to keep them.", location.href);
  }
}
