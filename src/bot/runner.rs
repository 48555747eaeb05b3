//! Runs the game for the bot, silent and unpainted, and evaluates the user's expressions after each frame.

use std::rc::Rc;

use super::{
    BotError, BotOptions, Finding,
    expressions::{self, Expressions, Tracked},
    sequence::{TimedAction, input_at},
};
use crate::{
    runtime::{Checkpoint, Game, Launch},
    script::{FrameOptions, Purpose},
};

pub struct Runner {
    pub game: Game,
    launch: Launch,
    start: Option<Checkpoint>,
    expressions: Expressions,
    frame_options: FrameOptions,
    pub tracked: Option<Vec<Tracked>>,
    /// Every frame so far, with those that only lead back to a state.
    pub frames: u64,
}

impl Runner {
    pub fn new(launch: Launch, options: &BotOptions) -> Result<Runner, BotError> {
        let mut launch = launch.with_purpose(Purpose::Explore);
        launch.is_silent = true;
        launch.settings.extra_modules = expressions::MODULES;
        let mut game = Game::start(launch.clone())?;
        let expressions = Expressions::compile(options, game.inspector())?;
        let start = game.checkpoint(true);
        let frame_options = FrameOptions { skip_render: true, ..FrameOptions::default() };
        game.set_frame_options(frame_options);
        Ok(Runner { game, launch, start, expressions, frame_options, tracked: None, frames: 0 })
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
            self.game = Game::start(self.launch.clone())?;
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
        _ = self.game.step(&input_at(actions, self.game.steps()));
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
        let mut game = Game::start(self.launch.clone().with_purpose(Purpose::Test))?;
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
        let has_reached_end = game.steps() == frames;
        Ok((game, is_reproduced && has_reached_end))
    }
}
