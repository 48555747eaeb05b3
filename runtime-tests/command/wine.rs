//! The Windows build in a real window, under Wine. `.ci/windows` builds it, makes the prefix, and runs these.

use std::{path::PathBuf, process::Command};

use crate::{
    sound::{HUM, start_server, wait_for_sound},
    support::{CAROM, Folder, Ran, in_repository, wait_until},
    window::{Desktop, ERROR_PANEL},
};

const PLAYED: &str = "carom.config { width = 100, height = 50, title = 'Played' }
require 'mathematics'
local think, show, x, step = update, require 'show', 0, 1
local tally = draw
function update()
  think()
  show(input.mouse().x)
  for key in ('w left_alt right_ctrl numpad_7 delete mouse_left mouse_middle'):gmatch '%S+' do
    if input.pressed(key) then print(key, key == 'mouse_left' and input.mouse() or '') end
  end
  if input.text() ~= '' then print('typed', input.text()) end
  if input.wheel() ~= 0 then print('wheel', input.wheel()) end
  if input.pressed 'right' then x = x + step carom.save('x', x) print('x', x) end
  assert(not input.pressed 'up', 'no flying')
end
function init() print('saved', carom.load('x', 0)) end
function reloaded() print 'reloaded' end
function draw() gfx.clear 'navy' tally() gfx.rect(x, 20, 1, 1) end";

fn carom_exe() -> PathBuf {
    in_repository("target/x86_64-pc-windows-gnu/release/carom.exe")
}

/// Wine keeps to the first display that it saw, so each test waits for the last one's Wine to end.
fn with_game(source: &str) -> Desktop {
    assert!(Command::new("wineserver").arg("--wait").status().unwrap().success());
    let desktop = Desktop::start(&[("g/main.id", "id"), ("g/main.lua", source)]).unwrap();
    for file in ["show.lua", "mathematics.lua"] {
        desktop.folder.copy(&format!("runtime-tests/fixtures/everywhere/{file}"), &format!("g/{file}"));
    }
    std::fs::copy(carom_exe(), desktop.folder.path("carom.exe")).unwrap();
    desktop
}

fn run(folder: &Folder, program: &str, arguments: &str) -> Ran {
    folder.command(program, arguments).output().unwrap().into()
}

#[test]
#[ignore = "needs .ci/windows"]
fn a_game_is_played_and_edited_and_its_recording_replays_on_linux() {
    let mut desktop = with_game(PLAYED);
    desktop.launch("wine", "carom.exe g --scale 4 --record play.rec --save-dir saves");
    wait_until("the picture", || desktop.white_run(81) == (Some(0), 4));
    desktop.xdotool("key --delay 100 w alt+e 105 79 Delete Right mousemove 42 82 click --delay 0 1 sleep 0.1 click 2");
    desktop.xdotool("sleep 0.1 click 5 mousemove 600 390");
    desktop.wait_for("out", "wheel");
    let heard = "saved 0 w typed w left_alt right_ctrl numpad_7 delete x 1 mouse_left (10, 20) mouse_middle wheel -1";
    assert_eq!(desktop.folder.text("out").split_whitespace().collect::<Vec<_>>().join(" "), heard);

    desktop.folder.edit("g/main.lua", "0, 1\n", "0, 10\n");
    desktop.wait_for("out", "reloaded");
    desktop.xdotool("key Right");
    wait_until("the new step", || desktop.white_run(81) == (Some(44), 4));
    desktop.xdotool("key F11");
    wait_until("the whole screen", || desktop.white_run(25 + 7 * 20) == (Some(77), 7));
    desktop.xdotool("key F11");
    wait_until("the window again", || desktop.white_run(81) == (Some(44), 4));
    desktop.xdotool("key alt+F4");
    assert_eq!((desktop.wait_for_exit(), desktop.folder.text("err").as_str()), (Some(0), ""));

    let folder = &desktop.folder;
    assert_eq!(run(folder, "wine", "carom.exe g --headless --frames 1 --save-dir saves").succeeds(), "saved\t11\n");
    let replay = folder.carom("g --headless --replay play.rec --verify").ends_with(0, "holds code");
    assert_eq!(replay.out, folder.text("out"));
    // For `.ci/arm`.
    let kept = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("played-on-windows");
    std::fs::create_dir_all(&kept).unwrap();
    for file in ["g/main.lua", "g/show.lua", "g/mathematics.lua", "play.rec"] {
        std::fs::write(kept.join(file.trim_start_matches("g/")), folder.read(file)).unwrap();
    }
}

#[test]
#[ignore = "needs .ci/windows"]
fn each_system_packs_for_the_other_and_a_signed_game_still_runs() {
    let mut desktop = with_game(PLAYED);
    let folder = &desktop.folder;
    std::fs::copy(CAROM, folder.path("carom")).unwrap();
    run(folder, "wine", "carom.exe pack g --runtime carom -o linux").succeeds();
    run(folder, "chmod", "+x linux").succeeds();
    assert_eq!(run(folder, "./linux", "--headless --frames 9").succeeds(), "saved\t0\n");

    run(folder, "openssl", "req -x509 -newkey rsa:2048 -nodes -subj /CN=Test -keyout key -out cert").ends_with(0, "");
    let sign = |from, to| run(folder, "osslsigncode", &format!("sign -certs cert -key key -in {from} -out {to}"));
    sign("carom.exe", "runtime.exe").succeeds();
    folder.carom("pack g --runtime runtime.exe -o play").succeeds();
    sign("play.exe", "signed.exe").succeeds();
    assert!(run(folder, "x86_64-w64-mingw32-objdump", "-p signed.exe").succeeds().contains("(Windows GUI)"));
    assert_eq!(run(folder, "wine", "signed.exe --headless --frames 9").succeeds(), "saved\t0\n");
    run(folder, "x86_64-w64-mingw32-strip", "play.exe").succeeds();
    run(folder, "wine", "play.exe --headless").ends_with(2, "this game's data is gone");

    run(folder, "wineserver", "--wait").succeeds();
    desktop.launch("wine", "signed.exe --scale 4 --save-dir saves");
    wait_until("the error", || (desktop.xdotool("key Up"), desktop.row(150)[395] == ERROR_PANEL).1);
    desktop.wait_for("err", "To see it again: ");
}

#[test]
#[ignore = "needs .ci/windows"]
fn sound_is_heard() {
    let mut desktop = with_game(HUM);
    let _server = start_server(&desktop);
    desktop.launch("wine", "carom.exe g");
    wait_for_sound(&desktop);
    desktop.xdotool("key q");
    assert_eq!(desktop.wait_for_exit(), Some(0));
}
