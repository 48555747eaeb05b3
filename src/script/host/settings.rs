//! What a game is launched with. A script cannot change these.

use std::{
    cell::{Cell, RefCell},
    rc::Rc,
};

use crate::{
    core::{machine::Machine, util::limits::Limits},
    script::{
        lua_modules::Source,
        vm::watchdog::{Interrupt, OnStuck},
    },
};

/// Why a game is run, which decides what it pays for.
///
/// | Purpose | Timeline | Checkpoints | Reloads | Tools |
/// |---|---|---|---|---|
/// | `Develop` | yes | yes | yes | yes |
/// | `Test` | yes | yes | yes | |
/// | `Play` | yes | | | |
/// | `Guest` | | yes | yes | |
/// | `Explore` | | yes | | |
/// | `Batch` | | | | |
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Purpose {
    /// In a window, from its source files.
    Develop,
    /// Driven by `sim`.
    Test,
    /// Packed, or headless and recorded.
    Play,
    /// Follows the timeline of a game that is shared.
    #[cfg_attr(not(target_family = "wasm"), allow(dead_code))]
    Guest,
    /// Driven by the bot.
    Explore,
    /// Headless, embedded in a Rust program, or a suite itself.
    Batch,
}

/// Where `print` goes.
#[derive(Clone)]
pub enum Output {
    Standard,
    Captured(Rc<RefCell<Vec<u8>>>),
}

#[derive(Clone)]
pub struct Settings {
    pub machine: &'static dyn Machine,
    /// The name of the file that is run.
    pub main: String,
    /// What the game is called until it says otherwise.
    pub title: String,
    pub limits: Limits,
    pub trust: bool,
    pub purpose: Purpose,
    /// Whether each frame is rolled back and run again, and a difference is an error.
    pub is_sync_test: bool,
    /// Whether the game replays a recording that holds edits.
    pub replays_edits: bool,
    /// Is set once any run of the game has read a pixel of the screen. From then on every frame has to be painted.
    pub reads_screen: Rc<Cell<bool>>,
    /// Private modules that the VM has besides its usual ones.
    pub extra_modules: &'static [Source],
    pub output: Output,
    pub interrupt: Interrupt,
    pub on_stuck: Option<OnStuck>,
    #[cfg(not(target_family = "wasm"))]
    pub line_observer: super::observer::ObserverSlot,
}

impl Settings {
    /// Whether the game can be recorded and rewound.
    pub fn keeps_timeline(&self) -> bool {
        self.is_sync_test || matches!(self.purpose, Purpose::Develop | Purpose::Test | Purpose::Play)
    }

    /// A trusted script may hold memory that a snapshot cannot see, through the FFI.
    pub fn takes_checkpoints(&self) -> bool {
        let is_wanted = self.is_sync_test
            || matches!(self.purpose, Purpose::Develop | Purpose::Test | Purpose::Guest | Purpose::Explore);
        is_wanted && !self.trust
    }

    /// Whether to keep what a reload is compared with.
    pub fn is_reloadable(&self) -> bool {
        self.replays_edits || matches!(self.purpose, Purpose::Develop | Purpose::Test | Purpose::Guest)
    }

    /// Whether there are function keys, watches, and locals on the error screen.
    pub fn has_tools(&self) -> bool {
        self.purpose == Purpose::Develop
    }
}
