//! The bot. It plays a game in silence until it finds an error, a check that is false or its goal; shrinks what it did; and
//! confirms that by playing it afresh.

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
pub use sequence::{Play, quoted};
use shrink::Shrinker;

use crate::{
    core::raster::Bitmap,
    runtime::{Game, Launch},
    script::{Fault, Manner},
};

pub const DEFAULT_FRAMES: u64 = 200_000;
/// The least that is spent on cutting frames out of a play, however short the search.
const LEAST_EFFORT: u64 = 50_000;
/// While a hang is shrunk, a frame is taken to have hung after this many seconds.
const PATIENCE: f64 = 0.05;

pub struct Quest {
    pub frames: u64,
    pub seed: u32,
    pub checks: Vec<String>,
    pub goal: Option<String>,
    pub track: Option<String>,
    pub draws_map: bool,
    /// Whether the play will be written out for a person to read, and so is worth shrinking for five times as long.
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
    pub play: Play,
    /// Whether it is known that no act can be dropped.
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
    pub map: Option<Result<Bitmap, String>>,
}

impl Finding {
    /// Whether another has the same cause. A hang is stopped at any of its lines.
    fn is_like(&self, other: &Finding) -> bool {
        match (self, other) {
            (Finding::Error(own), Finding::Error(other)) => {
                // Values in the message may differ, but not the words of two errors on one line.
                let words = |fault: &Fault| {
                    fault
                        .message
                        .split(|it: char| !it.is_alphabetic())
                        .filter(|it| !it.is_empty())
                        .take(24)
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

    fn message(&self, quest: &Quest) -> String {
        match self {
            Finding::Error(fault) => fault.to_string(),
            Finding::Check { index, problem: None } => format!("the check `{}` is false", quest.checks[*index]),
            Finding::Check { index, problem: Some(why) } => {
                format!("the check `{}` fails: {}", quest.checks[*index], why.replace("[expression]:1: ", ""))
            }
            Finding::Goal => format!("the goal `{}` is reached", quest.goal.as_deref().unwrap_or_default()),
        }
    }
}

impl Outcome {
    /// What happened.
    pub fn message(&self, quest: &Quest) -> String {
        match (&self.found, &self.unconfirmed, &quest.goal) {
            (Some(found), ..) => found.finding.message(quest),
            (_, Some(finding), _) => {
                let what = finding.message(quest);
                let calls = self.game.script().unrepeatable_calls();
                format!("this was seen once, but not when the same input was played afresh: {what}{calls}")
            }
            (.., Some(goal)) => format!("the goal `{goal}` was not reached in {} frames", self.frames),
            _ => format!("nothing was found in {} frames", self.frames),
        }
    }
}

/// Fails if the game cannot be started, or an expression is wrong.
pub fn explore(mut launch: Launch, quest: &Quest, progress: Progress) -> Result<Outcome, String> {
    launch.seeds.seed = quest.seed;
    let reads_screen = launch.settings.reads_screen.clone();
    let mut runner = Runner::new(launch.clone(), quest)?;
    let mut visits = chart::Visits::default();
    let mut note = |values: &[_]| {
        if quest.draws_map {
            visits.note(values);
        }
    };
    // A game that turns out to read the screen has just read an unpainted one, so the search starts over.
    let is_painted = reads_screen.get();
    let mut search = Search::new(&mut runner, quest, &mut note);
    let seen = search.run(&mut |stage| reads_screen.get() == is_painted && progress(stage))?;
    if reads_screen.get() != is_painted {
        drop(search);
        return explore(launch, quest, progress);
    }
    let views = quest.draws_map.then(|| chart::views_of(&mut search)).transpose()?;
    let frames = search.frames;
    let states = search.archive.len();
    let controls = search.hands.names();
    drop(search);
    let mut found = None;
    let mut unconfirmed = None;
    match seen {
        Some((finding, play)) => {
            found = shrunk_and_confirmed(&mut runner, &finding, play, quest, progress)?;
            unconfirmed = found.is_none().then_some(finding);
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
    play: Play,
    quest: &Quest,
    progress: Progress,
) -> Result<Option<(Found, Game)>, String> {
    let is_hang = matches!(finding, Finding::Error(fault) if fault.is_hang());
    runner.set_manner(Manner { is_unseen: true, is_probing: false, patience: is_hang.then_some(PATIENCE) });
    let cutting = quest.frames.max(LEAST_EFFORT);
    let whole = cutting.saturating_mul(if quest.writes_test { 10 } else { 2 });
    let shrunk = Shrinker::new(runner, finding, play.clone(), progress).run(cutting, whole)?;
    for (play, is_minimal) in [shrunk, (play, false)] {
        if let (game, true) = runner.confirm(&play.acts, play.frames, finding)? {
            let finding = game.fault().map_or_else(|| finding.clone(), |fault| Finding::Error(fault.clone()));
            return Ok(Some((Found { finding, play, is_minimal }, game)));
        }
    }
    Ok(None)
}
