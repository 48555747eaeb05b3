//! `Game` runs one frame: input in, pixels and sounds out. The window, `--headless`, tests and replays all drive
//! `Game::step`. `Player` plays a game in real time. Depends on `script` and the core; knows no window, disk or thread.

mod frame_cache;
mod game;
mod launch;
mod old_titles;
mod picture;
pub mod player;
mod timeline;

pub use game::{Checkpoint, Game};
pub use launch::Launch;
pub use picture::write_png;
pub use timeline::{END, MAGIC as RECORDING_MAGIC};
