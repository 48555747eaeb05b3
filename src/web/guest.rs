//! A page that has joined a shared game. `web/page/guest.js` has the socket.

use serde_json::json;

use super::{
    host::{self, Browser},
    runner::{self, Runner, Speaker, with_page},
};
use crate::{
    core::machine::{Machine, Stream},
    runtime::player::FrontEnd,
    sharing::{Guest, Seat},
};

fn transmit(guest: &mut Guest) {
    for message in guest.take_messages() {
        host::send("transmit", "", &message);
    }
}

/// Whatever the work gives the guest to say goes to the socket.
fn with_guest(work: impl FnOnce(&mut Guest)) {
    with_page(|page| {
        if let Runner::Guest(guest) = &mut page.runner {
            work(guest);
            transmit(guest);
        }
    });
}

fn confirmed_steps(guest: &Guest) -> u64 {
    guest.follower().map_or(0, |follower| follower.confirmed_steps())
}

/// Returns whether there is a picture to show.
pub fn step(guest: &mut Guest, speaker: &mut Speaker, frames: u32) -> bool {
    let steps_before = confirmed_steps(guest);
    let is_showable = guest.update(frames);
    if guest.host().speed == 0.0 || confirmed_steps(guest) < steps_before {
        speaker.silence();
    } else if let Some(game) = guest.game().filter(|_| is_showable) {
        _ = speaker.after_step(game);
    }
    transmit(guest);
    let printed = guest.take_printed();
    if !printed.is_empty() {
        Browser.write(Stream::Output, &printed);
    }
    is_showable
}

/// Takes the two halves of the guest's id.
#[unsafe(no_mangle)]
extern "C" fn carom_join(high: u32, low: u32) {
    match runner::read_pack() {
        Ok(launch) => runner::open(Runner::Guest(Guest::new(launch, u64::from(high) << 32 | u64::from(low)).into())),
        Err(problem) => host::send("fail", &problem.to_string(), &[]),
    }
}

/// The seat is the one that the host names.
#[unsafe(no_mangle)]
extern "C" fn carom_socket_opened() {
    let seat = host::text("name").and_then(|name| Seat::named(&name));
    with_guest(|guest| guest.connect(seat.unwrap_or(Seat::Watch)));
}

#[unsafe(no_mangle)]
extern "C" fn carom_socket_message() {
    let message = host::call("message", "", &[]).unwrap_or_default();
    with_guest(|guest| guest.receive(&message));
}

#[unsafe(no_mangle)]
extern "C" fn carom_socket_closed() {
    with_guest(Guest::disconnect);
}

/// Gives the host a `GuestStatus` as JSON.
#[unsafe(no_mangle)]
extern "C" fn carom_guest_status() {
    with_guest(|guest| {
        let notice = guest.notice.take();
        let follower = guest.follower();
        let status = json!({
            "notice": notice,
            "goodbye": guest.goodbye,
            "shownFrame": guest.game().map_or(0, |game| game.steps()),
            "confirmedFrame": confirmed_steps(guest),
            "hostFrame": guest.host().steps,
            "isPaused": guest.host().speed == 0.0,
            "roundTrip": guest.round_trip() * 1000.0,
            "rollbacks": follower.map_or(0, |follower| follower.rollbacks),
            "checkedFrames": follower.map_or(0, |follower| follower.checked_frames),
            "rejoins": guest.rejoins,
        });
        host::send("reply", &status.to_string(), &[]);
    });
}
