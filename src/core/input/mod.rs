//! Buttons, the mouse, fingers and pads as a game sees them, driven by events alone.

mod locale;
pub mod names;
pub mod pads;
mod touches;

use glam::DVec2;
pub use locale::Locale;
use names::{AXES, Buttons, PADS, UnknownName};
use touches::Touches;

/// Sticks rest anywhere within this much of the middle.
const DEAD_ZONE: f64 = 0.2;
/// The stick on a touch screen has the axes of a pad with this number. It counts for the first player.
pub const TOUCH_STICK: usize = PADS;

/// Recordings store their numbers.
#[derive(Clone, Copy, PartialEq, Debug, Default)]
pub enum Device {
    #[default]
    Keyboard,
    Mouse,
    Pad,
    Touch,
}

impl Device {
    pub const ALL: [Device; 4] = [Device::Keyboard, Device::Mouse, Device::Pad, Device::Touch];
}

/// What a text field is to do.
#[derive(Clone, Copy)]
pub enum Typed {
    Character(char),
    /// A key went down.
    Key(u8),
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Event {
    /// By its number in `names`, which recordings keep.
    Button(u8, bool),
    Mouse(f64, f64),
    Wheel(f64),
    Text(char),
    /// By pad and then by axis.
    Axis(u8, f64),
    Focus(bool),
    Fullscreen(bool),
    /// The finger with this id has come down or moved.
    Touch(u32, f64, f64),
    TouchEnd(u32),
    /// Corrects what the events before it suggest, as when a button on the screen has pressed a key.
    Device(Device),
    /// A pad was plugged in or taken out.
    Pad(u8, bool),
}

/// What the player did since the frame before. Buttons stay held until they are released.
#[derive(Clone, Default, Debug)]
pub struct Input {
    pub(crate) events: Vec<Event>,
}

impl Event {
    /// A trigger that is pulled past halfway is also a button.
    pub fn of_axis(pad: usize, axis: usize, value: f64) -> impl Iterator<Item = Event> {
        let button = names::pad_button(pad, AXES[axis]).map(|button| Event::Button(button, value > 0.5));
        std::iter::once(Event::Axis((pad * AXES.len() + axis) as u8, value)).chain(button)
    }
}

impl Input {
    /// Of a mouse's or an axis's moves within a frame, only the last is kept.
    pub(crate) fn add(&mut self, event: Event) {
        match event {
            Event::Mouse(..) => self.events.retain(|earlier| !matches!(earlier, Event::Mouse(..))),
            Event::Axis(axis, _) => {
                self.events.retain(|earlier| !matches!(earlier, Event::Axis(same, _) if *same == axis))
            }
            _ => {}
        }
        self.events.push(event);
    }

    /// A name for several buttons presses the first, and releases them all.
    pub(crate) fn set_button(&mut self, name: &str, is_down: bool) -> Result<(), UnknownName> {
        let buttons = names::buttons(name).ok_or_else(|| UnknownName::button(name))?;
        let buttons = buttons.numbers().take(if is_down { 1 } else { usize::MAX });
        self.events.extend(buttons.map(|button| Event::Button(button, is_down)));
        Ok(())
    }
}

/// The controls that a script has asked about, which are the ones for a bot to try.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct UsedControls {
    /// One of each set of buttons that mean the same to the script.
    pub buttons: Buttons,
    /// A bit for each, as `Event::Axis` numbers them.
    pub axes: u32,
    pub mouse: bool,
    pub wheel: bool,
    pub text: bool,
    /// Whether it has shown widgets of `carom.ui`.
    pub widgets: bool,
}

#[derive(Clone, Default)]
pub struct Controls {
    held: Buttons,
    pub pressed: Buttons,
    pub released: Buttons,
    pub mouse: DVec2,
    pub wheel: f64,
    /// The characters and key presses of this frame, in order.
    pub typed: Vec<Typed>,
    pub touches: Touches,
    /// The one that was used last.
    pub device: Device,
    pub is_connected: [bool; PADS],
    /// Of the buttons that went down in this frame, the last.
    pub last_pressed: Option<u8>,
    pub lacks_focus: bool,
    pub is_fullscreen: bool,
    /// While set, a script is told of no press, release, typing or turn of the wheel.
    pub hides_presses: bool,
    /// The buttons that are held, in the order that they went down, each with the frames since.
    ages: Vec<(u8, u32)>,
    axes: [[f64; AXES.len()]; PADS + 1],
}

impl Controls {
    pub fn begin_frame(&mut self, events: &[Event]) {
        self.pressed = Buttons::default();
        self.released = Buttons::default();
        self.hides_presses = false;
        self.wheel = 0.0;
        self.typed.clear();
        self.touches.begin_frame();
        self.last_pressed = None;
        for (_, age) in &mut self.ages {
            *age = age.saturating_add(1);
        }
        for &event in events {
            self.apply(event);
        }
    }

    fn apply(&mut self, event: Event) {
        match event {
            Event::Button(button, is_down) => {
                if is_down && !self.held.has(button) {
                    self.note_device_of(button);
                }
                self.set_button(button, is_down);
            }
            Event::Focus(has_focus) => self.lacks_focus = !has_focus,
            Event::Fullscreen(is_on) => self.is_fullscreen = is_on,
            Event::Mouse(x, y) => {
                self.mouse = DVec2::new(x, y);
                self.device = Device::Mouse;
            }
            Event::Wheel(notches) => {
                self.wheel += notches;
                self.device = Device::Mouse;
            }
            Event::Text(character) => self.typed.push(Typed::Character(character)),
            Event::Axis(axis, value) => self.set_axis(axis.into(), value),
            Event::Touch(id, x, y) => {
                self.device = Device::Touch;
                if let Some(touch) = self.touches.place(id, DVec2::new(x, y)).filter(|touch| touch.is_mouse) {
                    self.mouse = touch.position;
                    self.set_button(names::mouse_left(), true);
                }
            }
            Event::TouchEnd(id) => {
                if self.touches.lift(id).is_some_and(|touch| touch.is_mouse) {
                    self.set_button(names::mouse_left(), false);
                }
            }
            Event::Device(device) => self.device = device,
            Event::Pad(pad, is_connected) => self.set_connected(pad.into(), is_connected),
        }
    }

    fn set_button(&mut self, button: u8, is_down: bool) {
        if self.held.has(button) == is_down {
            return;
        }
        self.held.set(button, is_down);
        if is_down {
            self.pressed.set(button, true);
            self.last_pressed = Some(button);
            self.typed.push(Typed::Key(button));
            self.ages.push((button, 0));
        } else {
            self.released.set(button, true);
            self.ages.retain(|(held, _)| *held != button);
        }
    }

    fn note_device_of(&mut self, button: u8) {
        self.device = if button < names::mouse_left() { Device::Keyboard } else { Device::Mouse };
        if let Some(pad) = names::pad_of(button) {
            self.device = Device::Pad;
            self.set_connected(pad, true);
        }
    }

    fn set_connected(&mut self, pad: usize, is_connected: bool) {
        if let Some(flag) = self.is_connected.get_mut(pad) {
            *flag = is_connected;
        }
    }

    fn set_axis(&mut self, number: usize, value: f64) {
        let Some(axis) = self.axes.as_flattened_mut().get_mut(number) else { return };
        *axis = value.clamp(-1.0, 1.0);
        let pad = number / AXES.len();
        if value.abs() > DEAD_ZONE {
            self.device = if pad == TOUCH_STICK { Device::Touch } else { Device::Pad };
            self.set_connected(pad, true);
        }
    }

    /// The characters that were typed in this frame.
    pub fn text(&self) -> String {
        self.typed.iter().filter_map(|typed| if let Typed::Character(it) = typed { Some(it) } else { None }).collect()
    }

    pub fn is_held(&self, button: u8) -> bool {
        self.held.has(button)
    }

    /// Held, or tapped within this frame.
    pub fn is_down(&self, buttons: &Buttons) -> bool {
        self.held.meets(buttons) || self.pressed.meets(buttons)
    }

    /// Whether one of them went up in this frame, and none of the others is still held.
    pub fn is_released(&self, buttons: &Buttons) -> bool {
        let is_still_held = |button: u8| self.held.has(button) && !self.released.has(button);
        self.released.meets(buttons) && !buttons.numbers().any(is_still_held)
    }

    /// True when pressed, and then while held, after `delay` frames and every `period` frames.
    pub fn repeats(&self, buttons: &Buttons, delay: f64, period: f64) -> bool {
        let count_at = |age: u32| ((f64::from(age) + 1e-6 - delay) / period).floor().max(-1.0);
        let age = self.ages.iter().rfind(|(button, _)| buttons.has(*button)).map(|(_, age)| *age);
        self.pressed.meets(buttons) || age.is_some_and(|age| age > 0 && count_at(age) > count_at(age - 1))
    }

    /// The events that bring these controls to where the others are.
    pub fn events_toward(&self, other: &Controls) -> Vec<Event> {
        let buttons = (0..=u8::MAX).filter(|&button| self.held.has(button) != other.held.has(button));
        let axes = (0..).zip(self.axes.as_flattened().iter().zip(other.axes.as_flattened()));
        let tilts = axes.filter(|(_, (own, goal))| own != goal).map(|(axis, (_, &goal))| Event::Axis(axis, goal));
        let mouse = (self.mouse != other.mouse).then_some(Event::Mouse(other.mouse.x, other.mouse.y));
        let focus = (self.lacks_focus != other.lacks_focus).then_some(Event::Focus(!other.lacks_focus));
        let pads = (0..).zip(self.is_connected.into_iter().zip(other.is_connected));
        let plugs = pads.filter(|(_, (own, goal))| own != goal).map(|(pad, (_, goal))| Event::Pad(pad, goal));

        let mut events = self.touches.events_toward(&other.touches);
        events.extend(buttons.map(|button| Event::Button(button, other.held.has(button))));
        events.extend(tilts.chain(mouse).chain(focus).chain(plugs));
        let mut result = self.clone();
        result.begin_frame(&events);
        if result.device != other.device {
            events.push(Event::Device(other.device));
        }
        events
    }

    /// The events that let go of everything.
    pub fn releases(&self) -> Vec<Event> {
        let Controls { mouse, lacks_focus, device, is_connected, .. } = *self;
        self.events_toward(&Controls { mouse, lacks_focus, device, is_connected, ..Controls::default() })
    }

    fn pads(&self, pad: Option<usize>) -> impl Iterator<Item = &[f64; AXES.len()]> {
        let is_wanted = move |index: usize| pad.is_none_or(|pad| pad == index || pad == 0 && index == TOUCH_STICK);
        self.axes.iter().enumerate().filter(move |(index, _)| is_wanted(*index)).map(|(_, axes)| axes)
    }

    /// An axis of one pad, or of the one pushed farthest. A stick in its dead zone reads zero.
    pub fn axis(&self, axis: usize, pad: Option<usize>) -> f64 {
        let is_resting = |axes: &[f64]| axis < 4 && DVec2::from_slice(&axes[axis & 2..]).length() <= DEAD_ZONE;
        let values = self.pads(pad).filter(|axes| !is_resting(&axes[..])).filter_map(|axes| axes.get(axis));
        values.fold(0.0, |best: f64, &value| if value.abs() > best.abs() { value } else { best })
    }

    /// Rises from zero at the dead zone's edge to a length of 1.
    pub fn stick(&self, is_right: bool, pad: Option<usize>) -> DVec2 {
        let sticks = self.pads(pad).map(|axes| DVec2::from_slice(&axes[2 * usize::from(is_right)..]));
        let stick = sticks.fold(DVec2::ZERO, |best, stick| if stick.length() > best.length() { stick } else { best });
        stick.normalize_or_zero() * ((stick.length() - DEAD_ZONE) / (1.0 - DEAD_ZONE)).clamp(0.0, 1.0) + 0.0
    }

    /// `player` counts from 0; `None` is anyone.
    pub fn direction(&self, player: Option<usize>) -> DVec2 {
        let [left, right, up, down] = names::steering(player).map(|buttons| f64::from(self.is_down(&buttons)));
        (DVec2::new(right - left, down - up) + self.stick(false, player)).clamp_length_max(1.0)
    }
}
