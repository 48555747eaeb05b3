//! Filling the screen, which is the window manager's to do.

use std::ffi::{CStr, c_long, c_ulong};

use x11_dl::xlib;

use super::connection::Connection;

const STATE: &CStr = c"_NET_WM_STATE";
const FULLSCREEN: &CStr = c"_NET_WM_STATE_FULLSCREEN";

impl Connection {
    fn atom(&self, name: &CStr) -> xlib::Atom {
        // SAFETY: the display is open, and the name ends in a zero.
        unsafe { (self.xlib.XInternAtom)(self.display, name.as_ptr(), xlib::False) }
    }

    pub fn ask_for_fullscreen(&self, window: xlib::Window, is_on: bool) {
        let xlib = &self.xlib;
        let display = self.display;
        // SAFETY: the display is open, and the event is plain data.
        unsafe {
            let mut message: xlib::XClientMessageEvent = std::mem::zeroed();
            message.type_ = xlib::ClientMessage;
            message.format = 32;
            message.window = window;
            message.message_type = self.atom(STATE);
            message.data.set_long(0, is_on.into());
            message.data.set_long(1, self.atom(FULLSCREEN) as c_long);
            let mask = xlib::SubstructureRedirectMask | xlib::SubstructureNotifyMask;
            (xlib.XSendEvent)(display, (xlib.XDefaultRootWindow)(display), xlib::False, mask, &mut message.into());
            (xlib.XFlush)(display);
        }
    }

    /// Whether the window fills the screen, if the event is a change of its state.
    pub fn fullscreen_after(&self, event: xlib::XPropertyEvent) -> Option<bool> {
        if event.atom != self.atom(STATE) {
            return None;
        }
        let mut kind = 0;
        let mut format = 0;
        let mut count = 0;
        let mut rest = 0;
        let mut states = std::ptr::null_mut();
        // SAFETY: Xlib fills in the five results. It gives `count` atoms, each as a C long, or else no pointer.
        unsafe {
            (self.xlib.XGetWindowProperty)(
                self.display,
                event.window,
                event.atom,
                0,
                64,
                xlib::False,
                xlib::XA_ATOM,
                &mut kind,
                &mut format,
                &mut count,
                &mut rest,
                &mut states,
            );
            if states.is_null() {
                return Some(false);
            }
            let is_on =
                std::slice::from_raw_parts(states.cast::<c_ulong>(), count as usize).contains(&self.atom(FULLSCREEN));
            (self.xlib.XFree)(states.cast());
            Some(is_on)
        }
    }
}
