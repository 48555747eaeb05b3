//! `carom debug`: the Debug Adapter Protocol, between an editor and the `Debugger`.
//!
//! The crates with the protocol's types are unfinished or no longer kept up, and refuse a whole message for one odd
//! field. So requests are read as plain JSON.

mod client;
mod inspection;
mod search;
mod transport;

use std::{
    path::PathBuf,
    sync::mpsc::{self, Receiver},
};

pub use client::{Client, text_of};
use inspection::References;
use search::SearchProgress;
use serde_json::{Value, json};
pub use transport::Incoming;

use crate::{
    debugger::{self, Console, Debugger, Notification, Reason, StepKind},
    runtime::{Launch, player::Player},
    script::Interrupt,
};

/// A client, with the game that it debugs.
pub struct Session {
    client: Client,
    requests: search::Requests,
    pub debugger: Debugger,
    /// The game's folder.
    folder: PathBuf,
    references: References,
    /// The message of the error that the game is stopped at.
    error: Option<String>,
    has_ended: bool,
    is_disconnected: bool,
}

/// What a session is made from, on the game's thread.
pub struct DebugConnection {
    pub client: Client,
    pub inbox: Receiver<Incoming>,
    pub stops_on_entry: bool,
}

/// Reads the client's messages on a thread of its own.
pub fn listen() -> Receiver<Incoming> {
    let (sender, inbox) = mpsc::channel();
    std::thread::spawn(move || {
        let mut input = std::io::stdin().lock();
        while let Some(message) = transport::read_message(&mut input) {
            _ = sender.send(message);
        }
    });
    inbox
}

impl Session {
    /// `wake` is called whenever a request has come.
    pub fn new(
        connection: DebugConnection,
        launch: &mut Launch,
        interrupt: Interrupt,
        wake: impl Fn() + Send + 'static,
    ) -> Session {
        let DebugConnection { client, inbox, stops_on_entry } = connection;
        let folder = std::path::absolute(launch.files.path_of(".")).unwrap_or_default();
        Session {
            debugger: Debugger::new(launch, client.breakpoints_for(&folder), stops_on_entry),
            requests: search::Requests::new(inbox, interrupt, wake),
            client,
            folder,
            references: References::default(),
            error: None,
            has_ended: false,
            is_disconnected: false,
        }
    }

    /// Whether the client wants the game to end.
    pub fn has_ended(&self) -> bool {
        self.has_ended
    }

    /// Lets the debugger do something that may take long, and tells the client what came of it.
    fn search(&mut self, work: impl FnOnce(&mut Debugger, &mut SearchProgress)) {
        work(&mut self.debugger, &mut SearchProgress::new(&mut self.client.outbox, &mut self.requests));
        for notification in self.debugger.take_notifications() {
            match notification {
                Notification::Printed(text) => self.client.outbox.output("stdout", &text),
                Notification::Logged(text) => self.say(&text),
                Notification::Stopped { reason, thread } => self.report_stop(reason, thread),
            }
        }
    }

    pub fn say(&mut self, text: &str) {
        self.client.outbox.output("console", &format!("{text}\n"));
    }

    fn report_stop(&mut self, reason: Reason, thread: u64) {
        self.references = References::default();
        self.error = None;
        let mut body = match reason {
            Reason::Entry => json!({ "reason": "entry" }),
            Reason::Step => json!({ "reason": "step" }),
            Reason::Pause => json!({ "reason": "pause" }),
            Reason::Breakpoint(id) => json!({ "reason": "breakpoint", "hitBreakpointIds": [id] }),
            Reason::Data(change) => {
                let text = format!("{} changes from {} to {}", change.expression, change.old, change.new);
                json!({ "reason": "data breakpoint", "description": text })
            }
            Reason::Error(message) => json!({ "reason": "exception", "text": self.error.insert(message) }),
        };
        body["threadId"] = thread.into();
        body["allThreadsStopped"] = true.into();
        self.client.outbox.event("stopped", body);
    }

    pub fn after_frame(&mut self, player: &mut Player) {
        self.search(|debugger, progress| debugger.after_frame(player, &mut progress.callback()));
    }

    pub fn pause(&mut self, player: &mut Player) {
        self.search(|debugger, progress| debugger.pause(player, &mut progress.callback()));
    }

    /// Answers the requests that have come.
    pub fn serve(&mut self, player: &mut Player, console: &mut Console) {
        while !self.has_ended
            && let Some(incoming) = self.requests.next()
        {
            if let Some(request) = self.client.accept(incoming) {
                self.handle(&request, player, console);
            }
        }
        self.is_disconnected |= self.requests.is_closed();
        self.has_ended |= self.is_disconnected;
    }

    fn handle(&mut self, request: &Value, player: &mut Player, console: &mut Console) {
        let arguments = &request["arguments"];
        let command = request["command"].as_str().unwrap_or_default();
        let is_motion = ["continue", "next", "stepIn", "stepOut", "stepBack", "reverseContinue"].contains(&command);
        let expression =
            arguments["expression"].as_str().filter(|line| command == "evaluate" && debugger::is_command(line));
        let outcome = if is_motion && !self.debugger.is_stopped() {
            Err("the game is running; pause it first".into())
        } else if is_motion || ["pause", "disconnect", "terminate"].contains(&command) {
            Ok(json!({ "allThreadsContinued": true }))
        } else if let Some(line) = expression {
            self.run_command(line, player, console)
        } else if let Some(outcome) = self.client.change_settings(command, arguments) {
            self.debugger.breakpoints = self.client.breakpoints_for(&self.folder);
            outcome
        } else {
            self.inspect(command, arguments, player)
        };
        let is_accepted = outcome.is_ok();
        self.client.outbox.respond(request, outcome);
        if is_accepted {
            self.act(command, player);
        }
    }

    /// Does what has to come after a request's response.
    fn act(&mut self, command: &str, player: &mut Player) {
        let step_kind = match command {
            "continue" => None,
            "next" => Some(StepKind::Over),
            "stepIn" => Some(StepKind::Into),
            "stepOut" => Some(StepKind::Out),
            "stepBack" | "reverseContinue" => {
                let is_one_line = command == "stepBack";
                return self
                    .search(|debugger, progress| debugger.go_back(player, is_one_line, &mut progress.callback()));
            }
            "pause" => return self.pause(player),
            "disconnect" | "terminate" => {
                self.has_ended = true;
                self.is_disconnected = command == "disconnect";
                return;
            }
            _ => return,
        };
        // No step leads on from an error.
        let step_kind = step_kind.filter(|_| self.error.is_none());
        self.search(|debugger, progress| debugger.resume(player, step_kind, &mut progress.callback()));
    }

    fn run_command(&mut self, line: &str, player: &mut Player, console: &mut Console) -> Result<Value, String> {
        let step = self.debugger.moment().map_or(player.game().steps(), |(step, _)| step);
        let mut lines = Vec::new();
        let mut progress = SearchProgress::new(&mut self.client.outbox, &mut self.requests);
        let outcome =
            console.run(player.game_mut(), line, step, &mut progress.callback(), &mut |line| lines.push(line));
        match outcome {
            Err(fault) if lines.is_empty() => Err(fault.message),
            _ => Ok(json!({ "result": lines.join("\n"), "variablesReference": 0 })),
        }
    }

    /// Tells the client that the game has ended, and waits for it to leave.
    pub fn finish(mut self, status: u8, problem: Option<String>) {
        self.debugger.release_all_output();
        self.search(|_, _| {});
        if let Some(problem) = problem {
            self.client.outbox.output("stderr", &format!("{problem}\n"));
        }
        self.client.outbox.event("exited", json!({ "exitCode": status }));
        self.client.outbox.event("terminated", json!({}));
        while !self.is_disconnected
            && let Some(incoming) = self.requests.wait()
        {
            let Some(request) = self.client.accept(incoming) else { continue };
            self.is_disconnected = request["command"] == "disconnect";
            let is_harmless =
                self.is_disconnected || request["command"] == "terminate" || request["command"] == "configurationDone";
            self.client
                .outbox
                .respond(&request, if is_harmless { Ok(json!({})) } else { Err("the game has ended".into()) });
        }
    }
}
