//! A player on a machine with no disk, whose clock moves only when it is told to.

use std::{
    ffi::OsString,
    io,
    path::{Path, PathBuf},
    sync::{Mutex, Weak},
};

use super::*;
use crate::{
    core::{
        machine::{Machine, Stream, Supervised},
        storage::Permissions,
        util::limits::Limits,
    },
    runtime::Launch,
    script::Purpose,
};

const COUNTER: &str = "local n, step = 0, 1 function update() n = n + step end function draw() gfx.clear(n) end";

#[derive(Default)]
pub struct FakeMachine(Mutex<f64>);

impl FakeMachine {
    pub fn wait(&self, seconds: f64) {
        *self.0.lock().unwrap() += seconds;
    }
}

impl Machine for FakeMachine {
    fn clock(&self) -> f64 {
        *self.0.lock().unwrap()
    }
    fn supervise(&self, _: Weak<dyn Supervised>) {}
    fn write(&self, _: Stream, _: &[u8]) {}
    fn flush(&self) {}
    fn read_file(&self, _: &Path, _: &Limits) -> io::Result<Vec<u8>> {
        Err(io::ErrorKind::NotFound.into())
    }
    fn write_file(&self, _: &Path, _: &[u8]) -> io::Result<()> {
        Err(io::ErrorKind::Unsupported.into())
    }
    fn remove_file(&self, _: &Path) {}
    fn list_folder(&self, _: &Path) -> Option<Vec<OsString>> {
        None
    }
    fn real_path(&self, _: &Path) -> Option<PathBuf> {
        None
    }
}

/// A front end with no window and no sound.
pub struct NoFrontEnd;

impl FrontEnd for NoFrontEnd {
    fn after_step(&mut self, _: &Game) -> FrontEndResult {
        Ok(())
    }
    fn after_new_timeline(&mut self, _: &Game) -> FrontEndResult {
        Ok(())
    }
    fn after_error(&mut self, _: &Game) -> Option<String> {
        Some("It is in a.rec".into())
    }
    fn silence(&mut self) {}
    fn progress(&mut self, _: View) -> Box<dyn FnMut(u64, u64) -> bool> {
        Box::new(|_, _| true)
    }
}

struct Rig(Player, &'static FakeMachine);

impl Rig {
    /// Has played ten frames.
    fn new(reload_mode: ReloadMode) -> Rig {
        let machine = Box::leak(Box::<FakeMachine>::default());
        let mut launch =
            Launch::of_source(machine, COUNTER.as_bytes(), Path::new("."), Limits::default(), &Permissions::default());
        launch.settings.purpose = Purpose::Develop;
        let options = Options { frames: None, scale: None, reload_mode };
        let mut rig = Rig(Player::new(Game::start(launch).unwrap(), options), machine);
        rig.0.handle(Command::Begin, &mut NoFrontEnd);
        rig.wait(0.5);
        assert_eq!(rig.play(9), 10);
        rig
    }

    /// Moves the clock on by that many frames at once, and returns the counter that is then shown.
    fn wait(&mut self, frames: f64) -> u32 {
        self.1.wait(frames / 60.0);
        self.0.advance(&mut NoFrontEnd);
        self.0.view().picture.pixels[0] & 0xff_ffff
    }

    fn play(&mut self, frames: usize) -> u32 {
        (0..frames).fold(0, |_, _| self.wait(1.0))
    }

    fn press(&mut self, tool: Tool) -> &mut Rig {
        self.0.handle(Command::Tool(tool), &mut NoFrontEnd);
        self
    }

    fn edit(&mut self, from: &str, to: &str) -> &mut Rig {
        let text = COUNTER.replace(from, to);
        let changes = [(self.0.game.settings().main.clone(), Some(text.as_bytes().into()))];
        self.0.handle(Command::Edited(changes.into()), &mut NoFrontEnd);
        self
    }
}

#[test]
fn it_catches_up_by_four_frames_and_gives_up_on_the_rest() {
    let mut rig = Rig::new(ReloadMode::Patch);
    assert_eq!([rig.wait(3.0), rig.wait(600.0)], [13, 17]);
    assert_eq!([rig.wait(0.5), rig.wait(0.0)], [19, 19]);
}

#[test]
fn it_pauses_steps_and_slows_down() {
    let mut rig = Rig::new(ReloadMode::Patch);
    assert_eq!(rig.press(Tool::Pause).play(5), 10);
    assert_eq!(rig.press(Tool::Step).play(5), 11);
    assert_eq!(rig.press(Tool::Pause).press(Tool::SlowMotion).play(8), 13);
}

#[test]
fn a_rewind_goes_back_a_frame_at_a_time_and_waits_there_on_the_latest_code() {
    let mut rig = Rig::new(ReloadMode::Patch);
    assert_eq!(rig.edit("0, 1", "0, 100").press(Tool::Rewind { is_held: true }).play(4), 6);
    assert_eq!(rig.press(Tool::Rewind { is_held: false }).play(3), 6);
    assert_eq!(rig.press(Tool::Pause).play(1), 106);
}

#[test]
fn a_game_key_goes_on_after_a_rewind_but_shift_and_clicks_do_not() {
    let mut rig = Rig::new(ReloadMode::Patch);
    rig.press(Tool::Rewind { is_held: true }).play(4);
    rig.press(Tool::Rewind { is_held: false });
    for (key, counter) in [("left_shift", 6), ("mouse_left", 6), ("space", 7)] {
        rig.0
            .handle(Command::Event(Event::Button(crate::core::input::names::key(key).unwrap(), true)), &mut NoFrontEnd);
        assert_eq!(rig.play(1), counter, "{key}");
    }
}

#[test]
fn shift_f5_replays_once_on_the_code_that_was_patched_in() {
    let mut rig = Rig::new(ReloadMode::Patch);
    assert_eq!(rig.edit("0, 1", "0, 3").press(Tool::Replay).play(1), 33);
    assert_eq!(rig.edit("0, 1", "0, 5").play(1), 38);
}

#[test]
fn an_edit_patches_restarts_or_replays_and_a_broken_one_changes_nothing() {
    for (mode, counter) in [(ReloadMode::Patch, 14), (ReloadMode::Restart, 3), (ReloadMode::Replay, 36)] {
        let mut rig = Rig::new(mode);
        assert_eq!(rig.edit("end", "").play(1), 11);
        assert_eq!(rig.0.view().error.and_then(|error| Some(error.line?.0)), Some(1));
        assert_eq!(rig.edit("0, 1", "0, 3").play(1), counter);
        assert!(rig.0.view().error.is_none());
    }
}

#[test]
fn a_packed_game_s_error_screen_names_its_recording() {
    let machine = Box::leak(Box::<FakeMachine>::default());
    let launch = Launch::of_source(
        machine,
        b"function update() error 'oops' end",
        Path::new("."),
        Limits::default(),
        &Permissions::default(),
    );
    let options = Options { frames: None, scale: None, reload_mode: ReloadMode::Patch };
    let mut rig = Rig(Player::new(Game::start(launch).unwrap(), options), machine);
    rig.0.handle(Command::Begin, &mut NoFrontEnd);
    rig.play(1);
    assert_eq!(rig.0.view().error.unwrap().hint, "The game has stopped. It is in a.rec");
}

#[test]
fn a_tap_before_the_first_frame_counts() {
    let machine = Box::leak(Box::<FakeMachine>::default());
    let source = b"function draw() gfx.clear(input.pressed 'a' and 7 or 0) end";
    let game =
        Game::start(Launch::of_source(machine, source, Path::new("."), Limits::default(), &Permissions::default()))
            .unwrap();
    let options = Options { frames: None, scale: None, reload_mode: ReloadMode::Patch };
    let mut rig = Rig(Player::new(game, options), machine);
    for command in [Command::Begin, Command::Event(Event::Button(0, true)), Command::Event(Event::Button(0, false))] {
        rig.0.handle(command, &mut NoFrontEnd);
    }
    assert_eq!(rig.wait(0.0), 7);
}
