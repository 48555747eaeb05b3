//! `Debugger`: runs a player's frames, finds where to stop, and answers questions about the moment that it stopped at.

use std::{cell::RefCell, ffi::CStr, rc::Rc};

use super::{
    positions::{Position, Tracker},
    probe::{self, Frame, Root, Variable},
    scan::{Breakpoints, Reason, Scan, StepKind, Stop},
};
use crate::{
    core::storage::Files,
    runtime::{Checkpoint, Launch, Progress, player::Player},
    script::{Fault, Line, LineObserver, Output, RunningScript},
};

/// While a step waits for a task to go on, the frames since it began are scanned again at least this often.
const RESCAN_FRAMES: u64 = 32;
/// An endless loop is shown at no later a line than this, which every replay of it reaches.
const MAX_HANG_INDEX: u64 = 20_000;

pub enum Notification {
    Stopped { reason: Reason, thread: u64 },
    Printed(String),
    Logged(String),
}

/// Watches a live frame, without running any code in it.
struct LiveObserver {
    breakpoints: Breakpoints,
    tracker: Tracker,
    has_met_breakpoint: bool,
    printed: Rc<RefCell<Vec<u8>>>,
    /// What the frame has printed, each with the line that did.
    output: Vec<(Position, String)>,
}

enum State {
    /// Everything up to the position has been searched for stops. A step began at its own position.
    Running {
        searched: Position,
        step: Option<(Position, StepKind)>,
    },
    Stopped {
        position: Position,
        files: Files,
    },
}

pub struct Debugger {
    pub breakpoints: Breakpoints,
    state: State,
    cached_start: Option<Checkpoint>,
    live: Rc<RefCell<LiveObserver>>,
    notifications: Vec<Notification>,
}

impl LiveObserver {
    fn take_printed(&mut self) {
        if !self.printed.borrow().is_empty() {
            let text = String::from_utf8_lossy(&self.printed.take()).into_owned();
            self.output.push((self.tracker.position(), text));
        }
    }
}

impl LineObserver for LiveObserver {
    fn on_line(&mut self, line: &Line, _: &dyn RunningScript) {
        if line.file.is_some() {
            self.take_printed();
        }
        if let Some(event) = self.tracker.follow(line) {
            self.has_met_breakpoint |= self.breakpoints.at(&event).next().is_some();
        }
    }
}

impl Debugger {
    /// Takes the game's output, and watches its start.
    pub fn new(launch: &mut Launch, breakpoints: Breakpoints, stops_on_entry: bool) -> Debugger {
        let printed = Rc::<RefCell<Vec<u8>>>::default();
        launch.settings.output = Output::Captured(printed.clone());
        let tracker = Tracker::new(0);
        let live = LiveObserver {
            breakpoints: breakpoints.clone(),
            tracker,
            has_met_breakpoint: false,
            printed,
            output: Vec::new(),
        };
        let live = Rc::new(RefCell::new(live));
        if stops_on_entry || !breakpoints.is_empty() {
            launch.settings.line_observer.replace(Some(live.clone()));
        }
        let start = Position::start_of(0);
        let state = State::Running { searched: start, step: stops_on_entry.then_some((start, StepKind::Into)) };
        Debugger { breakpoints, state, cached_start: None, live, notifications: Vec::new() }
    }

    pub fn take_notifications(&mut self) -> Vec<Notification> {
        std::mem::take(&mut self.notifications)
    }

    pub fn is_stopped(&self) -> bool {
        matches!(self.state, State::Stopped { .. })
    }

    /// While it is stopped: the step, and the game's files as they were then.
    pub fn moment(&self) -> Option<(u64, &Files)> {
        if let State::Stopped { position, files } = &self.state { Some((position.step, files)) } else { None }
    }

    /// To be called before the player may run a frame. With nothing to look for, the frame runs at full speed.
    pub fn before_frame(&mut self, player: &Player) {
        let State::Running { searched, step } = &mut self.state else { return };
        let game = player.game();
        // A rewind or a restart may have cut the timeline short.
        if searched.step != game.steps() {
            *step = None;
        }
        *searched = Position::end_of(game.steps());
        let is_observed = step.is_some() || !self.breakpoints.is_empty();
        // A condition is tested in a replay, which is quickest from here.
        let has_conditions = self.breakpoints.lines.iter().any(|it| it.condition.is_some() || it.log_message.is_some());
        let is_replayed = has_conditions || !self.breakpoints.data.is_empty();
        self.cached_start = if is_replayed { game.checkpoint(false) } else { None };
        let live = &mut *self.live.borrow_mut();
        live.breakpoints.clone_from(&self.breakpoints);
        live.tracker = Tracker::new(game.steps() + 1);
        live.has_met_breakpoint = false;
        game.settings().line_observer.replace(if is_observed { Some(self.live.clone()) } else { None });
    }

    /// To be called after the game's start, and after each frame that `before_frame` was called for.
    pub fn after_frame(&mut self, player: &mut Player, progress: Progress) {
        player.game().settings().line_observer.take();
        let State::Running { searched, step } = self.state else { return };
        let steps = player.game().steps();
        if searched >= Position::end_of(steps) {
            return self.release_all_output();
        }
        let may_stop = self.live.borrow().has_met_breakpoint
            || !self.breakpoints.data.is_empty()
            || player.game().fault().is_some();
        let waited = step.map_or(0, |(origin, _)| steps - origin.step);
        let is_step_due =
            step.is_some() && (waited < 2 || waited.is_power_of_two() || waited.is_multiple_of(RESCAN_FRAMES));
        if may_stop || is_step_due || step.is_some() && player.is_over() {
            self.search_forward(player, searched, step, progress);
        } else {
            self.state = State::Running { searched: Position::end_of(steps), step };
            self.release_output(Position::end_of(steps));
        }
    }

    pub fn release_all_output(&mut self) {
        self.release_output(Position::end_of(u64::MAX));
    }

    /// Passes on what was printed before a position.
    fn release_output(&mut self, before: Position) {
        let live = &mut *self.live.borrow_mut();
        live.take_printed();
        let released = live.output.extract_if(.., |(position, _)| *position < before);
        self.notifications.extend(released.map(|(_, text)| Notification::Printed(text)));
    }

    /// Stops at the first reason to after a position. If the timeline has none, the game runs on.
    fn search_forward(
        &mut self,
        player: &mut Player,
        after: Position,
        step: Option<(Position, StepKind)>,
        progress: Progress,
    ) {
        let last = player.game().steps();
        self.state = State::Running { searched: Position::end_of(last), step };
        match self.find_next(player, after, step, progress) {
            Ok(Some(stop)) => self.stop_at(player, stop),
            Ok(None) => {
                self.release_output(Position::end_of(last));
                player.hold_for_debugger(None);
            }
            Err(fault) => self.give_up(player, after, &fault),
        }
    }

    fn find_next(
        &mut self,
        player: &mut Player,
        after: Position,
        step: Option<(Position, StepKind)>,
        progress: Progress,
    ) -> Result<Option<Stop>, Fault> {
        let game = player.game_mut();
        let last = game.steps();
        let first = match step {
            Some((origin, _)) => origin.step,
            None => after.step + u64::from(after == Position::end_of(after.step)),
        };
        // The end of a step may lie in a frame that was not scanned when it ran.
        let is_new = |stop: &Stop| stop.position > after || matches!(stop.reason, Reason::Step);
        if step.is_some() || !self.breakpoints.is_empty() {
            let scan =
                Scan::new(self.breakpoints.clone()).with_step(step.map_or(after, |it| it.0), step.map(|it| it.1));
            let scan =
                scan.run(game, first..=last, &mut self.cached_start, progress, |scan| scan.stops.iter().any(is_new))?;
            let stop = scan.stops.into_iter().find(is_new);
            let until = stop.as_ref().map_or(Position::end_of(last), |stop| stop.position);
            let logs = scan.logs.into_iter().filter(|(position, _)| after < *position && *position <= until);
            for (position, text) in logs {
                self.release_output(position);
                self.notifications.push(Notification::Logged(text));
            }
            if stop.is_some() {
                return Ok(stop);
            }
        }
        let Some(fault) = game.fault().filter(|_| game.has_failed_frame() || !game.has_started()).cloned() else {
            return Ok(None);
        };
        let scan =
            Scan::new(Breakpoints::default()).run(game, last..=last, &mut self.cached_start, progress, |_| true)?;
        let shown = |end: Position| {
            if fault.is_hang() { Position { index: end.index.min(MAX_HANG_INDEX), ..end } } else { end }
        };
        // A step has already stopped on the line, before it failed.
        let is_ahead = |position: &Position| *position > after || *position == after && step.is_some();
        Ok(scan.end.map(shown).filter(is_ahead).map(|position| Stop { position, reason: Reason::Error(fault.message) }))
    }

    /// Stays where it was, after a search that was cancelled or has failed.
    fn give_up(&mut self, player: &mut Player, at: Position, fault: &Fault) {
        self.notifications.push(Notification::Logged(fault.message.clone()));
        if at != Position::end_of(at.step) && at.index > 0 {
            self.stop_at(player, Stop { position: at, reason: Reason::Pause });
        }
    }

    fn stop_at(&mut self, player: &mut Player, Stop { position, mut reason }: Stop) {
        if position == (Position { step: 0, index: 1 }) && matches!(reason, Reason::Step) {
            reason = Reason::Entry;
        }
        let has_ended = matches!(reason, Reason::Error(_) | Reason::Pause);
        self.release_output(if has_ended { Position::end_of(u64::MAX) } else { position });
        let (thread, files, screen) =
            match probe::ask(player.game_mut(), position, &mut self.cached_start, c"threads", Vec::new()) {
                Ok(answer) => (answer.texts[0].parse().unwrap_or(1), answer.files, answer.screen),
                Err(problem) => {
                    self.notifications.push(Notification::Logged(problem));
                    (1, player.game().files().clone(), player.game().with_screen(Clone::clone))
                }
            };
        player.hold_for_debugger(Some((screen.into(), format!("stopped in frame {}", position.step))));
        self.state = State::Stopped { position, files };
        self.notifications.push(Notification::Stopped { reason, thread });
    }

    /// Goes on to the end of a step, or with none to the next breakpoint.
    pub fn resume(&mut self, player: &mut Player, step_kind: Option<StepKind>, progress: Progress) {
        if let State::Stopped { position, .. } = self.state {
            self.search_forward(player, position, step_kind.map(|step_kind| (position, step_kind)), progress);
        }
    }

    /// Stops at the last line that has run.
    pub fn pause(&mut self, player: &mut Player, progress: Progress) {
        if !self.is_stopped() {
            self.cached_start = None;
            let end = Position::end_of(player.game().steps());
            self.search_backward(player, end, Some(Reason::Pause), progress);
        }
    }

    /// Goes back by one line, or else to the previous breakpoint.
    pub fn go_back(&mut self, player: &mut Player, is_one_line: bool, progress: Progress) {
        if let State::Stopped { position, .. } = self.state {
            self.search_backward(player, position, is_one_line.then_some(Reason::Step), progress);
        }
    }

    /// With a reason, any line will do. The search ends at the game's first line.
    fn search_backward(&mut self, player: &mut Player, before: Position, any_line: Option<Reason>, progress: Progress) {
        let breakpoints = if any_line.is_some() { Breakpoints::default() } else { self.breakpoints.clone() };
        let mut last = Some(before.step).filter(|_| any_line.is_some() || !breakpoints.is_empty());
        while let Some(last_step) = last {
            // What is looked for is most often in the same frame, or in the one before.
            let first = if last_step + 1 >= before.step { last_step } else { player.game().range_start(last_step) };
            let scan = Scan::new(breakpoints.clone()).with_limit(before);
            let progress = &mut |_, _| progress(before.step - last_step, before.step);
            let scan = match scan.run(player.game_mut(), first..=last_step, &mut self.cached_start, progress, |_| false)
            {
                Ok(scan) => scan,
                Err(fault) => return self.give_up(player, before, &fault),
            };
            let line = scan.last_line.zip(any_line.clone()).map(|(position, reason)| Stop { position, reason });
            if let Some(stop) = line.or(scan.stops.into_iter().rfind(|stop| stop.position < before)) {
                return self.stop_at(player, stop);
            }
            last = first.checked_sub(1);
        }
        self.stop_at(player, Stop { position: Position { step: 0, index: 1 }, reason: Reason::Entry });
    }

    fn ask(
        &mut self,
        player: &mut Player,
        function: &'static CStr,
        arguments: Vec<String>,
    ) -> Result<Vec<String>, String> {
        let State::Stopped { position, .. } = self.state else {
            return Err("the game is running; pause it first".into());
        };
        let answer = probe::ask(player.game_mut(), position, &mut self.cached_start, function, arguments);
        answer.map(|answer| answer.texts).map_err(|problem| problem.replace("[debugger]:1: ", ""))
    }

    /// Their names, by their numbers from 1.
    pub fn threads(&mut self, player: &mut Player) -> Vec<String> {
        self.ask(player, c"threads", Vec::new()).map_or(vec!["game".into()], |texts| texts[1..].to_vec())
    }

    pub fn stack(&mut self, player: &mut Player, thread: u64) -> Result<Vec<Frame>, String> {
        let texts = self.ask(player, c"stack", vec![thread.to_string()])?;
        let frame = |[name, file, line]: &[String; 3]| Frame {
            name: name.clone(),
            file: file.clone(),
            line: line.parse().unwrap_or(1),
        };
        Ok(texts.as_chunks().0.iter().map(frame).collect())
    }

    pub fn variables(&mut self, player: &mut Player, root: &Root) -> Result<Vec<Variable>, String> {
        let texts = self.ask(player, c"variables", root.to_arguments())?;
        let variable = |[name, value, type_name, has_children]: &[String; 4]| {
            Variable::new(name, [value, type_name, has_children])
        };
        Ok(texts.as_chunks().0.iter().map(variable).collect())
    }

    pub fn evaluate(&mut self, player: &mut Player, thread: u64, level: u64, code: &str) -> Result<Variable, String> {
        let texts = self.ask(player, c"evaluate", vec![thread.to_string(), level.to_string(), code.into()])?;
        Ok(Variable::new(code, texts.first_chunk::<3>().ok_or("there is no result")?.each_ref()))
    }

    /// An expression for a data breakpoint on a variable, unless that lasts only for a call.
    pub fn lasting_expression(
        &mut self,
        player: &mut Player,
        root: &Root,
        name: &str,
    ) -> Result<Option<String>, String> {
        let mut arguments = root.to_arguments();
        arguments.push(name.into());
        Ok(self.ask(player, c"lasting_expression", arguments)?.pop())
    }
}
