//! The window. It scales the picture itself, since minifb's scaling is not by whole numbers.

use std::{
    sync::mpsc::{Receiver, RecvTimeoutError, Sender},
    time::{Duration, Instant},
};

use minifb::{MouseButton, MouseMode, ScaleMode, Window, WindowOptions};

use super::{
    desktop,
    keyboard::Keyboard,
    link::{Command, View},
    overlay::{Letterbox, Overlay},
};
use crate::{
    input::{Event, names},
    raster::Bitmap,
};

/// There is no mouse callback, so the window is polled between frames.
const POLL: Duration = Duration::from_millis(2);
/// A still picture is shown again this often, in case the window was covered.
const REFRESH: Duration = Duration::from_millis(200);
const LARGEST_SIDE: usize = 8192;
const WHEEL_NOTCH: f64 = if cfg!(target_os = "linux") {
    2.0
} else if cfg!(windows) {
    12.0
} else {
    1.0
};
const MOUSE_BUTTONS: [(MouseButton, &str); 3] =
    [(MouseButton::Left, "mouse_left"), (MouseButton::Right, "mouse_right"), (MouseButton::Middle, "mouse_middle")];

/// What the window cannot change without being opened again.
fn form_of(view: &View) -> (usize, usize, Option<usize>) {
    (view.picture.width, view.picture.height, view.scale)
}

fn title_of(view: &View) -> String {
    view.title.chars().filter(|character| !character.is_control()).take(200).collect()
}

fn open(view: &View, keyboard: &Keyboard) -> Result<Window, String> {
    let no_display =
        |why: &dyn std::fmt::Display| format!("cannot open a window: {why}; --headless runs a game with no display");
    let room = desktop::room().ok_or_else(|| no_display(&"there is no display"))?;
    let (width, height, scale) = form_of(view);
    let scale = scale.unwrap_or((room[0] / width).min(room[1] / height)).min(LARGEST_SIDE / width.max(height)).max(1);
    let [width, height] = [width, height].map(|side| (side * scale).min(LARGEST_SIDE));
    let options = WindowOptions { resize: true, scale_mode: ScaleMode::UpperLeft, ..WindowOptions::default() };
    let mut window = Window::new(&title_of(view), width, height, options).map_err(|error| no_display(&error))?;
    window.set_target_fps(0);
    window.set_input_callback(Box::new(keyboard.clone()));
    Ok(window)
}

#[derive(Default)]
struct Mouse {
    place: Option<[f64; 2]>,
    buttons: [bool; 3],
}

impl Mouse {
    fn poll(&mut self, window: &Window, letterbox: &Letterbox) -> Vec<Event> {
        let place = window.get_unscaled_mouse_pos(MouseMode::Pass).map(|(x, y)| letterbox.to_game(x.into(), y.into()));
        let moved = place.filter(|_| std::mem::replace(&mut self.place, place) != place);
        let mut events: Vec<Event> = moved.map(|[x, y]| Event::Mouse(x, y)).into_iter().collect();
        for ((button, name), was_down) in MOUSE_BUTTONS.iter().zip(&mut self.buttons) {
            if std::mem::replace(was_down, window.get_mouse_down(*button)) != *was_down {
                events.extend(names::key(name).map(|number| Event::Button(number, *was_down)));
            }
        }
        let turned = window.get_scroll_wheel().filter(|(_, y)| *y != 0.0);
        events.extend(turned.map(|(_, y)| Event::Wheel(f64::from(y) / WHEEL_NOTCH)));
        events
    }
}

/// Until the window is closed or the game ends. A game that ends before its first view gets no window.
pub fn show(views: Receiver<View>, commands: &Sender<Command>, has_tools: bool) -> Result<(), String> {
    let Ok(mut view) = views.recv() else { return Ok(()) };
    let mut keyboard = Keyboard { state: Default::default(), commands: commands.clone(), has_tools };
    // Windows keeps a pointer to the last buffer, so that outlives the window.
    let (mut frame, mut overlay, mut mouse) = (Bitmap::default(), Overlay::default(), Mouse::default());
    let mut window = open(&view, &keyboard)?;
    let (mut shown_at, mut was_active) = (None::<Instant>, false);
    _ = commands.send(Command::Opened);
    while window.is_open() {
        let (width, height) = window.get_size();
        let letterbox = Letterbox::new(&view.picture, width, height);
        let is_resized = (frame.width, frame.height) != (width, height);
        if width * height > 0 && (is_resized || shown_at.is_none_or(|time| time.elapsed() > REFRESH)) {
            overlay.compose(&view, &letterbox, &mut frame);
            window
                .update_with_buffer(&frame.pixels, width, height)
                .map_err(|error| format!("cannot show the frame: {error}"))?;
            shown_at = Some(Instant::now());
        } else {
            window.update();
        }
        mouse.poll(&window, &letterbox).into_iter().for_each(|event| _ = commands.send(Command::Event(event)));
        if std::mem::replace(&mut was_active, window.is_active()) && !was_active {
            keyboard.lose_focus();
        }
        if std::mem::take(&mut keyboard.state.borrow_mut().toggles_fullscreen) && !desktop::toggle_fullscreen(&window) {
            _ = commands.send(Command::Notice("F11 works only on Linux; maximise the window instead".into()));
        }
        match views.recv_timeout(POLL) {
            Ok(next) => {
                if form_of(&next) != form_of(&view) {
                    keyboard.lose_focus();
                    window = open(&next, &keyboard)?;
                } else if next.title != view.title {
                    window.set_title(&title_of(&next));
                }
                (view, shown_at) = (next, None);
            }
            Err(RecvTimeoutError::Timeout) => {}
            Err(RecvTimeoutError::Disconnected) => break,
        }
    }
    Ok(())
}
