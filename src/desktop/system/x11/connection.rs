//! A connection to the X server.

use x11_dl::{
    xinerama,
    xlib::{Display, Xlib},
};

/// An open display.
pub struct Connection {
    pub xlib: Xlib,
    pub display: *mut Display,
}

impl Connection {
    pub fn open() -> Option<Connection> {
        let xlib = Xlib::open().ok()?;
        // SAFETY: null asks for the default display.
        let display = unsafe { (xlib.XOpenDisplay)(std::ptr::null()) };
        (!display.is_null()).then(|| Connection { xlib, display })
    }

    /// The left, top, width and height of the main monitor, if the desktop has several.
    pub fn main_monitor(&self) -> Option<[isize; 4]> {
        // Xinerama leaves a hook in the display that runs as it closes, so the library stays loaded.
        let xinerama = Box::leak(Box::new(xinerama::Xlib::open().ok()?));
        let mut count = 0;
        // SAFETY: the display is open, and the list is null or has a first entry.
        unsafe {
            let screens = (xinerama.XineramaQueryScreens)(self.display, &mut count);
            let first = *screens.as_ref()?;
            (self.xlib.XFree)(screens.cast());
            Some([first.x_org, first.y_org, first.width, first.height].map(isize::from))
        }
    }
}

impl Drop for Connection {
    fn drop(&mut self) {
        // SAFETY: the display is open, and is not used again.
        unsafe { (self.xlib.XCloseDisplay)(self.display) };
    }
}
