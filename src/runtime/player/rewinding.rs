//! F7: showing the past a frame at a time, and going back to it.
//!
//! Pictures of the past are simulated again from checkpoints, a stretch at a time, so that playing costs nothing more.
//! Only a game that has no checkpoints keeps some as it plays.

use std::{ops::RangeInclusive, sync::Arc};

use super::{FrontEnd, Player};
use crate::{
    core::{
        input::{Event, Input, names},
        raster::Bitmap,
    },
    runtime::{
        Game,
        frame_cache::FrameCache,
        game::{Progress, RECENT_SECONDS},
    },
    script::{Fault, Manner},
};

/// What one stretch of pictures may take. Its frames are simulated at once, which must not feel like a stall.
const STRETCH_BYTES: usize = 64 << 20;
const STRETCH_FRAMES: usize = 20;
/// The share of its time that a game with no checkpoints may spend on keeping pictures, and in any case the seconds for
/// each frame.
const KEEPING_SHARE: f64 = 0.1;
const KEEPING_SECONDS: f64 = 0.001;

#[derive(Default)]
pub struct Past {
    /// While F7 is held, the step that is shown.
    pub shown: Option<u64>,
    /// Pictures with their steps, up to the one that is shown.
    stretch: Vec<(u64, Arc<Bitmap>)>,
    kept: FrameCache,
    /// The seconds that have been spent on keeping pictures, beyond what is allowed.
    debt: f64,
}

impl Past {
    pub fn begin(&mut self, steps: u64) {
        self.shown.get_or_insert(steps);
    }

    pub fn picture(&self) -> Option<Arc<Bitmap>> {
        self.stretch.last().map(|(_, picture)| picture.clone())
    }

    /// Follows a frame that took that many seconds.
    pub fn keep_picture(&mut self, game: &Game, seconds: f64) {
        self.debt = (self.debt - KEEPING_SECONDS.max(KEEPING_SHARE * seconds)).max(0.0);
        if !game.takes_checkpoints() && self.debt == 0.0 {
            let clock = || game.settings().machine.clock();
            let began = clock();
            game.with_screen(|screen| self.kept.add(game.steps(), screen));
            self.debt = clock() - began;
        }
    }
}

/// Whether an event is the player's wish to play on. Those that come of switching windows, or of Shift+F1, are not.
pub fn is_game_key(event: Event) -> bool {
    let Event::Button(button, true) = event else { return false };
    let others = ["shift", "ctrl", "alt", "super", "mouse_left", "mouse_right", "mouse_middle"];
    !others.into_iter().filter_map(names::buttons).any(|buttons| buttons.has(button))
}

impl Player {
    pub fn is_rewinding(&self) -> bool {
        self.past.shown.is_some()
    }

    /// While F7 is held, goes back by a frame.
    pub(super) fn show_earlier_frame(&mut self, front: &mut dyn FrontEnd) {
        let reach = (RECENT_SECONDS * self.game.config().rate) as u64;
        let first = self.game.steps().saturating_sub(reach).max(1).min(self.game.steps().saturating_sub(1));
        let Some(step) = self.past.shown.filter(|&step| step > first).map(|step| step - 1) else { return };
        self.has_new_view = true;
        if !self.game.takes_checkpoints() {
            let Some(picture) = self.past.kept.latest_by(step) else { return };
            self.past.stretch = vec![(step, picture.into())];
        } else if self.past.stretch.len() > 1 {
            self.past.stretch.pop();
        } else {
            let (width, height) = self.game.size();
            let count = (STRETCH_BYTES / (4 * width * height)).clamp(1, STRETCH_FRAMES) as u64;
            let steps = (step + 1).saturating_sub(count)..=step;
            let mut stretch = Vec::new();
            let outcome = self.review(steps, Manner::default(), front, &mut |game| {
                stretch.push((game.steps(), game.with_screen(Bitmap::clone).into()));
            });
            if let Err(fault) = outcome {
                self.past.shown = None;
                self.past.stretch.clear();
                return self.announce(format!("cannot rewind: {fault}"));
            }
            self.past.stretch = stretch;
        }
        self.past.shown = Some(step);
    }

    /// The game goes back to the frame that is shown, and waits there.
    pub(super) fn end_rewind(&mut self, front: &mut dyn FrontEnd) {
        let view = self.view();
        self.past.stretch.clear();
        let Some(step) = self.past.shown.take().filter(|&step| step < self.game.steps()) else { return };
        let inputs = self.game.inputs_after(step);
        let outcome = self.game.rewind_to(step, &mut front.progress(view));
        if let Err(fault) = outcome {
            return self.announce(format!("cannot rewind: {fault}"));
        }
        self.past.kept.forget_after(step);
        self.future = Some(inputs.into_iter().chain(self.future.take().into_iter().flatten()).collect());
        self.set_paused(true);
        self.begin_timeline(front);
    }

    /// Runs the frame that a still game shows again, so that F2 has its shapes.
    pub(super) fn probe_still_frame(&mut self, front: &mut dyn FrontEnd) {
        let is_still = (self.is_paused || self.game.fault().is_some()) && !self.is_rewinding();
        if self.shows_hitboxes && is_still && self.game.takes_checkpoints() {
            let view = self.view();
            let outcome = self.game.rewind_to(self.game.steps(), &mut front.progress(view));
            if outcome.is_ok() {
                self.begin_timeline(front);
            }
        }
    }

    fn simulate<R>(&mut self, front: &mut dyn FrontEnd, work: impl FnOnce(&mut Game, Progress) -> R) -> R {
        let view = self.view();
        work(&mut self.game, &mut front.progress(view))
    }

    /// Shows `look` the game as it was after each of these steps.
    pub fn review(
        &mut self,
        steps: RangeInclusive<u64>,
        manner: Manner,
        front: &mut dyn FrontEnd,
        look: &mut dyn FnMut(&Game),
    ) -> Result<(), Fault> {
        self.simulate(front, |game, progress| game.review(steps, manner, progress, look))
    }

    /// While paused by a rewind, how many frames of input had followed.
    pub fn future_frames(&self) -> Option<usize> {
        self.future.as_ref().map(|future| future.len())
    }

    /// Shows `look` the frames that the recorded input would lead to, and then those of holding still, until it returns false.
    pub fn foresee(&mut self, front: &mut dyn FrontEnd, look: &mut dyn FnMut(&Game) -> bool) -> Result<(), Fault> {
        let future = self.future.take();
        let stillness = Input::default();
        let mut inputs = future.iter().flatten().chain(std::iter::repeat(&stillness));
        let outcome = self.simulate(front, |game, progress| game.foresee(&mut inputs, progress, look));
        self.future = future;
        outcome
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
            return Ok(self.past.kept.clone().into_pictures(first));
        }
        // A GIF shows no more than 50 pictures a second.
        let stride = (rate / 50.0).ceil() as u64;
        let mut pictures = FrameCache::default();
        self.review(first..=last, Manner::default(), front, &mut |game| {
            if (last - game.steps()).is_multiple_of(stride) {
                game.with_screen(|screen| pictures.add(game.steps(), screen));
            }
        })?;
        Ok(pictures.into_pictures(first))
    }
}
