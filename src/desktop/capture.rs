//! The files that a run was asked to leave behind. None is touched until the game has started, and the pictures only
//! once it has ended.

use std::path::PathBuf;

use super::{
    error::CommandError,
    gif::Gif,
    machine::Desktop,
    outputs::{self, Format},
    recorder::Recorder,
};
use crate::{
    core::storage::Files,
    runtime::{Game, write_png},
};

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
    /// Whether the game has started, in a window that has opened or with none.
    has_started: bool,
    /// Why writing was given up while the game played.
    problem: Option<CommandError>,
}

impl CaptureFiles {
    /// Fails if one of them would overwrite a file that the game uses, or one in another format.
    pub fn check(&self, game_files: &Files) -> Result<(), CommandError> {
        for (path, format) in
            [(&self.recording, Format::Recording), (&self.gif, Format::Gif), (&self.screenshot, Format::Png)]
        {
            if let Some(path) = path {
                outputs::check(path, format, game_files)?;
            }
        }
        Ok(())
    }
}

impl Capture {
    pub fn new(files: CaptureFiles, game: &Game) -> Result<Capture, CommandError> {
        files.check(&game.files())?;
        Ok(Capture { files, recorder: None, gif: None, has_started: false, problem: None })
    }

    /// Begins the recording, unless the game has failed to start.
    pub fn start(&mut self, game: &Game) -> Result<(), CommandError> {
        if self.has_started || !game.has_started() {
            return Ok(());
        }
        self.has_started = true;
        self.recorder = self.files.recording.as_deref().map(Recorder::create).transpose()?;
        self.new_timeline(game)
    }

    /// Starts the recording over, for a game that has restarted or gone back in time.
    pub fn new_timeline(&mut self, game: &Game) -> Result<(), CommandError> {
        let Some(recorder) = &mut self.recorder else { return Ok(()) };
        recorder.start_over()?;
        recorder.follow(game)
    }

    pub fn after_step(&mut self, game: &Game) -> Result<(), CommandError> {
        self.start(game)?;
        if let Some(recorder) = &mut self.recorder {
            recorder.follow(game)?;
        }
        self.add_to_gif(game)
    }

    /// Stops writing as the game plays, and keeps the reason for `finish`. Returns that reason as text.
    pub fn give_up(&mut self, problem: CommandError) -> String {
        self.recorder = None;
        self.gif = None;
        self.files.gif = None;
        self.problem.insert(problem).to_string()
    }

    fn enlarged_size(&self, game: &Game) -> Result<[usize; 2], CommandError> {
        let [width, height] = <[usize; 2]>::from(game.size()).map(|side| side * self.files.scale);
        game.settings().limits.check_image(width, height)?;
        Ok([width, height])
    }

    fn add_to_gif(&mut self, game: &Game) -> Result<(), CommandError> {
        if let Some(path) = self.files.gif.as_ref().filter(|_| self.gif.is_none()) {
            let [width, height] = self.enlarged_size(game)?;
            self.gif = Some(Gif::create(path, width, height)?);
        }
        let Some(gif) = &mut self.gif else { return Ok(()) };
        Ok(game.with_screen(|screen| gif.add(screen, self.files.scale, 1.0 / game.config().rate))?)
    }

    fn finish_gif(&mut self, game: &Game) -> Result<(), CommandError> {
        let Some(path) = self.files.gif.clone() else { return Ok(()) };
        outputs::check(&path, Format::Gif, &game.files())?;
        if self.gif.is_none() {
            self.add_to_gif(game)?;
        }
        if let Some(gif) = self.gif.take() {
            gif.finish()?;
        }
        Ok(())
    }

    fn write_screenshot(&self, game: &Game) -> Result<(), CommandError> {
        let Some(path) = &self.files.screenshot else { return Ok(()) };
        outputs::check(path, Format::Png, &game.files())?;
        self.enlarged_size(game)?;
        Ok(game.with_screen(|screen| write_png(&Desktop, path, &screen.enlarged(self.files.scale)))?)
    }

    /// One file that cannot be written does not keep the others from being.
    pub fn finish(mut self, game: &Game) -> Result<(), CommandError> {
        if !self.has_started {
            return Ok(());
        }
        let recording = self.recorder.take().map_or(Ok(()), |recorder| recorder.finish(game));
        let gif = self.finish_gif(game);
        let screenshot = self.write_screenshot(game);
        self.problem.map_or(recording, Err).and(gif).and(screenshot)
    }
}
