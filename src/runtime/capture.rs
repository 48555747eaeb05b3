//! The files that a run was asked to leave behind.

use std::path::PathBuf;

use super::{
    Game, Recorder,
    pictures::{Gif, write_png},
};

#[derive(Clone, Default)]
pub struct Wanted {
    pub recording: Option<PathBuf>,
    pub gif: Option<PathBuf>,
    pub screenshot: Option<PathBuf>,
    /// Of the pictures.
    pub scale: usize,
}

pub struct Capture {
    wanted: Wanted,
    recorder: Option<Recorder>,
    gif: Option<Gif>,
    problem: Option<String>,
}

impl Capture {
    pub fn new(wanted: Wanted, game: &Game) -> Result<Capture, String> {
        let recorder = wanted.recording.as_deref().map(Recorder::create).transpose()?;
        let mut capture = Capture { wanted, recorder, gif: None, problem: None };
        capture.new_timeline(game).map(|()| capture)
    }

    /// For when the game has restarted or gone back in time.
    pub fn new_timeline(&mut self, game: &Game) -> Result<(), String> {
        self.recorder.iter_mut().try_for_each(|recorder| recorder.start_over().and_then(|()| recorder.follow(game)))
    }

    pub fn after_step(&mut self, game: &Game) -> Result<(), String> {
        self.recorder.iter_mut().try_for_each(|recorder| recorder.follow(game))?;
        self.add_to_gif(game)
    }

    /// Stops writing as the game plays, and keeps the reason for `finish`.
    pub fn give_up(&mut self, problem: String) {
        (self.recorder, self.gif, self.problem) = (None, None, Some(problem));
    }

    fn enlarged_size(&self, game: &Game) -> Result<[usize; 2], String> {
        let [width, height] = <[usize; 2]>::from(game.size()).map(|side| side * self.wanted.scale);
        game.host().setup.limits.check_image(width, height).map(|()| [width, height])
    }

    fn add_to_gif(&mut self, game: &Game) -> Result<(), String> {
        if let Some(path) = self.wanted.gif.take() {
            let [width, height] = self.enlarged_size(game)?;
            self.gif = Some(Gif::create(&path, width, height)?);
        }
        let live = &game.host().live;
        self.gif
            .iter_mut()
            .try_for_each(|gif| gif.add(&live.graphics.screen(), self.wanted.scale, 1.0 / live.config.rate))
    }

    /// One file that cannot be written does not keep the others from being.
    pub fn finish(mut self, game: &Game) -> Result<(), String> {
        let recording = self.recorder.take().map_or(Ok(()), |recorder| recorder.finish(game));
        let only_frame = if self.wanted.gif.is_some() { self.add_to_gif(game) } else { Ok(()) };
        let gif = only_frame.and(self.gif.take().map_or(Ok(()), Gif::finish));
        let screenshot = self.wanted.screenshot.iter().try_for_each(|path| {
            self.enlarged_size(game).and_then(|_| write_png(path, &game.screen().enlarged(self.wanted.scale)))
        });
        self.problem.map_or(recording, Err).and(gif).and(screenshot)
    }
}
