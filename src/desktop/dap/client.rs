//! What is known of the client, from its first request on: how it counts lines, and the breakpoints that it has set.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
    sync::mpsc::{Receiver, RecvTimeoutError},
    time::Duration,
};

use serde_json::{Value, json};

use super::transport::{Incoming, Outbox};
use crate::{
    core::{storage::normalized, util::limits::Limits},
    debugger::{Breakpoints, LineBreakpoint},
    desktop::disk::read_limited,
    script::CodeLines,
};

/// A client that is silent for this long after `launch` is not going to send `configurationDone`.
const CONFIGURATION_TIMEOUT: Duration = Duration::from_secs(3);

#[derive(Default)]
pub struct Client {
    pub(super) outbox: Outbox,
    counts_from_zero: [bool; 2],
    /// By the real path of their file.
    line_breakpoints: BTreeMap<PathBuf, Vec<LineBreakpoint>>,
    data_breakpoints: Vec<String>,
    last_breakpoint_id: u64,
}

pub fn text_of<'a>(arguments: &'a Value, name: &str) -> Result<&'a str, String> {
    arguments[name].as_str().ok_or_else(|| format!("\"{name}\" must be a string"))
}

pub fn number_of(arguments: &Value, name: &str) -> Result<u64, String> {
    arguments[name].as_u64().ok_or_else(|| format!("\"{name}\" must be a whole number, 0 or more"))
}

fn capabilities() -> Value {
    json!({
        "supportsConfigurationDoneRequest": true,
        "supportsConditionalBreakpoints": true,
        "supportsLogPoints": true,
        "supportsDataBreakpoints": true,
        "supportsStepBack": true,
        "supportsEvaluateForHovers": true,
        "supportsExceptionInfoRequest": true,
        "supportsTerminateRequest": true,
        "supportsCancelRequest": true,
    })
}

impl Client {
    /// Answers requests until the game is to start. Returns what `read_launch` has made of the arguments of `launch`, or
    /// `None` if the client has left.
    pub fn configure<T>(
        &mut self,
        inbox: &Receiver<Incoming>,
        read_launch: impl Fn(&Value) -> Result<T, String>,
    ) -> Option<T> {
        let mut launch = None;
        let mut is_configured = false;
        while launch.is_none() || !is_configured {
            let incoming = match inbox.recv_timeout(CONFIGURATION_TIMEOUT) {
                Ok(incoming) => incoming,
                Err(RecvTimeoutError::Timeout) if launch.is_some() => break,
                Err(RecvTimeoutError::Timeout) => continue,
                Err(RecvTimeoutError::Disconnected) => return None,
            };
            let Some(request) = self.accept(incoming) else { continue };
            let arguments = &request["arguments"];
            let command = request["command"].as_str().unwrap_or_default();
            let outcome = match command {
                "initialize" => {
                    self.counts_from_zero = ["linesStartAt1", "columnsStartAt1"].map(|name| arguments[name] == false);
                    self.outbox.reports_progress = arguments["supportsProgressReporting"] == true;
                    Ok(capabilities())
                }
                "launch" => read_launch(arguments).map(|arguments| launch = Some(arguments)).map(|()| json!({})),
                "threads" => Ok(json!({ "threads": [{ "id": 1, "name": "game" }] })),
                "disconnect" | "terminate" => Ok(json!({})),
                _ => self
                    .change_settings(command, arguments)
                    .unwrap_or_else(|| Err(format!("\"{command}\" needs a game that is running"))),
            };
            self.outbox.respond(&request, outcome);
            match command {
                "initialize" => self.outbox.event("initialized", json!({})),
                "configurationDone" => is_configured = true,
                "terminate" => self.outbox.event("terminated", json!({})),
                "disconnect" => return None,
                _ => {}
            }
        }
        launch
    }

    /// Answers a message that is no request with an error.
    pub(super) fn accept(&mut self, incoming: Incoming) -> Option<Value> {
        match incoming {
            Ok(message) if message["type"] == "request" && message["command"].is_string() => return Some(message),
            Ok(message) => self.outbox.respond(&message, Err("the message is not a request with a command".into())),
            Err(problem) => self.outbox.respond(&Value::Null, Err(problem)),
        }
        None
    }

    pub(super) fn line_for_client(&self, line: u32) -> u32 {
        line.saturating_sub(self.counts_from_zero[0].into())
    }

    pub(super) fn first_column(&self) -> u32 {
        (!self.counts_from_zero[1]).into()
    }

    /// Answers the requests that need no game, and returns `None` for any other.
    pub(super) fn change_settings(&mut self, command: &str, arguments: &Value) -> Option<Result<Value, String>> {
        Some(match command {
            "setBreakpoints" => self.set_breakpoints(arguments),
            "setDataBreakpoints" => self.set_data_breakpoints(arguments),
            // An error always stops the game.
            "setExceptionBreakpoints" | "configurationDone" | "cancel" => Ok(json!({})),
            _ => return None,
        })
    }

    /// Each moves down to the next line that has code.
    fn set_breakpoints(&mut self, arguments: &Value) -> Result<Value, String> {
        let path = Path::new(text_of(&arguments["source"], "path")?);
        let code = read_limited(path, &Limits::default()).ok().and_then(|text| CodeLines::of(&text));
        let mut breakpoints = Vec::new();
        let mut answers = Vec::new();
        for wanted in arguments["breakpoints"].as_array().into_iter().flatten() {
            let line = u32::try_from(number_of(wanted, "line")?).unwrap_or(u32::MAX);
            let line = line.saturating_add(self.counts_from_zero[0].into());
            let Some(&line) = code.as_ref().and_then(|code| code.lines.range(line..).next()) else {
                let why = if code.is_some() {
                    "no code is on this line or after it"
                } else {
                    "the file cannot be read as Lua"
                };
                answers.push(json!({ "verified": false, "message": why }));
                continue;
            };
            let text = |name: &str| wanted[name].as_str().filter(|text| !text.trim().is_empty()).map(String::from);
            self.last_breakpoint_id += 1;
            let id = self.last_breakpoint_id;
            breakpoints.push(LineBreakpoint {
                id,
                file: String::new(),
                line,
                condition: text("condition"),
                log_message: text("logMessage"),
            });
            answers.push(json!({ "id": id, "verified": true, "line": self.line_for_client(line), "source": arguments["source"] }));
        }
        self.line_breakpoints.insert(path.canonicalize().unwrap_or(path.into()), breakpoints);
        Ok(json!({ "breakpoints": answers }))
    }

    fn set_data_breakpoints(&mut self, arguments: &Value) -> Result<Value, String> {
        let mut expressions = Vec::new();
        let mut answers = Vec::new();
        for wanted in arguments["breakpoints"].as_array().into_iter().flatten() {
            let expression = text_of(wanted, "dataId")?;
            let is_expression = CodeLines::of(format!("return {expression}").as_bytes()).is_some();
            answers.push(json!({ "verified": is_expression }));
            expressions.extend(is_expression.then(|| expression.to_owned()));
        }
        self.data_breakpoints = expressions;
        Ok(json!({ "breakpoints": answers }))
    }

    /// With each file named as a game in this folder names it.
    pub(super) fn breakpoints_for(&self, folder: &Path) -> Breakpoints {
        let folder = folder.canonicalize().unwrap_or(folder.into());
        let mut lines = Vec::new();
        for (path, breakpoints) in &self.line_breakpoints {
            let file = normalized(&pathdiff::diff_paths(path, &folder).unwrap_or(path.clone()).to_string_lossy());
            lines.extend(
                breakpoints.iter().map(|breakpoint| LineBreakpoint { file: file.clone(), ..breakpoint.clone() }),
            );
        }
        Breakpoints { lines, data: self.data_breakpoints.clone() }
    }
}
