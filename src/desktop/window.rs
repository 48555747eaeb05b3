//! The window. It scales the picture itself, since minifb's scaling makes pixels uneven.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

use minifb::{ScaleMode, Window, WindowOptions};

use super::{
    controls::Controls,
    error::CommandError,
    link::Message,
    machine::Desktop,
    system::{self, Action, Listener},
};
use crate::{
    core::{machine::Machine, raster::Bitmap},
    runtime::player::View,
    tools::{Letterbox, Overlay, Scene},
};

/// minifb cannot wait for input, so the window is polled between frames.
const POLL: Duration = Duration::from_millis(2);
/// Once the picture has been still for `REFRESH`.
const IDLE_POLL: Duration = Duration::from_millis(12);
/// A still picture is shown again this often, in case the window was covered.
const REFRESH: Duration = Duration::from_millis(500);
const MAX_SIDE: usize = 8192;

/// What the window cannot change without being opened again.
fn size_and_scale(view: &View) -> (usize, usize, Option<usize>) {
    (view.picture.width, view.picture.height, view.scale)
}

fn title_of(view: &View) -> String {
    view.title.chars().filter(|character| !character.is_control()).take(200).collect()
}

/// Gives the window the icon and the pointer of a view, where those differ from the last one's.
fn apply_icon_and_cursor(listener: &Listener, window: &mut Window, view: &View, last: &View) {
    const ICON_SIDE: usize = 64;
    if view.hides_cursor != last.hides_cursor {
        window.set_cursor_visibility(!view.hides_cursor);
    }
    if let Some(icon) = view.icon.as_ref().filter(|_| view.icon != last.icon) {
        // The system would blur a small one.
        listener.set_icon(window, &icon.enlarged(ICON_SIDE.div_ceil(icon.width.max(icon.height))));
    }
}

fn open(view: &View) -> Result<(Listener, Window), CommandError> {
    let no_display = |why: &dyn std::fmt::Display| {
        CommandError::System(format!("cannot open a window: {why}; --headless runs a game with no display"))
    };
    let monitor = system::monitor().ok_or_else(|| no_display(&"there is no display"))?;
    let (width, height, scale) = size_and_scale(view);
    let largest_fit = (monitor.room[0] / width).min(monitor.room[1] / height);
    let scale = scale.unwrap_or(largest_fit).min(MAX_SIDE / width.max(height)).max(1);
    // A picture that is larger than the monitor is shrunk, unless a scale was asked for.
    let fit = (monitor.room[0] as f64 / width as f64).min(monitor.room[1] as f64 / height as f64);
    let zoom = if fit < 1.0 && view.scale.is_none() { fit } else { scale as f64 };
    let [width, height] = [width, height].map(|side| ((side as f64 * zoom) as usize).clamp(1, MAX_SIDE));
    let options = WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..WindowOptions::default() };
    let mut window = Window::new("", width, height, options).map_err(|error| no_display(&error))?;
    let listener = Listener::new(&mut window).ok_or_else(|| no_display(&"its keyboard cannot be read"))?;
    if let Some([x, y]) = monitor.centre {
        window.set_position((x - width as isize / 2).max(0), (y - height as isize / 2).max(0));
    }
    window.set_target_fps(0);
    apply_icon_and_cursor(&listener, &mut window, view, &View::default());
    // The title comes last, so that a program that waits for it finds the window in its place and hearing keys.
    window.set_title(&title_of(view));
    Ok((listener, window))
}

/// Shows scenes until the window is closed or the game ends. A game that ends before its first scene gets no window.
pub fn show(scenes: Receiver<Scene>, commands: &Sender<Message>, has_tools: bool) -> Result<(), CommandError> {
    let Ok(mut scene) = scenes.recv() else { return Ok(()) };
    let mut controls = Controls::new(commands.clone(), has_tools);
    // Windows keeps a pointer to the last buffer, so that outlives the window.
    let mut frame = Bitmap::default();
    let mut overlay = Overlay::default();
    let (mut listener, mut window) = open(&scene.view)?;
    let mut shown_at = None::<Instant>;
    let mut is_idle = false;
    _ = commands.send(Message::Opened);
    while window.is_open() {
        let (width, height) = listener.size(&window);
        let letterbox = Letterbox::new(&scene.view.picture, scene.view.fit, width, height);
        let is_resized = (frame.width, frame.height) != (width, height);
        if width * height > 0 && (is_resized || shown_at.is_none_or(|time| time.elapsed() > REFRESH)) {
            is_idle = shown_at.is_some() && !is_resized;
            if !is_idle {
                overlay.compose(&scene, &letterbox, &mut frame, Desktop.threads());
            }
            window
                .update_with_buffer(&frame.pixels, width, height)
                .map_err(|error| CommandError::System(format!("cannot show the frame: {error}")))?;
            shown_at = Some(Instant::now());
        } else {
            window.update();
        }
        if let Some((x, y)) = listener.pointer(&window) {
            controls.apply(Action::Pointer(x, y), &letterbox);
        }
        for action in listener.poll(&mut window) {
            controls.apply(action, &letterbox);
        }
        if let Some(is_on) = controls.take_fullscreen_request().or(scene.view.fullscreen_request.take()) {
            listener.set_fullscreen(&window, is_on);
        }
        match scenes.recv_timeout(if is_idle { IDLE_POLL } else { POLL }) {
            Ok(next_scene) => {
                let view = &scene.view;
                let next = &next_scene.view;
                if size_and_scale(next) != size_and_scale(view) {
                    controls.apply(Action::FocusLost, &letterbox);
                    // Windows and macOS count how often the pointer is hidden, across all windows.
                    apply_icon_and_cursor(&listener, &mut window, &View::default(), view);
                    (listener, window) = open(next)?;
                    controls.apply(Action::Fullscreen(false), &letterbox);
                    controls.apply(Action::FocusGained, &letterbox);
                } else {
                    if next.title != view.title {
                        window.set_title(&title_of(next));
                    }
                    apply_icon_and_cursor(&listener, &mut window, next, view);
                }
                scene = next_scene;
                shown_at = None;
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(())
}
