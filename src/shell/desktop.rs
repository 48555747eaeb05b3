//! What minifb has no call for: the size of the screen, and fullscreen.

#[cfg(target_os = "linux")]
mod platform {
    use std::ffi::{CStr, c_long};

    use x11_dl::xlib::{self, Display, Xlib};

    /// Room for a title bar and a panel.
    const DECORATIONS: usize = 80;

    /// Runs on a connection of its own.
    fn with_display<R>(work: impl FnOnce(&Xlib, *mut Display) -> R) -> Option<R> {
        let xlib = Xlib::open().ok()?;
        // SAFETY: null asks for the default display, which is closed after its last use.
        unsafe {
            let display = (xlib.XOpenDisplay)(std::ptr::null());
            (!display.is_null()).then(|| (work(&xlib, display), (xlib.XCloseDisplay)(display)).0)
        }
    }

    pub fn room() -> Option<[usize; 2]> {
        // SAFETY: the display is open.
        with_display(|xlib, display| unsafe {
            let screen = (xlib.XDefaultScreen)(display);
            let has_manager = (xlib.XInternAtom)(display, c"_NET_WORKAREA".as_ptr(), xlib::True) != 0;
            let [width, height] = [xlib.XDisplayWidth, xlib.XDisplayHeight].map(|side| side(display, screen) as usize);
            [width, height.saturating_sub(DECORATIONS * usize::from(has_manager))]
        })
    }

    pub fn toggle_fullscreen(window: &minifb::Window) -> bool {
        const TOGGLE: c_long = 2;
        // SAFETY: the display is open, and the event is plain data.
        let ask = |xlib: &Xlib, display| unsafe {
            let atom = |name: &CStr| (xlib.XInternAtom)(display, name.as_ptr(), xlib::False);
            let mut message: xlib::XClientMessageEvent = std::mem::zeroed();
            (message.type_, message.format) = (xlib::ClientMessage, 32);
            (message.window, message.message_type) =
                (window.get_window_handle() as xlib::Window, atom(c"_NET_WM_STATE"));
            message.data.set_long(0, TOGGLE);
            message.data.set_long(1, atom(c"_NET_WM_STATE_FULLSCREEN") as c_long);
            let (root, mask) =
                ((xlib.XDefaultRootWindow)(display), xlib::SubstructureRedirectMask | xlib::SubstructureNotifyMask);
            (xlib.XSendEvent)(display, root, xlib::False, mask, &mut message.into());
        };
        with_display(ask).is_some()
    }
}

#[cfg(not(target_os = "linux"))]
mod platform {
    /// What a small laptop has.
    pub fn room() -> Option<[usize; 2]> {
        Some([1360, 720])
    }

    pub fn toggle_fullscreen(_: &minifb::Window) -> bool {
        false
    }
}

pub use platform::{room, toggle_fullscreen};
