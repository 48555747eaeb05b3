//! `Game` runs one frame: input goes in, and pixels and sounds come out. The window, `--headless`, tests and replays
//! all call `Game::step`. `Player` runs a game in real time. Nothing here knows of a window, a disk or a thread.

mod checkpoints;
pub mod events;
mod frame_cache;
mod game;
mod launch;
mod old_titles;
mod picture;
pub mod player;
mod status;
mod timeline;

pub use checkpoints::Checkpoint;
#[cfg(not(target_family = "wasm"))]
pub use game::replay_steps::ReplayOptions;
pub use game::{Game, Progress, Reloaded};
pub use launch::Launch;
pub use picture::write_png;
pub use timeline::{END, Eval, MAGIC as RECORDING_MAGIC};
#[cfg(any(test, target_family = "wasm"))]
pub use timeline::{Entry, EntryReader, FrameCheck};
