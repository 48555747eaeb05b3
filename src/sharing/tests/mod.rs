//! Shared play, on a simulated network.

mod limits;
mod network;

use std::collections::BTreeSet;

use network::{Network, files};

use super::seat::Seat;
use crate::{
    core::{audio::Mixer, math::rng::Generator},
    runtime::player::Tool,
};

/// Each frame's number depends on all the input and all the edits before it.
const GAME: &str = r#"
carom.config { width = 16, height = 16 }
local hash, best = rng.int(1, 1000), carom.load("best", 0)
local function mix(number) hash = (hash * 31 + number) % 16777213 end
carom.run(function() while true do carom.wait(0.1) mix(7) end end)
function update()
  for pad = 1, 4 do
    mix(input.direction(pad).x * 2 + (input.down("pad" .. pad .. "_a") and 5 or 2) + (input.connected(pad) and 1 or 0))
  end
  mix(input.pressed "space" and rng.int(1, 9) or best)
  mix(1000)
  if carom.frame() % 50 == 0 then carom.save("best", hash % 10) best = carom.load "best" end
  print(carom.frame(), hash)
end
function draw() gfx.clear(hash) end
"#;

/// The colour is the number of frames for which pad 1's button has been held.
const COUNTER: &str = r#"
carom.config { width = 4, height = 4 }
local count = 0
function update() if input.down "pad1_a" then count = count + 1 end end
function draw() gfx.clear(count) end
"#;

fn shown(network: &Network, index: usize) -> u32 {
    network.peers[index].guest.game().unwrap().with_screen(|screen| screen.pixels[0] & 0xff_ffff)
}

fn shown_by_host(network: &Network) -> u32 {
    network.player.game().with_screen(|screen| screen.pixels[0] & 0xff_ffff)
}

fn below(network: &mut Network, count: usize) -> usize {
    (network.rng.float() * count as f64) as usize
}

fn disturb_host(network: &mut Network, replays: bool) {
    match below(network, 400) {
        0..4 => {
            let text = GAME.replace("mix(1000)", &format!("mix({})", below(network, 100)));
            network.edit("main.lua", &text.replace("mix(7)", &format!("mix({})", network.frame)));
        }
        4 => network.edit("main.lua", "function update("),
        5 => network.edit("main.lua", &GAME.replace("mix(1000)", "mix(nil)")),
        6 => network.press(Tool::Restart),
        7 if replays => network.press(Tool::Replay),
        8 | 9 => {
            network.press(Tool::Rewind { is_held: true });
            let frames = below(network, 30) as u64;
            network.play(frames);
            network.press(Tool::Rewind { is_held: false });
        }
        10 => network.press(Tool::Pause),
        11..40 if network.player.speed() == 0.0 => network.press(Tool::Pause),
        _ => {}
    }
}

fn disturb_guest(network: &mut Network) {
    const SEATS: [Seat; 4] = [Seat::Pad(0), Seat::Host, Seat::Pad(3), Seat::Watch];
    let index = below(network, SEATS.len());
    let amount = below(network, 12) as u64;
    if index >= network.peers.len() {
        if amount == 0 {
            network.join(SEATS[network.peers.len()], 3);
        }
        return;
    }
    match below(network, 100) {
        0..40 => network.set_key(index, ["left", "right", "space"][amount as usize % 3], amount < 6),
        40..60 => network.peers[index].wire.lock().unwrap().delay = amount,
        60 => network.peers[index].stalled_until = network.frame + 5 * amount,
        61 => network.peers[index].wire.lock().unwrap().is_cut = true,
        62..75 if network.peers[index].wire.lock().unwrap().is_cut => network.reconnect(index),
        // The host has not noticed that the old connection is dead.
        75 => network.reconnect(index),
        _ => {}
    }
}

#[test]
fn guests_confirm_the_host_s_frames_whatever_happens() {
    let seeds = std::env::var("CAROM_FUZZ_PROGRAMS").map_or(4, |count| count.parse().unwrap());
    for seed in 0..seeds {
        let mut network = Network::new(GAME);
        network.rng = Generator::sfc32(seed);
        // Shift+F5 plays in silence, so the host does not print what its guests then do.
        let replays = seed % 4 == 3;
        for _ in 0..600 {
            disturb_host(&mut network, replays);
            disturb_guest(&mut network);
            network.play(1);
        }
        network.edit("main.lua", GAME);
        for index in 0..network.peers.len() {
            network.reconnect(index);
        }
        network.play(30);
        network.assert_all_agree(&format!("seed {seed}"));
        assert_eq!(network.peers.len(), 4);

        let host_printed = network.host_printed();
        let host_lines: BTreeSet<&str> = host_printed.lines().collect();
        for peer in &network.peers {
            assert_eq!(peer.guest.rejoins, 0, "seed {seed}: {:?}", peer.guest.notice);
            assert!(peer.printed.lines().count() > 100, "seed {seed}");
            let wrong_line = peer.printed.lines().find(|line| !replays && !host_lines.contains(line));
            assert_eq!(wrong_line, None, "seed {seed}");
        }
    }
}

#[test]
fn a_guest_sees_its_input_on_its_next_frame_and_is_not_rolled_back_for_it() {
    let mut network = Network::new(COUNTER);
    network.join(Seat::Pad(0), 3);
    network.play(120);
    let rollbacks = |network: &Network| network.peers[0].guest.follower().unwrap().rollbacks;
    let before = rollbacks(&network);
    network.set_key(0, "space", true);
    for frames in 1..=20 {
        network.play(1);
        assert_eq!(shown(&network, 0), frames);
    }
    network.set_key(0, "space", false);
    network.play(20);
    assert_eq!([shown(&network, 0), shown_by_host(&network)], [20, 20]);
    assert_eq!(rollbacks(&network), before);
    assert!(network.player.view().status.unwrap().starts_with("guest 1 (pad 1) 100 ms"));
}

#[test]
fn a_guest_that_differs_says_so_and_rejoins() {
    // The real clock is the one thing that a timeline does not hold.
    let source = "function draw() gfx.clear(carom.frame() == 99 and math.floor(carom.clock() * 60) or 0) end";
    let mut network = Network::new(source);
    network.play(20);
    network.join(Seat::Watch, 3);
    network.play(200);
    let guest = &network.peers[0].guest;
    assert_eq!(guest.rejoins, 1);
    let notice = guest.notice.as_ref().unwrap();
    assert!(notice.contains("differs from the host's at frame 100, so it is joining again"), "{notice}");
    network.assert_all_agree("after the rejoin");
}

#[test]
fn a_guest_that_always_differs_stops_rejoining() {
    let mut network = Network::new(COUNTER);
    network.join_with_page(Seat::Watch, 1, files(&[("main.lua", &COUNTER.replace("count = 0", "count = 1"))]));
    network.play(300);
    let peer = &network.peers[0];
    assert_eq!(peer.guest.rejoins, 2);
    assert!(peer.is_showable && peer.guest.game().unwrap().steps() > 290);
}

#[test]
fn a_dropped_guest_lets_go_and_holds_again_when_it_is_back() {
    let mut network = Network::new(COUNTER);
    network.join(Seat::Pad(0), 0);
    network.set_key(0, "space", true);
    network.play(30);
    network.peers[0].wire.lock().unwrap().is_cut = true;
    network.play(1);
    let count = shown_by_host(&network);
    network.play(30);
    assert!(count > 20 && shown_by_host(&network) == count);
    network.reconnect(0);
    network.play(30);
    assert!(shown_by_host(&network) > count + 20);
}

#[test]
fn a_file_that_is_first_read_during_play_reaches_guests_unless_it_is_hidden() {
    let source = r#"function draw()
      gfx.clear(carom.frame() > 10 and #carom.read_file(carom.frame() >= 50 and ".key" or "late.txt") or 0)
    end"#;
    let others = files(&[("late.txt", "seven!!"), (".key", "password")]);
    let mut network = Network::with_files(files(&[("main.lua", source)]), others);
    network.join(Seat::Watch, 1);
    network.play(40);
    assert_eq!(shown(&network, 0), 7);
    network.play(40);
    network.edit(".key", "new password");
    network.play(80);
    assert_eq!([shown_by_host(&network), shown(&network, 0)], [12, 7]);
    assert_eq!(network.peers[0].guest.game().unwrap().steps(), 50);
    assert_eq!(network.player.view().notice.unwrap(), "reloaded .key");
}

#[test]
fn guests_show_the_host_s_error_and_go_on_with_its_fix() {
    let mut network = Network::new(COUNTER);
    network.join(Seat::Pad(0), 3);
    network.play(60);
    network.edit("main.lua", &COUNTER.replace("count + 1", "count + nil"));
    network.set_key(0, "space", true);
    network.play(30);
    let peer = &network.peers[0];
    assert!(peer.is_showable && peer.guest.game().unwrap().fault().unwrap().to_string().contains("main.lua:4"));
    network.edit("main.lua", COUNTER);
    network.play(30);
    network.assert_all_agree("after the fix");
    assert!(shown(&network, 0) > 20);
}

#[test]
fn a_sound_is_heard_once_through_rollbacks_and_a_wrong_prediction_at_one_ends() {
    // The hum starts at frame 100, unless pad 2's button is held by then.
    let source = r#"
      local beep, hum = audio.tone { length = 0.5 }, audio.tone { length = 5 }
      function update()
        if carom.frame() == 30 then beep:play() end
        if carom.frame() == 100 and not input.down "pad2_a" then hum:play() end
      end"#;
    let mut network = Network::new(source);
    network.join(Seat::Pad(0), 4);
    network.join(Seat::Pad(1), 1);
    let mut mixer = Mixer::default();
    let mut loud_frames = Vec::new();
    for frame in 1..200 {
        network.set_key(1, "left", frame % 4 < 2);
        network.set_key(1, "space", frame > 92);
        network.play(1);
        let mut samples = [0.0; 1600];
        if let Some(game) = network.peers[0].guest.game() {
            mixer.follow(&game.audio());
        }
        mixer.render(&mut samples);
        if samples.iter().any(|sample| *sample != 0.0) {
            loud_frames.push(frame);
        }
    }
    assert!(network.peers[0].guest.follower().unwrap().rollbacks > 50);
    let (beep, hum): (Vec<u32>, Vec<u32>) = loud_frames.iter().partition(|frame| **frame < 80);
    assert!((28..=31).contains(&beep.len()) && (1..12).contains(&hum.len()), "{beep:?} {hum:?}");
}

#[test]
fn ordinary_play_sends_a_guest_under_ten_kilobytes_a_second() {
    let mut network = Network::new(COUNTER);
    for pad in 0..4 {
        network.join(Seat::Pad(pad), 3);
    }
    for frame in 0..600 {
        network.set_key(frame % 4, "left", frame % 8 < 4);
        network.play(1);
    }
    let bytes = network.peers[0].wire.lock().unwrap().bytes_to_guest;
    assert!(bytes < 100_000, "{bytes}");
}

#[test]
fn a_restart_is_no_rollback_and_lets_a_sound_finish() {
    let source = r#"function update()
      if not carom.load "has_died" then
        carom.save("has_died", true)
        carom.after(0.1, function() audio.tone { length = 1 }:play() end)
        carom.after(0.2, carom.restart)
      end
    end"#;
    let mut network = Network::new(source);
    let mut mixer = Mixer::default();
    let mut loud_frames = 0;
    for _ in 0..100 {
        network.play(1);
        let mut samples = [0.0; 1600];
        mixer.follow(&network.player.game().audio());
        mixer.render(&mut samples);
        loud_frames += u32::from(samples.iter().any(|sample| *sample != 0.0));
    }
    assert!((59..=61).contains(&loud_frames), "{loud_frames}");
}
