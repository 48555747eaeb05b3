//! The game's thread: steps the game on time, and answers the window.

use std::{
    thread::JoinHandle,
    time::{Duration, Instant},
};

use super::{
    OnSave, Watcher,
    link::{Command, Link, View},
    pads,
    speaker::Speaker,
    tools::Tools,
};
use crate::{
    input::{Controls, Event, Input},
    runtime::{Capture, Game, History, Launch, Wanted},
    script::Fault,
    storage::Versions,
};

/// When the machine falls further behind than this, the game slows down instead.
const MAX_CATCH_UP: u32 = 4;
const NOTICE_TIME: Duration = Duration::from_millis(2500);

pub struct Options {
    pub frames: Option<u64>,
    pub scale: Option<usize>,
    pub on_save: OnSave,
    pub wanted: Wanted,
    /// The watcher and the function keys, which a packed game does without.
    pub has_tools: bool,
    /// How to start this game again, for the line that tells how to replay it.
    pub command: String,
}

pub struct Session {
    pub game: Game,
    pub link: Link,
    pub options: Options,
    pub tools: Tools,
    pub speaker: Speaker,
    /// Changes on disk that the game has not taken, and why not.
    pub unapplied: Versions,
    pub failed_save: Option<Fault>,
    /// Threads that are still writing files.
    pub chores: Vec<JoinHandle<()>>,
    capture: Capture,
    watcher: Option<Watcher>,
    watched_count: usize,
    input: Input,
    /// The devices as they really are, which a pause, a replay or a rewind takes the game away from.
    devices: Controls,
    is_in_step: bool,
    pub notice: Option<(String, Instant)>,
    is_open: bool,
    is_closed: bool,
    is_stale: bool,
}

pub fn run(options: Options, mut launch: Launch, link: Link) -> Result<u8, String> {
    (launch.history, launch.setup.interrupt) = (History::Checked, link.interrupt.clone());
    launch.setup.is_reloadable |= options.has_tools;
    let watcher = options.has_tools.then(|| {
        let (sender, interrupt) = (link.sender.clone(), link.interrupt.clone());
        Watcher::new(launch.setup.limits, move |changes| {
            _ = sender.send(Command::Saved(changes));
            interrupt.set(true);
        })
    });
    watcher.iter().for_each(|watcher| watcher.watch_game(&launch.setup.files));
    let mut game = Game::start(launch).map_err(|fault| fault.to_string())?;
    let capture = Capture::new(options.wanted.clone(), &game)?;
    if game.fault.is_none() && (game.exit.is_some() || !game.has_frames()) {
        return finish(&mut game, capture);
    }
    game.fault.iter().for_each(crate::terminal::tell);
    let mut session = Session {
        game,
        link,
        options,
        capture,
        watcher,
        watched_count: 0,
        chores: Vec::new(),
        tools: Tools::default(),
        speaker: Speaker::default(),
        unapplied: Versions::new(),
        failed_save: None,
        input: Input::default(),
        devices: Controls::default(),
        is_in_step: false,
        notice: None,
        is_open: false,
        is_closed: false,
        is_stale: true,
    };
    session.play();
    let Session { mut game, capture, chores, link, .. } = session;
    drop(link);
    chores.into_iter().for_each(|chore| _ = chore.join());
    finish(&mut game, capture)
}

/// Returns the exit status.
fn finish(game: &mut Game, capture: Capture) -> Result<u8, String> {
    let had_failed = game.fault.is_some();
    game.close_files();
    if let Some(fault) = game.fault.as_ref().filter(|_| !had_failed) {
        crate::terminal::tell(fault);
    }
    capture.finish(game).map(|()| if game.fault.is_some() { 1 } else { game.exit.unwrap_or(0) })
}

impl Session {
    fn is_over(&self) -> bool {
        self.is_closed
            || self.game.exit.is_some()
            || self.options.frames.is_some_and(|frames| self.game.steps >= frames)
    }

    fn play(&mut self) {
        let mut due = Instant::now();
        while !self.is_over() {
            self.watch_new_files();
            if self.is_stale {
                self.is_stale = !self.link.show(self.view());
            }
            while let Some(command) = self.link.next_before(due) {
                let is_save = matches!(command, Command::Saved(_));
                self.obey(command);
                if self.is_closed {
                    return;
                } else if is_save && due <= Instant::now() {
                    break;
                }
            }
            let period = Duration::from_secs_f64(self.tools.slowness() / self.game.host().live.config.rate);
            for _ in 0..MAX_CATCH_UP {
                if due <= Instant::now() && !self.is_over() {
                    self.tick();
                    due += period;
                }
            }
            due = due.max(Instant::now() - period.min(due.elapsed()));
            self.is_stale |= self.notice.take_if(|(_, since)| since.elapsed() > NOTICE_TIME).is_some();
        }
    }

    fn obey(&mut self, command: Command) {
        match command {
            Command::Opened => {
                let sender = self.link.sender.clone();
                pads::listen(move |event| sender.send(Command::Event(event)).is_ok());
                self.is_open = true;
            }
            Command::Event(event) => return self.take_event(event),
            Command::FocusLost => self.devices.releases().into_iter().for_each(|event| self.take_event(event)),
            Command::Tool(tool) => self.use_tool(tool),
            Command::Saved(changes) => self.take_save(changes),
            Command::Notice(text) => self.notify(text),
            Command::Close => self.is_closed = true,
        }
        self.is_stale = true;
    }

    fn take_event(&mut self, event: Event) {
        self.devices.begin_frame(&[event]);
        if self.is_in_step {
            self.input.add(event);
        }
    }

    fn tick(&mut self) {
        if self.is_open && self.game.fault.is_none() && self.tools.lets_time_pass() {
            return self.step();
        }
        self.is_stale |= self.tools.scrub();
        self.is_in_step = false;
        self.speaker.silence();
    }

    pub fn step(&mut self) {
        if !self.is_in_step {
            self.input.events = self.game.controls().events_toward(&self.devices);
        }
        let (was_replaying, had_differed) = (self.game.is_replaying(), self.game.first_difference.is_some());
        self.tools.prepare(&mut self.game);
        let outcome = self.game.step(&std::mem::take(&mut self.input));
        (self.is_in_step, self.is_stale) = (!was_replaying, true);
        self.speaker.follow(&self.game.host().live.audio);
        if self.options.has_tools {
            self.tools.observe(&self.game);
        }
        if let Err(problem) = self.capture.after_step(&self.game) {
            self.give_up_capture(problem);
        }
        if let Some(difference) = self.game.difference().filter(|_| !had_differed) {
            self.announce(difference);
        } else if was_replaying && !self.game.is_replaying() {
            self.notify("the replay is over; you have the controls".into());
        }
        if let Err(fault) = outcome {
            crate::terminal::tell(&fault);
            self.leave_recording();
        }
    }

    /// The game has been replaced: by a restart, a rewind or a replay on new code.
    pub fn begin_timeline(&mut self) {
        (self.is_in_step, self.watched_count) = (false, 0);
        self.speaker.silence();
        if let Err(problem) = self.capture.new_timeline(&self.game) {
            self.give_up_capture(problem);
        }
    }

    fn give_up_capture(&mut self, problem: String) {
        self.capture.give_up(problem.clone());
        self.notify(problem);
    }

    fn watch_new_files(&mut self) {
        let files = &self.game.host().setup.files;
        if std::mem::replace(&mut self.watched_count, files.count()) != files.count() {
            self.watcher.iter().for_each(|watcher| watcher.watch_game(files));
        }
    }

    pub fn notify(&mut self, text: String) {
        (self.notice, self.is_stale) = (Some((text, Instant::now())), true);
    }

    /// In the terminal too.
    pub fn announce(&mut self, text: String) {
        crate::terminal::tell(&text);
        self.notify(text);
    }

    pub fn view(&self) -> View {
        let (host, stopping) = (self.game.host(), self.game.fault.as_ref().filter(|_| self.tools.rewound_to.is_none()));
        let advice = match (self.options.has_tools, stopping) {
            (false, _) => "The game has stopped.",
            (true, Some(_)) => "Save a fix to go on, or press F5 to restart.",
            (true, None) => "This save was not taken. The game plays on as it was.",
        };
        View {
            picture: self.tools.still().unwrap_or_else(|| self.game.screen()),
            title: host.live.config.title.clone(),
            scale: self.options.scale.or(host.live.config.scale),
            marks: if host.probe.is_on && self.tools.rewound_to.is_none() {
                host.probe.marks_through(&host.live.graphics.camera)
            } else {
                Vec::new()
            },
            timings: self.tools.timings(&self.game),
            status: self.tools.status(&self.game),
            notice: self.notice.as_ref().map(|(text, _)| text.clone()),
            fault: self.failed_save.as_ref().or(stopping).map(|fault| (fault.clone(), advice)),
            is_stopped: stopping.is_some(),
        }
    }
}
