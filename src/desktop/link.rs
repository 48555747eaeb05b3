//! What passes between the window's thread and the game's.

use std::{
    collections::VecDeque,
    sync::mpsc::{Receiver, Sender, SyncSender},
    time::{Duration, Instant},
};

use crate::{
    input::{Event, names},
    runtime::player::{Command, View},
    script::Interrupt,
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
    Export(Export),
    Close,
}

/// The end of the two channels that the game's thread holds.
pub struct Link {
    inbox: Receiver<Message>,
    put_off: VecDeque<Message>,
    outbox: SyncSender<View>,
    /// For the game's helper threads.
    pub sender: Sender<Message>,
    pub interrupt: Interrupt,
}

impl Link {
    pub fn new(
        inbox: Receiver<Message>,
        outbox: SyncSender<View>,
        sender: Sender<Message>,
        interrupt: Interrupt,
    ) -> Link {
        Link { inbox, put_off: VecDeque::new(), outbox, sender, interrupt }
    }

    /// Closing goes before all else, and edits that have piled up become one.
    fn queue(&mut self, message: Message) {
        let waiting = self.put_off.iter_mut().find_map(|message| match message {
            Message::Player(Command::Edited(changes)) => Some(changes),
            _ => None,
        });
        match (message, waiting) {
            (Message::Player(Command::Edited(changes)), Some(waiting)) => waiting.extend(changes),
            (Message::Close, _) => self.put_off.push_front(Message::Close),
            (message, _) => self.put_off.push_back(message),
        }
    }

    pub fn next_within(&mut self, patience: Duration) -> Option<Message> {
        // Whoever interrupts sends the reason first, so none is lost by this.
        self.interrupt.set(false);
        while let Ok(message) = self.inbox.try_recv() {
            self.queue(message);
        }
        self.put_off.pop_front().or_else(|| self.inbox.recv_timeout(patience).ok())
    }

    /// Returns false if the window is still busy with the last view.
    pub fn show(&self, view: View) -> bool {
        self.outbox.try_send(view).is_ok()
    }

    /// Shows how far a re-simulation has got, once it takes long enough to notice. Escape, an edit or closing cancels it.
    pub fn progress(&mut self, view: View) -> impl FnMut(u64, u64) -> bool {
        const INTERVAL: Duration = Duration::from_millis(100);
        let (mut shown_at, escape) = (Instant::now(), names::key("escape"));
        move |done, total| {
            if shown_at.elapsed() < INTERVAL {
                return true;
            }
            shown_at = Instant::now();
            self.show(View {
                status: Some(format!("simulating: frame {done} of {total}; Escape cancels")),
                ..view.clone()
            });
            while let Ok(message) = self.inbox.try_recv() {
                if matches!(message, Message::Player(Command::Event(Event::Button(key, true))) if Some(key) == escape) {
                    return false;
                }
                self.queue(message);
            }
            !self.put_off.iter().any(|message| matches!(message, Message::Close | Message::Player(Command::Edited(_))))
        }
    }
}
