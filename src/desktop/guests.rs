//! Joins the server's connections to the host of a shared game, on the game's thread.

use std::sync::mpsc::Receiver;

use super::{server::LINGER, terminal};
use crate::{
    core::storage::FileContents,
    runtime::player::Player,
    sharing::{Connection, Host, SelectFiles},
};

/// What a game needs in order to be shared.
pub struct Sharing {
    pub connections: Receiver<Box<dyn Connection>>,
    /// The files in the guests' page.
    pub packed: FileContents,
    pub select: SelectFiles,
}

pub struct Guests {
    connections: Receiver<Box<dyn Connection>>,
    host: Host,
}

impl Guests {
    pub fn new(Sharing { connections, packed, select }: Sharing) -> Guests {
        Guests { connections, host: Host::new(packed, select) }
    }

    pub fn before_frame(&mut self, player: &mut Player) {
        for connection in self.connections.try_iter() {
            self.host.accept(connection, player);
        }
        self.host.before_frame(player);
    }

    pub fn after_frame(&mut self, player: &mut Player) {
        self.host.after_frame(player);
    }

    /// Takes what follows `:kick` at the console.
    pub fn kick(&mut self, argument: &str, player: &mut Player) {
        let Ok(number) = argument.trim().parse() else {
            return terminal::tell(":kick takes a guest's number, as in :kick 2");
        };
        if !self.host.kick(number, player) {
            terminal::tell(format_args!("there is no guest {number}"));
        }
    }

    /// Tells the guests that the game has ended, and gives that time to leave.
    pub fn close(self, player: &mut Player) {
        self.host.close(player);
        std::thread::sleep(LINGER);
    }
}
