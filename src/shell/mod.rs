//! The only code that knows the machine: the window, the file watcher, the sound device and pads. The window has the
//! main thread and the game another, so the window stays alive whatever a script does. Depends on `runtime`.

mod controls;
mod link;
mod overlay;
mod pads;
mod saves;
mod saving;
mod session;
mod speaker;
mod system;
mod tools;
mod watcher;
mod window;

use std::sync::mpsc;

pub use saves::DiskSaves;
pub use saving::OnSave;
pub use session::Options;
#[cfg(target_os = "linux")]
pub use system::prepare;
pub use watcher::Watcher;

use crate::{
    runtime::{Game, Launch},
    script::Interrupt,
};

/// Plays a game in a window, and returns the exit status. The launch is made on the game's own thread.
pub fn play(options: Options, launch: impl FnOnce() -> Result<Launch, String> + Send) -> Result<u8, String> {
    let ((commands, inbox), (outbox, views)) = (mpsc::channel(), mpsc::sync_channel(1));
    let (interrupt, has_tools) = (Interrupt::default(), options.has_tools);
    let link = (commands.clone(), interrupt.clone());
    std::thread::scope(|scope| {
        let run = move || session::run(options, launch()?, link::Link::new(inbox, outbox, link.0, link.1));
        let thread = std::thread::Builder::new().stack_size(Game::STACK_BYTES).spawn_scoped(scope, run);
        let thread = thread.map_err(|error| format!("cannot start the game's thread: {error}"))?;
        let shown = window::show(views, &commands, has_tools);
        _ = commands.send(link::Command::Close);
        interrupt.set(true);
        let status = thread.join().unwrap_or_else(|_| Err("internal error: the game's thread failed".into()))?;
        // A script's own error matters more than the lack of a display to show it on.
        if status == 0 { shown.map(|()| status) } else { Ok(status) }
    })
}
