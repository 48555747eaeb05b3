//! What a script is given, and cannot change.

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
    /// Whether to keep what a reload is compared with.
    pub is_reloadable: bool,
    /// Whether the VM is to be one that can be copied. With `trust` it never is.
    pub takes_checkpoints: bool,
    /// Whether each frame is rolled back and run again, and a difference is an error.
    pub is_sync_test: bool,
    /// Whether anyone can see watches, or the locals of an error.
    pub has_tools: bool,
    /// Is set once any run of the game has read a pixel of the screen. From then on every frame has to be painted.
    pub reads_screen: Rc<Cell<bool>>,
    /// Private modules that the VM has besides its usual ones.
    pub extra_modules: &'static [Source],
    pub output: Output,
    pub interrupt: Interrupt,
    pub on_stuck: Option<OnStuck>,
}
