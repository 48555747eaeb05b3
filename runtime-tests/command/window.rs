//! The real window, under Xvfb, driven by xdotool.

use std::{
    fs::File,
    io::{BufRead, BufReader, Write},
    path::Path,
    process::{Command, Stdio},
};

use crate::support::{CAROM, Folder, Process, wait_until};

const WIDTH: usize = 700;
const HEIGHT: usize = 400;
pub const ERROR_PANEL: u32 = 0x1c_1020;

pub struct Desktop {
    game: Option<Process>,
    _server: Process,
    display: String,
    pub folder: Folder,
}

impl Desktop {
    pub fn start(files: &[(&str, &str)]) -> Option<Desktop> {
        let folder = Folder::with(files);
        let mut server = folder
            .command("Xvfb", &format!("-displayfd 1 -nolisten tcp -noreset -fbdir . -screen 0 {WIDTH}x{HEIGHT}x24"));
        let has_tools =
            ["xdotool", "setxkbmap", "xprop"].iter().all(|tool| Command::new(tool).arg("-version").output().is_ok());
        let Some(mut server) =
            has_tools.then(|| server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().ok()).flatten()
        else {
            assert!(std::env::var_os("CAROM_NEEDS_WINDOW").is_none(), "Xvfb, xdotool, setxkbmap or xprop is missing");
            // Not `eprintln`, which the test harness would hide.
            _ = writeln!(
                std::io::stderr(),
                "skipped a test of the window: it needs Xvfb, xdotool, setxkbmap and xprop"
            );
            return None;
        };
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Some(Desktop { game: None, _server: Process(server), display: format!(":{number}"), folder })
    }

    pub fn launch(&mut self, program: impl AsRef<Path>, arguments: &str) {
        let [out, err] = ["out", "err"].map(|name| File::create(self.folder.path(name)).unwrap());
        let mut command = self.folder.command(program, arguments);
        command.env("DISPLAY", &self.display).env("XMODIFIERS", "@im=absent");
        command.env("PULSE_SERVER", self.folder.path("sound.socket"));
        self.game = Some(Process(command.stdin(Stdio::piped()).stdout(out).stderr(err).spawn().unwrap()));
        self.xdotool("search --sync --onlyvisible --name . windowmove --sync 0 0 windowfocus --sync");
    }

    /// Writes a line to the game's standard input.
    pub fn tell(&mut self, line: &str) {
        self.write_input(&format!("{line}\n"));
    }

    pub fn write_input(&mut self, text: &str) {
        self.game.as_mut().unwrap().0.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// Where the window has this colour.
    pub fn points_of(&self, color: u32) -> Vec<[usize; 2]> {
        let file = self.folder.read("Xvfb_screen0");
        let pixels = file[file.len() - 4 * WIDTH * HEIGHT..].chunks(4).enumerate();
        pixels
            .filter(|(_, pixel)| pixel[..3] == color.to_le_bytes()[..3])
            .map(|(at, _)| [at % WIDTH, at / WIDTH])
            .collect()
    }

    /// Keys need a call with no `search`: after one they are aimed at its window, and fail if they close it.
    #[track_caller]
    pub fn xdotool(&self, arguments: &str) {
        let output = self.folder.command("xdotool", arguments).env("DISPLAY", &self.display).output().unwrap();
        let [complaint, log] = [String::from_utf8_lossy(&output.stderr), self.folder.text("err").into()];
        assert!(output.status.success(), "xdotool {arguments}: {complaint}\nThe game said: {log}");
    }

    /// Reads or sets a property of the window called `game`, as a window manager would.
    fn xprop(&self, arguments: &str) -> String {
        let mut command = self.folder.command("xprop", &format!("-name game {arguments}"));
        String::from_utf8(command.env("DISPLAY", &self.display).output().unwrap().stdout).unwrap()
    }

    /// Xvfb keeps its screen in a file, which ends with the pixels.
    pub fn row(&self, y: usize) -> Vec<u32> {
        let file = self.folder.read("Xvfb_screen0");
        let row = &file[file.len() - 4 * WIDTH * (HEIGHT - y)..][..4 * WIDTH];
        row.chunks(4).map(|pixel| u32::from_le_bytes([pixel[0], pixel[1], pixel[2], 0])).collect()
    }

    /// Where the white pixels of a row start, and how many there are.
    pub fn white_run(&self, y: usize) -> (Option<usize>, usize) {
        let row = self.row(y);
        (row.iter().position(|&pixel| pixel == 0xff_ffff), row.iter().filter(|&&pixel| pixel == 0xff_ffff).count())
    }

    #[track_caller]
    pub fn wait_for(&self, log: &str, text: &str) {
        wait_until(text, || self.folder.text(log).contains(text));
    }

    pub fn last_line(&self) -> String {
        self.folder.text("out").lines().last().unwrap_or_default().into()
    }

    pub fn wait_for_exit(&mut self) -> Option<i32> {
        let game = &mut self.game.as_mut().unwrap().0;
        wait_until("the exit", || game.try_wait().unwrap().is_some());
        game.wait().unwrap().code()
    }

    /// A key that F10 follows has been taken once the recording is there.
    fn settle(&self, count: usize) {
        self.xdotool("key F10");
        wait_until("F10", || self.folder.text("err").matches(".rec\n").count() == count);
    }
}

#[test]
fn breakout_is_played_edited_in_mid_flight_broken_and_mended() {
    let Some(mut desktop) = Desktop::start(&[]) else { return };
    desktop.folder.copy("scripts/breakout.lua", "game.lua");
    let report = "local function report() print(ball.x, ball.y, ball.vy, score, #bricks) end reloaded = report\nfunction draw() report()";
    desktop.folder.edit("game.lua", "function draw()", report);
    desktop.launch(CAROM, "game.lua --seed 1");
    desktop.xdotool("mousemove 400 100");
    wait_until("the paddle under the mouse", || desktop.white_run(340) == (Some(360), 80));
    desktop.xdotool("keydown Left");
    wait_until("the paddle at the wall", || desktop.white_run(340) == (Some(4), 80));
    desktop.xdotool("keyup Left key space");
    desktop.wait_for("out", "\t10\t59\n");
    desktop.xdotool("key F6");
    desktop.settle(1);

    let before = desktop.last_line();
    let lines = desktop.folder.text("out").lines().count();
    desktop.folder.edit("game.lua", "w = 40, h = 4", "w = 100, h = 4");
    wait_until("the reload", || desktop.folder.text("out").lines().count() > lines);
    assert_eq!(desktop.last_line(), before);
    wait_until("a wider paddle, while still paused", || desktop.row(341)[200] == 0xff_ffff);

    desktop.folder.edit("game.lua", "function init()", "function init(");
    wait_until("the error", || desktop.row(358)[630] == ERROR_PANEL);
    desktop.folder.edit("game.lua", "function init(", "function init() ");
    wait_until("the error to go", || desktop.row(358)[630] != ERROR_PANEL);
    assert_eq!(desktop.folder.text("err").lines().count(), 2, "{}", desktop.folder.text("err"));
}

const WALKER: &str = "carom.config { width = 100, height = 50 } local x, step = 0, 1 local lib = require 'lib'
function update()
  if input.pressed 'right' then x = x + step print('x', x) end
  if input.pressed 'mouse_left' then print(input.mouse()) end
  if input.released 'a' then print 'released' end
  if input.pressed 'q' then print('last', x) carom.quit() end
  lib()
end
function draw() gfx.clear 'navy' gfx.rect(x, 20, 1, 1) end";

fn walker(flags: &str) -> Option<Desktop> {
    let mut desktop = Desktop::start(&[("game.lua", WALKER), ("lib.lua", "return function() end")])?;
    desktop.launch(CAROM, &format!("game.lua --scale 4 {flags}"));
    desktop.xdotool("key --delay 80 Right Right");
    desktop.wait_for("out", "x\t2");
    Some(desktop)
}

#[test]
fn the_picture_and_the_mouse_follow_a_resize_and_losing_focus_releases_keys() {
    let Some(desktop) = walker("") else { return };
    desktop.xdotool("search --name game windowsize --sync 640 400");
    wait_until("a letterbox", || desktop.white_run(50 + 6 * 20) == (Some(20 + 6 * 2), 6));
    desktop.xdotool("mousemove 85 70 mousedown 1 sleep 0.1 mouseup 1 keydown a sleep 0.1");
    desktop.wait_for("out", "(10, 3)");
    desktop.xdotool("search --maxdepth 0 --name .* windowfocus");
    desktop.wait_for("out", "released");
}

#[test]
fn an_error_leaves_a_recording_and_a_save_ends_even_an_endless_loop() {
    let Some(mut desktop) = walker("--max-seconds 600 --record all.rec") else { return };
    desktop.folder.write("lib.lua", "return function() assert(not input.pressed 'up', 'no flying') end");
    wait_until("the error", || (desktop.xdotool("key Up"), desktop.row(2)[390] == ERROR_PANEL).1);
    desktop.wait_for("err", ".rec\n");
    let command = desktop.folder.text("err").split_once("carom game.lua").unwrap().1.to_owned();
    assert!(
        desktop
            .folder
            .carom(&format!("game.lua --headless {command}"))
            .ends_with(1, "lib.lua:1: no flying")
            .out
            .contains("x\t2")
    );

    desktop.folder.write("lib.lua", "return function() print 'looping' while true do end end");
    desktop.wait_for("out", "looping");
    desktop.folder.write("lib.lua", "return function() end");
    wait_until("the game to go on", || {
        desktop.folder.text("err").contains("interrupted") && desktop.row(150)[390] == 0x80
    });
    desktop.xdotool("key Right sleep 0.1 key q");
    assert_eq!((desktop.wait_for_exit(), desktop.last_line().as_str()), (Some(0), "last\t3"));
}

#[test]
fn a_save_can_replay_the_inputs_or_restart() {
    for (mode, place) in [("replay", 20), ("restart", 0)] {
        let Some(mut desktop) = walker(&format!("--on-save {mode} --record all.rec")) else { return };
        desktop.folder.edit("game.lua", "0, 1", "0, 10");
        wait_until(mode, || desktop.white_run(81) == (Some(4 * place), 4));
        desktop.xdotool("key q");
        assert_eq!(
            (desktop.wait_for_exit(), desktop.folder.text("out")),
            (Some(0), format!("x\t1\nx\t2\nlast\t{place}\n"))
        );
        assert!(
            desktop
                .folder
                .carom("game.lua --headless --replay all.rec")
                .succeeds()
                .ends_with(&format!("last\t{place}\n"))
        );
    }
}

#[test]
fn rewinding_goes_back_and_overlays_stay_out_of_screenshots() {
    let Some(mut desktop) = walker("") else { return };
    desktop.xdotool("key F1 F2 keydown F7");
    wait_until("the past", || desktop.white_run(81) == (Some(0), 4));
    desktop.xdotool("keyup F7 sleep 0.2 key F12 shift+F12 q");
    assert_eq!((desktop.wait_for_exit(), desktop.last_line().as_str()), (Some(0), "last\t0"));
    let picture = image::load_from_memory(&desktop.folder.read("game-1.png")).unwrap().to_rgb8();
    assert_eq!(picture.pixels().filter(|pixel| pixel.0 != [0, 0, 128]).count(), 1);
    assert_eq!(image::load_from_memory(&desktop.folder.read("game-1.gif")).unwrap().width(), 100);
}

#[test]
fn a_packed_game_has_no_function_keys() {
    let Some(mut desktop) = Desktop::start(&[("g/main.lua", WALKER), ("g/lib.lua", "return function() end")]) else {
        return;
    };
    desktop.folder.carom("pack g -o play").ends_with(0, "main.id");
    desktop.launch(desktop.folder.path("play"), "");
    desktop.xdotool("key --delay 80 Right F5 F6 F12 q");
    assert_eq!((desktop.wait_for_exit(), desktop.last_line().as_str()), (Some(0), "last\t1"));
    assert_eq!(desktop.folder.text("err"), "");
}

const TYPIST: &str = "carom.config { width = 100, height = 50 } local keys, text = {}, ''
function update()
  for key in ('w a q 2 e left_bracket semicolon numpad_7'):gmatch '%S+' do
    if input.pressed(key) then keys[#keys + 1] = key end
  end
  text = text .. input.text()
  if input.pressed 'mouse_left' then print('click', input.mouse()) end
  if input.wheel() ~= 0 then print('wheel', input.wheel()) end
  if input.pressed 'escape' then print(table.concat(keys, ' '), text) carom.quit() end
end";

#[test]
fn keys_are_named_by_their_place_and_text_follows_the_layout() {
    // Key codes, for the places of W, A, 2, [, E, [ and Q. The French [ and the Greek ; are dead keys.
    let layouts = [
        ("us", "25 38 11 34 26 34 24", "w a 2 left_bracket e left_bracket q\twa2[e[q"),
        ("ru", "25 38 11 34 26 34 24", "w a 2 left_bracket e left_bracket q\tцф2хухй"),
        ("fr", "25 38 11 34 26 34 38", "w a 2 left_bracket e left_bracket a\tzqéêq"),
        ("gr", "25 47 38 79", "w semicolon a numpad_7\tςά"),
    ];
    for (layout, codes, expected) in layouts {
        let Some(mut desktop) = Desktop::start(&[("game.lua", TYPIST)]) else { return };
        desktop.launch(CAROM, "game.lua");
        // The first fake key brings its own device's layout with it.
        desktop.xdotool("key 50");
        assert!(
            desktop.folder.command("setxkbmap", layout).env("DISPLAY", &desktop.display).status().unwrap().success()
        );
        desktop.xdotool(&format!("key --delay 120 {codes} Escape"));
        assert_eq!((desktop.wait_for_exit(), desktop.last_line().as_str()), (Some(0), expected), "{layout}");
    }
}

#[test]
fn a_click_of_no_duration_counts_and_the_first_window_is_a_whole_multiple() {
    let Some(mut desktop) = Desktop::start(&[("game.lua", &format!("{TYPIST} function draw() gfx.clear 'white' end"))])
    else {
        return;
    };
    desktop.launch(CAROM, "game.lua");
    wait_until("the picture", || desktop.white_run(349) == (Some(0), 700));
    for count in 1..=5 {
        desktop.xdotool("mousemove 70 140 click --delay 0 1");
        wait_until("the click", || desktop.folder.text("out").matches("click\t(10, 20)").count() == count);
    }
    desktop.xdotool("click 5");
    desktop.wait_for("out", "wheel\t-1");
}

#[test]
fn a_game_has_its_icon_hides_the_pointer_and_hears_of_focus_fullscreen_and_its_end() {
    let source = "local icon = gfx.canvas(2, 2)
    carom.config { width = 100, height = 50, icon = icon } carom.on_quit(function() print 'goodbye' end)
    function update()
      local now = tostring(carom.focused()) .. ' ' .. tostring(carom.fullscreen())
      if now ~= before then before = now print(now) end
      if input.pressed 'h' then input.cursor(false) end
      if input.pressed 's' then input.cursor(true) end
      if input.pressed 'q' then carom.quit() end
    end
    function draw() gfx.clear 'navy' end";
    let Some(mut desktop) = Desktop::start(&[("game.lua", source)]) else { return };
    desktop.launch(CAROM, "game.lua --record all.rec");
    assert!(desktop.xprop("-f _NET_WM_ICON 32c -notype _NET_WM_ICON").starts_with("_NET_WM_ICON = 64, 64,"));
    let has_pointer = || (100..110).any(|y| desktop.row(y).iter().any(|&pixel| pixel != 0x80));
    // Xvfb draws no pointer until a window has chosen one.
    desktop.xdotool("mousemove 100 100 key h sleep 0.2 key s");
    wait_until("the pointer", has_pointer);
    desktop.xdotool("key h");
    wait_until("the pointer to go", || !has_pointer());

    desktop.xprop("-f _NET_WM_STATE 32a -set _NET_WM_STATE _NET_WM_STATE_FULLSCREEN");
    desktop.wait_for("out", "true true");
    desktop.xdotool("search --maxdepth 0 --name .* windowfocus");
    desktop.wait_for("out", "false true");
    desktop.xdotool("search --name game windowfocus --sync");
    desktop.xdotool("key q");
    assert_eq!((desktop.wait_for_exit(), desktop.last_line().as_str()), (Some(0), "goodbye"));
    assert_eq!(desktop.folder.carom("game.lua --headless --replay all.rec").succeeds(), desktop.folder.text("out"));
}

#[test]
fn a_rewind_takes_back_a_save_and_play_after_a_replay_is_saved() {
    let source = "function update()
        if input.pressed 'x' then carom.save('hero', nil) print 'gone' end
        if input.pressed 's' then carom.save('hero', 'after') print 'saved' end
        if input.pressed 'q' then carom.quit() end
      end
      function draw() gfx.clear(carom.frame() < 10 and 'white' or 'black') end";
    let files =
        [("game.lua", source), ("show.lua", "print(carom.load 'hero')"), ("set.lua", "carom.save('hero', 'old')")];
    let Some(mut desktop) = Desktop::start(&files) else { return };
    let saved = |desktop: &Desktop| desktop.folder.carom("show.lua --save-dir saves").succeeds();
    desktop.folder.carom("set.lua --save-dir saves").succeeds();
    desktop.launch(CAROM, "game.lua --save-dir saves");
    wait_until("frame 10", || desktop.white_run(200).1 == 0);
    desktop.settle(1);
    desktop.xdotool("sleep 0.3 key x");
    wait_until("the removal", || saved(&desktop) == "nil\n");
    desktop.xdotool("keydown F7");
    wait_until("the first frames", || desktop.white_run(200).1 > 600);
    desktop.xdotool("keyup F7 key F6 key q");
    assert_eq!((desktop.wait_for_exit(), saved(&desktop).as_str()), (Some(0), "old\n"));

    desktop.folder.carom("game.lua --headless --frames 2 --record short.rec").succeeds();
    desktop.launch(CAROM, "game.lua --save-dir saves --replay short.rec");
    wait_until("the player's save", || {
        desktop.xdotool("key s");
        saved(&desktop) == "after\n"
    });
    assert!(desktop.folder.path("saves/hero.before-replay-1").exists());
}
