//! Asks a game what it was like at a position, by playing that frame again up to there.

use std::{cell::RefCell, ffi::CStr, rc::Rc};

use super::{
    positions::{Position, Tracker},
    scan::MODULE,
};
use crate::{
    core::{raster::Bitmap, storage::Files},
    runtime::{Checkpoint, Game, ReplayOptions},
    script::{Line, LineObserver, RunningScript},
};

pub struct Frame {
    pub name: String,
    pub file: String,
    pub line: u32,
}

/// Where a search for variables starts.
#[derive(Clone)]
pub struct Root {
    pub thread: u64,
    /// The frame, from 1 at the top of the thread's stack. 0 stands for none.
    pub level: u64,
    /// A scope's name, or `=` and an expression.
    pub start: String,
    /// The position of a variable there, from 1, then of one within that, and so on.
    pub path: Vec<usize>,
}

pub struct Variable {
    pub name: String,
    pub value: String,
    pub type_name: String,
    pub has_children: bool,
}

pub struct Answer {
    pub texts: Vec<String>,
    /// The frame so far, and the game's files as they were then.
    pub screen: Bitmap,
    pub files: Files,
}

struct Probe {
    position: Position,
    tracker: Tracker,
    function: &'static CStr,
    arguments: Vec<String>,
    answer: Option<Result<Answer, String>>,
}

impl Root {
    pub fn to_arguments(&self) -> Vec<String> {
        let path = self.path.iter().map(|position| format!("{position} ")).collect();
        vec![self.thread.to_string(), self.level.to_string(), self.start.clone(), path]
    }
}

impl Variable {
    pub fn new(name: &str, [value, type_name, has_children]: [&String; 3]) -> Variable {
        Variable {
            name: name.into(),
            value: value.clone(),
            type_name: type_name.clone(),
            has_children: has_children == "true",
        }
    }
}

impl LineObserver for Probe {
    fn on_line(&mut self, line: &Line, script: &dyn RunningScript) {
        if self.tracker.follow(line).is_some_and(|event| event.position == self.position) {
            let screen = script.screen();
            let arguments: Vec<&str> = self.arguments.iter().map(String::as_str).collect();
            let texts = line.call(MODULE, self.function, &arguments);
            self.answer = Some(texts.map(|texts| Answer { texts, screen, files: script.files() }));
            script.abort();
        }
    }
}

/// Calls a function of `inspect/debugger.lua` at the position.
pub fn ask(
    game: &mut Game,
    position: Position,
    cached_start: &mut Option<Checkpoint>,
    function: &'static CStr,
    arguments: Vec<String>,
) -> Result<Answer, String> {
    let tracker = Tracker::new(position.step);
    let probe = Rc::new(RefCell::new(Probe { position, tracker, function, arguments, answer: None }));
    let options = ReplayOptions {
        steps: position.step..=position.step,
        observer: Some(probe.clone()),
        paints: true,
        cached_start,
    };
    game.replay_steps(options, &mut |_, _| true, &mut |_| false).map_err(|fault| fault.message)?;
    let unrepeatable = || format!("the frame did not run the same way again{}", game.inspector().unrepeatable_calls());
    probe.borrow_mut().answer.take().unwrap_or_else(|| Err(unrepeatable()))
}
