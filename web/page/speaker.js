// Sound. Blocks of samples are queued end to end on the audio clock, which needs no worker and no other file.
/* exported speaker */

const speaker = {
  RATE: 48000,
  /** The most that is queued ahead, in seconds. */
  LONGEST_LEAD: 0.3,
  /** How much is queued ahead. It grows whenever the queue has run dry. */
  lead: 0.07,
  /** @type {AudioContext | undefined} */
  context: undefined,
  /** The sample at which the queue ends, or 0 if nothing was queued since the sound began. */
  end: 0,

  /** A browser allows sound only from the first key, click or touch on. */
  wake() {
    // Without this, an iPhone whose ringer is off plays nothing.
    const { audioSession } = /** @type {{ audioSession?: { type: string } }} */ (navigator);
    if (audioSession) audioSession.type = "playback";
    this.context ??= new AudioContext({ sampleRate: this.RATE });
    if (this.context.state !== "running") this.context.resume().catch(() => {});
  },

  /**
   * Tops the queue up.
   * @param {Player} player
   */
  feed(player) {
    if (this.context?.state !== "running" || document.hidden) {
      if (this.end > 0) player.call("stop_sound");
      this.end = 0;
      return;
    }
    const now = Math.ceil((this.context.currentTime + this.context.baseLatency) * this.RATE);
    if (this.end < now) {
      if (this.end > 0) this.lead = Math.min(this.lead + 0.03, this.LONGEST_LEAD);
      this.end = now + this.RATE / 50;
    }
    const missing = now + Math.round(this.lead * this.RATE) - this.end;
    if (missing >= 256) player.call("mix", missing);
  },

  /** @param {Uint8Array} bytes Stereo samples, as 32-bit floats. */
  play(bytes) {
    if (!this.context) return;
    const samples = new Float32Array(bytes.buffer, bytes.byteOffset, bytes.length / 4);
    const buffer = this.context.createBuffer(2, samples.length / 2, this.RATE);
    for (const side of [0, 1]) {
      const channel = buffer.getChannelData(side);
      for (let i = 0; i < channel.length; i++) channel[i] = samples[2 * i + side];
    }
    const source = new AudioBufferSourceNode(this.context, { buffer });
    source.connect(this.context.destination);
    source.start(this.end / this.RATE);
    this.end += buffer.length;
  },
};
