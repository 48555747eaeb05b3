//! Pads through gilrs.

use gilrs::{Axis, Button, EventType, Filter, GamepadId, GilrsBuilder, ev::filter::axis_dpad_to_button};

use crate::core::input::{
    Event,
    names::PADS,
    pads::{axis, button, unplugged},
};

fn name_of(button: Button) -> &'static str {
    match button {
        Button::South => "a",
        Button::East => "b",
        Button::West => "x",
        Button::North => "y",
        Button::DPadUp => "up",
        Button::DPadDown => "down",
        Button::DPadLeft => "left",
        Button::DPadRight => "right",
        Button::Start => "start",
        Button::Select => "back",
        Button::Mode => "guide",
        Button::LeftTrigger => "left_shoulder",
        Button::RightTrigger => "right_shoulder",
        Button::LeftThumb => "left_stick",
        Button::RightThumb => "right_stick",
        _ => "",
    }
}

fn translate(pad: usize, event: EventType) -> Vec<Event> {
    match event {
        EventType::ButtonPressed(which, _) => button(pad, name_of(which), true),
        EventType::ButtonReleased(which, _) => button(pad, name_of(which), false),
        EventType::ButtonChanged(Button::LeftTrigger2, value, _) => axis(pad, "left_trigger", value.into()),
        EventType::ButtonChanged(Button::RightTrigger2, value, _) => axis(pad, "right_trigger", value.into()),
        EventType::AxisChanged(Axis::LeftStickX, value, _) => axis(pad, "left_x", value.into()),
        EventType::AxisChanged(Axis::LeftStickY, value, _) => axis(pad, "left_y", (-value).into()),
        EventType::AxisChanged(Axis::RightStickX, value, _) => axis(pad, "right_x", value.into()),
        EventType::AxisChanged(Axis::RightStickY, value, _) => axis(pad, "right_y", (-value).into()),
        EventType::Connected => vec![Event::Pad(pad as u8, true)],
        EventType::Disconnected => unplugged(pad),
        _ => Vec::new(),
    }
}

/// `send` returns false once nobody is listening.
pub fn listen(send: impl Fn(Event) -> bool + Send + Sync + 'static) {
    std::thread::spawn(move || {
        // Its filters have a dead zone, which would add to Carom's.
        let Ok(mut gilrs) = GilrsBuilder::new().with_default_filters(false).set_update_state(false).build() else {
            return;
        };
        let mut pads: [Option<GamepadId>; PADS] = Default::default();
        loop {
            let next = gilrs.next_event_blocking(None).filter_ev(&axis_dpad_to_button, &mut gilrs);
            let Some(next) = next else { continue };
            // The filter releases only a direction that gilrs has recorded as pressed.
            gilrs.update(&next);
            let gilrs::Event { id, event, .. } = next;
            let known = pads.iter().position(|pad| *pad == Some(id));
            let Some(pad) = known.or_else(|| pads.iter().position(Option::is_none)) else { continue };
            pads[pad] = (event != EventType::Disconnected).then_some(id);
            if !translate(pad, event).into_iter().all(&send) {
                return;
            }
        }
    });
}
