//! The queue of a client's requests, and the progress of a long search, which some of those cancel.

use std::{
    collections::VecDeque,
    sync::mpsc::{self, Receiver, TryRecvError},
    time::{Duration, Instant},
};

use serde_json::json;

use super::transport::{Incoming, Outbox};
use crate::script::Interrupt;

const PROGRESS_INTERVAL: Duration = Duration::from_millis(200);

pub struct Requests {
    inbox: Receiver<Incoming>,
    waiting: VecDeque<Incoming>,
    is_closed: bool,
}

pub struct SearchProgress<'a> {
    outbox: &'a mut Outbox,
    requests: &'a mut Requests,
    reported_at: Instant,
    has_started: bool,
}

/// Whether a request ends whatever is taking long.
fn is_urgent(incoming: &Incoming) -> bool {
    let command = incoming.as_ref().ok().and_then(|request| request["command"].as_str());
    matches!(command, Some("pause" | "cancel" | "disconnect" | "terminate"))
}

impl Requests {
    /// An urgent request also stops a frame that never ends.
    pub fn new(incoming: Receiver<Incoming>, interrupt: Interrupt, wake: impl Fn() + Send + 'static) -> Requests {
        let (sender, inbox) = mpsc::channel();
        std::thread::spawn(move || {
            for message in incoming {
                let is_urgent = is_urgent(&message);
                _ = sender.send(message);
                wake();
                if is_urgent {
                    interrupt.set(true);
                }
            }
            drop(sender);
            wake();
        });
        Requests { inbox, waiting: VecDeque::new(), is_closed: false }
    }

    fn receive(&mut self) {
        loop {
            match self.inbox.try_recv() {
                Ok(message) => self.waiting.push_back(message),
                Err(error) => return self.is_closed = error == TryRecvError::Disconnected,
            }
        }
    }

    pub fn next(&mut self) -> Option<Incoming> {
        self.receive();
        self.waiting.pop_front()
    }

    /// `None` once the client has gone.
    pub fn wait(&mut self) -> Option<Incoming> {
        self.next().or_else(|| self.inbox.recv().ok())
    }

    pub fn is_closed(&self) -> bool {
        self.is_closed && self.waiting.is_empty()
    }
}

impl<'a> SearchProgress<'a> {
    pub fn new(outbox: &'a mut Outbox, requests: &'a mut Requests) -> SearchProgress<'a> {
        SearchProgress { outbox, requests, reported_at: Instant::now(), has_started: false }
    }

    /// Takes the frames done and the frames in all, and returns whether to go on.
    pub fn callback(&mut self) -> impl FnMut(u64, u64) -> bool {
        |done, total| {
            if self.reported_at.elapsed() < PROGRESS_INTERVAL {
                return true;
            }
            self.reported_at = Instant::now();
            if self.outbox.reports_progress {
                let event = if self.has_started { "progressUpdate" } else { "progressStart" };
                let percentage = 100 * done / total.max(1);
                let body = json!({ "progressId": "search", "title": "Searching the past", "cancellable": true, "percentage": percentage });
                self.outbox.event(event, body);
                self.has_started = true;
            }
            self.requests.receive();
            !self.requests.is_closed() && !self.requests.waiting.iter().any(is_urgent)
        }
    }
}

impl Drop for SearchProgress<'_> {
    fn drop(&mut self) {
        if self.has_started {
            self.outbox.event("progressEnd", json!({ "progressId": "search" }));
        }
    }
}
