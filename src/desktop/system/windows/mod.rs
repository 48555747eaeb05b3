//! Windows, through Win32.

mod listener;

pub use listener::Listener;
use windows_sys::Win32::{
    Foundation::RECT,
    Media::timeBeginPeriod,
    System::Console::{ATTACH_PARENT_PROCESS, AttachConsole, GetStdHandle, STD_ERROR_HANDLE},
    UI::{HiDpi, WindowsAndMessaging as win},
};

use super::reports::Monitor;

/// Asks for real pixels, which Windows would otherwise stretch and blur, and for waits that end within a millisecond,
/// which it would otherwise round up to 15.6.
///
/// # Safety
/// Nothing is needed here. On Linux, no other thread may have been started.
pub unsafe fn prepare() {
    // SAFETY: both take plain values.
    unsafe {
        HiDpi::SetProcessDpiAwarenessContext(HiDpi::DPI_AWARENESS_CONTEXT_PER_MONITOR_AWARE_V2);
        timeBeginPeriod(1);
    }
}

/// A packed game opens no console, so it writes to the one that it was started from, if any.
pub fn join_terminal() {
    // SAFETY: it takes a plain value, and leaves redirected streams as they are.
    unsafe { AttachConsole(ATTACH_PARENT_PROCESS) };
}

/// Shows a problem to a player who has no terminal to read it in.
pub fn alert(problem: &str) {
    let text: Vec<u16> = problem.encode_utf16().chain([0]).collect();
    // SAFETY: both texts end in a zero.
    unsafe {
        if GetStdHandle(STD_ERROR_HANDLE).is_null() {
            win::MessageBoxW(std::ptr::null_mut(), text.as_ptr(), windows_sys::w!("Carom"), win::MB_ICONERROR);
        }
    }
}

pub fn monitor() -> Option<Monitor> {
    let mut area = RECT::default();
    let mut frame = RECT::default();
    // SAFETY: each call fills in a rectangle.
    let is_known = unsafe {
        HiDpi::AdjustWindowRectExForDpi(&mut frame, win::WS_OVERLAPPEDWINDOW, 0, 0, HiDpi::GetDpiForSystem());
        win::SystemParametersInfoW(win::SPI_GETWORKAREA, 0, (&raw mut area).cast(), 0) != 0
    };
    let room =
        [area.right - area.left - (frame.right - frame.left), area.bottom - area.top - (frame.bottom - frame.top)];
    is_known.then(|| Monitor {
        room: room.map(|side| side.max(0) as usize),
        centre: Some([(area.left + room[0] / 2) as isize, (area.top + room[1] / 2) as isize]),
    })
}
