//! The files that a run was asked to leave behind.

use std::path::PathBuf;

use super::{gif::Gif, machine::Desktop, recorder::Recorder};
use crate::runtime::{Game, write_png};

#[derive(Clone, Default)]
pub struct CaptureFiles {
    pub recording: Option<PathBuf>,
    pub gif: Option<PathBuf>,
    pub screenshot: Option<PathBuf>,
    /// How many times the pictures are enlarged.
    pub scale: usize,
}

pub struct Capture {
    files: CaptureFiles,
    recorder: Option<Recorder>,
    gif: Option<Gif>,
    problem: Option<String>,
}

impl Capture {
    pub fn new(files: CaptureFiles, game: &Game) -> Result<Capture, String> {
        let recorder = files.recording.as_deref().map(Recorder::create).transpose()?;
        let mut capture = Capture { files, recorder, gif: None, problem: None };
        capture.new_timeline(game).map(|()| capture)
    }

    /// Starts the recording over, for a game that has restarted or gone back in time.
    pub fn new_timeline(&mut self, game: &Game) -> Result<(), String> {
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        recorder.start_over()?;
        recorder.follow(game)
    }

    pub fn after_step(&mut self, game: &Game) -> Result<(), String> {
        if let Some(recorder) = &mut self.recorder {
            recorder.follow(game)?;
        }
        self.add_to_gif(game)
    }

    /// Stops writing as the game plays, and keeps the reason for `finish`.
    pub fn give_up(&mut self, problem: &str) {
        self.recorder = None;
        self.gif = None;
        self.problem = Some(problem.into());
    }

    fn enlarged_size(&self, game: &Game) -> Result<[usize; 2], String> {
        let [width, height] = <[usize; 2]>::from(game.size()).map(|side| side * self.files.scale);
        game.settings().limits.check_image(width, height).map(|()| [width, height])
    }

    fn add_to_gif(&mut self, game: &Game) -> Result<(), String> {
        if let Some(path) = self.files.gif.take() {
            let [width, height] = self.enlarged_size(game)?;
            self.gif = Some(Gif::create(&path, width, height)?);
        }
        let Some(gif) = &mut self.gif else { return Ok(()) };
        game.with_screen(|screen| gif.add(screen, self.files.scale, 1.0 / game.config().rate))
    }

    /// One file that cannot be written does not keep the others from being.
    pub fn finish(mut self, game: &Game) -> Result<(), String> {
        let recording = self.recorder.take().map_or(Ok(()), |recorder| recorder.finish(game));
        let only_frame = if self.files.gif.is_some() { self.add_to_gif(game) } else { Ok(()) };
        let gif = only_frame.and(self.gif.take().map_or(Ok(()), Gif::finish));
        let screenshot = self.files.screenshot.as_ref().map_or(Ok(()), |path| {
            self.enlarged_size(game)?;
            game.with_screen(|screen| write_png(&Desktop, path, &screen.enlarged(self.files.scale)))
        });
        self.problem.map_or(recording, Err).and(gif).and(screenshot)
    }
}
