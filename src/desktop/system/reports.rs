//! What a window system tells of the screen and of the player.

/// Where the first window goes.
pub struct Monitor {
    /// The largest window that fits, with its frame.
    pub room: [usize; 2],
    /// The monitor's middle on the desktop, where it is known.
    pub centre: Option<[isize; 2]>,
}

/// What the player did at the window.
pub enum Action {
    /// A key by its place, or a mouse button, as scripts name it; and whether it is down.
    Button(&'static str, bool),
    Text(char),
    /// Where the pointer was for the click that follows, in the window's pixels.
    Pointer(f32, f32),
    /// In notches.
    Wheel(f64),
    FocusGained,
    FocusLost,
    /// The window has begun or ceased to fill the screen.
    Fullscreen(bool),
    /// Quitting by other means than the window's own button.
    #[cfg(target_os = "macos")]
    Close,
}
