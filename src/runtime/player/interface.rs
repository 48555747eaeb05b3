//! What passes between a player and its front end.

use std::sync::Arc;

use crate::{
    core::{
        input::Event,
        raster::{Bitmap, Fit},
        storage::FileContents,
    },
    runtime::game::Game,
    script::DebugShape,
};

/// What an edit of one of the game's files does.
#[derive(Clone, Copy, PartialEq)]
pub enum ReloadMode {
    Patch,
    Restart,
    Replay,
}

#[derive(Clone, Copy)]
pub struct Options {
    /// The step after which the game is over.
    pub frames: Option<u64>,
    pub scale: Option<usize>,
    pub reload_mode: ReloadMode,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Tool {
    Timings,
    Hitboxes,
    Restart,
    /// Plays the inputs so far on the latest code.
    Replay,
    Pause,
    Rewind {
        is_held: bool,
    },
    Step,
    SlowMotion,
}

pub enum Command {
    /// The game can be seen, so time may pass.
    Begin,
    Event(Event),
    FocusLost,
    Tool(Tool),
    /// Files that have new contents.
    Edited(FileContents),
    Notice(String),
}

/// The game's picture, and what to lay over it.
#[derive(Clone, Default, PartialEq)]
pub struct View {
    pub picture: Arc<Bitmap>,
    pub title: String,
    pub scale: Option<usize>,
    pub fit: Fit,
    pub icon: Option<Arc<Bitmap>>,
    pub hides_cursor: bool,
    /// Whether to fill the screen, if the script has just asked.
    pub fullscreen_request: Option<bool>,
    pub debug_shapes: Vec<DebugShape>,
    pub timings: Option<String>,
    pub status: Option<String>,
    pub notice: Option<String>,
    pub error: Option<ErrorScreen>,
}

/// A fault, as it is shown.
#[derive(Clone, PartialEq)]
pub struct ErrorScreen {
    pub message: String,
    /// The number and the text of its line.
    pub line: Option<(usize, String)>,
    pub locals: Vec<String>,
    pub stack: Vec<String>,
    pub note: Option<&'static str>,
    /// What to do about it.
    pub hint: String,
    /// Whether it has stopped the game, or only a reload.
    pub is_stopped: bool,
    /// Whether the picture behind it is the last whole one, and so worth seeing.
    pub keeps_picture: bool,
}

pub type FrontEndResult = Result<(), Box<dyn std::error::Error>>;

/// What a player asks of whoever drives it. An `Err` is shown as a notice.
pub trait FrontEnd {
    fn after_step(&mut self, game: &Game) -> FrontEndResult;
    /// The game has restarted, or gone back in time.
    fn after_new_timeline(&mut self, game: &Game) -> FrontEndResult;
    /// An error has just stopped the game. Returns a sentence that tells a player where its recording is.
    fn after_error(&mut self, game: &Game) -> Option<String>;
    /// No time is passing, so nothing should be heard.
    fn silence(&mut self);
    /// A function for a re-simulation to call with the steps done and the steps in all. It returns whether to go on.
    fn progress(&mut self, view: View) -> Box<dyn FnMut(u64, u64) -> bool + '_>;
}
