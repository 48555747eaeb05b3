//! Plays frames again with a line hook, to find where the debugger has to stop: at breakpoints, at the changes of
//! watched expressions, and at the end of a step.

use std::{cell::RefCell, ffi::CStr, ops::RangeInclusive, rc::Rc};

use super::positions::{Event, Position, Tracker};
use crate::{
    runtime::{Checkpoint, Game, Progress, ReplayOptions},
    script::{Fault, Line, LineObserver, PinnedThread, RunningScript},
};

pub const MODULE: &CStr = c"script.inspect.debugger";

#[derive(Clone)]
pub struct LineBreakpoint {
    pub id: u64,
    /// By its name in the game.
    pub file: String,
    pub line: u32,
    pub condition: Option<String>,
    /// With this, it only writes the message.
    pub log_message: Option<String>,
}

#[derive(Clone, Default)]
pub struct Breakpoints {
    pub lines: Vec<LineBreakpoint>,
    /// The expressions whose changes stop the game.
    pub data: Vec<String>,
}

/// A step ends at the next line: of any function, of the same function, or of its caller.
#[derive(Clone, Copy, PartialEq)]
pub enum StepKind {
    Into,
    Over,
    Out,
}

#[derive(Clone)]
pub struct Change {
    pub expression: String,
    pub old: String,
    pub new: String,
    /// The line that made it. A tween has none, nor has a reload or the console.
    pub cause: Option<Event>,
}

#[derive(Clone)]
pub enum Reason {
    Entry,
    Step,
    Pause,
    Breakpoint(u64),
    Data(Change),
    Error(String),
}

#[derive(Clone)]
pub struct Stop {
    pub position: Position,
    pub reason: Reason,
}

/// The call in which a step began.
struct Origin {
    thread: PinnedThread,
    depth: u32,
    has_returned: bool,
}

pub struct Scan {
    breakpoints: Breakpoints,
    /// What to look for after this position, besides breakpoints.
    step: Option<(Position, StepKind)>,
    origin: Option<Origin>,
    tracker: Tracker,
    /// Those of the watched expressions, once they have been read.
    values: Option<Vec<String>>,
    /// Whether they are to be read at the next line, since the game's own code may have run.
    must_read_values: bool,
    /// Changes that have no line, and so stop at the next one.
    unplaced: Vec<Change>,
    /// Of the lines before this position, the last that was not only resumed.
    limit: Position,
    pub last_line: Option<Position>,
    /// The very last line so far.
    pub end: Option<Position>,
    pub stops: Vec<Stop>,
    pub logs: Vec<(Position, String)>,
}

impl Breakpoints {
    pub fn is_empty(&self) -> bool {
        self.lines.is_empty() && self.data.is_empty()
    }

    pub fn at<'a>(&'a self, event: &'a Event) -> impl Iterator<Item = &'a LineBreakpoint> {
        self.lines.iter().filter(|it| it.line == event.line && !event.is_resumed && *it.file == *event.file)
    }
}

impl Scan {
    pub fn new(breakpoints: Breakpoints) -> Scan {
        Scan {
            breakpoints,
            step: None,
            origin: None,
            tracker: Tracker::new(0),
            values: None,
            must_read_values: true,
            unplaced: Vec::new(),
            limit: Position::end_of(u64::MAX),
            last_line: None,
            end: None,
            stops: Vec::new(),
            logs: Vec::new(),
        }
    }

    pub fn with_step(self, after: Position, step_kind: Option<StepKind>) -> Scan {
        Scan { step: step_kind.map(|step_kind| (after, step_kind)), ..self }
    }

    pub fn with_limit(self, limit: Position) -> Scan {
        Scan { limit, ..self }
    }

    /// Scans the steps, until `is_done` says so after one. The stops are then in order.
    pub fn run(
        mut self,
        game: &mut Game,
        steps: RangeInclusive<u64>,
        cached_start: &mut Option<Checkpoint>,
        progress: Progress,
        is_done: impl Fn(&Scan) -> bool,
    ) -> Result<Scan, Fault> {
        self.tracker = Tracker::new(*steps.start());
        let scan = Rc::new(RefCell::new(self));
        let options = ReplayOptions { steps, observer: Some(scan.clone()), paints: false, cached_start };
        game.replay_steps(options, progress, &mut |past| {
            let scan = &mut *scan.borrow_mut();
            scan.tracker = Tracker::new(past.steps() + 1);
            scan.must_read_values = true;
            !is_done(scan)
        })?;
        let mut scan = scan.replace(Scan::new(Breakpoints::default()));
        scan.stops.sort_by_key(|stop| stop.position);
        Ok(scan)
    }

    /// Gives each change since the last reading to the line that was running.
    fn read_values(&mut self, line: &Line, cause: Option<Event>) {
        let expressions: Vec<&str> = self.breakpoints.data.iter().map(String::as_str).collect();
        let Ok(values) = line.call(MODULE, c"values", &expressions) else { return };
        let old_values = self.values.replace(values.clone()).unwrap_or_default();
        for ((expression, old), new) in
            expressions.into_iter().zip(old_values).zip(values).filter(|((_, old), new)| old != new)
        {
            let change = Change { expression: expression.into(), old, new, cause: cause.clone() };
            match &cause {
                Some(cause) => self.stops.push(Stop { position: cause.position, reason: Reason::Data(change) }),
                None => self.unplaced.push(change),
            }
        }
    }

    fn check_breakpoints(&mut self, line: &Line, event: &Event) {
        for breakpoint in self.breakpoints.at(event) {
            let holds = breakpoint.condition.as_ref().map_or(Ok(true), |condition| {
                line.call(MODULE, c"test", &[condition]).map(|results| !results.is_empty())
            });
            if let Err(problem) = &holds {
                self.logs.push((event.position, format!("the condition of the breakpoint failed: {problem}")));
            }
            match (holds, &breakpoint.log_message) {
                (Ok(false), _) => {}
                (Ok(true), Some(message)) => {
                    let text =
                        line.call(MODULE, c"format", &[message]).map_or_else(|problem| problem, |it| it.concat());
                    self.logs.push((event.position, text));
                }
                _ => self.stops.push(Stop { position: event.position, reason: Reason::Breakpoint(breakpoint.id) }),
            }
        }
    }

    fn check_step(&mut self, line: &Line, event: Option<&Event>) {
        let Some((after, step_kind)) = self.step else { return };
        if let Some(origin) = self.origin.as_mut().filter(|origin| origin.thread.0 == line.thread) {
            origin.has_returned |= line.depth < origin.depth;
        }
        let Some(event) = event.filter(|event| event.position >= after) else { return };
        if event.position == after {
            self.origin = Some(Origin { thread: line.pin_thread(), depth: line.depth, has_returned: false });
            return;
        }
        let is_reached = self.origin.as_ref().is_none_or(|origin| {
            let is_same_call = origin.thread.0 == line.thread && origin.depth == line.depth;
            let has_returned = origin.has_returned || line.has_ended(&origin.thread);
            step_kind == StepKind::Into || has_returned || step_kind == StepKind::Over && is_same_call
        });
        if is_reached && !event.is_resumed {
            self.step = None;
            self.stops.push(Stop { position: event.position, reason: Reason::Step });
        }
    }
}

impl LineObserver for Scan {
    fn on_line(&mut self, line: &Line, _: &dyn RunningScript) {
        if line.is_unguarded {
            return;
        }
        if !self.breakpoints.data.is_empty() && (self.must_read_values || line.file.is_some()) {
            self.read_values(line, self.tracker.current().cloned());
        }
        let event = self.tracker.follow(line);
        self.must_read_values = event.is_some();
        if let Some(event) = &event {
            let position = event.position;
            self.end = Some(position);
            if position < self.limit && !event.is_resumed {
                self.last_line = Some(position);
            }
            self.stops.extend(self.unplaced.drain(..).map(|change| Stop { position, reason: Reason::Data(change) }));
            self.check_breakpoints(line, event);
        }
        self.check_step(line, event.as_ref());
    }
}
