//! A silent, unpainted game that is asked the bot's questions after each frame.

use std::rc::Rc;

use super::{
    Finding, Quest,
    expressions::Tracked,
    sequence::{Timed, input_at},
};
use crate::{
    runtime::{Checkpoint, Game, Launch},
    script::{Fault, Manner},
};

pub struct Runner {
    pub game: Game,
    launch: Launch,
    start: Option<Checkpoint>,
    /// As `Instance::answer` takes them.
    expressions: Vec<String>,
    /// For each expression, whether it has ever been worked out, or else why it last could not be.
    outcomes: Vec<Result<(), Option<String>>>,
    manner: Manner,
    pub tracked: Option<Vec<Tracked>>,
    /// Every frame, with those that only lead back to a state.
    pub frames: u64,
}

impl Runner {
    pub fn new(mut launch: Launch, quest: &Quest) -> Result<Runner, String> {
        launch.is_silent = true;
        launch.settings.extra_modules = super::expressions::MODULES;
        launch.keeps_history = false;
        launch.settings.takes_checkpoints = true;
        let game = Game::start(launch.clone()).map_err(|fault| fault.to_string())?;
        let others = [&quest.goal, &quest.track].map(|text| text.clone().unwrap_or_default());
        let expressions: Vec<String> = quest.checks.iter().cloned().chain(others).collect();
        let is_given = |index: usize| {
            index < quest.checks.len() || [&quest.goal, &quest.track][index - quest.checks.len()].is_some()
        };
        let outcomes = (0..expressions.len()).map(|index| if is_given(index) { Err(None) } else { Ok(()) }).collect();
        let manner = Manner { is_unseen: true, ..Manner::default() };
        let mut runner = Runner { game, launch, start: None, expressions, outcomes, manner, tracked: None, frames: 0 };
        for index in (0..runner.expressions.len()).filter(|&index| is_given(index)) {
            let text = &runner.expressions[index];
            let compiled = runner.game.script().compile(text).map_err(|fault| fault.message);
            let is_blank = text.trim().is_empty().then(|| Err("it is empty".into()));
            is_blank.unwrap_or(compiled).map_err(|why| runner.complaint(index, "is not an expression", &why))?;
        }
        runner.start = runner.game.checkpoint(true);
        runner.game.set_manner(manner);
        Ok(runner)
    }

    fn complaint(&self, index: usize, problem: &str, why: &str) -> String {
        let role = ["track", "goal"].get(self.expressions.len() - 1 - index).unwrap_or(&"check");
        let why = why.rsplit("[expression]:1: ").next().unwrap_or(why);
        format!("the {role} `{}` {problem}: {why}", self.expressions[index])
    }

    /// Fails if an expression has been tried, and has never once had a value.
    pub fn check_expressions(&self) -> Result<(), String> {
        let failure = |(index, outcome): (usize, &Result<(), Option<String>>)| {
            Some(self.complaint(index, "could never be worked out", outcome.as_ref().err()?.as_ref()?))
        };
        self.outcomes.iter().enumerate().find_map(failure).map_or(Ok(()), Err)
    }

    pub fn set_manner(&mut self, manner: Manner) {
        self.manner = manner;
        self.game.set_manner(manner);
    }

    pub fn checkpoint(&self) -> Option<Rc<Checkpoint>> {
        // Otherwise the garbage would be copied, and collected again after each return.
        self.game.script().collect_garbage();
        self.game.checkpoint(false).map(Rc::new)
    }

    /// Goes back to a checkpoint, or else to the start.
    pub fn return_to(&mut self, checkpoint: Option<&Checkpoint>) -> Result<(), String> {
        if !checkpoint.into_iter().chain(&self.start).any(|checkpoint| self.game.return_to(checkpoint)) {
            self.game = Game::start(self.launch.clone()).map_err(|fault| fault.to_string())?;
            self.start = self.game.checkpoint(true);
        }
        self.game.set_manner(self.manner);
        Ok(())
    }

    pub fn is_over(&self) -> bool {
        self.game.fault().is_some() || self.game.exit_code().is_some()
    }

    /// Plays a frame with its share of these acts.
    pub fn step(&mut self, acts: &[Timed]) -> Result<Option<Finding>, String> {
        self.frames += 1;
        _ = self.game.step(&input_at(acts, self.game.steps()));
        self.judge()
    }

    pub fn judge(&mut self) -> Result<Option<Finding>, String> {
        self.tracked = None;
        if let Some(fault) = self.game.fault() {
            return Ok(Some(Finding::Error(fault.clone())));
        }
        if self.expressions.iter().all(String::is_empty) {
            return Ok(None);
        }
        let stopped = |fault: Fault| format!("an expression failed: {}", fault.message);
        let mut answers = self.game.script().answer(&self.expressions).map_err(stopped)?;
        for (index, outcome) in self.outcomes.iter_mut().enumerate().filter(|(_, outcome)| outcome.is_err()) {
            *outcome = answers.problems.get(&index).map_or(Ok(()), |why| Err(Some(why.clone())));
        }
        self.tracked = answers.tracked;
        let failed = answers.failed_check.filter(|_| self.game.steps() > 0);
        let check = failed.map(|index| Finding::Check { index, problem: answers.problems.remove(&index) });
        Ok(check.or(answers.is_goal_reached.then_some(Finding::Goal)))
    }

    /// Plays the game afresh, painted and recorded, and asks nothing until the end: as the test that is written will.
    /// Returns the game there, and whether that is what it shows.
    pub fn confirm(&mut self, acts: &[Timed], frames: u64, finding: &Finding) -> Result<(Game, bool), String> {
        let mut game =
            Game::start(Launch { keeps_history: true, ..self.launch.clone() }).map_err(|it| it.to_string())?;
        for frame in 0..frames {
            _ = game.step(&input_at(acts, frame));
        }
        let answers = game.fault().is_none().then(|| game.script().answer(&self.expressions).ok()).flatten();
        let is_so = match (finding, answers) {
            (Finding::Error(_), _) => game.fault().is_some_and(|fault| finding.is_like(&Finding::Error(fault.clone()))),
            (Finding::Check { index, problem: Some(_) }, Some(answers)) => answers.problems.contains_key(index),
            (Finding::Check { index, .. }, Some(answers)) => answers.failed_check == Some(*index),
            (Finding::Goal, Some(answers)) => answers.is_goal_reached,
            (_, None) => false,
        };
        let is_whole = game.steps() == frames;
        Ok((game, is_so && is_whole))
    }
}
