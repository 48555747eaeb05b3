//! Pads through evdev, by the kernel's gamepad layout.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::PathBuf,
    sync::Arc,
    thread::JoinHandle,
    time::Duration,
};

use evdev::{AbsoluteAxisCode as Axis, Device, EventSummary, InputEvent, KeyCode as Key};

use crate::core::input::{
    Event,
    names::PADS,
    pads::{axis, button, unplugged},
};

const SCAN_INTERVAL: Duration = Duration::from_millis(500);
const SONY: u16 = 0x054c;
const NINTENDO: u16 = 0x057e;

/// A pad's file, and the thread that reads it.
type Reader = (PathBuf, JoinHandle<()>);

struct Layout {
    /// The least and greatest value of each axis, by its code.
    ranges: BTreeMap<u16, [f64; 2]>,
    /// Sony's and Nintendo's drivers call the top button north. The others call it X, which has the same code, on the
    /// left.
    is_by_compass: bool,
}

impl Layout {
    fn of(device: &Device) -> Option<Layout> {
        device.supported_keys().filter(|keys| keys.contains(Key::BTN_SOUTH))?;
        let ranges =
            device.get_absinfo().ok()?.map(|(axis, info)| (axis.0, [info.minimum().into(), info.maximum().into()]));
        Some(Layout { ranges: ranges.collect(), is_by_compass: [SONY, NINTENDO].contains(&device.input_id().vendor()) })
    }

    fn has(&self, axis: Axis) -> bool {
        self.ranges.contains_key(&axis.0)
    }

    fn translate(&self, pad: usize, event: InputEvent) -> Vec<Event> {
        match event.destructure() {
            EventSummary::Key(_, key, value) => self.key(pad, key, value != 0),
            EventSummary::AbsoluteAxis(_, code, value) => self.tilt(pad, code, value.into()),
            _ => Vec::new(),
        }
    }

    fn key(&self, pad: usize, key: Key, is_down: bool) -> Vec<Event> {
        let has_analog_triggers =
            self.has(Axis::ABS_GAS) || self.has(Axis::ABS_HAT2X) || self.has(Axis::ABS_RZ) && self.has(Axis::ABS_RX);
        let name = match key {
            Key::BTN_SOUTH => "a",
            Key::BTN_EAST => "b",
            Key::BTN_NORTH | Key::BTN_WEST => ["x", "y"][usize::from((key == Key::BTN_NORTH) == self.is_by_compass)],
            Key::BTN_DPAD_UP | Key::BTN_TRIGGER_HAPPY3 => "up",
            Key::BTN_DPAD_DOWN | Key::BTN_TRIGGER_HAPPY4 => "down",
            Key::BTN_DPAD_LEFT | Key::BTN_TRIGGER_HAPPY1 => "left",
            Key::BTN_DPAD_RIGHT | Key::BTN_TRIGGER_HAPPY2 => "right",
            Key::BTN_START => "start",
            Key::BTN_SELECT | Key::KEY_BACK => "back",
            Key::BTN_MODE => "guide",
            Key::BTN_TL => "left_shoulder",
            Key::BTN_TR => "right_shoulder",
            Key::BTN_THUMBL => "left_stick",
            Key::BTN_THUMBR => "right_stick",
            Key::BTN_TL2 if !has_analog_triggers => return axis(pad, "left_trigger", is_down.into()),
            Key::BTN_TR2 if !has_analog_triggers => return axis(pad, "right_trigger", is_down.into()),
            _ => return Vec::new(),
        };
        button(pad, name, is_down)
    }

    fn tilt(&self, pad: usize, code: Axis, value: f64) -> Vec<Event> {
        let Some(&[low, high]) = self.ranges.get(&code.0).filter(|[low, high]| low < high) else { return Vec::new() };
        let pull = ((value - low) / (high - low)).clamp(0.0, 1.0);
        let lean = 2.0 * pull - 1.0;
        let hat = |less, more| [button(pad, less, lean < -0.5), button(pad, more, lean > 0.5)].concat();
        match code {
            Axis::ABS_X => axis(pad, "left_x", lean),
            Axis::ABS_Y => axis(pad, "left_y", lean),
            Axis::ABS_RX => axis(pad, "right_x", lean),
            Axis::ABS_RY => axis(pad, "right_y", lean),
            // Many Bluetooth pads have their right stick here.
            Axis::ABS_Z if !self.has(Axis::ABS_RX) => axis(pad, "right_x", lean),
            Axis::ABS_RZ if !self.has(Axis::ABS_RX) => axis(pad, "right_y", lean),
            Axis::ABS_Z | Axis::ABS_BRAKE | Axis::ABS_HAT2Y => axis(pad, "left_trigger", pull),
            Axis::ABS_RZ | Axis::ABS_GAS | Axis::ABS_HAT2X => axis(pad, "right_trigger", pull),
            Axis::ABS_HAT0X => hat("left", "right"),
            Axis::ABS_HAT0Y => hat("up", "down"),
            _ => Vec::new(),
        }
    }
}

fn read(mut device: Device, layout: &Layout, pad: usize, send: &impl Fn(Event) -> bool) {
    _ = send(Event::Pad(pad as u8, true));
    while let Ok(mut events) = device.fetch_events() {
        if !events.all(|event| layout.translate(pad, event).into_iter().all(send)) {
            return;
        }
    }
    for event in unplugged(pad) {
        _ = send(event);
    }
}

/// `send` returns false once nobody is listening.
pub fn listen(send: impl Fn(Event) -> bool + Send + Sync + 'static) {
    let send = Arc::new(send);
    std::thread::spawn(move || {
        let mut readers = <[Option<Reader>; PADS]>::default();
        let mut others = BTreeSet::<PathBuf>::new();
        loop {
            let entries = std::fs::read_dir("/dev/input").into_iter().flatten().flatten();
            let paths: BTreeSet<_> = entries
                .filter(|it| it.file_name().as_encoded_bytes().starts_with(b"event"))
                .map(|it| it.path())
                .collect();
            others.retain(|path| paths.contains(path));
            for reader in readers.iter_mut() {
                _ = reader.take_if(|(_, thread)| thread.is_finished());
            }
            for path in paths {
                let is_known = others.contains(&path) || readers.iter().flatten().any(|(read, _)| *read == path);
                let Some(pad) = readers.iter().position(Option::is_none).filter(|_| !is_known) else { continue };
                // One that cannot be opened is tried again, since its permissions are set a moment after it appears.
                let Ok(device) = Device::open(&path) else { continue };
                let send = send.clone();
                match Layout::of(&device) {
                    Some(layout) => {
                        readers[pad] = Some((path, std::thread::spawn(move || read(device, &layout, pad, &*send))))
                    }
                    None => _ = others.insert(path),
                }
            }
            std::thread::sleep(SCAN_INTERVAL);
        }
    });
}

#[cfg(test)]
mod tests {
    use evdev::EventType;
    use glam::DVec2;

    use super::*;
    use crate::core::input::{Controls, names};

    fn layout(axes: &[(Axis, [f64; 2])], is_by_compass: bool) -> Layout {
        Layout { ranges: axes.iter().map(|(axis, range)| (axis.0, *range)).collect(), is_by_compass }
    }

    fn wired() -> Layout {
        let stick = [-32768.0, 32767.0];
        let trigger = [0.0, 255.0];
        let sticks = [Axis::ABS_X, Axis::ABS_Y, Axis::ABS_RX, Axis::ABS_RY].map(|axis| (axis, stick));
        layout(
            &[&sticks[..], &[(Axis::ABS_Z, trigger), (Axis::ABS_RZ, trigger), (Axis::ABS_HAT0X, [-1.0, 1.0])]].concat(),
            false,
        )
    }

    fn key(key: Key) -> InputEvent {
        InputEvent::new(EventType::KEY.0, key.0, 1)
    }

    fn tilt(axis: Axis, value: i32) -> InputEvent {
        InputEvent::new(EventType::ABSOLUTE.0, axis.0, value)
    }

    /// As the second pad.
    fn after(layout: &Layout, events: &[InputEvent]) -> Controls {
        let mut controls = Controls::default();
        controls.begin_frame(&events.iter().flat_map(|&event| layout.translate(1, event)).collect::<Vec<_>>());
        controls.begin_frame(&[]);
        controls
    }

    fn held(controls: &Controls) -> Vec<&'static str> {
        let is_held = |name: &&str| name.starts_with("pad") && controls.is_down(&names::buttons(name).unwrap());
        names::button_names().filter(is_held).filter(|name| !name.starts_with("pad_")).collect()
    }

    #[test]
    fn buttons_are_named_by_where_they_are() {
        let events = [key(Key::BTN_SOUTH), key(Key::BTN_NORTH), tilt(Axis::ABS_HAT0X, 1), tilt(Axis::ABS_HAT0X, -1)];
        assert_eq!(held(&after(&wired(), &events)), ["pad2_a", "pad2_x", "pad2_left"]);
        assert_eq!(held(&after(&layout(&[], true), &events)), ["pad2_a", "pad2_y"]);
    }

    #[test]
    fn sticks_have_a_round_dead_zone_and_reach_full_tilt() {
        let stick = |x, y| after(&wired(), &[tilt(Axis::ABS_X, x), tilt(Axis::ABS_Y, y)]).stick(false, Some(1));
        assert_eq!(stick(4500, -4500), DVec2::ZERO);
        assert!(stick(5500, -5500).x > 0.0);
        assert_eq!(stick(0, -32768), DVec2::NEG_Y);
        assert!((stick(32767, 32767).length() - 1.0).abs() < 1e-12);
    }

    #[test]
    fn a_trigger_is_an_axis_and_a_button_on_any_pad() {
        for controls in [after(&wired(), &[tilt(Axis::ABS_RZ, 255)]), after(&layout(&[], true), &[key(Key::BTN_TR2)])] {
            assert_eq!((controls.axis(5, Some(1)), held(&controls)), (1.0, vec!["pad2_right_trigger"]));
        }
        let bluetooth = layout(&[(Axis::ABS_Z, [0.0, 65535.0]), (Axis::ABS_GAS, [0.0, 1023.0])], false);
        assert_eq!(after(&bluetooth, &[tilt(Axis::ABS_Z, 0)]).stick(true, None), DVec2::NEG_X);
    }

    #[test]
    fn triggers_may_be_on_a_hat_and_the_d_pad_on_spare_buttons() {
        let deck = layout(&[(Axis::ABS_HAT2X, [0.0, 32767.0]), (Axis::ABS_HAT2Y, [0.0, 32767.0])], false);
        let controls = after(&deck, &[tilt(Axis::ABS_HAT2Y, 8192), key(Key::BTN_TL2), tilt(Axis::ABS_HAT2X, 32767)]);
        assert_eq!([controls.axis(4, Some(1)), controls.axis(5, Some(1))], [0.25, 1.0]);
        let spares =
            [Key::BTN_TRIGGER_HAPPY1, Key::BTN_TRIGGER_HAPPY2, Key::BTN_TRIGGER_HAPPY3, Key::BTN_TRIGGER_HAPPY4];
        let names = spares.map(|spare| held(&after(&deck, &[key(spare)])).concat());
        assert_eq!(names, ["pad2_left", "pad2_right", "pad2_up", "pad2_down"]);
    }

    #[test]
    fn unplugging_lets_go_of_everything() {
        let mut controls = after(&wired(), &[key(Key::BTN_START), tilt(Axis::ABS_X, 30000)]);
        controls.begin_frame(&unplugged(1));
        assert_eq!(controls.releases(), []);
    }
}
