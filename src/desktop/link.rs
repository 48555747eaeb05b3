//! The messages and shared state between the window's thread and the game's thread.

use std::{
    collections::VecDeque,
    sync::mpsc::{Receiver, Sender, SyncSender},
    time::{Duration, Instant},
};

use glam::DVec2;

use crate::{
    core::input::{Event, names},
    runtime::player::{Command, View},
    script::Interrupt,
    tools::{Letterbox, Scene},
};

/// A file that a function key writes.
#[derive(Clone, Copy)]
pub enum Export {
    Recording,
    Screenshot,
    Gif,
}

pub enum Message {
    Opened,
    Player(Command),
    /// In the window's pixels.
    Pointer(DVec2, Letterbox),
    ToggleTuner,
    Export(Export),
    /// A line of the console. The sender is dropped once it has been answered.
    Line(String, Sender<()>),
    /// The start of a line, and where to send the names that could follow.
    Complete(String, Sender<Vec<String>>),
    /// Something has come through another channel.
    Wake,
    Close,
}

/// The end of the two channels that the game's thread holds.
pub struct Link {
    inbox: Receiver<Message>,
    deferred: VecDeque<Message>,
    outbox: SyncSender<Scene>,
    /// For the game's helper threads.
    pub sender: Sender<Message>,
    pub interrupt: Interrupt,
    /// Whether the window has been given a scene that is not the workbench's, since this was last taken.
    pub has_shown_progress: bool,
}

impl Link {
    pub fn new(
        inbox: Receiver<Message>,
        outbox: SyncSender<Scene>,
        sender: Sender<Message>,
        interrupt: Interrupt,
    ) -> Link {
        Link { inbox, deferred: VecDeque::new(), outbox, sender, interrupt, has_shown_progress: false }
    }

    /// Closing goes before all else, and edits that have piled up become one.
    fn queue(&mut self, message: Message) {
        let waiting = self.deferred.iter_mut().find_map(|message| match message {
            Message::Player(Command::Edited(changes)) => Some(changes),
            _ => None,
        });
        match (message, waiting) {
            (Message::Player(Command::Edited(changes)), Some(waiting)) => waiting.extend(changes),
            (Message::Close, _) => self.deferred.push_front(Message::Close),
            (message, _) => self.deferred.push_back(message),
        }
    }

    pub fn next_within(&mut self, timeout: Duration) -> Option<Message> {
        // Whoever interrupts sends the reason first, so none is lost by this.
        self.interrupt.set(false);
        while let Ok(message) = self.inbox.try_recv() {
            self.queue(message);
        }
        self.deferred.pop_front().or_else(|| self.inbox.recv_timeout(timeout).ok())
    }

    /// Shows a scene, and returns false if the window is still busy with the last one.
    pub fn screen(&self) -> impl Fn(Scene) -> bool + use<> {
        let outbox = self.outbox.clone();
        move |scene| outbox.try_send(scene).is_ok()
    }

    /// Shows how far a re-simulation has got, once it takes long enough to notice. Escape, an edit or closing cancels
    /// it.
    pub fn progress(&mut self, view: View) -> impl FnMut(u64, u64) -> bool {
        const INTERVAL: Duration = Duration::from_millis(100);
        let mut shown_at = Instant::now();
        let escape = names::key("escape");
        move |done, total| {
            if shown_at.elapsed() < INTERVAL {
                return true;
            }
            shown_at = Instant::now();
            let status = Some(format!("simulating: frame {done} of {total}; Escape cancels"));
            self.has_shown_progress |=
                self.screen()(Scene { view: View { status, ..view.clone() }, ..Scene::default() });
            while let Ok(message) = self.inbox.try_recv() {
                if matches!(message, Message::Player(Command::Event(Event::Button(key, true))) if Some(key) == escape) {
                    return false;
                }
                self.queue(message);
            }
            !self.deferred.iter().any(|message| matches!(message, Message::Close | Message::Player(Command::Edited(_))))
        }
    }
}
