//! What passes between the window's thread and the game's.

use std::{
    collections::VecDeque,
    sync::mpsc::{Receiver, Sender, SyncSender},
    time::{Duration, Instant},
};

use crate::{
    input::{Event, names},
    raster::Bitmap,
    script::{Fault, Interrupt, Mark},
    storage::Versions,
};

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Tool {
    Timings,
    Hitboxes,
    Restart,
    Pause,
    Rewind { is_held: bool },
    Step,
    SlowMotion,
    Recording,
    Screenshot,
    Gif,
}

pub enum Command {
    Opened,
    Event(Event),
    FocusLost,
    Tool(Tool),
    /// Files whose contents have changed on disk.
    Saved(Versions),
    Notice(String),
    Close,
}

/// The game's picture, and what to lay over it.
#[derive(Clone, Default)]
pub struct View {
    pub picture: Bitmap,
    pub title: String,
    pub scale: Option<usize>,
    pub marks: Vec<Mark>,
    pub timings: Option<String>,
    pub status: Option<String>,
    pub notice: Option<String>,
    /// With what to do about it.
    pub fault: Option<(Fault, &'static str)>,
    /// Whether the fault has stopped the game, or only a save.
    pub is_stopped: bool,
}

/// The game's end.
pub struct Link {
    inbox: Receiver<Command>,
    put_off: VecDeque<Command>,
    outbox: SyncSender<View>,
    /// For the game's helper threads.
    pub sender: Sender<Command>,
    pub interrupt: Interrupt,
}

impl Link {
    pub fn new(
        inbox: Receiver<Command>,
        outbox: SyncSender<View>,
        sender: Sender<Command>,
        interrupt: Interrupt,
    ) -> Link {
        Link { inbox, put_off: VecDeque::new(), outbox, sender, interrupt }
    }

    /// Closing goes before all else, and saves that have piled up become one.
    fn queue(&mut self, command: Command) {
        let waiting =
            self.put_off.iter_mut().find_map(|it| if let Command::Saved(changes) = it { Some(changes) } else { None });
        match (command, waiting) {
            (Command::Saved(changes), Some(waiting)) => waiting.extend(changes),
            (Command::Close, _) => self.put_off.push_front(Command::Close),
            (command, _) => self.put_off.push_back(command),
        }
    }

    pub fn next_before(&mut self, deadline: Instant) -> Option<Command> {
        // Whoever interrupts sends the reason first, so none is lost by this.
        self.interrupt.set(false);
        while let Ok(command) = self.inbox.try_recv() {
            self.queue(command);
        }
        let patience = deadline.saturating_duration_since(Instant::now());
        self.put_off.pop_front().or_else(|| self.inbox.recv_timeout(patience).ok())
    }

    /// Returns false if the window is still busy with the last view.
    pub fn show(&self, view: View) -> bool {
        self.outbox.try_send(view).is_ok()
    }

    /// Shows how far a re-simulation has got, once it takes long enough to notice. Escape, a save or closing cancels it.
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
            while let Ok(command) = self.inbox.try_recv() {
                if matches!(command, Command::Event(Event::Button(key, true)) if Some(key) == escape) {
                    return false;
                }
                self.queue(command);
            }
            !self.put_off.iter().any(|command| matches!(command, Command::Close | Command::Saved(_)))
        }
    }
}
