//! Runs the game for the bot, silent and unpainted, and evaluates the user's expressions after each frame.

use std::rc::Rc;

use super::{
    BotError, BotOptions, Finding,
    expressions::{self, Expressions, Tracked},
    sequence::{TimedAction, input_at},
};
use crate::{
    core::input::Input,
    runtime::{Checkpoint, Game, Launch},
    script::{Fault, FrameOptions, Purpose},
};

pub struct Runner {
    pub game: Game,
    launch: Launch,
    start: Option<Checkpoint>,
    /// The steps of the recording that comes before the bot's own frames.
    first_step: u64,
    expressions: Expressions,
    frame_options: FrameOptions,
    pub tracked: Option<Vec<Tracked>>,
    /// Every frame so far, with those that only lead back to a state.
    pub frames: u64,
}

/// A game at its start, or at the end of the recording that it is launched with.
fn start_game(launch: Launch, frame_options: FrameOptions) -> Result<Game, Fault> {
    let mut game = Game::start(launch)?;
    game.set_frame_options(frame_options);
    while game.is_replaying() && game.exit_code().is_none() && game.step(&Input::default()).is_ok() {}
    Ok(game)
}

impl Runner {
    pub fn new(launch: Launch, options: &BotOptions) -> Result<Runner, BotError> {
        let mut launch = launch.with_purpose(Purpose::Explore);
        launch.is_silent = true;
        launch.settings.extra_modules = expressions::MODULES;
        let frame_options = FrameOptions { skip_render: true, ..FrameOptions::default() };
        let game = start_game(launch.clone(), frame_options)?;
        let expressions = Expressions::compile(options, game.inspector())?;
        let start = game.checkpoint(true);
        Ok(Runner {
            first_step: game.steps(),
            game,
            launch,
            start,
            expressions,
            frame_options,
            tracked: None,
            frames: 0,
        })
    }

    /// The frames that the bot has played on the way to the game's present state.
    pub fn played(&self) -> u64 {
        self.game.steps() - self.first_step
    }

    /// As `played`, for a checkpoint.
    pub fn played_at(&self, checkpoint: &Checkpoint) -> u64 {
        checkpoint.steps() - self.first_step
    }

    /// Fails if an expression has been tried, and has never once had a value.
    pub fn check_expressions(&self) -> Result<(), BotError> {
        self.expressions.check_all_evaluated()
    }

    pub fn set_frame_options(&mut self, frame_options: FrameOptions) {
        self.frame_options = frame_options;
        self.game.set_frame_options(frame_options);
    }

    pub fn checkpoint(&mut self) -> Option<Rc<Checkpoint>> {
        // Otherwise the garbage would be copied, and collected again after each restore.
        self.game.collect_garbage();
        self.game.checkpoint(false).map(Rc::new)
    }

    /// Goes back to a checkpoint, or else to the start.
    pub fn return_to(&mut self, checkpoint: Option<&Checkpoint>) -> Result<(), BotError> {
        let mut candidates = checkpoint.into_iter().chain(&self.start);
        let is_restored = candidates.any(|checkpoint| self.game.restore_checkpoint(checkpoint));
        if !is_restored {
            self.game = start_game(self.launch.clone(), self.frame_options)?;
            self.start = self.game.checkpoint(true);
        }
        self.game.set_frame_options(self.frame_options);
        Ok(())
    }

    pub fn is_over(&self) -> bool {
        self.game.fault().is_some() || self.game.exit_code().is_some()
    }

    /// Plays one frame, with the actions that belong to it.
    pub fn step(&mut self, actions: &[TimedAction]) -> Result<Option<Finding>, BotError> {
        self.frames += 1;
        _ = self.game.step(&input_at(actions, self.played()));
        self.evaluate()
    }

    pub fn evaluate(&mut self) -> Result<Option<Finding>, BotError> {
        self.tracked = None;
        if let Some(fault) = self.game.fault() {
            return Ok(Some(Finding::Error(fault.clone())));
        }
        let mut evaluation = self.expressions.evaluate(self.game.inspector())?;
        self.tracked = evaluation.tracked.take();
        if self.game.steps() > 0
            && let Some(index) = evaluation.first_failed_check()
        {
            return Ok(Some(Finding::Check { index, problem: evaluation.checks[index].problem.take() }));
        }
        Ok(evaluation.is_goal_reached.then_some(Finding::Goal))
    }

    /// Plays a fresh game as the written test will: painted, recorded, and with nothing evaluated until the end.
    /// Returns that game, and whether it shows the finding.
    pub fn confirm(
        &mut self,
        actions: &[TimedAction],
        frames: u64,
        finding: &Finding,
    ) -> Result<(Game, bool), BotError> {
        let mut game = start_game(self.launch.clone().with_purpose(Purpose::Test), FrameOptions::default())?;
        for frame in 0..frames {
            _ = game.step(&input_at(actions, frame));
        }
        let is_reproduced = match game.fault() {
            Some(fault) => finding.has_same_cause(&Finding::Error(fault.clone())),
            None => self.expressions.evaluate(game.inspector()).is_ok_and(|evaluation| match finding {
                Finding::Error(_) => false,
                Finding::Check { index, problem: Some(_) } => evaluation.checks[*index].problem.is_some(),
                Finding::Check { index, .. } => evaluation.first_failed_check() == Some(*index),
                Finding::Goal => evaluation.is_goal_reached,
            }),
        };
        let has_reached_end = game.steps() == self.first_step + frames;
        Ok((game, is_reproduced && has_reached_end))
    }
}
