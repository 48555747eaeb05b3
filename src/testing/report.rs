//! Test results for people, as TAP, and as JUnit XML.

use crate::core::{
    machine::{Machine, Stream},
    util::{printable::printable, xml::escaped},
};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Pretty,
    Tap,
    Junit,
}

#[derive(PartialEq)]
pub enum Status {
    Passed,
    Pending,
    Failed(String),
}

pub struct TestResult {
    pub suite: String,
    pub name: String,
    pub status: Status,
    pub seconds: f64,
    /// What it printed.
    pub output: String,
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

/// Passed, failed and pending.
fn counts(results: &[TestResult]) -> [usize; 3] {
    let count = |status: Status| results.iter().filter(|result| result.status == status).count();
    let passed = count(Status::Passed);
    let pending = count(Status::Pending);
    [passed, results.len() - passed - pending, pending]
}

fn tap_line(number: usize, result: &TestResult) -> String {
    let name = on_one_line(&format!("{}: {}", result.suite, result.name)).replace('\\', "\\\\").replace('#', "\\#");
    match &result.status {
        Status::Passed => format!("ok {number} - {name}\n"),
        Status::Pending => format!("ok {number} - {name} # SKIP pending\n"),
        Status::Failed(message) => format!("not ok {number} - {name}\n{}", prefixed("# ", message)),
    }
}

fn junit_case(result: &TestResult) -> String {
    let verdict = match &result.status {
        Status::Passed => String::new(),
        Status::Pending => "<skipped/>".into(),
        Status::Failed(message) => {
            let headline = escaped(message.lines().next().unwrap_or_default());
            format!("<failure message=\"{headline}\">{}</failure>", escaped(message))
        }
    };
    let output = if result.output.is_empty() {
        String::new()
    } else {
        format!("<system-out>{}</system-out>", escaped(&result.output))
    };
    let suite = escaped(&result.suite);
    let name = escaped(&result.name);
    let seconds = result.seconds;
    format!("    <testcase classname=\"{suite}\" name=\"{name}\" time=\"{seconds:.3}\">{verdict}{output}</testcase>\n")
}

fn junit(results: &[TestResult]) -> String {
    let totals = |results: &[TestResult]| {
        let [_, failed, pending] = counts(results);
        let seconds = results.iter().fold(0.0, |sum, it| sum + it.seconds);
        format!(
            "tests=\"{}\" failures=\"{failed}\" errors=\"0\" skipped=\"{pending}\" time=\"{seconds:.3}\"",
            results.len()
        )
    };
    let suite = |results: &[TestResult]| {
        let name = escaped(&results[0].suite);
        let cases = results.iter().map(junit_case).collect::<String>();
        format!("  <testsuite name=\"{name}\" {}>\n{cases}  </testsuite>\n", totals(results))
    };
    let suites: String = results.chunk_by(|a, b| a.suite == b.suite).map(suite).collect();
    format!("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {}>\n{suites}</testsuites>\n", totals(results))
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
            Format::Junit => self.emit(&junit(&self.results)),
        }
        if self.results.is_empty() {
            self.machine.tell("carom: no tests were found; suites are files named *_test.lua or *_spec.lua");
        }
        failed == 0 && !self.results.is_empty()
    }
}
