//! A host and its guests in one thread, on a clock that moves a frame at a time.

use std::{
    cell::RefCell,
    collections::VecDeque,
    rc::Rc,
    sync::{Arc, Mutex},
};

use crate::{
    core::{
        input::{Event, names},
        machine::Machine,
        math::rng::Generator,
        storage::{FileContents, Origin},
        util::limits::Limits,
    },
    runtime::{
        Game, Launch,
        player::{
            Command, Options, Player, ReloadMode, Tool,
            tests::{FakeMachine, NoFrontEnd},
        },
    },
    script::{Output, Purpose},
    sharing::{Closed, Connection, Host, guest::Guest, seat::Seat},
};

/// Messages in order, each with the frame at which it arrives.
type Queue = VecDeque<(u64, Vec<u8>)>;

#[derive(Default)]
pub struct Wire {
    pub to_host: Queue,
    pub to_guest: Queue,
    pub frame: u64,
    /// One way, in frames.
    pub delay: u64,
    pub is_cut: bool,
    pub is_closed_by_host: bool,
    pub bytes_to_guest: usize,
}

struct HostEnd(Arc<Mutex<Wire>>);

fn take_arrived(queue: &mut Queue, frame: u64) -> Option<Vec<u8>> {
    queue.front().filter(|(arrival, _)| *arrival <= frame)?;
    queue.pop_front().map(|(_, message)| message)
}

impl Connection for HostEnd {
    fn receive(&mut self) -> Result<Option<Vec<u8>>, Closed> {
        let wire = &mut *self.0.lock().unwrap();
        if wire.is_cut { Err(Closed) } else { Ok(take_arrived(&mut wire.to_host, wire.frame)) }
    }

    fn has_room(&self) -> bool {
        self.0.lock().unwrap().to_guest.len() < 100
    }

    fn send(&mut self, message: Vec<u8>) {
        let wire = &mut *self.0.lock().unwrap();
        wire.bytes_to_guest += message.len();
        wire.to_guest.push_back((wire.frame + wire.delay, message));
    }
}

impl Drop for HostEnd {
    fn drop(&mut self) {
        self.0.lock().unwrap().is_closed_by_host = true;
    }
}

pub struct Peer {
    pub guest: Guest,
    pub seat: Seat,
    pub wire: Arc<Mutex<Wire>>,
    pub printed: String,
    pub is_showable: bool,
    /// It runs no frames until this one.
    pub stalled_until: u64,
}

pub struct Network {
    pub machine: &'static FakeMachine,
    pub player: Player,
    pub host: Host,
    pub peers: Vec<Peer>,
    pub frame: u64,
    pub rng: Generator,
    packed: FileContents,
    output: Rc<RefCell<Vec<u8>>>,
}

pub fn files(list: &[(&str, &str)]) -> FileContents {
    list.iter().map(|(name, text)| (name.to_string(), Some(text.as_bytes().into()))).collect()
}

fn launch(machine: &'static dyn Machine, files: FileContents) -> Launch {
    Launch::new(machine, Origin::Pack(files.into()), "main.lua", "game".into(), Limits::default())
}

impl Network {
    pub fn new(source: &str) -> Network {
        Network::with_files(files(&[("main.lua", source)]), FileContents::new())
    }

    /// The page lacks the `others`. Those whose names start with a dot may not be shared.
    pub fn with_files(packed: FileContents, others: FileContents) -> Network {
        let machine = Box::leak(Box::<FakeMachine>::default());
        let output = Rc::<RefCell<Vec<u8>>>::default();
        let mut launch = launch(machine, packed.clone().into_iter().chain(others).collect());
        launch.settings.purpose = Purpose::Develop;
        launch.settings.output = Output::Captured(output.clone());
        launch.seeds.reseeds = true;
        let options = Options { frames: None, scale: None, reload_mode: ReloadMode::Patch };
        let mut player = Player::new(Game::start(launch).unwrap(), options);
        player.handle(Command::Begin, &mut NoFrontEnd);
        let host = Host::new(
            packed.clone(),
            Box::new(|files| match files.held().into_keys().find(|name| name.starts_with('.')) {
                Some(name) => Err(format!("{name} is hidden")),
                None => Ok(files.held()),
            }),
        );
        Network { machine, player, host, peers: Vec::new(), frame: 0, rng: Generator::sfc32(0), packed, output }
    }

    pub fn host_printed(&self) -> String {
        String::from_utf8_lossy(&self.output.borrow()).into()
    }

    /// A connection with nothing at its far end.
    pub fn open_wire(&mut self, delay: u64) -> Arc<Mutex<Wire>> {
        let wire = Arc::new(Mutex::new(Wire { delay, frame: self.frame, ..Wire::default() }));
        self.host.accept(Box::new(HostEnd(wire.clone())), &self.player);
        wire
    }

    pub fn join(&mut self, seat: Seat, delay: u64) {
        self.join_with_page(seat, delay, self.packed.clone());
    }

    pub fn join_with_page(&mut self, seat: Seat, delay: u64, page: FileContents) {
        let mut guest = Guest::new(launch(self.machine, page), self.peers.len() as u64);
        guest.connect(seat);
        let wire = self.open_wire(delay);
        self.peers.push(Peer { guest, seat, wire, printed: String::new(), is_showable: false, stalled_until: 0 });
    }

    pub fn reconnect(&mut self, index: usize) {
        let delay = self.peers[index].wire.lock().unwrap().delay;
        let wire = self.open_wire(delay);
        let peer = &mut self.peers[index];
        peer.wire = wire;
        peer.guest.disconnect();
        peer.guest.connect(peer.seat);
    }

    pub fn set_key(&mut self, index: usize, name: &str, is_down: bool) {
        self.peers[index].guest.handle(Event::Button(names::key(name).unwrap(), is_down));
    }

    pub fn press(&mut self, tool: Tool) {
        self.player.handle(Command::Tool(tool), &mut NoFrontEnd);
    }

    pub fn edit(&mut self, name: &str, text: &str) {
        self.player.handle(Command::Edited(files(&[(name, text)])), &mut NoFrontEnd);
    }

    pub fn play(&mut self, frames: u64) {
        for _ in 0..frames {
            self.frame += 1;
            self.machine.wait(1.0 / 60.0);
            for peer in &mut self.peers {
                peer.play_frame(self.frame);
            }
            self.host.before_frame(&mut self.player);
            self.player.tick(&mut NoFrontEnd);
            self.host.after_frame(&mut self.player);
        }
    }

    /// Pauses the host, lets all messages arrive, and checks that each guest shows what the host does.
    #[track_caller]
    pub fn assert_all_agree(&mut self, context: &str) {
        self.player.pause();
        self.play(90);
        let host = self.player.game();
        for (index, peer) in self.peers.iter().enumerate() {
            let game = peer.guest.game().unwrap();
            assert!(peer.is_showable, "{context}: guest {index} has no picture");
            assert_eq!((game.steps(), game.checksum()), (host.steps(), host.checksum()), "{context}: guest {index}");
        }
    }
}

impl Peer {
    fn play_frame(&mut self, frame: u64) {
        let wire = &mut *self.wire.lock().unwrap();
        wire.frame = frame;
        if frame < self.stalled_until {
            return;
        }
        while let Some(message) = take_arrived(&mut wire.to_guest, frame).filter(|_| !wire.is_cut) {
            self.guest.receive(&message);
        }
        self.is_showable = self.guest.update(1);
        self.printed += &String::from_utf8_lossy(&self.guest.take_printed());
        for message in self.guest.take_messages() {
            wire.to_host.push_back((frame + wire.delay, message));
        }
    }
}
