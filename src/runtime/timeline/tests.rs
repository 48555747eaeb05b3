use super::{reader::RecordingError, *};
use crate::core::{input::Device, math::rng::Generator};

const SEEDS: Seeds = Seeds { seed: 7, reseeds: true, start_time: -5, locale: Locale(*b"pt-BR\0\0\0\0\0\0\0\0\0\0\0") };

fn version(text: &str) -> FileContents {
    [("a.lua".to_owned(), Some(text.as_bytes().into()))].into()
}

fn sample() -> (Vec<u8>, Vec<Entry>) {
    let mut events = vec![Event::Button(3, true), Event::Mouse(-4.0, 0.25), Event::Text('é'), Event::Axis(1, -0.3)];
    events.extend([
        Event::Touch(700, 1.0, 2.0),
        Event::TouchEnd(700),
        Event::Device(Device::Touch),
        Event::Pad(1, true),
    ]);
    let slot = Slot::Value(b"best".into());
    let value = Some(Blob::from(&b"42"[..]));
    let change = ExternalChange { slot: Slot::File("log".into()), kept: 300, added: Some(b"more".into()) };
    let mut loads = LoadLog::default();
    loads.add_initial(slot.clone(), value.clone());
    loads.add_change(4, change.clone());
    let eval = Eval { code: b"x = 1".into(), argument: Vec::new(), resumes: true };
    let mut timeline = Timeline::new(SEEDS);
    timeline.add_loads(&loads, 4);
    timeline.add_loads(&loads, 5);
    timeline.add_frame(&events, FrameCheck::Checked(0xbeef));
    timeline.add_reload(&version("speed = 1 + 1"), &version("speed = 1 + 1 + 1"));
    timeline.add_frame(&[Event::Wheel(1.0)], FrameCheck::Failed);
    timeline.add_reload(&version("speed = 1 + 1 + 1"), &version("s = 1"));
    timeline.add_eval(&eval);
    timeline.add_redraw();
    timeline.add_console_line(b"hero.x");
    let entries = vec![
        Entry::Loaded(slot, value),
        Entry::ExternalChange(4, change),
        Entry::Frame(events, FrameCheck::Checked(0xbeef)),
        Entry::Reload(version("speed = 1 + 1 + 1")),
        Entry::Frame(vec![Event::Wheel(1.0)], FrameCheck::Failed),
        Entry::Reload(version("s = 1")),
        Entry::Eval(eval),
        Entry::Redraw,
        Entry::ConsoleLine(b"hero.x".into()),
    ];
    ([timeline.bytes, vec![END]].concat(), entries)
}

fn entries_of(mut playback: Playback) -> Vec<Entry> {
    std::iter::from_fn(|| playback.next_entry()).collect()
}

#[test]
fn every_kind_of_entry_comes_back() {
    let (bytes, entries) = sample();
    let playback = Playback::new(&bytes).unwrap();
    let summary = playback.summary();
    assert_eq!((playback.seeds, summary.frames, summary.is_whole), (SEEDS, 2, true));
    assert_eq!((summary.first, summary.last), (version("speed = 1 + 1"), version("s = 1")));
    assert_eq!(entries_of(playback), entries);
}

#[test]
fn a_recording_cut_anywhere_gives_its_first_entries() {
    let (bytes, entries) = sample();
    for length in 0..bytes.len() {
        match Playback::new(&bytes[..length]) {
            Ok(playback) => assert!(!playback.summary().is_whole && entries.starts_with(&entries_of(playback))),
            Err(error) => assert_eq!((error, length < 38), (RecordingError::TruncatedHeader, true)),
        }
    }
}

#[test]
fn a_damaged_recording_is_refused_or_read_in_part() {
    let (bytes, _) = sample();
    let mut random = Generator::sfc32(1);
    let mut refused = 0;
    for _ in 0..50_000 {
        let mut damaged = bytes.clone();
        for _ in 0..3 {
            damaged[random.int(0.0, bytes.len() as f64 - 1.0) as usize] = random.int(0.0, 255.0) as u8;
        }
        match Playback::new(&damaged) {
            Ok(playback) => {
                // What lies wholly before the first damaged byte is read as it was.
                let first_damage = bytes.iter().zip(&damaged).take_while(|(a, b)| a == b).count();
                let intact = Playback::new(&bytes[..first_damage]).map(entries_of).unwrap_or_default();
                assert!(entries_of(playback).starts_with(&intact));
            }
            Err(_) => refused += 1,
        }
    }
    assert!((1..25_000).contains(&refused));
}

#[test]
fn an_hour_of_busy_keyboard_play_takes_under_a_megabyte() {
    let mut timeline = Timeline::new(SEEDS);
    for frame in 0..60 * 3600 {
        let events = [Event::Button(3, frame % 6 == 0), Event::Text('d')];
        timeline.add_frame(if frame % 3 == 0 { &events } else { &[] }, FrameCheck::Checked(frame as u16));
    }
    assert!(timeline.bytes.len() < 1_000_000, "{}", timeline.bytes.len());
}
