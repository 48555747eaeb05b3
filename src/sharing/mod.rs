//! Online play: guests follow the host's timeline, and send it their input. Nothing here knows of sockets.
//!
//! How it works:
//! 1. The host is the only writer of the timeline. `Broadcast` keeps a copy of it, with the files that the game has read.
//! 2. `Host` sends each guest what it lacks of that copy, and gives the player each guest's input at the frame that it
//!    is stamped with. Late input counts in the next frame.
//! 3. A `Guest` runs ahead of the host by its delay, so that its input arrives in time. It predicts that no one else's
//!    input changes. `Follower` rolls back when the host's frames differ from those predictions.
//!
//! A save, a restart or a rewind needs no message of its own, since each only changes the timeline.

// The desktop is only ever a host, and a page only a guest.
#[cfg(not(target_family = "wasm"))]
mod broadcast;
#[cfg(any(test, target_family = "wasm"))]
mod follower;
#[cfg(any(test, target_family = "wasm"))]
#[cfg_attr(test, allow(dead_code))]
mod guest;
#[cfg(not(target_family = "wasm"))]
mod host;
#[cfg_attr(not(test), allow(dead_code))]
mod protocol;
mod seat;
#[cfg(any(test, target_family = "wasm"))]
mod seat_input;
#[cfg(test)]
mod tests;

#[cfg(not(target_family = "wasm"))]
pub use broadcast::SelectFiles;
#[cfg(target_family = "wasm")]
pub use guest::Guest;
#[cfg(not(target_family = "wasm"))]
pub use host::{Closed, Connection, Host};
pub use protocol::MAX_GUEST_MESSAGE_BYTES;
#[cfg(target_family = "wasm")]
pub use seat::Seat;
