//! One frame: input in, pixels and sounds out. The window, `--headless`, tests and replays all drive `Game::step`.
//! Depends on `script` and the core; knows no window and no device.

mod capture;
mod embedding;
mod film;
mod game;
mod launch;
pub mod pictures;
mod recorder;
mod resimulate;
mod timeline;

pub use capture::{Capture, Wanted};
pub use film::Film;
pub use game::{Game, Saved};
pub use launch::{History, Launch};
use recorder::Recorder;
pub use timeline::{Playback, Seeds};
