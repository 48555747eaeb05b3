//! Drives Breakout from Rust with no window, and prints its screen as text: `cargo run --example embed`.

use carom::{Game, Input};

fn main() -> Result<(), carom::Error> {
    let mut game = Game::load(concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/breakout.lua"), 1)?;
    game.step(Input::default().press("space")?)?;
    game.step(Input::default().release("space")?.move_mouse(60, 100))?;
    for _ in 0..70 {
        game.step(&Input::default())?;
    }

    let (width, _) = game.size();
    let pixels = game.pixels();
    let shade = |pixel: &u32| [' ', '+', '#'][usize::from(pixel.to_be_bytes().into_iter().max().unwrap_or(0)) / 100];
    for row in pixels.chunks(width).step_by(5) {
        println!("{}", row.iter().step_by(4).map(shade).collect::<String>());
    }
    Ok(())
}
