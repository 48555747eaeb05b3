//! A game that follows another's timeline, and can run ahead of it on predictions.
//!
//! How it works:
//! 1. The game has played some of the timeline's entries, which are *confirmed*, and then some *predictions*.
//! 2. A new entry that equals the oldest prediction confirms it, at no cost.
//! 3. Any other new entry causes a rollback: a checkpoint is restored, and the entries after it are played.
//! 4. Only confirmed frames print. Those that were painted are compared with the host's checksum of them.

use std::{cell::RefCell, collections::VecDeque, rc::Rc};

use crate::{
    core::{
        input::{Event, Input},
        util::footprint::SeenAllocations,
    },
    runtime::{Checkpoint, Entry, EntryReader, FrameCheck, Game, Launch},
    script::{Fault, FrameOptions, Output, Purpose},
};

/// The steps between the checkpoints that rollbacks start from.
const CHECKPOINT_STEPS: u64 = 4;
/// The steps between older checkpoints, which are for the host's rewinds.
const OLD_CHECKPOINT_STEPS: u64 = 300;
const RECENT_CHECKPOINTS: usize = 3;
const MAX_CHECKPOINTS: usize = 16;
const MAX_CHECKPOINT_BYTES: usize = 128 << 20;
/// While catching up, one frame in this many is painted, and so checked.
const PAINT_INTERVAL: u64 = 300;
/// For a prediction, and for a frame that failed on the host, which may be an endless loop.
const TIMEOUT_SECONDS: f64 = 0.5;

struct PredictedFrame {
    events: Vec<Event>,
    check: FrameCheck,
    printed: Vec<u8>,
    checkpoint: Option<Checkpoint>,
}

/// The game has not come out as the host's did, at this step.
pub struct Desync(pub u64);

pub struct Follower {
    launch: Launch,
    game: Game,
    output: Rc<RefCell<Vec<u8>>>,
    reads_screen: bool,

    reader: EntryReader,
    entries: Vec<Entry>,
    /// How many of those the game has played, and the steps that they come to.
    played: usize,
    confirmed_steps: u64,
    predictions: VecDeque<PredictedFrame>,
    /// Each with the number of entries before it.
    checkpoints: Vec<(usize, Checkpoint)>,
    needs_rollback: bool,
    /// An entry whose prediction had the right input and another picture.
    frame_to_check: Option<usize>,

    /// What confirmed frames have printed, and how many entries have had their turn.
    pub printed: Vec<u8>,
    printed_entries: usize,
    pub checks_pictures: bool,
    pub checked_frames: u64,
    pub rollbacks: u64,
}

impl Follower {
    /// The reader is at the start of the timeline's entries.
    pub fn start(mut launch: Launch, reader: EntryReader) -> Result<Follower, Fault> {
        let output = Rc::new(RefCell::new(Vec::new()));
        launch.settings.purpose = Purpose::Guest;
        launch.settings.output = Output::Captured(output.clone());
        let game = Follower::start_game(&launch)?;
        let printed = output.take();
        Ok(Follower {
            reads_screen: launch.settings.reads_screen.get(),
            launch,
            game,
            output,
            reader,
            entries: Vec::new(),
            played: 0,
            confirmed_steps: 0,
            predictions: VecDeque::new(),
            checkpoints: Vec::new(),
            needs_rollback: false,
            frame_to_check: None,
            printed,
            printed_entries: 0,
            checks_pictures: true,
            checked_frames: 0,
            rollbacks: 0,
        })
    }

    fn start_game(launch: &Launch) -> Result<Game, Fault> {
        Game::start(Launch { store: launch.store.fresh(), ..launch.clone() })
    }

    pub fn game(&self) -> &Game {
        &self.game
    }

    pub fn confirmed_steps(&self) -> u64 {
        self.confirmed_steps
    }

    pub fn is_caught_up(&self) -> bool {
        self.played == self.entries.len() && !self.needs_rollback
    }

    /// Whether the game is at a whole frame that has been painted. An error counts only once the host has had it too.
    pub fn is_showable(&self) -> bool {
        let has_prediction_failed =
            self.predictions.back().is_some_and(|prediction| prediction.check == FrameCheck::Failed);
        self.is_caught_up() && self.game.is_painted() && !has_prediction_failed
    }

    /// Takes up the entries that have been added to the timeline.
    pub fn read_entries(&mut self, timeline: &[u8]) {
        while let Some(entry) = self.reader.next_entry(timeline) {
            // A shared game starts with no saved data.
            if !matches!(entry, Entry::Loaded(..) | Entry::ExternalChange(..)) {
                self.entries.push(entry);
            }
        }
    }

    /// Follows a timeline that has been cut short. The reader is at the start of its entries.
    pub fn cut(&mut self, timeline: &[u8], reader: EntryReader) {
        self.reader = reader;
        self.entries.clear();
        self.read_entries(timeline);
        let count = self.entries.len();
        self.checkpoints.retain(|(entries, _)| *entries <= count);
        self.printed_entries = self.printed_entries.min(count);
        self.needs_rollback = true;
    }

    pub fn forget_predictions(&mut self) {
        self.needs_rollback |= !self.predictions.is_empty();
    }

    /// Plays the game again from its start.
    pub fn start_over(&mut self) {
        self.checkpoints.clear();
        self.needs_rollback = true;
    }

    /// Brings the game into line with the timeline, for as long as `has_time` says.
    pub fn catch_up(&mut self, has_time: &dyn Fn() -> bool) -> Result<(), Desync> {
        self.confirm_predictions();
        if std::mem::take(&mut self.needs_rollback) {
            self.roll_back()?;
        }
        while self.played < self.entries.len() {
            let outcome = self.play_entry();
            if self.start_over_if_screen_was_read() {
                break;
            }
            outcome?;
            if !has_time() {
                break;
            }
        }
        Ok(())
    }

    /// The first time that the game reads its screen, that may not have been painted. From then on, it always is.
    fn start_over_if_screen_was_read(&mut self) -> bool {
        let is_first_time = !self.reads_screen && self.launch.settings.reads_screen.get();
        if is_first_time {
            self.reads_screen = true;
            self.start_over();
        }
        is_first_time
    }

    fn confirm_predictions(&mut self) {
        while !self.needs_rollback
            && let Some(entry) = self.entries.get(self.played)
            && let Some(prediction) = self.predictions.pop_front()
        {
            let is_right = |events: &Vec<Event>, check: FrameCheck| {
                let is_same_picture = prediction.check == check || prediction.check == FrameCheck::Unchecked;
                *events == prediction.events && check != FrameCheck::Failed && is_same_picture
            };
            match entry {
                Entry::Frame(events, check) if is_right(events, *check) => self.confirm(prediction),
                // The rollback paints this frame again, and only then does a wrong picture count.
                Entry::Frame(events, _) if *events == prediction.events && prediction.check != FrameCheck::Failed => {
                    self.frame_to_check = Some(self.played);
                    self.needs_rollback = true;
                }
                _ => self.needs_rollback = true,
            }
        }
    }

    fn confirm(&mut self, prediction: PredictedFrame) {
        self.played += 1;
        self.confirmed_steps += 1;
        self.checked_frames += u64::from(prediction.check != FrameCheck::Unchecked);
        self.print(prediction.printed);
        if let Some(checkpoint) = prediction.checkpoint {
            self.keep(checkpoint);
        }
    }

    /// An entry that is played a second time prints nothing.
    fn print(&mut self, text: Vec<u8>) {
        if self.played > self.printed_entries {
            self.printed_entries = self.played;
            self.printed.extend(text);
        }
    }

    fn roll_back(&mut self) -> Result<(), Desync> {
        self.rollbacks += 1;
        self.predictions.clear();
        match self.checkpoints.last() {
            Some((entries, checkpoint)) if self.game.restore_checkpoint(checkpoint) => self.played = *entries,
            _ => {
                self.checkpoints.clear();
                self.played = 0;
                self.game = Follower::start_game(&self.launch).map_err(|_| Desync(0))?;
                self.output.take();
            }
        }
        self.confirmed_steps = self.game.steps();
        Ok(())
    }

    /// Plays the next entry.
    fn play_entry(&mut self) -> Result<(), Desync> {
        let entry = &self.entries[self.played];
        let step = self.game.steps() + 1;
        let is_frame = matches!(entry, Entry::Frame(..));
        let is_last_frame = !matches!(self.entries.get(self.played + 1), Some(Entry::Frame(..)));
        let is_to_check = self.frame_to_check == Some(self.played);
        let paints = !is_frame || is_last_frame || is_to_check || step.is_multiple_of(PAINT_INTERVAL);
        let has_failed = matches!(entry, Entry::Frame(_, FrameCheck::Failed));
        self.game.set_frame_options(FrameOptions {
            skip_render: !paints,
            debug_draw: false,
            timeout_seconds: has_failed.then_some(TIMEOUT_SECONDS),
        });
        let is_same = self.game.play_entry(entry);
        let has_stopped_alone = is_frame && !has_failed && (self.game.steps() < step || self.game.has_failed_frame());
        if has_stopped_alone || !is_same && self.checks_pictures {
            return Err(Desync(step));
        }
        self.played += 1;
        self.confirmed_steps = self.game.steps();
        self.checked_frames += u64::from(is_frame && paints && is_same);
        self.print(self.output.take());

        // An edit is slow to play again, and a drag in the tuner takes one back at each move.
        let is_next_to_edit = !is_frame || is_last_frame && self.played < self.entries.len();
        let is_due = is_last_frame && self.steps_since_checkpoint() >= CHECKPOINT_STEPS;
        let would_last = self.entries.len() - self.played < MAX_CHECKPOINTS * OLD_CHECKPOINT_STEPS as usize;
        if would_last
            && (is_next_to_edit || is_due || step.is_multiple_of(OLD_CHECKPOINT_STEPS))
            && let Some(checkpoint) = self.game.checkpoint(true)
        {
            self.keep(checkpoint);
        }
        Ok(())
    }

    fn steps_since_checkpoint(&self) -> u64 {
        let of_predictions = self.predictions.iter().rev().find_map(|prediction| prediction.checkpoint.as_ref());
        let last = of_predictions.or(self.checkpoints.last().map(|(_, checkpoint)| checkpoint));
        last.map_or(u64::MAX, |checkpoint| self.game.steps() - checkpoint.steps())
    }

    /// Keeps a checkpoint of the entries played so far, and thins out the older ones.
    fn keep(&mut self, checkpoint: Checkpoint) {
        let bytes = checkpoint.count_bytes(&mut SeenAllocations::default());
        let max_count = (MAX_CHECKPOINT_BYTES / bytes.max(1)).clamp(1, MAX_CHECKPOINTS);
        self.checkpoints.push((self.played, checkpoint));
        if let [.., (_, before), (_, aged)] =
            &self.checkpoints[..self.checkpoints.len().saturating_sub(RECENT_CHECKPOINTS)]
            && aged.steps() - before.steps() < OLD_CHECKPOINT_STEPS
        {
            self.checkpoints.remove(self.checkpoints.len() - RECENT_CHECKPOINTS - 1);
        }
        self.checkpoints.drain(..self.checkpoints.len().saturating_sub(max_count));
    }

    pub fn can_predict(&self) -> bool {
        self.is_caught_up() && self.game.fault().is_none() && self.game.exit_code().is_none()
    }

    /// Plays a frame that the host has yet to play.
    pub fn predict(&mut self, input: Input, paints: bool) {
        let frame_options =
            FrameOptions { skip_render: !paints, debug_draw: false, timeout_seconds: Some(TIMEOUT_SECONDS) };
        self.game.set_frame_options(frame_options);
        let has_stopped = self.game.step(&input).is_err() || self.game.exit_code().is_some();
        let check = if has_stopped {
            FrameCheck::Failed
        } else if paints && self.checks_pictures {
            FrameCheck::Checked(self.game.checksum() as u16)
        } else {
            FrameCheck::Unchecked
        };
        let wants_checkpoint = paints && !has_stopped && self.steps_since_checkpoint() >= CHECKPOINT_STEPS;
        let checkpoint = wants_checkpoint.then(|| self.game.checkpoint(true)).flatten();
        self.predictions.push_back(PredictedFrame {
            events: input.events,
            check,
            printed: self.output.take(),
            checkpoint,
        });
        self.start_over_if_screen_was_read();
    }
}
