//! Reports test results as they come: for people, as TAP, or at the end as JUnit XML.

use super::{
    junit,
    results::{Status, TestResult, counts},
};
use crate::core::{
    machine::{Machine, Stream},
    util::printable::printable,
};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Pretty,
    Tap,
    Junit,
}

pub struct Report {
    machine: &'static dyn Machine,
    format: Format,
    has_colors: bool,
    results: Vec<TestResult>,
    /// The name of the test that has begun and has no result yet.
    pub running: Option<String>,
}

fn on_one_line(text: &str) -> String {
    text.chars().map(|character| if character.is_control() { ' ' } else { character }).collect()
}

fn prefixed(prefix: &str, text: &str) -> String {
    text.lines().flat_map(|line| line.split('\r')).map(|line| format!("{prefix}{}\n", printable(line))).collect()
}

fn tap_line(number: usize, result: &TestResult) -> String {
    let name = on_one_line(&format!("{}: {}", result.suite, result.name)).replace('\\', "\\\\").replace('#', "\\#");
    match &result.status {
        Status::Passed => format!("ok {number} - {name}\n"),
        Status::Pending => format!("ok {number} - {name} # SKIP pending\n"),
        Status::Failed(message) => format!("not ok {number} - {name}\n{}", prefixed("# ", message)),
    }
}

impl Report {
    pub fn begin(machine: &'static dyn Machine, format: Format, has_colors: bool) -> Report {
        let report = Report { machine, format, has_colors, results: Vec::new(), running: None };
        if format == Format::Tap {
            report.emit("TAP version 13\n");
        }
        report
    }

    fn emit(&self, text: &str) {
        self.machine.write(Stream::Output, text.as_bytes());
    }

    fn colored(&self, code: u8, text: &str) -> String {
        if self.has_colors { format!("\x1b[{code}m{text}\x1b[0m") } else { text.into() }
    }

    /// What a script prints never gets into the report's own syntax.
    pub fn show_output(&self, output: &str) {
        match self.format {
            Format::Pretty => self.emit(&prefixed("", output)),
            Format::Tap => self.emit(&prefixed("# ", output)),
            Format::Junit => {}
        }
    }

    pub fn add(&mut self, result: TestResult) {
        if self.format == Format::Pretty && self.results.last().is_none_or(|last| last.suite != result.suite) {
            self.emit(&format!("{}\n", self.colored(1, &on_one_line(&result.suite))));
        }
        self.show_output(&result.output);
        let mark = match result.status {
            Status::Passed => self.colored(32, "ok  "),
            Status::Pending => self.colored(33, "todo"),
            Status::Failed(_) => self.colored(31, "FAIL"),
        };
        match self.format {
            Format::Pretty => self.emit(&format!("  {mark} {}\n", on_one_line(&result.name))),
            Format::Tap => self.emit(&tap_line(self.results.len() + 1, &result)),
            Format::Junit => {}
        }
        self.results.push(result);
        self.running = None;
    }

    /// Ends the report with a failure for the test that is running, which will never return.
    pub fn finish_stuck(&mut self, suite: &str, message: String) {
        let name = self.running.take().unwrap_or_else(|| "loading the file".into());
        let status = Status::Failed(message);
        self.add(TestResult { suite: suite.into(), name, status, seconds: 0.0, output: String::new() });
        self.finish();
        self.machine.flush();
    }

    /// Returns whether there were tests, and none failed.
    pub fn finish(&self) -> bool {
        let [passed, failed, pending] = counts(&self.results);
        match self.format {
            Format::Pretty => {
                for result in &self.results {
                    let Status::Failed(message) = &result.status else { continue };
                    self.emit(&format!(
                        "\n{} {}\n{}",
                        self.colored(31, "FAIL"),
                        on_one_line(&result.name),
                        prefixed("  ", message)
                    ));
                }
                let pending = if pending > 0 { format!(", {pending} pending") } else { String::new() };
                self.emit(&format!("\n{passed} passed, {failed} failed{pending}\n"));
            }
            Format::Tap => self.emit(&format!("1..{}\n", self.results.len())),
            Format::Junit => self.emit(&junit::document(&self.results)),
        }
        if self.results.is_empty() {
            self.machine.tell("carom: no tests were found; suites are files named *_test.lua or *_spec.lua");
        }
        failed == 0 && !self.results.is_empty()
    }
}
