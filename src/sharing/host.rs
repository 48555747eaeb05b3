//! The host's side: takes guests' input, and sends them the game.
//!
//! No guest can stall the host or grow its memory. Nothing here waits, a guest is sent only what its connection has
//! room for, and one that passes a limit is dropped.

use std::collections::VecDeque;

use super::{
    broadcast::{Broadcast, Change, SelectFiles},
    protocol::{HostState, MAX_LEAD_SECONDS, ToGuest, ToHost},
    seat::Seat,
};
use crate::{
    core::{
        input::{Controls, Event, names::PADS},
        storage::FileContents,
    },
    runtime::player::Player,
};

const MAX_GUESTS: usize = 16;
const MAX_SILENCE_SECONDS: f64 = 4.0;
/// A token bucket limits what each guest sends. Each message counts as its length and this overhead.
const BYTES_PER_SECOND: f64 = 12_000.0;
const BURST_BYTES: f64 = 24_000.0;
const MESSAGE_OVERHEAD_BYTES: f64 = 24.0;
const CHUNK_BYTES: usize = 64 << 10;
/// How often a guest hears from a host that has nothing new.
const HEARTBEAT_SECONDS: f64 = 0.25;
/// How often a game that could not be shared is tried again. A longer gap between updates is a stall of the host's.
const RETRY_SECONDS: f64 = 1.0;

pub struct Closed;

/// Carries whole messages, in order. None of these may wait. Dropping it closes it.
pub trait Connection: Send {
    fn receive(&mut self) -> Result<Option<Vec<u8>>, Closed>;
    fn has_room(&self) -> bool;
    /// Queues the message, whether or not there is room.
    fn send(&mut self, message: Vec<u8>);
}

/// Who a guest is, once it has said.
#[derive(Clone, Copy)]
struct Identity {
    id: u64,
    seat: Seat,
    /// For `:kick`. That of a guest on a pad is the pad's.
    number: usize,
}

struct GuestConnection {
    connection: Box<dyn Connection>,
    identity: Option<Identity>,
    heard_at: f64,
    allowance_bytes: f64,
    delay_milliseconds: u64,

    /// Inputs whose step has yet to come.
    inputs: VecDeque<(u64, Vec<Event>)>,
    inputs_taken: u64,
    held: Controls,

    /// How much of the broadcast it has been sent.
    run: Option<u64>,
    file_bytes: usize,
    timeline_bytes: usize,
    state: HostState,
    sent_at: f64,
}

/// Why a guest is removed.
enum DisconnectReason {
    /// It may come back by itself.
    Dropped(&'static str),
    /// It is told this, and stays away.
    Refused(String),
}

pub struct Host {
    broadcast: Broadcast,
    guests: Vec<GuestConnection>,
    updated_at: f64,
    /// Why the game cannot be shared now, and when that was found.
    problem: Option<(String, f64)>,
}

fn now(player: &Player) -> f64 {
    player.game().settings().machine.clock()
}

impl GuestConnection {
    /// The next message. An empty one only keeps the connection alive.
    fn receive(&mut self, now: f64) -> Result<Option<ToHost>, DisconnectReason> {
        while let Some(bytes) = self.connection.receive().map_err(|Closed| DisconnectReason::Dropped("has left"))? {
            self.heard_at = now;
            self.allowance_bytes -= bytes.len() as f64 + MESSAGE_OVERHEAD_BYTES;
            if self.allowance_bytes < 0.0 {
                return Err(DisconnectReason::Dropped("was dropped for sending too much"));
            }
            if !bytes.is_empty() {
                return ToHost::decode(&bytes)
                    .map(Some)
                    .ok_or(DisconnectReason::Dropped("was dropped for a bad message"));
            }
        }
        if now - self.heard_at > MAX_SILENCE_SECONDS {
            Err(DisconnectReason::Dropped("has gone silent"))
        } else {
            Ok(None)
        }
    }

    /// An input that is further ahead than any guest runs was stamped before a rewind, and is due too.
    fn give_due_inputs(&mut self, player: &mut Player) {
        let next_step = player.game().steps() + 1;
        let last_step = next_step + (2.0 * MAX_LEAD_SECONDS * player.game().config().rate) as u64;
        let is_stopped = player.speed() == 0.0;
        while self.inputs.front().is_some_and(|(step, _)| *step <= next_step || *step > last_step || is_stopped) {
            let (_, events) = self.inputs.pop_front().unwrap_or_default();
            self.inputs_taken += 1;
            self.held.begin_frame(&events);
            for event in events {
                player.add_guest_event(event);
            }
        }
    }

    /// The files go before any of the timeline that has read them.
    fn next_message<'a>(&mut self, broadcast: &'a Broadcast, speed: f64, now: f64) -> Option<ToGuest<'a>> {
        let take_chunk = |all: &'a [u8], sent: &mut usize| {
            let start = std::mem::replace(sent, all.len().min(*sent + CHUNK_BYTES));
            (start as u64, &all[start..*sent])
        };
        if self.run != Some(broadcast.run) {
            self.run = Some(broadcast.run);
            self.file_bytes = 0;
            self.timeline_bytes = 0;
            return Some(ToGuest::Run(broadcast.run));
        }
        if self.file_bytes < broadcast.files.len() {
            let (offset, bytes) = take_chunk(&broadcast.files, &mut self.file_bytes);
            return Some(ToGuest::Files { offset, bytes });
        }
        let timeline_bytes = broadcast.timeline.len() as u64;
        let state = HostState { timeline_bytes, steps: broadcast.steps, inputs_taken: self.inputs_taken, speed };
        let (offset, bytes) = take_chunk(&broadcast.timeline, &mut self.timeline_bytes);
        if bytes.is_empty() && state == self.state && now - self.sent_at < HEARTBEAT_SECONDS {
            return None;
        }
        self.state = state;
        self.sent_at = now;
        Some(ToGuest::Timeline { offset, state, bytes })
    }

    fn description(&self) -> Option<String> {
        let Identity { seat, number, .. } = self.identity?;
        let seat = match seat {
            Seat::Host => "keyboard".into(),
            Seat::Pad(pad) => format!("pad {}", pad + 1),
            Seat::Watch => "watching".into(),
        };
        Some(format!("guest {number} ({seat})"))
    }
}

impl Host {
    /// `packed` are the files in the guests' page.
    pub fn new(packed: FileContents, select: SelectFiles) -> Host {
        Host { broadcast: Broadcast::new(packed, select), guests: Vec::new(), updated_at: 0.0, problem: None }
    }

    pub fn accept(&mut self, mut connection: Box<dyn Connection>, player: &Player) {
        if self.guests.len() == MAX_GUESTS {
            return connection.send(ToGuest::Goodbye(format!("This game has {MAX_GUESTS} guests already.")).encode());
        }
        self.guests.push(GuestConnection {
            connection,
            identity: None,
            heard_at: now(player),
            allowance_bytes: BURST_BYTES,
            delay_milliseconds: 0,
            inputs: VecDeque::new(),
            inputs_taken: 0,
            held: Controls::default(),
            run: None,
            file_bytes: 0,
            timeline_bytes: 0,
            state: HostState::default(),
            sent_at: 0.0,
        });
    }

    /// Reads the guests' messages, and gives the player the input for its next frame.
    pub fn before_frame(&mut self, player: &mut Player) {
        let now = now(player);
        let seconds = now - std::mem::replace(&mut self.updated_at, now);
        for guest in &mut self.guests {
            guest.allowance_bytes = BURST_BYTES.min(guest.allowance_bytes + seconds * BYTES_PER_SECOND);
            if seconds > RETRY_SECONDS {
                guest.heard_at = now;
            }
        }
        // A guest that has come back replaces its old connection, which is earlier in the list.
        let mut unread: VecDeque<GuestConnection> = std::mem::take(&mut self.guests).into();
        while let Some(mut guest) = unread.pop_front() {
            match self.read_messages(&mut guest, &unread, player) {
                Ok(()) => self.guests.push(guest),
                Err(reason) => remove(guest, reason, player),
            }
        }
        for guest in &mut self.guests {
            guest.give_due_inputs(player);
        }
        let with_delay =
            |guest: &GuestConnection| Some(format!("{} {} ms", guest.description()?, guest.delay_milliseconds));
        let lines: Vec<String> = self.guests.iter().filter_map(with_delay).collect();
        player.set_guest_list((!lines.is_empty()).then(|| lines.join("\n")));
    }

    fn read_messages(
        &mut self,
        guest: &mut GuestConnection,
        unread: &VecDeque<GuestConnection>,
        player: &mut Player,
    ) -> Result<(), DisconnectReason> {
        /// Only a guest that stamps its inputs wrongly has more than this many waiting.
        const MAX_WAITING_INPUTS: usize = 512;
        const MAX_SHOWN_DELAY_MILLISECONDS: u64 = 9999;

        while let Some(message) = guest.receive(self.updated_at)? {
            match (message, guest.identity) {
                (ToHost::Hello { id, seat }, None) => {
                    guest.identity = Some(self.admit(id, seat, unread, player)?);
                    player.announce(format!("{} has joined", guest.description().unwrap_or_default()));
                }
                (ToHost::Input { step, mut events }, Some(identity)) if guest.inputs.len() < MAX_WAITING_INPUTS => {
                    events.retain(|&event| identity.seat.allows(event));
                    guest.inputs.push_back((step, events));
                }
                (ToHost::Ping { time, delay_milliseconds }, Some(_)) => {
                    guest.delay_milliseconds = delay_milliseconds.min(MAX_SHOWN_DELAY_MILLISECONDS);
                    if guest.connection.has_room() {
                        guest.connection.send(ToGuest::Pong { time }.encode());
                    }
                }
                _ => return Err(DisconnectReason::Dropped("was dropped for a bad message")),
            }
        }
        Ok(())
    }

    fn admit(
        &mut self,
        id: u64,
        seat: Seat,
        unread: &VecDeque<GuestConnection>,
        player: &mut Player,
    ) -> Result<Identity, DisconnectReason> {
        if let Some(old) = self.take_guest(|identity| identity.id == id) {
            remove(old, DisconnectReason::Refused("You have joined this game in another tab.".into()), player);
        }
        let others = self.guests.iter().chain(unread).filter_map(|guest| guest.identity);
        let taken: Vec<usize> = others.map(|identity| identity.number).collect();
        let Seat::Pad(pad) = seat else {
            let number = (PADS + 1..).find(|number| !taken.contains(number)).unwrap_or_default();
            return Ok(Identity { id, seat, number });
        };
        if taken.contains(&(pad + 1)) {
            return Err(DisconnectReason::Refused(format!("Pad {} is taken. Choose another seat.", pad + 1)));
        }
        player.add_guest_event(Event::Pad(pad as u8, true));
        Ok(Identity { id, seat, number: pad + 1 })
    }

    fn take_guest(&mut self, is_wanted: impl Fn(Identity) -> bool) -> Option<GuestConnection> {
        let index = self.guests.iter().position(|guest| guest.identity.is_some_and(&is_wanted))?;
        Some(self.guests.remove(index))
    }

    /// Sends the guests what has happened to the game.
    pub fn after_frame(&mut self, player: &mut Player) {
        let now = now(player);
        if self.problem.as_ref().is_none_or(|(_, found_at)| now - found_at > RETRY_SECONDS) {
            self.update_broadcast(player, now);
        }
        let speed = if self.problem.is_some() { 0.0 } else { player.speed() };
        for guest in self.guests.iter_mut().filter(|guest| guest.identity.is_some()) {
            while guest.connection.has_room()
                && let Some(message) = guest.next_message(&self.broadcast, speed, now)
            {
                guest.connection.send(message.encode());
            }
        }
    }

    fn update_broadcast(&mut self, player: &mut Player, now: f64) {
        let old_problem = self.problem.take().map(|(text, _)| text);
        match self.broadcast.update(player.game()) {
            Ok(Change::None) => {}
            Ok(Change::Cut(offset)) => self.rewind_guests(offset),
            Ok(Change::NewRun) => self.rewind_guests(0),
            Err(text) => {
                if old_problem.as_ref() != Some(&text) {
                    player.announce(format!("guests have to wait: {text}"));
                }
                self.problem = Some((text, now));
            }
        }
    }

    fn rewind_guests(&mut self, offset: usize) {
        for guest in &mut self.guests {
            guest.timeline_bytes = guest.timeline_bytes.min(offset);
            for (step, _) in &mut guest.inputs {
                *step = 0;
            }
        }
    }

    /// Returns whether there was such a guest.
    pub fn kick(&mut self, number: usize, player: &mut Player) -> bool {
        let Some(guest) = self.take_guest(|identity| identity.number == number) else { return false };
        remove(guest, DisconnectReason::Refused("The host has removed you from the game.".into()), player);
        true
    }

    pub fn close(mut self, player: &mut Player) {
        self.after_frame(player);
        for guest in &mut self.guests {
            guest.connection.send(ToGuest::Goodbye("The host has ended the game.".into()).encode());
        }
    }
}

/// Lets go of all that the guest was holding.
fn remove(mut guest: GuestConnection, reason: DisconnectReason, player: &mut Player) {
    let what_happened = match reason {
        DisconnectReason::Dropped(what_happened) => what_happened,
        DisconnectReason::Refused(message) => {
            guest.connection.send(ToGuest::Goodbye(message).encode());
            "was removed"
        }
    };
    let Some((identity, description)) = guest.identity.zip(guest.description()) else { return };
    for event in guest.held.releases() {
        player.add_guest_event(event);
    }
    if let Seat::Pad(pad) = identity.seat {
        player.add_guest_event(Event::Pad(pad as u8, false));
    }
    player.announce(format!("{description} {what_happened}"));
}
