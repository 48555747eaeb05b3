//! The bot, which `carom explore` and `sim.explore` run.
//!
//! How it works:
//! 1. `search` plays the game in silence until it finds an error, a check that is false, or its goal.
//! 2. `shrink` removes the frames and the actions that do not matter.
//! 3. The result is played once more in a fresh game, to confirm it.

mod archive;
pub mod chart;
mod expressions;
mod generator;
mod runner;
mod search;
mod sequence;
mod shrink;

use runner::Runner;
use search::Search;
pub use sequence::{InputSequence, quoted};
use shrink::Shrinker;

use crate::{
    core::raster::Bitmap,
    runtime::{Game, Launch},
    script::{Fault, FrameOptions},
};

pub const DEFAULT_FRAMES: u64 = 200_000;
/// The least that is spent on cutting frames out of a sequence, however short the search.
const MIN_SHRINK_FRAMES: u64 = 50_000;
/// While a hang is shrunk, a frame is taken to have hung after this many seconds.
const HANG_TIMEOUT_SECONDS: f64 = 0.05;

/// Progress is reported once in this many frames.
const PROGRESS_FRAMES: u64 = 16;
/// How many of an error's words are compared, to tell two errors on one line apart.
const COMPARED_WORDS: usize = 24;

#[derive(Debug, thiserror::Error)]
pub enum BotError {
    #[error(transparent)]
    Launch(#[from] Fault),
    #[error("the {role} `{text}` is not an expression: {why}")]
    NotAnExpression { role: &'static str, text: String, why: String },
    #[error("the {role} `{text}` could never be worked out: {why}")]
    NeverEvaluated { role: &'static str, text: String, why: String },
    #[error("an expression failed: {}", .0.message)]
    ExpressionStopped(Fault),
    #[error("there is no map to draw, since the first two tracked values were never numbers")]
    NoMap,
}

pub struct BotOptions {
    pub frames: u64,
    pub seed: u32,
    pub checks: Vec<String>,
    pub goal: Option<String>,
    pub track: Option<String>,
    pub draws_map: bool,
    /// Whether the sequence will be written out for a person to read, and so is worth shrinking for five times as long.
    pub writes_test: bool,
}

#[derive(Clone)]
pub enum Finding {
    Error(Fault),
    /// With why it could not be worked out, if it was not simply false.
    Check {
        index: usize,
        problem: Option<String>,
    },
    Goal,
}

pub enum Stage {
    Searching { frames: u64, states: usize },
    Shrinking { frames: u64, inputs: usize },
}

/// Is called often, and returns whether to go on.
pub type Progress<'a> = &'a mut dyn FnMut(Stage) -> bool;

pub struct Found {
    pub finding: Finding,
    pub sequence: InputSequence,
    /// Whether it is known that no action can be dropped.
    pub is_minimal: bool,
}

pub struct Outcome {
    pub found: Option<Found>,
    /// What was seen once, but did not happen when it was played afresh.
    pub unconfirmed: Option<Finding>,
    /// At the end of what was found, or else at its start. It is silent.
    pub game: Game,
    /// The frames of the search, its states, and the controls that it used.
    pub frames: u64,
    pub states: usize,
    pub controls: Vec<String>,
    pub map: Option<Result<Bitmap, BotError>>,
}

impl Finding {
    /// Whether another has the same cause. A hang is stopped at any of its lines.
    fn has_same_cause(&self, other: &Finding) -> bool {
        match (self, other) {
            (Finding::Error(own), Finding::Error(other)) => {
                // Values in the message may differ, but not the words of two errors on one line.
                let words = |fault: &Fault| {
                    fault
                        .message
                        .split(|it: char| !it.is_alphabetic())
                        .filter(|it| !it.is_empty())
                        .take(COMPARED_WORDS)
                        .collect::<String>()
                };
                own.kind() == other.kind()
                    && (own.is_hang() || own.line() == other.line() && words(own) == words(other))
            }
            (Finding::Check { index, problem }, Finding::Check { index: other, problem: others }) => {
                index == other && problem.is_some() == others.is_some()
            }
            (own, other) => matches!((own, other), (Finding::Goal, Finding::Goal)),
        }
    }

    pub fn name(&self) -> &'static str {
        match self {
            Finding::Error(_) => "error",
            Finding::Check { .. } => "check",
            Finding::Goal => "goal",
        }
    }

    fn message(&self, options: &BotOptions) -> String {
        match self {
            Finding::Error(fault) => fault.to_string(),
            Finding::Check { index, problem: None } => format!("the check `{}` is false", options.checks[*index]),
            Finding::Check { index, problem: Some(why) } => {
                format!("the check `{}` fails: {}", options.checks[*index], why)
            }
            Finding::Goal => format!("the goal `{}` is reached", options.goal.as_deref().unwrap_or_default()),
        }
    }
}

impl Outcome {
    /// What happened.
    pub fn message(&self, options: &BotOptions) -> String {
        match (&self.found, &self.unconfirmed, &options.goal) {
            (Some(found), ..) => found.finding.message(options),
            (_, Some(finding), _) => {
                let what = finding.message(options);
                let calls = self.game.inspector().unrepeatable_calls();
                format!("this was seen once, but not when the same input was played afresh: {what}{calls}")
            }
            (.., Some(goal)) => format!("the goal `{goal}` was not reached in {} frames", self.frames),
            _ => format!("nothing was found in {} frames", self.frames),
        }
    }
}

/// Fails if the game cannot be started, or an expression is wrong.
pub fn explore(mut launch: Launch, options: &BotOptions, progress: Progress) -> Result<Outcome, BotError> {
    if launch.replay.is_none() {
        launch.seeds.seed = options.seed;
    }
    let reads_screen = launch.settings.reads_screen.clone();
    let mut runner = Runner::new(launch.clone(), options)?;
    let mut visits = chart::Visits::default();
    let mut note = |values: &[_]| {
        if options.draws_map {
            visits.note(values);
        }
    };
    // A game that turns out to read the screen has just read an unpainted one, so the search starts over.
    let is_painted = reads_screen.get();
    let mut search = Search::new(&mut runner, options, &mut note);
    let first_seen = search.run(&mut |stage| reads_screen.get() == is_painted && progress(stage))?;
    if reads_screen.get() != is_painted {
        drop(search);
        return explore(launch, options, progress);
    }
    let views = options.draws_map.then(|| chart::views_of(&mut search)).transpose()?;
    let frames = search.frames;
    let states = search.archive.len();
    let controls = search.generator.names();
    drop(search);
    let mut found = None;
    let mut unconfirmed = None;
    match first_seen {
        Some((finding, sequence)) => {
            found = shrunk_and_confirmed(&mut runner, &finding, sequence, options, progress)?;
            if found.is_none() {
                unconfirmed = Some(finding);
            }
        }
        None => runner.check_expressions()?,
    }
    let (found, game) = match found {
        Some((found, game)) => (Some(found), game),
        None => (None, runner.confirm(&[], 0, &Finding::Goal)?.0),
    };
    Ok(Outcome {
        found,
        unconfirmed,
        game,
        frames,
        states,
        controls,
        map: views.map(|views| chart::draw(&views, &visits)),
    })
}

fn shrunk_and_confirmed(
    runner: &mut Runner,
    finding: &Finding,
    sequence: InputSequence,
    options: &BotOptions,
    progress: Progress,
) -> Result<Option<(Found, Game)>, BotError> {
    let is_hang = matches!(finding, Finding::Error(fault) if fault.is_hang());
    runner.set_frame_options(FrameOptions {
        skip_render: true,
        debug_draw: false,
        timeout_seconds: is_hang.then_some(HANG_TIMEOUT_SECONDS),
    });
    let cut_budget = options.frames.max(MIN_SHRINK_FRAMES);
    let whole = cut_budget.saturating_mul(if options.writes_test { 10 } else { 2 });
    let shrunk = Shrinker::new(runner, finding, sequence.clone(), progress).run(cut_budget, whole)?;
    for (sequence, is_minimal) in [shrunk, (sequence, false)] {
        if let (game, true) = runner.confirm(&sequence.actions, sequence.frames, finding)? {
            let finding = game.fault().map_or_else(|| finding.clone(), |fault| Finding::Error(fault.clone()));
            return Ok(Some((Found { finding, sequence, is_minimal }, game)));
        }
    }
    Ok(None)
}
