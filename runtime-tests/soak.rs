//! Plays each game in `scripts` with random input, and checks that its memory stays flat. The games keep no history, as
//! when packed; `command/memory.rs` checks the memory of checkpoints.
//!
//! The full length takes minutes: `CAROM_SOAK=200000 cargo test soak`.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    sync::atomic::{AtomicUsize, Ordering::Relaxed},
};

use carom::{Game, Input};

/// Lua allocates through it too.
struct Counting;

static IN_USE: AtomicUsize = AtomicUsize::new(0);

// SAFETY: it only counts, and passes each call on.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        IN_USE.fetch_add(layout.size(), Relaxed);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

#[test]
fn soak() {
    const KEYS: [&str; 8] = ["left", "right", "up", "down", "space", "mouse_left", "z", "pad_a"];
    let frames: usize = std::env::var("CAROM_SOAK").map_or(12_000, |frames| frames.parse().unwrap());
    let names = [
        "breakout.lua",
        "asteroids.lua",
        "stealth.lua",
        "survivors.lua",
        "platformer",
        "dungeon",
        "slingshot.lua",
        "sumo.lua",
        "twenty_one.lua",
    ];
    for name in names.into_iter().filter(|name| cfg!(feature = "physics") || *name != "slingshot.lua") {
        let mut game = Game::load(format!("{}/scripts/{name}", env!("CARGO_MANIFEST_DIR")), 1).unwrap();
        // Memory rises and falls with garbage and with the game, so a leak shows in how low it falls.
        let mut lows = [usize::MAX; 3];
        for frame in 0..frames {
            let mut input = Input::default();
            let dice = xxhash_rust::xxh3::xxh3_64(&frame.to_le_bytes()).to_le_bytes();
            match dice[0] % 16 {
                0 => input.press(KEYS[usize::from(dice[1] % 8)]).unwrap(),
                1 => input.release(KEYS[usize::from(dice[1] % 8)]).unwrap(),
                _ => input.move_mouse(i32::from(dice[2]) * 2, dice[3].into()),
            };
            game.step(&input).unwrap();
            lows[frame * 3 / frames] = IN_USE.load(Relaxed).min(lows[frame * 3 / frames]);
        }
        let [_, middle, last] = lows.map(|bytes| bytes as f64 / f64::from(1 << 20));
        println!("{name}: falls to {middle:.2} MiB in the middle third, and to {last:.2} MiB in the last");
        // The list of sounds played grows to its limit of about a mebibyte.
        assert!(last < middle + 1.25, "{name}");
    }
}
