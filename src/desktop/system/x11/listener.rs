//! Takes the window's key and button events over from minifb, which names keys by their symbol, drops the ones that go
//! into a dead key's sequence, and keeps only the buttons' latest state.

use std::{
    ffi::{c_int, c_uint, c_void},
    ptr::null_mut,
};

use minifb::Window;
use raw_window_handle::{HasDisplayHandle, RawDisplayHandle};
use x11_dl::{keysym, xlib};

use super::{connection::Connection, key_names::key_at};
use crate::{
    core::raster::{Bitmap, Color},
    desktop::system::Action,
};

const XKB_USE_CORE_KEYBOARD: c_uint = 0x100;
const XKB_KEY_NAMES_MASK: c_uint = 1 << 9;

pub struct Listener {
    connection: Connection,
    method: xlib::XIM,
    context: xlib::XIC,
    /// By key code.
    keys: Vec<Option<&'static str>>,
    /// What the last key would have typed alone, while the input method holds it back.
    deferred: Option<xlib::XKeyEvent>,
    is_after_dead_key: bool,
}

/// The script's name for each key code.
fn key_names(Connection { xlib, display }: &Connection) -> Option<Vec<Option<&'static str>>> {
    // SAFETY: the display is open. XKB's list of names has an entry for each code up to the highest.
    unsafe {
        let keyboard = (xlib.XkbGetMap)(*display, 0, XKB_USE_CORE_KEYBOARD).as_mut()?;
        (xlib.XkbGetNames)(*display, XKB_KEY_NAMES_MASK, keyboard);
        let first = keyboard.names.as_ref()?.keys.as_ref()?;
        let key_names = std::slice::from_raw_parts(first, usize::from(keyboard.max_key_code) + 1);
        let name_of = |xkb_name: &xlib::_XkbKeyNameRec| {
            key_at(str::from_utf8(bytemuck::cast_slice(&xkb_name.name)).ok()?.trim_end_matches('\0'))
        };
        let names = key_names.iter().map(name_of).collect();
        (xlib.XkbFreeKeyboard)(keyboard, 0, xlib::True);
        Some(names)
    }
}

impl Listener {
    pub fn new(window: &mut Window) -> Option<Listener> {
        let RawDisplayHandle::Xlib(theirs) = window.display_handle().ok()?.as_raw() else { return None };
        let theirs = theirs.display?.as_ptr().cast();
        let handle = window.get_window_handle() as xlib::Window;
        let connection = Connection::open()?;
        let keys = key_names(&connection)?;
        let xlib = &connection.xlib;
        let display = connection.display;
        // SAFETY: both displays are open, and the list of the context's values ends with null.
        let (method, context) = unsafe {
            // Only one connection at a time can ask for a window's clicks.
            (xlib.XSelectInput)(theirs, handle, xlib::StructureNotifyMask);
            (xlib.XSync)(theirs, xlib::False);
            let keys = xlib::KeyPressMask | xlib::KeyReleaseMask | xlib::FocusChangeMask | xlib::PropertyChangeMask;
            (xlib.XSelectInput)(display, handle, keys | xlib::ButtonPressMask | xlib::ButtonReleaseMask);
            (xlib.XkbSetDetectableAutoRepeat)(display, xlib::True, null_mut());
            let method = (xlib.XOpenIM)(display, null_mut(), null_mut(), null_mut()).as_mut()?;
            let context = (xlib.XCreateIC)(
                method,
                xlib::XNInputStyle_0.as_ptr(),
                (xlib::XIMPreeditNothing | xlib::XIMStatusNothing) as xlib::Window,
                xlib::XNClientWindow_0.as_ptr(),
                handle,
                null_mut::<c_void>(),
            );
            (xlib.XSetICFocus)(context.as_mut()?);
            (method as xlib::XIM, context)
        };
        Some(Listener { connection, method, context, keys, deferred: None, is_after_dead_key: false })
    }

    /// The text and the symbol of a key press.
    fn look_up(&self, mut event: xlib::XKeyEvent) -> (String, c_uint) {
        let mut bytes = [0_u8; 64];
        let mut symbol = 0;
        let mut status = 0;
        // SAFETY: the buffer has the length that is given.
        let length = unsafe {
            let text = bytes.as_mut_ptr().cast();
            let room = bytes.len() as c_int;
            (self.connection.xlib.Xutf8LookupString)(self.context, &mut event, text, room, &mut symbol, &mut status)
        };
        (String::from_utf8_lossy(bytes.get(..length as usize).unwrap_or_default()).into(), symbol as c_uint)
    }

    /// A composed character follows its last key at once, as a press of no key. If none has, the dead key does not
    /// combine with that key, which types as it would alone.
    fn type_deferred(&mut self, actions: &mut Vec<Action>) {
        if let Some(event) = self.deferred.take() {
            actions.extend(self.look_up(event).0.chars().map(Action::Text));
        }
    }

    fn on_key_press(&mut self, mut event: xlib::XEvent, actions: &mut Vec<Action>) {
        let press = xlib::XKeyEvent::from(event);
        if press.keycode == 0 {
            self.deferred = None;
        }
        self.type_deferred(actions);
        // SAFETY: the event came from the open display.
        let is_composing = unsafe { (self.connection.xlib.XFilterEvent)(&mut event, 0) } == xlib::True;
        let (text, symbol) = self.look_up(press);
        if !is_composing {
            actions.extend(text.chars().map(Action::Text));
        } else if self.is_after_dead_key {
            self.deferred = Some(press);
        }
        let is_dead = (keysym::XK_dead_grave..=keysym::XK_dead_greek).contains(&symbol);
        if is_composing {
            self.is_after_dead_key = is_dead;
        }
    }

    fn on_button(event: xlib::XButtonEvent, actions: &mut Vec<Action>) {
        let is_down = event.type_ == xlib::ButtonPress;
        actions.push(Action::Pointer(event.x as f32, event.y as f32));
        actions.extend(match event.button {
            xlib::Button1 => Some(Action::Button("mouse_left", is_down)),
            xlib::Button2 => Some(Action::Button("mouse_middle", is_down)),
            xlib::Button3 => Some(Action::Button("mouse_right", is_down)),
            xlib::Button4 if is_down => Some(Action::Wheel(1.0)),
            xlib::Button5 if is_down => Some(Action::Wheel(-1.0)),
            _ => None,
        });
    }

    fn next_event(&self) -> Option<xlib::XEvent> {
        let Connection { xlib, display } = &self.connection;
        // SAFETY: the display is open, and the event is plain data.
        unsafe {
            ((xlib.XPending)(*display) > 0).then(|| {
                let mut event = std::mem::zeroed();
                (xlib.XNextEvent)(*display, &mut event);
                event
            })
        }
    }

    pub fn size(&self, window: &Window) -> (usize, usize) {
        window.get_size()
    }

    pub fn pointer(&self, window: &Window) -> Option<(f32, f32)> {
        window.get_unscaled_mouse_pos(minifb::MouseMode::Pass)
    }

    pub fn set_fullscreen(&mut self, window: &Window, is_on: bool) {
        self.connection.ask_for_fullscreen(window.get_window_handle() as xlib::Window, is_on);
    }

    pub fn set_icon(&self, window: &mut Window, icon: &Bitmap) {
        let pixels = icon.pixels.iter().map(|&pixel| Color::from_pixel(pixel).0.into());
        let data: Vec<u64> = [icon.width as u64, icon.height as u64].into_iter().chain(pixels).collect();
        window.set_icon(minifb::Icon::Buffer(data.as_ptr(), data.len() as u32));
    }

    /// What has happened since the last call.
    pub fn poll(&mut self, _: &mut Window) -> Vec<Action> {
        let mut actions = Vec::new();
        while let Some(event) = self.next_event() {
            match event.get_type() {
                kind @ (xlib::KeyPress | xlib::KeyRelease) => {
                    let name = self.keys.get(xlib::XKeyEvent::from(event).keycode as usize).copied().flatten();
                    actions.extend(name.map(|name| Action::Button(name, kind == xlib::KeyPress)));
                    if kind == xlib::KeyPress {
                        self.on_key_press(event, &mut actions);
                    }
                }
                xlib::ButtonPress | xlib::ButtonRelease => Listener::on_button(event.into(), &mut actions),
                xlib::PropertyNotify => {
                    actions.extend(self.connection.fullscreen_after(event.into()).map(Action::Fullscreen))
                }
                xlib::FocusIn => actions.push(Action::FocusGained),
                xlib::FocusOut => actions.push(Action::FocusLost),
                // SAFETY: the event is of this kind.
                xlib::MappingNotify => _ = unsafe { (self.connection.xlib.XRefreshKeyboardMapping)(&mut event.into()) },
                _ => {}
            }
        }
        self.type_deferred(&mut actions);
        actions
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        // SAFETY: both are open, as their display still is.
        unsafe {
            (self.connection.xlib.XDestroyIC)(self.context);
            (self.connection.xlib.XCloseIM)(self.method);
        }
    }
}
