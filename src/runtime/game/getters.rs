//! What a front end can read of a game.

use std::{cell::Ref, rc::Rc};

use super::Game;
use crate::{
    core::{audio::Audio, input::Controls, raster::Bitmap, storage::Files},
    runtime::timeline::END,
    script::{Config, Fault, FaultKind, Inspector, Settings, Timings},
};

impl Game {
    /// The screen's width and height.
    pub fn size(&self) -> (usize, usize) {
        let config = self.config();
        (config.width, config.height)
    }

    /// The screen, row by row, as `0xRRGGBB`.
    pub fn pixels(&self) -> Vec<u32> {
        self.with_screen(|screen| screen.pixels.iter().map(|pixel| pixel & 0xff_ffff).collect())
    }

    /// The code that the script gave to `carom.quit`, once it has quit.
    pub fn exit_code(&self) -> Option<u8> {
        self.status.exit_code
    }

    pub(crate) fn settings(&self) -> &Settings {
        self.script.settings()
    }

    pub(crate) fn config(&self) -> Ref<'_, Config> {
        Ref::map(self.script.state(), |state| &state.config)
    }

    /// The title, as the start of a file's name.
    pub(crate) fn file_stem(&self) -> String {
        let title = self.config().title.to_lowercase();
        let words: Vec<&str> =
            title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        if words.is_empty() { "game".into() } else { words.join("-").chars().take(40).collect() }
    }

    pub(crate) fn shows_cursor(&self) -> bool {
        self.script.state().shows_cursor
    }

    /// Whether the script has asked to fill the screen, or to stop that, since the last call.
    pub(crate) fn take_fullscreen_request(&self) -> Option<bool> {
        self.script.take_fullscreen_request()
    }

    /// What the player should be told about saved data.
    pub(crate) fn take_save_notice(&self) -> Option<String> {
        self.script.take_save_notice()
    }

    /// What the user has yet to be told about edits that have not taken effect.
    pub(crate) fn take_notices(&self) -> Vec<String> {
        self.script.take_notices()
    }

    pub(crate) fn has_failed_frame(&self) -> bool {
        self.status.has_failed_frame
    }

    pub(crate) fn audio(&self) -> Ref<'_, Audio> {
        Ref::map(self.script.state(), |state| &state.audio)
    }

    pub(crate) fn controls(&self) -> Ref<'_, Controls> {
        Ref::map(self.script.state(), |state| &state.controls)
    }

    pub(crate) fn files(&self) -> Ref<'_, Files> {
        Ref::map(self.script.state(), |state| &state.files)
    }

    pub(crate) fn with_screen<R>(&self, read: impl FnOnce(&Bitmap) -> R) -> R {
        read(&self.script.state().graphics.screen())
    }

    pub(crate) fn checksum(&self) -> u64 {
        self.with_screen(Bitmap::checksum)
    }

    pub(crate) fn inspector(&self) -> Inspector<'_> {
        self.script.inspector()
    }

    pub(crate) fn lua_bytes(&self) -> usize {
        self.script.lua_bytes()
    }

    pub(crate) fn timings(&self) -> Timings {
        self.timings
    }

    pub(crate) fn steps(&self) -> u64 {
        self.status.steps
    }

    /// Whether its top level and `init` have run without an error.
    pub(crate) fn has_started(&self) -> bool {
        self.status.is_initialized
    }

    pub(crate) fn fault(&self) -> Option<&Fault> {
        self.status.fault.as_ref()
    }

    /// The exit status of a run that ends now. A run that `verifies` fails if its replay has differed.
    pub(crate) fn status(&self, verifies: bool) -> u8 {
        let has_failed = self.status.fault.is_some() || verifies && self.difference().is_some();
        if has_failed { 1 } else { self.status.exit_code.unwrap_or(0) }
    }

    /// Whether there is an `update` or a `draw`.
    pub(crate) fn has_frames(&self) -> bool {
        self.script.has_frames()
    }

    /// The first key that an action is bound to.
    pub(crate) fn first_bound(&self, action: &str) -> Option<String> {
        self.script.first_bound(action)
    }

    pub(crate) fn is_replaying(&self) -> bool {
        self.replay.is_some()
    }

    pub(crate) fn first_difference(&self) -> Option<u64> {
        self.first_difference
    }

    /// What there is to say about a replay that has differed, or whose game has ended before it.
    pub(crate) fn difference(&self) -> Option<String> {
        let has_ended_early = self.is_replaying()
            && (self.status.exit_code.is_some() || self.status.is_initialized && !self.has_frames());
        let step = self.first_difference.or(has_ended_early.then_some(self.status.steps + 1))?;
        let failure = "; the recorded game stopped there, with an error or at its time limit, and this one did not";
        let failure = if self.recorded_failure == Some(step) { failure } else { "" };
        let calls = self.inspector().unrepeatable_calls();
        Some(format!("the replay first differs from the recording at frame {step}{failure}{calls}"))
    }

    pub(crate) fn timeline_bytes(&self) -> Result<&[u8], Fault> {
        let lost =
            || Fault::new(FaultKind::History, "this run's history grew too large to keep; a restart begins anew");
        Ok(&self.timeline.as_ref().ok_or_else(lost)?.bytes)
    }

    pub(crate) fn timeline_identity(&self) -> Option<&Rc<()>> {
        Some(&self.timeline.as_ref()?.identity)
    }

    /// Whether the screen shows the last frame.
    #[cfg(any(test, target_family = "wasm"))]
    pub(crate) fn is_painted(&self) -> bool {
        self.is_painted
    }

    /// Whether its recording would hold edits or console lines.
    pub(crate) fn has_recorded_code(&self) -> bool {
        self.playback().is_ok_and(|playback| playback.summary().has_code)
    }

    pub(crate) fn to_recording(&self) -> Result<Vec<u8>, Fault> {
        Ok([self.timeline_bytes()?, &[END]].concat())
    }
}
