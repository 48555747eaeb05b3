//! Reads the window's messages ahead of minifb, which never reports Alt, swallows Alt+F4 and types text for Alt+letter.

use std::cell::{Cell, RefCell};

use minifb::Window;
use windows_sys::Win32::{
    Foundation::{HWND, LPARAM, LRESULT, WPARAM},
    Graphics::Gdi,
    UI::{Input::KeyboardAndMouse as keyboard, WindowsAndMessaging as win},
};

use crate::{
    core::raster::{Bitmap, Color},
    desktop::system::{
        key_codes::{WINDOWS, key_at},
        reports::Action,
    },
};

const EXTENDED: u16 = 0x100;
/// The bits of a mouse message that say which of the three buttons are down.
const BUTTON_BITS: WPARAM = 0x13;

thread_local! {
    static ACTIONS: RefCell<Vec<Action>> = const { RefCell::new(Vec::new()) };
    static MINIFB_PROCEDURE: Cell<win::WNDPROC> = const { Cell::new(None) };
    /// The first half of a character that comes in two messages.
    static SURROGATE: Cell<Option<u16>> = const { Cell::new(None) };
}

fn report(action: Action) {
    ACTIONS.with_borrow_mut(|actions| actions.push(action));
}

/// AltGr comes as a left Ctrl and then a right Alt, both at the same time.
fn is_part_of_alt_gr() -> bool {
    let mut next = win::MSG::default();
    // SAFETY: the message is plain data, and stays in the queue.
    unsafe {
        win::PeekMessageW(&mut next, std::ptr::null_mut(), win::WM_KEYFIRST, win::WM_KEYLAST, win::PM_NOREMOVE) != 0
            && next.wParam == WPARAM::from(keyboard::VK_MENU)
            && (next.lParam >> 16) as u16 & EXTENDED != 0
            && next.time == win::GetMessageTime() as u32
    }
}

fn take_key(virtual_key: WPARAM, details: LPARAM, is_down: bool) {
    let mut code = (details >> 16) as u16 & (EXTENDED | 0xff);
    if code & 0xff == 0 {
        // SAFETY: it takes plain values. Keys that programs send may lack a scan code.
        code |= unsafe { keyboard::MapVirtualKeyW(virtual_key as u32, keyboard::MAPVK_VK_TO_VSC) } as u16;
    }
    match key_at(WINDOWS, code) {
        Some("left_ctrl") if is_part_of_alt_gr() => {}
        // With both held, only the last to be released is reported.
        Some("left_shift" | "right_shift") if !is_down => {
            report(Action::Button("left_shift", false));
            report(Action::Button("right_shift", false));
        }
        Some(name) => report(Action::Button(name, is_down)),
        None => {}
    }
}

fn take_text(unit: u16) {
    match char::decode_utf16(SURROGATE.take().into_iter().chain([unit])).last() {
        Some(Ok(character)) => report(Action::Text(character)),
        _ => SURROGATE.set(Some(unit)),
    }
}

fn take_click(window: HWND, name: &'static str, is_down: bool, buttons: WPARAM, position: LPARAM) {
    report(Action::Pointer((position as i16).into(), ((position >> 16) as i16).into()));
    report(Action::Button(name, is_down));
    // SAFETY: the window is alive. Capturing brings a release that happens outside it.
    unsafe {
        if buttons & BUTTON_BITS == 0 {
            keyboard::ReleaseCapture();
        } else {
            keyboard::SetCapture(window);
        }
    }
}

unsafe extern "system" fn procedure(window: HWND, message: u32, word: WPARAM, long: LPARAM) -> LRESULT {
    let click = |name, down| take_click(window, name, message == down, word, long);
    match message {
        // SAFETY, here and below: the message is passed on as it came.
        win::WM_SYSKEYDOWN if word == WPARAM::from(keyboard::VK_F4) => {
            return unsafe { win::DefWindowProcW(window, message, word, long) };
        }
        win::WM_KEYDOWN | win::WM_SYSKEYDOWN => take_key(word, long, true),
        win::WM_KEYUP | win::WM_SYSKEYUP => take_key(word, long, false),
        win::WM_CHAR => take_text(word as u16),
        win::WM_LBUTTONDOWN | win::WM_LBUTTONUP => click("mouse_left", win::WM_LBUTTONDOWN),
        win::WM_RBUTTONDOWN | win::WM_RBUTTONUP => click("mouse_right", win::WM_RBUTTONDOWN),
        win::WM_MBUTTONDOWN | win::WM_MBUTTONUP => click("mouse_middle", win::WM_MBUTTONDOWN),
        win::WM_MOUSEWHEEL => report(Action::Wheel(f64::from((word >> 16) as i16) / f64::from(win::WHEEL_DELTA))),
        win::WM_SETFOCUS => report(Action::FocusGained),
        win::WM_KILLFOCUS => report(Action::FocusLost),
        _ => {}
    }
    unsafe { win::CallWindowProcW(MINIFB_PROCEDURE.get(), window, message, word, long) }
}

pub struct Listener {
    /// While the window fills the screen, where it was before.
    windowed: Option<win::WINDOWPLACEMENT>,
}

impl Listener {
    pub fn new(window: &mut Window) -> Option<Listener> {
        // SAFETY: the window is alive, and what this slot holds is a window procedure.
        unsafe {
            let earlier =
                win::SetWindowLongPtrW(window.get_window_handle(), win::GWLP_WNDPROC, procedure as *const () as isize);
            MINIFB_PROCEDURE.set(std::mem::transmute::<isize, win::WNDPROC>(earlier));
        }
        // minifb takes no notice of messages until its first update.
        window.update();
        Some(Listener { windowed: None })
    }

    /// What has happened since the last call.
    pub fn poll(&mut self, _: &mut Window) -> Vec<Action> {
        ACTIONS.take()
    }

    pub fn size(&self, window: &Window) -> (usize, usize) {
        window.get_size()
    }

    pub fn pointer(&self, window: &Window) -> Option<(f32, f32)> {
        window.get_unscaled_mouse_pos(minifb::MouseMode::Pass)
    }

    pub fn set_icon(&self, window: &mut Window, icon: &Bitmap) {
        let pixels: Vec<u32> = icon.pixels.iter().map(|&pixel| Color::from_pixel(pixel).0).collect();
        let width = icon.width as i32;
        let height = icon.height as i32;
        let mask = vec![0; 4 * pixels.len()];
        // SAFETY: the window is alive, and both pictures have room for that size.
        unsafe {
            let icon =
                win::CreateIcon(std::ptr::null_mut(), width, height, 1, 32, mask.as_ptr(), pixels.as_ptr().cast());
            win::SendMessageW(window.get_window_handle(), win::WM_SETICON, win::ICON_SMALL as WPARAM, icon as LPARAM);
            let old =
                win::SendMessageW(window.get_window_handle(), win::WM_SETICON, win::ICON_BIG as WPARAM, icon as LPARAM);
            win::DestroyIcon(old as win::HICON);
        }
    }

    pub fn set_fullscreen(&mut self, window: &Window, is_on: bool) {
        if is_on == self.windowed.is_some() {
            return;
        }
        report(Action::Fullscreen(is_on));
        let handle = window.get_window_handle();
        let none = std::ptr::null_mut();
        let keeps_order = win::SWP_NOOWNERZORDER | win::SWP_FRAMECHANGED;
        // SAFETY: the window is alive, and each record is plain data with its size filled in.
        unsafe {
            let style = win::GetWindowLongW(handle, win::GWL_STYLE) as u32;
            win::SetWindowLongW(handle, win::GWL_STYLE, (style ^ win::WS_OVERLAPPEDWINDOW) as i32);
            if let Some(placement) = self.windowed.take() {
                win::SetWindowPlacement(handle, &placement);
                win::SetWindowPos(handle, none, 0, 0, 0, 0, keeps_order | win::SWP_NOMOVE | win::SWP_NOSIZE);
                return;
            }
            let placement =
                win::WINDOWPLACEMENT { length: size_of::<win::WINDOWPLACEMENT>() as u32, ..Default::default() };
            win::GetWindowPlacement(handle, self.windowed.insert(placement));
            let mut monitor = Gdi::MONITORINFO { cbSize: size_of::<Gdi::MONITORINFO>() as u32, ..Default::default() };
            Gdi::GetMonitorInfoW(Gdi::MonitorFromWindow(handle, Gdi::MONITOR_DEFAULTTONEAREST), &mut monitor);
            let area = monitor.rcMonitor;
            let width = area.right - area.left;
            let height = area.bottom - area.top;
            win::SetWindowPos(handle, none, area.left, area.top, width, height, keeps_order);
        }
    }
}
