//! The guest's side: takes the host's messages, keeps the right distance ahead of it, and sends it input.

use std::collections::VecDeque;

use super::{
    follower::{Desync, Follower},
    protocol::{HostState, MAX_LEAD_SECONDS, ToGuest, ToHost, common_prefix_length},
    seat::Seat,
    seat_input::SeatInput,
};
use crate::{
    core::{
        input::{Event, Input},
        storage::{FileContents, Files, bytes::Reader},
    },
    runtime::{END, EntryReader, Game, Launch},
};

const PING_SECONDS: f64 = 0.25;
const ROUND_TRIP_SAMPLES: usize = 9;
/// One update works for no longer than this, so that the page stays alive while it catches up.
const UPDATE_SECONDS: f64 = 0.04;
/// The same, for a guest that is more than a few seconds behind and shows only its progress.
const JOINING_UPDATE_SECONDS: f64 = 0.15;
const JOINING_STEPS: u64 = 600;
/// More events than this wait for the next frame, which keeps a paste within the host's limits.
const MAX_EVENTS: usize = 48;
/// The weight of the latest frame in the average distance from where the guest should be.
const DRIFT_SMOOTHING: f64 = 0.1;
/// A guest that is further behind than this many steps goes there at once.
const MAX_DRIFT_STEPS: f64 = 6.0;
/// After this many rejoins in one run, a guest stops comparing pictures, and after one more it gives up.
const MAX_REJOINS: u32 = 2;

pub struct Guest {
    launch: Launch,
    /// The files in the page. Each run starts from these.
    packed: Files,
    id: u64,
    seat_input: SeatInput,
    /// The messages for the host. There is none while there is no connection.
    outbox: Option<Vec<Vec<u8>>>,

    run: Option<u64>,
    files: Vec<u8>,
    read_file_bytes: usize,
    timeline: Vec<u8>,
    host: HostState,
    follower: Option<Follower>,

    unsent: Input,
    /// The inputs that the host has yet to take, each with its step.
    pending: VecDeque<(u64, Vec<Event>)>,
    inputs_taken: u64,

    pinged_at: f64,
    round_trips: VecDeque<f64>,
    /// The step that is shown, and the part of a step that is due after it.
    step: u64,
    owed_steps: f64,
    drift_steps: f64,

    pub rejoins: u32,
    /// What the player has yet to be told.
    pub notice: Option<String>,
    /// Why the guest is to stay away.
    pub goodbye: Option<String>,
}

impl Guest {
    pub fn new(launch: Launch, id: u64) -> Guest {
        Guest {
            packed: launch.files.clone(),
            launch,
            id,
            seat_input: SeatInput::new(Seat::Watch),
            outbox: None,
            run: None,
            files: Vec::new(),
            read_file_bytes: 0,
            timeline: Vec::new(),
            host: HostState::default(),
            follower: None,
            unsent: Input::default(),
            pending: VecDeque::new(),
            inputs_taken: 0,
            pinged_at: f64::NEG_INFINITY,
            round_trips: VecDeque::new(),
            step: 0,
            owed_steps: 0.0,
            drift_steps: 0.0,
            rejoins: 0,
            notice: None,
            goodbye: None,
        }
    }

    fn now(&self) -> f64 {
        self.launch.settings.machine.clock()
    }

    pub fn seat(&self) -> Seat {
        self.seat_input.seat
    }

    pub fn follower(&self) -> Option<&Follower> {
        self.follower.as_ref()
    }

    pub fn game(&self) -> Option<&Game> {
        self.follower.as_ref().map(Follower::game)
    }

    pub fn host(&self) -> HostState {
        self.host
    }

    pub fn has_whole_timeline(&self) -> bool {
        self.timeline.len() as u64 == self.host.timeline_bytes
    }

    pub fn to_recording(&self) -> Vec<u8> {
        [&self.timeline[..], &[END]].concat()
    }

    /// The median of the latest round trips, in seconds.
    pub fn round_trip(&self) -> f64 {
        let mut samples = Vec::from(self.round_trips.clone());
        samples.sort_by(f64::total_cmp);
        samples.get(samples.len() / 2).copied().unwrap_or(0.0)
    }

    pub fn take_messages(&mut self) -> Vec<Vec<u8>> {
        self.outbox.as_mut().map(std::mem::take).unwrap_or_default()
    }

    pub fn take_printed(&mut self) -> Vec<u8> {
        self.follower.as_mut().map(|follower| std::mem::take(&mut follower.printed)).unwrap_or_default()
    }

    fn send(&mut self, message: ToHost) {
        if let Some(outbox) = &mut self.outbox {
            outbox.push(message.encode());
        }
    }

    /// A new connection is open.
    pub fn connect(&mut self, seat: Seat) {
        if seat != self.seat() {
            self.seat_input = SeatInput::new(seat);
        }
        self.outbox = Some(Vec::new());
        self.pending.clear();
        self.inputs_taken = 0;
        self.unsent.events = self.seat_input.holds();
        self.send(ToHost::Hello { id: self.id, seat });
        self.ping_if_due();
    }

    pub fn disconnect(&mut self) {
        self.outbox = None;
        self.goodbye = None;
        self.host.speed = 0.0;
    }

    /// Takes an event of the guest's own devices.
    pub fn handle(&mut self, event: Event) {
        for event in self.seat_input.translate(event) {
            if self.outbox.is_some() {
                self.unsent.add(event);
            }
        }
    }

    /// The input goes at once, since a hidden page has no frames.
    pub fn release_all(&mut self) {
        for event in self.seat_input.releases() {
            self.handle(event);
        }
        self.send_input(self.step + 1);
    }

    fn ping_if_due(&mut self) {
        let time = self.now();
        if time - self.pinged_at >= PING_SECONDS {
            self.pinged_at = time;
            self.send(ToHost::Ping { time, delay_milliseconds: (self.round_trip() * 1000.0).round() as u64 });
        }
    }

    /// Takes a message from the host.
    pub fn receive(&mut self, bytes: &[u8]) {
        match ToGuest::decode(bytes) {
            Some(ToGuest::Run(run)) if self.run != Some(run) => self.begin_run(run),
            Some(ToGuest::Files { offset, bytes }) => self.add_files(offset, bytes),
            Some(ToGuest::Timeline { offset, state, bytes }) => self.add_timeline(offset, state, bytes),
            Some(ToGuest::Pong { time }) => {
                self.round_trips.push_front(self.now() - time);
                self.round_trips.truncate(ROUND_TRIP_SAMPLES);
            }
            Some(ToGuest::Goodbye(reason)) => self.goodbye = Some(reason),
            Some(ToGuest::Run(_)) | None => {}
        }
        self.ping_if_due();
    }

    fn begin_run(&mut self, run: u64) {
        self.run = Some(run);
        self.launch.files = self.packed.fresh(&FileContents::new());
        self.files.clear();
        self.read_file_bytes = 0;
        self.cut_timeline(0);
    }

    /// After a reconnection, the host sends what the guest has already.
    fn add_files(&mut self, offset: u64, bytes: &[u8]) {
        let known = (self.files.len() as u64).checked_sub(offset);
        self.files.extend(known.and_then(|known| bytes.get(known as usize..)).unwrap_or_default());
        let mut reader = Reader(&self.files[self.read_file_bytes..]);
        while let Some((name, contents)) = reader.text().zip(reader.compressed()) {
            self.launch.files.preset(&name, contents.map(Into::into));
            self.read_file_bytes = self.files.len() - reader.0.len();
            if let Some(follower) = &mut self.follower {
                follower.forget_predictions();
            }
        }
    }

    fn add_timeline(&mut self, offset: u64, state: HostState, bytes: &[u8]) {
        let Some(known) = usize::try_from(offset).ok().and_then(|offset| self.timeline.get(offset..)) else { return };
        let same = common_prefix_length(known, bytes);
        if same < bytes.len() {
            self.cut_timeline(offset as usize + same);
            self.timeline.extend(&bytes[same..]);
        }
        self.cut_timeline(state.timeline_bytes.try_into().unwrap_or(usize::MAX));
        self.host = state;
        if offset + bytes.len() as u64 == state.timeline_bytes {
            let newly_taken = state.inputs_taken.saturating_sub(self.inputs_taken);
            self.pending.drain(..self.pending.len().min(newly_taken as usize));
            self.inputs_taken = state.inputs_taken;
        }
    }

    fn cut_timeline(&mut self, length: usize) {
        if length >= self.timeline.len() {
            return;
        }
        self.timeline.truncate(length);
        self.step = 0;
        for (step, _) in &mut self.pending {
            *step = 0;
        }
        match (&mut self.follower, EntryReader::new(&self.timeline)) {
            (Some(follower), Ok((_, reader))) => follower.cut(&self.timeline, reader),
            _ => {
                self.follower = None;
                self.rejoins = 0;
            }
        }
    }

    /// Lets that many frames' time pass. Returns whether the game has a picture to show.
    pub fn update(&mut self, frames: u32) -> bool {
        self.ping_if_due();
        let machine = self.launch.settings.machine;
        let steps_behind = self.host.steps.saturating_sub(self.follower().map_or(0, Follower::confirmed_steps));
        let deadline = self.now() + if steps_behind > JOINING_STEPS { JOINING_UPDATE_SECONDS } else { UPDATE_SECONDS };
        let has_time = || machine.clock() < deadline;
        let Some(mut follower) = self.follower.take().or_else(|| self.start_follower()) else { return false };
        follower.read_entries(&self.timeline);
        if self.host.speed == 0.0 {
            follower.forget_predictions();
        }
        if self.rejoins <= MAX_REJOINS
            && let Err(Desync(step)) = follower.catch_up(&has_time)
        {
            self.rejoin(&mut follower, step);
        }
        if follower.is_caught_up() && self.has_whole_timeline() {
            self.run_ahead(&mut follower, frames, &has_time);
        }
        self.follower.insert(follower).is_showable()
    }

    fn start_follower(&mut self) -> Option<Follower> {
        let (seeds, reader) = EntryReader::new(&self.timeline).ok()?;
        let follower = Follower::start(Launch { seeds, ..self.launch.clone() }, reader);
        follower.inspect_err(|fault| self.goodbye = Some(fault.to_string())).ok()
    }

    fn rejoin(&mut self, follower: &mut Follower, step: u64) {
        self.rejoins += 1;
        let fault = follower.game().fault().map(|fault| format!(" ({fault})")).unwrap_or_default();
        let outcome = match self.rejoins {
            ..MAX_REJOINS => "so it is joining again.",
            MAX_REJOINS => "again. It plays on, but you may not see what the host sees. Does it read carom.clock()?",
            _ => "and cannot follow it until the host restarts.",
        };
        self.notice = Some(format!("This copy of the game differs from the host's at frame {step}{fault}, {outcome}"));
        follower.checks_pictures = self.rejoins < MAX_REJOINS;
        follower.start_over();
    }

    /// Sends the input, and predicts the frames up to the one that is to be shown.
    fn run_ahead(&mut self, follower: &mut Follower, frames: u32, has_time: &dyn Fn() -> bool) {
        let confirmed = follower.confirmed_steps();
        self.step = self.step.max(confirmed);
        if self.host.speed == 0.0 || self.seat() == Seat::Watch {
            self.step = confirmed;
            return self.send_input(confirmed + 1);
        }
        let rate = follower.game().config().rate;
        let next = self.next_step(confirmed, frames, rate);
        if next > self.step {
            self.send_input(self.step + 1);
            self.step = next;
        }
        while follower.game().steps() < self.step && follower.can_predict() {
            let step = follower.game().steps() + 1;
            let is_last = step == self.step || !has_time();
            follower.predict(self.input_for(step, step == confirmed + 1), is_last);
            if is_last {
                break;
            }
        }
    }

    /// The step to show next. The guest keeps a round trip ahead of the last frame that it has from the host, by adding
    /// or dropping a step now and then.
    fn next_step(&mut self, confirmed: u64, frames: u32, rate: f64) -> u64 {
        let max_lead = (MAX_LEAD_SECONDS * rate).ceil();
        let wanted_lead = (self.round_trip() * rate * self.host.speed + 2.0).min(max_lead);
        self.owed_steps += f64::from(frames) * self.host.speed;
        let lead = (self.step - confirmed) as f64;
        let drift = wanted_lead - (lead + self.owed_steps);
        self.drift_steps += (drift - self.drift_steps) * DRIFT_SMOOTHING;
        if drift > MAX_DRIFT_STEPS {
            self.owed_steps += drift;
            self.drift_steps = 0.0;
        } else if self.drift_steps > 1.0 || self.drift_steps < -1.5 && self.unsent.events.is_empty() {
            self.owed_steps += self.drift_steps.signum();
            self.drift_steps -= self.drift_steps.signum();
        }
        let steps = self.owed_steps.floor().max(0.0);
        self.owed_steps -= steps;
        self.step + steps.min(max_lead - lead).max(0.0) as u64
    }

    fn send_input(&mut self, step: u64) {
        let events: Vec<Event> = self.unsent.events.drain(..self.unsent.events.len().min(MAX_EVENTS)).collect();
        if !events.is_empty() {
            self.pending.push_back((step, events.clone()));
            self.send(ToHost::Input { step, events });
        }
    }

    /// Inputs that were too late for their own step count in the first that the host has yet to play.
    fn input_for(&self, step: u64, is_first: bool) -> Input {
        let mut input = Input::default();
        for (_, events) in self.pending.iter().filter(|(stamp, _)| *stamp == step || is_first && *stamp < step) {
            for &event in events {
                input.add(event);
            }
        }
        input
    }
}
