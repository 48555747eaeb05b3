//! Reads the application's events ahead of minifb, which misses the middle button, backquote and lost focus, and types
//! characters for the arrow keys.

use std::{
    cell::{Cell, RefCell},
    ptr::NonNull,
};

use block2::RcBlock;
use image::{ExtendedColorType, ImageEncoder, codecs::png::PngEncoder};
use minifb::Window;
use objc2::{
    AnyThread, MainThreadMarker, MainThreadOnly, define_class, msg_send,
    rc::Retained,
    runtime::{AnyObject, NSObject, NSObjectProtocol, ProtocolObject},
};
use objc2_app_kit::{
    NSApplication, NSApplicationDelegate, NSApplicationTerminateReply, NSEvent, NSEventMask, NSEventModifierFlags,
    NSEventType, NSImage, NSView, NSWindow, NSWindowCollectionBehavior, NSWindowStyleMask,
};
use objc2_foundation::{NSData, NSPoint};
use raw_window_handle::{HasWindowHandle, RawWindowHandle};

use crate::{
    core::raster::Bitmap,
    desktop::system::{
        key_codes::{MACOS, key_at},
        reports::Action,
    },
};

/// Each modifier key's bit in an event's flags.
const MODIFIERS: [(&str, usize); 8] = [
    ("left_ctrl", 0x1),
    ("left_shift", 0x2),
    ("right_shift", 0x4),
    ("left_super", 0x8),
    ("right_super", 0x10),
    ("left_alt", 0x20),
    ("right_alt", 0x40),
    ("right_ctrl", 0x2000),
];
/// What AppKit types for arrows and function keys.
const FUNCTION_CHARACTERS: std::ops::RangeInclusive<char> = '\u{f700}'..='\u{f8fe}';
/// A trackpad scrolls by points, and a wheel by notches.
const POINTS_IN_A_NOTCH: f64 = 20.0;

thread_local! {
    static ACTIONS: RefCell<Vec<Action>> = const { RefCell::new(Vec::new()) };
    /// Until its first update has ended, minifb handles input through null pointers.
    static IS_OPENING: Cell<bool> = const { Cell::new(false) };
}

fn report(action: Action) {
    ACTIONS.with_borrow_mut(|actions| actions.push(action));
}

define_class!(
    /// Turns Cmd+Q, which would end the process at once, into closing the window, so that files are finished.
    #[unsafe(super = NSObject)]
    #[thread_kind = MainThreadOnly]
    struct Delegate;

    // SAFETY: neither protocol requires a method.
    unsafe impl NSObjectProtocol for Delegate {}

    unsafe impl NSApplicationDelegate for Delegate {
        #[unsafe(method(applicationShouldTerminate:))]
        fn should_terminate(&self, _: &NSApplication) -> NSApplicationTerminateReply {
            report(Action::Close);
            NSApplicationTerminateReply::TerminateCancel
        }
    }
);

/// Takes a point of the window, and gives it from the top left of the picture's view.
fn place_in(view: &NSView, point: NSPoint) -> (f32, f32) {
    let point = view.convertPoint_fromView(point, None);
    (point.x as f32, (view.bounds().size.height - point.y) as f32)
}

/// `None` outside the picture's view, as on the title bar.
fn pointer_in(view: &NSView, point: NSPoint) -> Option<Action> {
    let (x, y) = place_in(view, point);
    let size = view.bounds().size;
    let is_inside = (0.0..size.width).contains(&x.into()) && (0.0..size.height).contains(&y.into());
    is_inside.then_some(Action::Pointer(x, y))
}

fn take_key(event: &NSEvent, is_down: bool) {
    if let Some(name) = key_at(MACOS, event.keyCode()) {
        report(Action::Button(name, is_down));
    }
    if is_down && !event.modifierFlags().contains(NSEventModifierFlags::Command) {
        let text = event.characters().map(|text| text.to_string()).unwrap_or_default();
        for character in text.chars().filter(|character| !FUNCTION_CHARACTERS.contains(character)) {
            report(Action::Text(character));
        }
    }
}

fn take_modifier(event: &NSEvent) {
    for (name, bit) in MODIFIERS {
        report(Action::Button(name, event.modifierFlags().0 & bit != 0));
    }
    // Caps Lock is reported only when it toggles.
    if key_at(MACOS, event.keyCode()) == Some("capslock") {
        report(Action::Button("capslock", true));
        report(Action::Button("capslock", false));
    }
}

fn take_click(view: &NSView, event: &NSEvent, is_down: bool) {
    let Some(name) = ["mouse_left", "mouse_right", "mouse_middle"].get(event.buttonNumber() as usize) else { return };
    match pointer_in(view, event.locationInWindow()) {
        Some(pointer) => report(pointer),
        None if is_down => return,
        None => {}
    }
    report(Action::Button(name, is_down));
}

fn take(view: &NSView, event: &NSEvent) {
    use NSEventType as Type;
    match event.r#type() {
        Type::KeyDown => take_key(event, true),
        Type::KeyUp => take_key(event, false),
        Type::FlagsChanged => take_modifier(event),
        Type::LeftMouseDown | Type::RightMouseDown | Type::OtherMouseDown => take_click(view, event, true),
        Type::LeftMouseUp | Type::RightMouseUp | Type::OtherMouseUp => take_click(view, event, false),
        Type::ScrollWheel if event.scrollingDeltaY() != 0.0 => {
            let notch = if event.hasPreciseScrollingDeltas() { POINTS_IN_A_NOTCH } else { 1.0 };
            report(Action::Wheel(event.scrollingDeltaY() / notch));
        }
        _ => {}
    }
}

fn is_input(event: &NSEvent) -> bool {
    use NSEventType as Type;
    ![Type::AppKitDefined, Type::SystemDefined, Type::ApplicationDefined, Type::Periodic].contains(&event.r#type())
}

pub struct Listener {
    window: Retained<NSWindow>,
    /// The one that shows the picture. minifb's content view also lies under the title bar.
    view: Retained<NSView>,
    monitor: Retained<AnyObject>,
    /// The application does not keep its delegate alive.
    _delegate: Retained<Delegate>,
    had_focus: bool,
    was_fullscreen: bool,
}

impl Listener {
    pub fn new(window: &mut Window) -> Option<Listener> {
        let main = MainThreadMarker::new()?;
        let RawWindowHandle::AppKit(handle) = window.window_handle().ok()?.as_raw() else { return None };
        // SAFETY: that handle is an NSView.
        let view: Retained<NSView> = unsafe { Retained::retain(handle.ns_view.as_ptr().cast())? };
        // SAFETY: minifb's handle is an NSWindow, and NSObject's `init` takes nothing.
        let (window, delegate): (Retained<NSWindow>, Retained<Delegate>) =
            unsafe { (Retained::retain(window.get_window_handle().cast())?, msg_send![Delegate::alloc(main), init]) };
        NSApplication::sharedApplication(main).setDelegate(Some(ProtocolObject::from_ref(&*delegate)));
        window.setCollectionBehavior(NSWindowCollectionBehavior::FullScreenPrimary);
        let theirs = view.clone();
        let handler = RcBlock::new(move |event: NonNull<NSEvent>| {
            // SAFETY: AppKit passes a live event.
            let live = unsafe { event.as_ref() };
            take(&theirs, live);
            if IS_OPENING.get() && is_input(live) { std::ptr::null_mut() } else { event.as_ptr() }
        });
        // SAFETY: the handler returns the event that it was given, or null to drop it.
        let monitor = unsafe { NSEvent::addLocalMonitorForEventsMatchingMask_handler(NSEventMask::Any, &handler) }?;
        IS_OPENING.set(true);
        Some(Listener { window, view, monitor, _delegate: delegate, had_focus: false, was_fullscreen: false })
    }

    /// What has happened since the last call.
    pub fn poll(&mut self, _: &mut Window) -> Vec<Action> {
        IS_OPENING.set(false);
        let has_focus = self.window.isKeyWindow();
        if std::mem::replace(&mut self.had_focus, has_focus) != has_focus {
            report(if has_focus { Action::FocusGained } else { Action::FocusLost });
        }
        let is_fullscreen = self.window.styleMask().contains(NSWindowStyleMask::FullScreen);
        if std::mem::replace(&mut self.was_fullscreen, is_fullscreen) != is_fullscreen {
            report(Action::Fullscreen(is_fullscreen));
        }
        ACTIONS.take()
    }

    /// minifb's size follows only a resize by hand.
    pub fn size(&self, _: &Window) -> (usize, usize) {
        let size = self.view.bounds().size;
        (size.width as usize, size.height as usize)
    }

    pub fn pointer(&self, _: &Window) -> Option<(f32, f32)> {
        Some(place_in(&self.view, self.window.mouseLocationOutsideOfEventStream()))
    }

    pub fn set_fullscreen(&mut self, _: &Window, is_on: bool) {
        if is_on != self.was_fullscreen {
            self.window.toggleFullScreen(None);
        }
    }

    /// It is shown in the Dock.
    pub fn set_icon(&self, _: &mut Window, icon: &Bitmap) {
        let mut png = Vec::new();
        _ = PngEncoder::new(&mut png).write_image(
            &icon.to_rgba(),
            icon.width as u32,
            icon.height as u32,
            ExtendedColorType::Rgba8,
        );
        let image = NSImage::initWithData(NSImage::alloc(), &NSData::with_bytes(&png));
        // SAFETY: with no image, the application has its own icon again.
        unsafe { NSApplication::sharedApplication(self.window.mtm()).setApplicationIconImage(image.as_deref()) };
    }
}

impl Drop for Listener {
    fn drop(&mut self) {
        // SAFETY: this is the monitor that `new` added.
        unsafe { NSEvent::removeMonitor(&self.monitor) };
    }
}
