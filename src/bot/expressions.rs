//! Evaluates the user's checks, goal and tracked values in a game. `expressions.lua` does the work.

use mlua::{BString, FromLua, Lua, Value};

use super::{BotError, BotOptions};
use crate::script::{
    Inspector,
    lua_modules::{Source, sources},
};

pub const MODULES: &[Source] = sources!(["bot"] "expressions");
const MODULE: &str = "bot.expressions";

#[derive(Clone, Copy, PartialEq)]
pub enum Tracked {
    Number(f64),
    /// The hash of any other value.
    Other(u64),
}

impl FromLua for Tracked {
    fn from_lua(value: Value, lua: &Lua) -> mlua::Result<Tracked> {
        Ok(match value {
            Value::String(text) => Tracked::Other(xxhash_rust::xxh3::xxh3_64(&text.as_bytes())),
            _ => Tracked::Number(f64::from_lua(value, lua)?),
        })
    }
}

/// What became of an expression so far.
enum Outcome {
    Untried,
    /// It has raised an error every time. This is the last one.
    AlwaysFailed(String),
    Evaluated,
}

struct Expression {
    /// "check", "goal" or "track", which is also its function in `expressions.lua`.
    role: &'static str,
    text: String,
    outcome: Outcome,
}

pub struct Expressions {
    checks: Vec<Expression>,
    goal: Option<Expression>,
    track: Option<Expression>,
}

pub struct CheckResult {
    pub has_failed: bool,
    /// The error that it raised, if any.
    pub problem: Option<String>,
}

pub struct Evaluation {
    pub checks: Vec<CheckResult>,
    pub is_goal_reached: bool,
    pub tracked: Option<Vec<Tracked>>,
}

impl Expression {
    fn compile(role: &'static str, text: &str, inspector: Inspector) -> Result<Expression, BotError> {
        let problem: Option<BString> = inspector.call_tool(MODULE, "syntax_error", text)?;
        match problem {
            Some(why) => Err(BotError::NotAnExpression { role, text: text.into(), why: why.to_string() }),
            None => Ok(Expression { role, text: text.into(), outcome: Outcome::Untried }),
        }
    }

    /// Returns its value, and the error that it raised.
    fn evaluate<R: FromLua>(&mut self, inspector: Inspector) -> Result<(R, Option<String>), BotError> {
        let (value, problem): (R, Option<BString>) =
            inspector.call_tool(MODULE, self.role, self.text.as_str()).map_err(BotError::ExpressionStopped)?;
        let problem = problem.map(|why| why.to_string());
        if !matches!(self.outcome, Outcome::Evaluated) {
            self.outcome = problem.clone().map_or(Outcome::Evaluated, Outcome::AlwaysFailed);
        }
        Ok((value, problem))
    }
}

impl Expressions {
    pub fn compile(options: &BotOptions, inspector: Inspector) -> Result<Expressions, BotError> {
        let checks = options.checks.iter().map(|text| Expression::compile("check", text, inspector));
        Ok(Expressions {
            checks: checks.collect::<Result<_, _>>()?,
            goal: options.goal.as_ref().map(|text| Expression::compile("goal", text, inspector)).transpose()?,
            track: options.track.as_ref().map(|text| Expression::compile("track", text, inspector)).transpose()?,
        })
    }

    pub fn evaluate(&mut self, inspector: Inspector) -> Result<Evaluation, BotError> {
        let mut evaluation = Evaluation { checks: Vec::new(), is_goal_reached: false, tracked: None };
        for check in &mut self.checks {
            let (has_failed, problem) = check.evaluate(inspector)?;
            evaluation.checks.push(CheckResult { has_failed, problem });
        }
        if let Some(goal) = &mut self.goal {
            (evaluation.is_goal_reached, _) = goal.evaluate(inspector)?;
        }
        if let Some(track) = &mut self.track {
            (evaluation.tracked, _) = track.evaluate(inspector)?;
        }
        Ok(evaluation)
    }

    /// Fails if an expression has been tried, and has raised an error every time.
    pub fn check_all_evaluated(&self) -> Result<(), BotError> {
        for Expression { role, text, outcome } in self.checks.iter().chain(&self.goal).chain(&self.track) {
            if let Outcome::AlwaysFailed(why) = outcome {
                return Err(BotError::NeverEvaluated { role, text: text.clone(), why: why.clone() });
            }
        }
        Ok(())
    }
}

impl Evaluation {
    pub fn first_failed_check(&self) -> Option<usize> {
        self.checks.iter().position(|check| check.has_failed)
    }
}
