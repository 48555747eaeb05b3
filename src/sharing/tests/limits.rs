//! What a guest cannot do to the host or to the others.

use std::sync::{Arc, Mutex};

use super::{
    COUNTER, GAME, below,
    network::{Network, Wire},
    shown_by_host,
};
use crate::{
    core::input::{Event, names},
    sharing::{
        protocol::{HostState, ToGuest, ToHost},
        seat::Seat,
    },
};

fn say(wire: &Mutex<Wire>, message: &ToHost) {
    wire.lock().unwrap().to_host.push_back((0, message.encode()));
}

fn greet(network: &mut Network, id: u64, seat: Seat) -> Arc<Mutex<Wire>> {
    let wire = network.open_wire(0);
    say(&wire, &ToHost::Hello { id, seat });
    wire
}

fn is_closed(wire: &Mutex<Wire>) -> bool {
    wire.lock().unwrap().is_closed_by_host
}

fn goodbye(wire: &Mutex<Wire>) -> String {
    match ToGuest::decode(&wire.lock().unwrap().to_guest.back().unwrap().1) {
        Some(ToGuest::Goodbye(reason)) => reason,
        other => panic!("{other:?}"),
    }
}

fn press_pad_1() -> ToHost {
    ToHost::Input { step: 0, events: vec![Event::Button(names::pad_button(0, "a").unwrap(), true)] }
}

#[test]
fn a_guest_moves_only_its_own_seat() {
    let mut network = Network::new(COUNTER);
    for (id, seat) in [Seat::Pad(1), Seat::Host, Seat::Watch].into_iter().enumerate() {
        say(&greet(&mut network, id as u64, seat), &press_pad_1());
    }
    network.play(10);
    assert_eq!(shown_by_host(&network), 0);
    say(&greet(&mut network, 9, Seat::Pad(0)), &press_pad_1());
    network.play(10);
    assert_eq!(shown_by_host(&network), 10);
}

#[test]
fn no_button_of_a_guest_s_is_a_tool() {
    let mut network = Network::new(COUNTER);
    let wire = greet(&mut network, 1, Seat::Host);
    let keys = (1..=15).filter_map(|number| names::key(&format!("f{number}")));
    say(&wire, &ToHost::Input { step: 0, events: keys.map(|key| Event::Button(key, true)).collect() });
    say(&wire, &ToHost::Input { step: 0, events: vec![Event::Focus(false), Event::Fullscreen(true)] });
    network.play(10);
    let game = network.player.game();
    assert_eq!((game.steps(), game.controls().lacks_focus, game.controls().is_fullscreen), (10, false, false));
}

#[test]
fn a_pad_has_one_guest_and_the_host_can_remove_it() {
    let mut network = Network::new(COUNTER);
    let first = greet(&mut network, 1, Seat::Pad(0));
    let second = greet(&mut network, 2, Seat::Pad(0));
    say(&first, &press_pad_1());
    network.play(5);
    assert_eq!(goodbye(&second), "Pad 1 is taken. Choose another seat.");
    assert!(!network.host.kick(2, &mut network.player) && network.host.kick(1, &mut network.player));
    network.play(5);
    assert_eq!(goodbye(&first), "The host has removed you from the game.");
    assert_eq!(shown_by_host(&network), 5);
}

#[test]
fn floods_silence_and_a_crowd_are_dropped_while_others_play_on() {
    let mut network = Network::new(GAME);
    network.join(Seat::Pad(0), 2);
    let flooding = greet(&mut network, 10, Seat::Watch);
    let deaf = greet(&mut network, 11, Seat::Watch);
    let silent: Vec<_> = (0..14).map(|_| network.open_wire(0)).collect();
    assert_eq!(goodbye(&silent[13]), "This game has 16 guests already.");
    let ping = ToHost::Ping { time: 0.0, delay_milliseconds: 1 << 40 };
    for _ in 0..300 {
        for _ in 0..50 {
            say(&flooding, &ping);
        }
        say(&deaf, &ping);
        network.play(1);
    }
    assert!(is_closed(&flooding) && silent.iter().all(|wire| is_closed(wire)));
    assert_eq!(deaf.lock().unwrap().to_guest.len(), 100);
    assert_eq!(network.player.game().steps(), 300);
    network.assert_all_agree("beside the others");
}

/// A message with a few of its bytes changed, added or cut off.
fn damaged(network: &mut Network, mut bytes: Vec<u8>) -> Vec<u8> {
    for _ in 0..below(network, 4) {
        let index = below(network, bytes.len());
        let byte = [0, 0x7f, 0xf0, 0xff, below(network, 256) as u8][below(network, 5)];
        match below(network, 8) {
            0 => bytes.truncate(index),
            1..4 => bytes.insert(index, byte),
            _ => bytes.iter_mut().skip(index).take(1).for_each(|it| *it = byte),
        }
    }
    bytes
}

#[test]
fn damaged_messages_break_neither_the_host_nor_its_other_guests() {
    let events = [
        Event::Button(3, true),
        Event::Axis(32, 0.5),
        Event::Axis(8, -1.0),
        Event::Mouse(3.0, 4.5),
        Event::Touch(1, 2.0, 3.0),
        Event::TouchEnd(1),
        Event::Wheel(1.0),
        Event::Text('é'),
        Event::Pad(1, true),
    ];
    let mut network = Network::new(&GAME.replace("mix(1000)", "mix(#input.touches() + #input.text())"));
    network.join(Seat::Pad(0), 2);
    let mut wire = network.open_wire(0);
    let mut connections = 0;
    for _ in 0..3000 {
        if is_closed(&wire) {
            connections += 1;
            wire = greet(&mut network, 7, [Seat::Host, Seat::Pad(1)][connections % 2]);
        }
        let message = match below(&mut network, 20) {
            0 => ToHost::Hello { id: 7, seat: Seat::Host },
            1 => ToHost::Ping { time: 1.5, delay_milliseconds: 20 },
            _ => ToHost::Input { step: network.frame, events: vec![events[below(&mut network, events.len())]] },
        };
        assert_eq!(ToHost::decode(&message.encode()).as_ref(), Some(&message));
        let bytes = damaged(&mut network, message.encode());
        wire.lock().unwrap().to_host.push_back((0, bytes));
        network.play(1);
    }
    assert!(connections > 100);
    assert_eq!(network.player.game().steps(), 3000);
    network.assert_all_agree("after the damage");
    assert_eq!(network.peers[0].guest.rejoins, 0);
}

#[test]
fn whatever_decodes_encodes_to_the_same_message() {
    let mut network = Network::new(COUNTER);
    let state = HostState { timeline_bytes: 300, steps: 70_000, inputs_taken: 5, speed: 0.25 };
    let to_guest = [
        ToGuest::Run(1),
        ToGuest::Files { offset: 9, bytes: b"abc" },
        ToGuest::Timeline { offset: 200, state, bytes: b"abc" },
        ToGuest::Pong { time: 0.1 },
        ToGuest::Goodbye("bye".into()),
    ];
    let input =
        ToHost::Input { step: 300, events: vec![Event::Mouse(1.0, 0.1), Event::Text('x'), Event::Axis(1, 0.5)] };
    let mut decoded = 0;
    for round in 0..100_000 {
        let bytes = damaged(&mut network, to_guest[round % to_guest.len()].encode());
        if let Some(message) = ToGuest::decode(&bytes) {
            assert_eq!(ToGuest::decode(&message.encode()), Some(message));
        }
        if let Some(message) = ToHost::decode(&damaged(&mut network, input.encode())) {
            decoded += 1;
            assert_eq!(ToHost::decode(&message.encode()), Some(message));
        }
    }
    assert!((25_000..90_000).contains(&decoded), "{decoded}");
}
