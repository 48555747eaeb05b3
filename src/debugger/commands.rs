//! The console's commands, which start with a colon. None of them changes the game, or is recorded.

use super::history::{call_between_frames, find_changes};
use crate::{
    runtime::{Game, Progress},
    script::{Fault, FaultKind},
};

const CHANGES_SHOWN: usize = 5;
const HELP: &str = "the commands are :why EXPRESSION, :when CONDITION and :tasks";

#[derive(Default)]
pub struct Console {
    /// What `:when` waits for.
    condition: Option<String>,
}

/// A Lua label starts with two colons.
pub fn is_command(line: &str) -> bool {
    line.trim_start().strip_prefix(':').is_some_and(|rest| !rest.starts_with(':'))
}

/// Fails only if the text is no expression.
fn value_now(game: &mut Game, expression: &str) -> Result<String, Fault> {
    let values = game.peek(|game| call_between_frames(game, "values", expression));
    let not_an_expression = |fault: Fault| {
        let why = fault.message.rsplit("[debugger]:1: ").next().unwrap_or_default();
        Fault::new(FaultKind::Script, format!("`{expression}` cannot be worked out: {why}"))
    };
    values.map(|values| values.concat()).map_err(not_an_expression)
}

/// Gives `say` the last changes up to a step, each as soon as it is found.
pub fn why(
    game: &mut Game,
    expression: &str,
    step: u64,
    progress: Progress,
    say: &mut dyn FnMut(String),
) -> Result<(), Fault> {
    value_now(game, expression)?;
    let files = game.files().clone();
    let mut count = 0;
    find_changes(game, expression, step, progress, &mut |step, change| {
        let place = change.cause.map(|cause| format!("{}:{}", files.path_of(&cause.file).display(), cause.line));
        let place = place.unwrap_or("a tween, a reload or the console".into());
        say(format!("frame {step}, {place}: {} -> {}", change.old, change.new));
        count += 1;
        count < CHANGES_SHOWN
    })?;
    if count == 0 {
        say(format!("{expression} has always been nil"));
    }
    Ok(())
}

impl Console {
    /// `step` is the one that `:why` looks back from.
    pub fn run(
        &mut self,
        game: &mut Game,
        line: &str,
        step: u64,
        progress: Progress,
        say: &mut dyn FnMut(String),
    ) -> Result<(), Fault> {
        let line = line.trim();
        let (command, expression) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match (command, expression.trim()) {
            (":why", expression) if !expression.is_empty() => why(game, expression, step, progress, say)?,
            (":when", "") => {
                self.condition = None;
                say("no longer waiting for a condition".into());
            }
            (":when", condition) => {
                value_now(game, condition)?;
                self.condition = Some(condition.into());
            }
            (":tasks", "") => {
                let lines = game.peek(|game| call_between_frames(game, "timers", ""))?;
                say(if lines.is_empty() { "there are no timers or tasks".into() } else { lines.join("\n") });
            }
            _ => return Err(Fault::new(FaultKind::Input, HELP)),
        }
        Ok(())
    }

    pub fn is_waiting(&self) -> bool {
        self.condition.is_some()
    }

    /// To be called after each frame. Once the condition of `:when` holds, it returns what to tell the user.
    pub fn check_condition(&mut self, game: &mut Game) -> Option<String> {
        let holds =
            |condition: &mut String| value_now(game, condition).is_ok_and(|value| value != "false" && value != "nil");
        let condition = self.condition.take_if(holds)?;
        Some(format!("{condition} is true after frame {}", game.steps()))
    }
}
