//! Events as bytes, for timelines and for guests' messages. Their tags share one numbering with a timeline's entries.

use crate::core::{
    input::{Device, Event},
    storage::bytes::{Reader, put_count, put_number},
};

const BUTTON_UP: u8 = 4;
const BUTTON_DOWN: u8 = 5;
const MOUSE: u8 = 6;
const WHEEL: u8 = 7;
const TEXT: u8 = 8;
const AXIS: u8 = 9;
const FOCUS: u8 = 15;
const FULLSCREEN: u8 = 16;
const TOUCH: u8 = 20;
const TOUCH_END: u8 = 21;
const DEVICE: u8 = 22;
const PAD: u8 = 23;

pub fn put_event(out: &mut Vec<u8>, event: Event) {
    match event {
        Event::Button(button, is_down) => out.extend([if is_down { BUTTON_DOWN } else { BUTTON_UP }, button]),
        Event::Mouse(x, y) => {
            out.push(MOUSE);
            put_number(out, x);
            put_number(out, y);
        }
        Event::Wheel(notches) => {
            out.push(WHEEL);
            put_number(out, notches);
        }
        Event::Text(character) => {
            out.push(TEXT);
            put_count(out, character.into());
        }
        Event::Touch(id, x, y) => {
            out.push(TOUCH);
            put_count(out, id.into());
            put_number(out, x);
            put_number(out, y);
        }
        Event::TouchEnd(id) => {
            out.push(TOUCH_END);
            put_count(out, id.into());
        }
        Event::Device(device) => out.extend([DEVICE, device as u8]),
        Event::Pad(pad, is_connected) => out.extend([PAD, pad, is_connected.into()]),
        Event::Focus(has_focus) => out.extend([FOCUS, has_focus.into()]),
        Event::Fullscreen(is_on) => out.extend([FULLSCREEN, is_on.into()]),
        Event::Axis(axis, value) => {
            out.extend([AXIS, axis]);
            put_number(out, value);
        }
    }
}

/// Reads nothing unless a whole event is next.
pub fn read_event(source: &mut Reader) -> Option<Event> {
    let mut reader = *source;
    let event = match reader.byte()? {
        tag @ (BUTTON_UP | BUTTON_DOWN) => Event::Button(reader.byte()?, tag == BUTTON_DOWN),
        MOUSE => Event::Mouse(reader.number()?, reader.number()?),
        WHEEL => Event::Wheel(reader.number()?),
        TEXT => Event::Text(char::from_u32(reader.count()?.try_into().ok()?)?),
        AXIS => Event::Axis(reader.byte()?, reader.number()?),
        FOCUS => Event::Focus(reader.byte()? != 0),
        FULLSCREEN => Event::Fullscreen(reader.byte()? != 0),
        TOUCH => Event::Touch(reader.count()?.try_into().ok()?, reader.number()?, reader.number()?),
        TOUCH_END => Event::TouchEnd(reader.count()?.try_into().ok()?),
        DEVICE => Event::Device(*Device::ALL.get(usize::from(reader.byte()?))?),
        PAD => Event::Pad(reader.byte()?, reader.byte()? != 0),
        _ => return None,
    };
    *source = reader;
    Some(event)
}
