//! Carom runs 2D games written in Lua. Most people use the `carom` command; this library drives a game from Rust,
//! with no window.
//!
//! ```
//! use carom::{Game, Input};
//!
//! let source = r#"function draw() gfx.clear(input.down "space" and "red" or "blue") end"#;
//! let mut game = Game::from_source(source, 0)?;
//! game.step(Input::default().press("space")?)?;
//! assert_eq!(game.pixels()[0], 0xff0000);
//!
//! let error = Game::from_source("\nerror 'oops'", 0).err().unwrap();
//! assert_eq!((error.kind(), error.line()), (carom::ErrorKind::Script, Some(2)));
//! # Ok::<(), carom::Error>(())
//! ```

// Much of `runtime` serves only the desktop's tools.
#![cfg_attr(target_family = "wasm", allow(dead_code, unused_imports))]

mod bot;
#[cfg(not(target_family = "wasm"))]
mod cli;
mod core;
#[cfg(not(target_family = "wasm"))]
mod debugger;
#[cfg(not(target_family = "wasm"))]
mod desktop;
mod runtime;
mod script;
mod sharing;
mod testing;
#[cfg(not(target_family = "wasm"))]
mod tools;
#[cfg(target_family = "wasm")]
mod web;

pub use crate::core::input::Input;
#[cfg(not(target_family = "wasm"))]
pub use cli::{prepare_environment, run_command};
pub use runtime::Game;
pub use script::{Fault as Error, FaultKind as ErrorKind};
