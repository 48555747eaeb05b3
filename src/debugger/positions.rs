//! Numbers the lines that a frame runs, and follows which of the game's lines is being worked on.

use std::{collections::HashMap, rc::Rc};

use crate::script::{Line, ThreadId};

/// A moment in a game's timeline: just before a line runs. Step 0 is the top level and `init`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct Position {
    pub step: u64,
    /// Counts the lines of that step, from 1.
    pub index: u64,
}

/// One of the game's lines, at a moment.
#[derive(Clone)]
pub struct Event {
    pub position: Position,
    pub file: Rc<str>,
    pub line: u32,
    /// Whether a call has only returned to this line.
    pub is_resumed: bool,
}

/// A call of one of the game's functions.
struct Call {
    depth: u32,
    instruction: u32,
    function_line: u32,
    event: Event,
}

pub struct Tracker {
    position: Position,
    /// The calls of the thread that ran last, and those of the others.
    thread: Option<ThreadId>,
    calls: Vec<Call>,
    other_calls: HashMap<ThreadId, Vec<Call>>,
    last_file: Rc<str>,
}

impl Position {
    pub fn start_of(step: u64) -> Position {
        Position { step, index: 0 }
    }

    pub fn end_of(step: u64) -> Position {
        Position { step, index: u64::MAX }
    }
}

impl Tracker {
    pub fn new(step: u64) -> Tracker {
        let position = Position::start_of(step);
        Tracker { position, thread: None, calls: Vec::new(), other_calls: HashMap::new(), last_file: "".into() }
    }

    pub fn position(&self) -> Position {
        self.position
    }

    /// The game's line that is running, or that has called the code of Carom's own that is.
    pub fn current(&self) -> Option<&Event> {
        self.calls.last().map(|call| &call.event)
    }

    /// Follows the hook. Returns an event if the line is the game's own.
    pub fn follow(&mut self, line: &Line) -> Option<Event> {
        if self.thread != Some(line.thread) {
            let calls = self.other_calls.remove(&line.thread).unwrap_or_default();
            let previous_calls = std::mem::replace(&mut self.calls, calls);
            if let Some(previous) = self.thread.replace(line.thread) {
                self.other_calls.insert(previous, previous_calls);
            }
        }
        let mut same_call = None;
        while let Some(call) = self.calls.pop_if(|call| call.depth >= line.depth) {
            same_call = Some(call).filter(|call| call.depth == line.depth && call.function_line == line.function_line);
        }
        let file = line.file?;
        if self.last_file.as_bytes() != file {
            self.last_file = String::from_utf8_lossy(file).into();
        }
        self.position.index += 1;
        let is_resumed =
            same_call.is_some_and(|call| call.event.line == line.number && call.instruction < line.instruction);
        let event = Event { position: self.position, file: self.last_file.clone(), line: line.number, is_resumed };
        let Line { depth, instruction, function_line, .. } = *line;
        self.calls.push(Call { depth, instruction, function_line, event: event.clone() });
        Some(event)
    }
}
