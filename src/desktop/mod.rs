//! The only code that knows a desktop: the window, the disk, threads, the sound device and pads. The window has the
//! main thread and the game another, so the window stays alive whatever a script does. Depends on `runtime` and
//! `tools`.

mod capture;
pub mod console;
mod controls;
pub mod dap;
pub mod disk;
mod driver;
mod embedding;
mod error;
mod exports;
mod game_thread;
pub mod gif;
mod guests;
pub mod id_file;
mod link;
mod machine;
pub mod outputs;
pub mod packed;
mod pads;
pub mod prompt_printer;
mod recorder;
mod saves;
mod server;
mod speaker;
mod system;
pub mod terminal;
mod watcher;
mod window;

use std::{sync::mpsc, thread::Scope};

pub use capture::{Capture, CaptureFiles};
pub use driver::RunMode;
pub use error::{CommandError, CommandResult};
pub use game_thread::Options;
pub use guests::Sharing;
pub use machine::Desktop;
pub use saves::{DiskSaves, Identity};
pub use server::Server;
pub use system::{alert, join_terminal, prepare};
pub use watcher::Watcher;

use crate::{
    runtime::{Game, Launch},
    script::{Interrupt, Purpose},
};

/// Plays a game, most often in a window, and returns the exit status. The launch is made on the game's own thread.
pub fn play(options: Options, launch: impl FnOnce() -> Result<Launch, CommandError> + Send) -> CommandResult {
    let (commands, inbox) = mpsc::channel();
    let (outbox, views) = mpsc::sync_channel(1);
    let interrupt = Interrupt::default();
    let has_tools = options.purpose == Purpose::Develop;
    let link = link::Link::new(inbox, outbox, commands.clone(), interrupt.clone());
    if options.run_mode != RunMode::Window {
        return on_deep_stack(move || game_thread::run(options, launch()?, link));
    }
    std::thread::scope(|scope| {
        let join = spawn_deep(scope, move || game_thread::run(options, launch()?, link))?;
        let shown = window::show(views, &commands, has_tools);
        _ = commands.send(link::Message::Close);
        interrupt.set(true);
        let status = join()?;
        // A script's own error matters more than the lack of a display to show it on.
        if status == 0 { shown.map(|()| status) } else { Ok(status) }
    })
}

/// Waits for work on a thread that has the stack for scripts.
pub fn on_deep_stack(work: impl FnOnce() -> CommandResult + Send) -> CommandResult {
    std::thread::scope(|scope| spawn_deep(scope, work)?())
}

/// Starts work on a thread that has the stack for scripts, and returns a function that waits for its exit status.
fn spawn_deep<'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> CommandResult + Send + 'scope,
) -> Result<impl FnOnce() -> CommandResult, CommandError> {
    let thread = std::thread::Builder::new().stack_size(Game::STACK_BYTES).spawn_scoped(scope, work);
    let thread = thread.map_err(|error| CommandError::System(format!("cannot start a thread: {error}")))?;
    Ok(|| {
        thread.join().unwrap_or_else(|_| Err(CommandError::System("internal error: the game's thread failed".into())))
    })
}
