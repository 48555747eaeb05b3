//! The tools in the real window.

use crate::{
    support::{CAROM, wait_until},
    window::Desktop,
};

const FUTURE: u32 = 0xff_4fd8;

/// What the console prints for a line.
fn ask(desktop: &mut Desktop, line: &str) -> String {
    let count = desktop.folder.text("out").lines().count();
    desktop.tell(line);
    wait_until(line, || desktop.folder.text("out").lines().count() > count);
    desktop.last_line()
}

#[test]
fn a_jump_is_rewound_the_hero_picked_and_a_drag_changes_its_path_and_the_file() {
    let Some(mut desktop) = Desktop::start(&[]) else { return };
    desktop.folder.copy("scripts/platformer", ".");
    // The game holds still until the jump, so that a rewind of any length has that ahead of it.
    desktop.folder.edit(
        "main.lua",
        "  move_lifts()\n",
        "  jumped_at = input.pressed 'jump' and carom.frame() or jumped_at\n",
    );
    let before = desktop.folder.text("main.lua").replace('\n', "\r\n");
    desktop.folder.write("main.lua", &before);
    desktop.launch(CAROM, "main.lua --console --scale 2 --record all.rec");
    wait_until("the hero to land", || ask(&mut desktop, "carom.frame() > 30") == "true");
    desktop.xdotool("keydown space sleep 0.5 keyup space");
    for _ in 0..100 {
        desktop.xdotool("keydown F7 sleep 0.2 keyup F7 sleep 0.1");
        if ask(&mut desktop, "jumped_at") == "nil" {
            break;
        }
    }
    let frame = ask(&mut desktop, "carom.frame()");

    let place = "local at = gfx.to_screen(collide.center(hero)) * 2 print(math.round(at.x), math.round(at.y))";
    let place = ask(&mut desktop, place);
    desktop.xdotool(&format!("key F2 mousemove {place} sleep 0.2 click 1"));
    let top = |desktop: &Desktop| desktop.points_of(FUTURE).first().map_or(usize::MAX, |[_, y]| *y);
    wait_until("the path", || top(&desktop) < 400);
    let first_top = top(&desktop);

    // Under the file's name are RUN_SPEED, ACCELERATION, GRAVITY and JUMP_SPEED.
    desktop.xdotool("key shift+F1 mousemove 540 71 sleep 0.2 mousedown 1 sleep 0.1 mousemove 590 71");
    wait_until("a higher path", || top(&desktop) + 20 < first_top);
    assert_eq!(desktop.folder.text("main.lua"), before);
    desktop.xdotool("mouseup 1");
    wait_until("the file", || desktop.folder.text("main.lua") == before.replace("800, 270, 360", "800, 338, 360"));
    assert_eq!(ask(&mut desktop, "JUMP_SPEED, carom.frame()"), format!("338\t{frame}"));

    desktop.xdotool("key Right");
    wait_until("the game to go on", || desktop.points_of(FUTURE).is_empty());
    desktop.tell("carom.quit()");
    assert_eq!((desktop.wait_for_exit(), desktop.folder.text("err").as_str()), (Some(0), ""));
    desktop.folder.carom("main.lua --headless --replay all.rec --verify").ends_with(0, "holds code");
}

#[test]
fn shift_f5_replays_once_and_a_watch_stays_out_of_the_game_s_pixels() {
    let source = "local n, step = 0, 1
        function update() n = n + (input.pressed 'a' and step or 0) carom.watch('n', n) end";
    let Some(mut desktop) = Desktop::start(&[("game.lua", source)]) else { return };
    desktop.launch(CAROM, "game.lua --console");
    desktop.xdotool("key --delay 80 a a");
    wait_until("the keys and the graph", || ask(&mut desktop, "n") == "2" && !desktop.points_of(0x5a_f78e).is_empty());
    assert_eq!(ask(&mut desktop, "gfx.get_pixel(5, 5) == gfx.get_pixel(300, 300)"), "true");
    desktop.folder.edit("game.lua", "0, 1", "0, 10");
    wait_until("the reload", || ask(&mut desktop, "n, step") == "2\t10");
    desktop.xdotool("key shift+F5");
    wait_until("the replay", || ask(&mut desktop, "n") == "20");
}

#[test]
fn a_game_that_prints_goes_on_after_escape_at_the_prompt() {
    let source = "function update() print('frame', carom.frame()) if input.pressed 'q' then carom.quit() end end";
    let play = format!("#!/bin/sh\nTERM=xterm exec '{CAROM}' game.lua");
    let Some(mut desktop) = Desktop::start(&[("game.lua", source), ("play", &play)]) else { return };
    assert!(desktop.folder.command("chmod", "+x play").status().unwrap().success());
    // `script` gives the game a terminal.
    desktop.launch("script", "--quiet --flush --return --command ./play /dev/null");
    desktop.wait_for("out", "> ");
    desktop.write_input("\x1b");
    let frames = |desktop: &Desktop| desktop.folder.text("out").matches("frame").count();
    let before = frames(&desktop);
    wait_until("more frames", || frames(&desktop) > before + 60);
    desktop.xdotool("key q");
    assert_eq!(desktop.wait_for_exit(), Some(0));
}
