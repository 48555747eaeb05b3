//! macOS, through AppKit. This has been type-checked, but never run.

mod listener;

pub use listener::Listener;
use objc2::MainThreadMarker;
use objc2_app_kit::{NSAlert, NSApplication, NSScreen};
use objc2_foundation::NSString;

use super::reports::Monitor;

const TITLE_BAR: f64 = 28.0;

/// # Safety
/// Nothing is needed here. On Linux, no other thread may have been started.
pub unsafe fn prepare() {}

/// A program always has the streams that it was started with.
pub fn join_terminal() {}

/// Shows a problem to a player who has no terminal to read it in.
pub fn alert(problem: &str) {
    const LAUNCHD: u32 = 1;
    let Some(main) = MainThreadMarker::new().filter(|_| std::os::unix::process::parent_id() == LAUNCHD) else { return };
    NSApplication::sharedApplication(main).finishLaunching();
    let alert = NSAlert::new(main);
    alert.setMessageText(&NSString::from_str(problem));
    alert.runModal();
}

/// minifb centres the window itself.
pub fn monitor() -> Option<Monitor> {
    let size = NSScreen::mainScreen(MainThreadMarker::new()?)?.visibleFrame().size;
    Some(Monitor { room: [size.width as usize, (size.height - TITLE_BAR) as usize], centre: None })
}
