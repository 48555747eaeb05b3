//! The function keys: time, seeing, and keeping what happened.

use std::path::{Path, PathBuf};

use super::{
    link::{Command, Tool},
    session::Session,
};
use crate::{
    raster::Bitmap,
    runtime::{
        Film, Game,
        pictures::{Gif, write_png},
    },
    storage::{cannot_write, shell_word, write_atomically},
};

const SLOWNESS: f64 = 4.0;
const GIF_SECONDS: f64 = 6.0;

#[derive(Default)]
pub struct Tools {
    film: Film,
    /// While rewinding, the step that is shown.
    pub rewound_to: Option<u64>,
    is_paused: bool,
    is_slow: bool,
    shows_hitboxes: bool,
    /// Milliseconds of update and of draw, smoothed.
    timings: Option<[f64; 2]>,
}

impl Tools {
    pub fn slowness(&self) -> f64 {
        if self.is_slow { SLOWNESS } else { 1.0 }
    }

    pub fn is_paused(&self) -> bool {
        self.is_paused && self.rewound_to.is_none()
    }

    pub fn lets_time_pass(&self) -> bool {
        !self.is_paused && self.rewound_to.is_none()
    }

    pub fn prepare(&self, game: &mut Game) {
        game.host_mut().probe.is_on = self.shows_hitboxes;
    }

    pub fn observe(&mut self, game: &Game) {
        self.film.add(game.steps, &game.host().live.graphics.screen());
        let latest = [game.timings.update, game.timings.draw];
        for (smoothed, time) in self.timings.iter_mut().flatten().zip(latest) {
            *smoothed += (time.as_secs_f64() * 1000.0 - *smoothed) * 0.1;
        }
    }

    pub fn forget_frames(&mut self) {
        (self.film, self.rewound_to) = Default::default();
    }

    /// Returns whether the rewind went back a frame.
    pub fn scrub(&mut self) -> bool {
        let earlier =
            self.rewound_to.filter(|&step| Some(step) > self.film.first_step()).map(|step| step.saturating_sub(1));
        self.rewound_to = earlier.or(self.rewound_to);
        earlier.is_some()
    }

    pub fn still(&self) -> Option<Bitmap> {
        self.film.at(self.rewound_to?)
    }

    pub fn timings(&self, game: &Game) -> Option<String> {
        let ([update, draw], memory) = (self.timings?, game.host().lua_bytes() as f64 / f64::from(1 << 20));
        Some(format!("update {update:6.2} ms\ndraw   {draw:6.2} ms\nLua    {memory:6.1} MiB"))
    }

    pub fn status(&self, game: &Game) -> Option<String> {
        match self.rewound_to {
            Some(step) => Some(format!("rewinding: frame {step}")),
            None if self.is_paused => Some(format!("paused at frame {}; F8 steps, F6 goes on", game.steps)),
            None if self.is_slow => Some("slow motion".into()),
            None => game.is_replaying().then(|| "replay".into()),
        }
    }
}

impl Session {
    pub(super) fn use_tool(&mut self, tool: Tool) {
        let tools = &mut self.tools;
        match tool {
            Tool::Timings => tools.timings = tools.timings.xor(Some([0.0; 2])),
            Tool::Hitboxes => {
                tools.shows_hitboxes ^= true;
                tools.prepare(&mut self.game);
            }
            Tool::Pause => tools.is_paused ^= true,
            Tool::SlowMotion => tools.is_slow ^= true,
            Tool::Step => {
                tools.is_paused = true;
                if self.game.fault.is_none() && tools.rewound_to.is_none() {
                    self.step();
                }
            }
            Tool::Rewind { is_held: true } => tools.rewound_to = Some(self.game.steps),
            Tool::Rewind { is_held: false } => self.resume_from_rewind(),
            Tool::Restart => self.restart(),
            Tool::Recording => self.keep("rec", |session, path| session.write_recording(path)),
            Tool::Screenshot => self.keep("png", |session, path| write_png(path, &session.view().picture)),
            Tool::Gif => self.write_gif(),
        }
    }

    fn resume_from_rewind(&mut self) {
        let view = self.view();
        let Some(step) = self.tools.rewound_to.take().filter(|&step| step < self.game.steps) else { return };
        let outcome = self.game.rewind_to(step, &mut self.link.progress(view));
        match outcome {
            Ok(()) => self.begin_timeline(),
            Err(fault) => self.announce(format!("cannot rewind: {fault}")),
        }
    }

    /// In the current folder, named after the game, and never in another file's place.
    fn unused_path(&self, extension: &str) -> PathBuf {
        let title = self.game.host().live.config.title.to_lowercase();
        let words: Vec<&str> =
            title.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
        let stem: String = if words.is_empty() { "game".into() } else { words.join("-").chars().take(40).collect() };
        let mut paths = (1..).map(|number| PathBuf::from(format!("{stem}-{number}.{extension}")));
        paths.find(|path| path.symlink_metadata().is_err()).unwrap_or_default()
    }

    fn keep(&mut self, extension: &str, write: impl FnOnce(&Session, &Path) -> Result<(), String>) {
        let path = self.unused_path(extension);
        self.announce(write(self, &path).err().unwrap_or_else(|| format!("saved {}", path.display())));
    }

    fn write_recording(&self, path: &Path) -> Result<(), String> {
        write_atomically(path, &self.game.recording()?).map_err(|error| cannot_write(path, &error))
    }

    /// For the error that has just stopped the game.
    pub(super) fn leave_recording(&self) {
        let hash = xxhash_rust::xxh3::xxh3_64(self.game.timeline_bytes().unwrap_or_default());
        let path = std::env::temp_dir().join(format!("carom-error-{:08x}.rec", hash as u32));
        match self.write_recording(&path) {
            Ok(()) => crate::terminal::tell(format_args!(
                "To see it again: {} --replay {}",
                self.options.command,
                shell_word(&path)
            )),
            Err(problem) => crate::terminal::tell(format_args!("warning: {problem}")),
        }
    }

    /// On a thread of its own, since it takes seconds.
    fn write_gif(&mut self) {
        let (path, rate, (width, height)) =
            (self.unused_path("gif"), self.game.host().live.config.rate, self.game.size());
        let (mut frames, sender) = (self.tools.film.last((GIF_SECONDS * rate) as usize), self.link.sender.clone());
        let mut gif = match Gif::create(&path, width, height) {
            Ok(gif) => gif,
            Err(problem) => return self.announce(problem),
        };
        self.notify(format!("writing {}", path.display()));
        self.chores.push(std::thread::spawn(move || {
            let written = frames.try_for_each(|frame| gif.add(&frame, 1, 1.0 / rate)).and_then(|()| gif.finish());
            let text = written.err().unwrap_or_else(|| format!("saved {}", path.display()));
            crate::terminal::tell(&text);
            _ = sender.send(Command::Notice(text));
        }));
    }
}
