//! F7: showing the past a frame at a time, and going back to it.
//!
//! Pictures of the past are simulated again from checkpoints, a batch at a time, so that playing costs nothing more.
//! Only a game that has no checkpoints keeps some as it plays.

use std::{collections::VecDeque, ops::RangeInclusive, sync::Arc};

use super::{FrontEnd, Player, mode::Mode};
use crate::{
    core::{
        input::{Event, Input, names},
        raster::Bitmap,
    },
    runtime::{Game, checkpoints::REWIND_SECONDS, frame_cache::FrameCache},
    script::{Fault, FrameOptions},
};

/// The memory that one batch of pictures may take. Its frames are simulated at once, which must not feel like a stall.
const BATCH_BYTES: usize = 64 << 20;
const BATCH_FRAMES: usize = 20;
/// The share of its time that a game with no checkpoints may spend on caching pictures, and in any case the seconds for
/// each frame.
const CACHING_SHARE: f64 = 0.1;
const CACHING_SECONDS: f64 = 0.001;

#[derive(Default)]
pub struct PastPictures {
    /// Pictures with their steps, up to the one that is shown.
    batch: Vec<(u64, Arc<Bitmap>)>,
    cache: FrameCache,
    /// The seconds that have been spent on caching pictures, beyond what is allowed.
    overspent_seconds: f64,
}

impl PastPictures {
    pub fn picture(&self) -> Option<Arc<Bitmap>> {
        self.batch.last().map(|(_, picture)| picture.clone())
    }

    pub fn forget_after(&mut self, step: u64) {
        self.cache.forget_after(step);
    }

    /// Follows a frame that took that many seconds.
    pub fn cache_picture(&mut self, game: &Game, seconds: f64) {
        self.overspent_seconds = (self.overspent_seconds - CACHING_SECONDS.max(CACHING_SHARE * seconds)).max(0.0);
        if !game.takes_checkpoints() && self.overspent_seconds == 0.0 {
            let clock = || game.settings().machine.clock();
            let began = clock();
            game.with_screen(|screen| self.cache.add(game.steps(), screen));
            self.overspent_seconds = clock() - began;
        }
    }
}

impl Player {
    /// Whether an event resumes a rewound game. The keys that switch windows, or open the tuner, do not. A click does
    /// only in a game that uses that button.
    pub(super) fn is_game_key(&self, event: Event) -> bool {
        let Event::Button(button, true) = event else { return false };
        let is_among =
            |keys: &[&str]| keys.iter().filter_map(|key| names::buttons(key)).any(|buttons| buttons.has(button));
        if is_among(&["mouse_left", "mouse_right", "mouse_middle"]) {
            return self.game.inspector().used_controls().buttons.has(button);
        }
        !is_among(&["shift", "ctrl", "alt", "super"])
    }

    pub fn is_rewinding(&self) -> bool {
        self.mode.rewinding_step().is_some()
    }

    /// While F7 is held, the step that is shown.
    pub fn rewinding_step(&self) -> Option<u64> {
        self.mode.rewinding_step()
    }

    pub(super) fn begin_rewind(&mut self) {
        if !self.is_rewinding() {
            let previous = Box::new(std::mem::take(&mut self.mode));
            self.mode = Mode::Rewinding { step: self.game.steps(), previous };
        }
    }

    /// While F7 is held, goes back by a frame.
    pub(super) fn show_earlier_frame(&mut self, front: &mut dyn FrontEnd) {
        let reach = (REWIND_SECONDS * self.game.config().rate) as u64;
        let first = self.game.steps().saturating_sub(reach).max(1).min(self.game.steps().saturating_sub(1));
        let Some(step) = self.mode.rewinding_step().filter(|&step| step > first).map(|step| step - 1) else { return };
        self.has_new_view = true;
        if !self.game.takes_checkpoints() {
            let Some(picture) = self.past_pictures.cache.latest_by(step) else { return };
            self.past_pictures.batch = vec![(step, picture.into())];
        } else if self.past_pictures.batch.len() > 1 {
            self.past_pictures.batch.pop();
        } else {
            let (width, height) = self.game.size();
            let count = (BATCH_BYTES / (4 * width * height)).clamp(1, BATCH_FRAMES) as u64;
            let steps = (step + 1).saturating_sub(count)..=step;
            let mut batch = Vec::new();
            let outcome = self.replay_range(steps, FrameOptions::default(), front, &mut |game| {
                batch.push((game.steps(), game.with_screen(Bitmap::clone).into()));
            });
            if let Err(fault) = outcome {
                self.mode.stop_rewinding();
                self.past_pictures.batch.clear();
                return self.announce(format!("cannot rewind: {fault}"));
            }
            self.past_pictures.batch = batch;
        }
        if let Mode::Rewinding { step: shown, .. } = &mut self.mode {
            *shown = step;
        }
    }

    /// The game goes back to the frame that is shown, and waits there.
    pub(super) fn end_rewind(&mut self, front: &mut dyn FrontEnd) {
        let view = self.view();
        self.past_pictures.batch.clear();
        let Some(step) = self.mode.rewinding_step() else { return };
        self.mode.stop_rewinding();
        if step >= self.game.steps() {
            return;
        }
        let mut future = VecDeque::from(self.game.inputs_after(step));
        let outcome = self.game.rewind_to(step, &mut front.progress(view));
        if let Err(fault) = outcome {
            return self.announce(format!("cannot rewind: {fault}"));
        }
        self.past_pictures.forget_after(step);
        if let Mode::Rewound { future: later } = &mut self.mode {
            future.append(later);
        }
        self.set_mode(Mode::Rewound { future });
        self.begin_timeline(front);
    }

    /// Runs the frame that a still game shows again, so that F2 has its shapes.
    pub(super) fn rerun_still_frame(&mut self, front: &mut dyn FrontEnd) {
        let is_still = (self.mode.is_paused() || self.game.fault().is_some()) && !self.is_rewinding();
        if self.shows_hitboxes && is_still && self.game.takes_checkpoints() {
            let view = self.view();
            let outcome = self.game.rewind_to(self.game.steps(), &mut front.progress(view));
            if outcome.is_ok() {
                self.begin_timeline(front);
            }
        }
    }

    /// Shows `visit` the game as it was after each of these steps.
    pub fn replay_range(
        &mut self,
        steps: RangeInclusive<u64>,
        frame_options: FrameOptions,
        front: &mut dyn FrontEnd,
        visit: &mut dyn FnMut(&Game),
    ) -> Result<(), Fault> {
        let view = self.view();
        self.game.replay_range(steps, frame_options, &mut front.progress(view), visit)
    }

    /// While paused by a rewind, how many frames of input had followed.
    pub fn future_frames(&self) -> Option<usize> {
        match &self.mode {
            Mode::Rewound { future } => Some(future.len()),
            _ => None,
        }
    }

    /// Shows `visit` the frames that the recorded input would lead to, and then those of holding still, until it
    /// returns false.
    pub fn predict(&mut self, front: &mut dyn FrontEnd, visit: &mut dyn FnMut(&Game) -> bool) -> Result<(), Fault> {
        let view = self.view();
        let recorded = match &self.mode {
            Mode::Rewound { future } => future,
            _ => &VecDeque::new(),
        };
        let no_input = Input::default();
        let mut inputs = recorded.iter().chain(std::iter::repeat(&no_input));
        self.game.predict(&mut inputs, &mut front.progress(view), visit)
    }

    /// The pictures of the last seconds, the oldest first, each with the frames that it lasts.
    pub fn last_pictures(
        &mut self,
        seconds: f64,
        front: &mut dyn FrontEnd,
    ) -> Result<impl Iterator<Item = (Bitmap, u64)> + Send + use<>, Fault> {
        let last = self.game.steps();
        let rate = self.game.config().rate;
        let first = (last + 1).saturating_sub((seconds * rate) as u64).max(1).min(last);
        if !self.game.takes_checkpoints() {
            return Ok(self.past_pictures.cache.clone().into_pictures(first));
        }
        // A GIF shows no more than 50 pictures a second.
        let stride = (rate / 50.0).ceil() as u64;
        let mut pictures = FrameCache::default();
        self.replay_range(first..=last, FrameOptions::default(), front, &mut |game| {
            if (last - game.steps()).is_multiple_of(stride) {
                game.with_screen(|screen| pictures.add(game.steps(), screen));
            }
        })?;
        Ok(pictures.into_pictures(first))
    }
}
