//! Linux, through Xlib, on connections of our own beside minifb's.

mod connection;
mod fullscreen;
mod key_names;
mod listener;

use std::cell::Cell;

use connection::Connection;
pub use listener::Listener;
use x11_dl::xlib;

use super::reports::Monitor;

/// Room for a window's borders, and for its title bar and a panel.
const FRAME: [usize; 2] = [16, 80];

thread_local! {
    static KEPT_OPEN: Cell<Option<Connection>> = const { Cell::new(None) };
}

/// Sets the process up for Xlib's own input method, which composes dead keys only in a UTF-8 locale.
///
/// # Safety
/// No other thread may have been started.
pub unsafe fn prepare() {
    // SAFETY: the caller's promise covers both calls.
    unsafe {
        // minifb crashes if this names an input method that is not running.
        std::env::set_var("XMODIFIERS", "@im=none");
        libc::setlocale(libc::LC_CTYPE, c"C.UTF-8".as_ptr());
    }
}

pub fn monitor() -> Option<Monitor> {
    // It stays open, since an X server resets when its last client leaves.
    let connection = KEPT_OPEN.take().or_else(Connection::open)?;
    let xlib = &connection.xlib;
    let display = connection.display;
    // SAFETY: the display is open, and the attributes are plain data.
    let root = unsafe {
        let mut attributes: xlib::XWindowAttributes = std::mem::zeroed();
        (xlib.XGetWindowAttributes)(display, (xlib.XDefaultRootWindow)(display), &mut attributes);
        attributes
    };
    let [left, top, width, height] =
        connection.main_monitor().unwrap_or([0, 0, root.width as isize, root.height as isize]);
    let has_manager = root.all_event_masks & xlib::SubstructureRedirectMask != 0;
    let frame = if has_manager { FRAME } else { [0, 0] };
    KEPT_OPEN.set(Some(connection));
    Some(Monitor {
        room: [(width as usize).saturating_sub(frame[0]), (height as usize).saturating_sub(frame[1])],
        centre: Some([left + width / 2, top + height / 2]),
    })
}

/// A program always has the streams that it was started with.
pub fn join_terminal() {}

/// X11 has no box to show a problem in, so standard error has to do.
pub fn alert(_: &str) {}
