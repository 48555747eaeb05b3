//! The messages between a host and a guest. The host serves the guest's page, so both always have the same version.

use super::seat::Seat;
use crate::{
    core::{
        input::Event,
        storage::bytes::{Reader, put_bytes, put_count, put_number},
    },
    runtime::events::{put_event, read_event},
};

pub const MAX_GUEST_MESSAGE_BYTES: usize = 4096;
/// A guest runs no further ahead of the host than this.
pub const MAX_LEAD_SECONDS: f64 = 0.5;

#[derive(PartialEq, Debug)]
pub enum ToHost {
    /// A guest keeps its id when it reconnects.
    Hello {
        id: u64,
        seat: Seat,
    },
    Input {
        step: u64,
        events: Vec<Event>,
    },
    /// With the guest's clock, and the round trip that it has measured.
    Ping {
        time: f64,
        delay_milliseconds: u64,
    },
}

/// Where the host's game is.
#[derive(Clone, Copy, Default, PartialEq, Debug)]
pub struct HostState {
    pub timeline_bytes: u64,
    pub steps: u64,
    /// How many of this connection's inputs it has taken.
    pub inputs_taken: u64,
    /// As `Player::speed`.
    pub speed: f64,
}

#[derive(PartialEq, Debug)]
pub enum ToGuest<'a> {
    /// The number of the run that the next messages are about. Each run has its own files and timeline.
    Run(u64),
    /// A part of the list of files that the game has read, and that differ from those in the page.
    Files {
        offset: u64,
        bytes: &'a [u8],
    },
    /// A part of the timeline, which replaces what the guest has there.
    Timeline {
        offset: u64,
        state: HostState,
        bytes: &'a [u8],
    },
    Pong {
        time: f64,
    },
    /// Why the guest is to stay away.
    Goodbye(String),
}

impl ToHost {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::new();
        match self {
            ToHost::Hello { id, seat } => {
                out.push(b'H');
                out.extend(id.to_le_bytes());
                put_bytes(&mut out, seat.name().as_bytes());
            }
            ToHost::Input { step, events } => {
                out.push(b'I');
                put_count(&mut out, *step);
                for &event in events {
                    put_event(&mut out, event);
                }
            }
            ToHost::Ping { time, delay_milliseconds } => {
                out.push(b'P');
                put_number(&mut out, *time);
                put_count(&mut out, *delay_milliseconds);
            }
        }
        out
    }

    pub fn decode(bytes: &[u8]) -> Option<ToHost> {
        let mut reader = Reader(bytes);
        let message = match reader.byte()? {
            b'H' => ToHost::Hello { id: u64::from_le_bytes(reader.array()?), seat: Seat::named(&reader.text()?)? },
            b'I' => {
                let step = reader.count()?;
                ToHost::Input { step, events: std::iter::from_fn(|| read_event(&mut reader)).collect() }
            }
            b'P' => ToHost::Ping { time: reader.number()?, delay_milliseconds: reader.count()? },
            _ => return None,
        };
        reader.0.is_empty().then_some(message)
    }
}

impl ToGuest<'_> {
    pub fn encode(&self) -> Vec<u8> {
        let mut out = Vec::new();
        match self {
            ToGuest::Run(number) => {
                out.push(b'R');
                put_count(&mut out, *number);
            }
            ToGuest::Files { offset, bytes } => {
                out.push(b'F');
                put_count(&mut out, *offset);
                out.extend(*bytes);
            }
            ToGuest::Timeline { offset, state, bytes } => {
                out.push(b'T');
                for count in [*offset, state.timeline_bytes, state.steps, state.inputs_taken] {
                    put_count(&mut out, count);
                }
                put_number(&mut out, state.speed);
                out.extend(*bytes);
            }
            ToGuest::Pong { time } => {
                out.push(b'P');
                put_number(&mut out, *time);
            }
            ToGuest::Goodbye(reason) => {
                out.push(b'G');
                put_bytes(&mut out, reason.as_bytes());
            }
        }
        out
    }

    pub fn decode(bytes: &[u8]) -> Option<ToGuest<'_>> {
        let mut reader = Reader(bytes);
        Some(match reader.byte()? {
            b'R' => ToGuest::Run(reader.count()?),
            b'F' => ToGuest::Files { offset: reader.count()?, bytes: reader.0 },
            b'T' => {
                let offset = reader.count()?;
                let state = HostState {
                    timeline_bytes: reader.count()?,
                    steps: reader.count()?,
                    inputs_taken: reader.count()?,
                    speed: reader.number()?,
                };
                ToGuest::Timeline { offset, state, bytes: reader.0 }
            }
            b'P' => ToGuest::Pong { time: reader.number()? },
            b'G' => ToGuest::Goodbye(reader.text()?),
            _ => return None,
        })
    }
}

pub fn common_prefix_length(a: &[u8], b: &[u8]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}
