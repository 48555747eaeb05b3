//! Starts a packed game, and steps, shows and sounds any game. The page keeps time, since it has to follow the display.

use std::rc::Rc;

use serde_json::json;

use super::{
    host::{self, Browser},
    runner::{Runner, Speaker, open, read_pack, with_page},
    saves::BrowserSaves,
};
use crate::{
    core::{input::Locale, machine::Machine, math::rng::seed_from_text, storage::Store},
    runtime::{
        Game, Launch,
        player::{Command, FrontEnd, Options, Player, ReloadMode},
    },
    script::Purpose,
};

fn with_game(work: impl FnOnce(&Game)) {
    with_page(|page| page.runner.game().map_or((), work));
}

fn launch(now: f64) -> Result<Launch, Box<dyn std::error::Error>> {
    let mut launch = read_pack()?;
    launch.store = Store::new(Some(Rc::new(BrowserSaves::default())), launch.settings.limits);
    launch.settings.purpose = Purpose::Play;
    launch.seeds.locale = Locale::new(&host::text("locale").unwrap_or_default());
    match host::text("seed") {
        Some(seed) => launch.seeds.seed = seed_from_text(&seed),
        None => launch.seed_by_clock(std::time::Duration::from_secs_f64(now)),
    }
    Ok(launch)
}

/// Takes the seconds since 1970.
#[unsafe(no_mangle)]
extern "C" fn carom_start(now: f64) {
    let game = match launch(now).and_then(|launch| Ok(Game::start(launch)?)) {
        Ok(game) => game,
        Err(problem) => return host::send("fail", &problem.to_string(), &[]),
    };
    if let Some(fault) = game.fault() {
        Browser.tell(&fault.to_string());
    }
    let options = Options { frames: None, scale: None, reload_mode: ReloadMode::Patch };
    let mut player = Player::new(game, options);
    player.handle(Command::Begin, &mut Speaker::default());
    open(Runner::Solo(player.into()));
}

fn step_solo(player: &mut Player, speaker: &mut Speaker, frames: u32) {
    for _ in 0..frames {
        if player.is_over() || player.game().fault().is_some() {
            break;
        }
        player.tick(speaker);
    }
    if player.is_over() {
        speaker.silence();
        player.close();
    }
}

/// Returns whether there is a picture to show.
#[unsafe(no_mangle)]
extern "C" fn carom_step(frames: u32) -> bool {
    let mut is_showable = true;
    with_page(|page| match &mut page.runner {
        Runner::Solo(player) => step_solo(player, &mut page.speaker, frames),
        Runner::Guest(guest) => is_showable = super::guest::step(guest, &mut page.speaker, frames),
    });
    is_showable
}

/// Gives the host the picture as RGBA, and a description of the game as JSON.
#[unsafe(no_mangle)]
extern "C" fn carom_show() {
    with_page(|page| {
        let (fullscreen_request, is_over) = match &mut page.runner {
            Runner::Solo(player) => (player.take_fullscreen_request(), player.is_over()),
            Runner::Guest(_) => (None, false),
        };
        let Some(game) = page.runner.game() else { return };
        if let Some(notice) = game.take_save_notice() {
            host::send("notice", &notice, &[]);
        }
        let (width, height) = game.size();
        let config = game.config();
        let view = json!({
            "width": width,
            "height": height,
            "title": config.title,
            "rate": config.rate,
            "error": game.fault().map(ToString::to_string),
            "showsCursor": game.shows_cursor(),
            "fullscreenRequest": fullscreen_request,
            "isOver": is_over,
        });
        if let Some(icon) = config.icon.clone().filter(|_| config.icon != page.icon) {
            host::send("icon", &icon.width.to_string(), &icon.to_rgba());
            page.icon = Some(icon);
        }
        let to_rgba = |pixel: &u32| pixel & 0xff00 | pixel >> 16 & 0xff | (pixel & 0xff) << 16 | 0xff00_0000;
        let pixels: Vec<u32> = game.with_screen(|screen| screen.pixels.iter().map(to_rgba).collect());
        host::send("show", &view.to_string(), bytemuck::cast_slice(&pixels));
    });
}

/// Gives the host that many stereo samples.
#[unsafe(no_mangle)]
extern "C" fn carom_mix(count: usize) {
    with_page(|page| {
        let mut samples = vec![0.0_f32; 2 * count];
        page.speaker.0.get_or_insert_default().render(&mut samples);
        host::send("play", "", bytemuck::cast_slice(&samples));
    });
}

/// Drops what is sounding. The next mix picks each voice up where the game then has it.
#[unsafe(no_mangle)]
extern "C" fn carom_stop_sound() {
    with_page(|page| page.speaker.0 = None);
}

#[unsafe(no_mangle)]
extern "C" fn carom_checksum() {
    with_game(|game| host::send("reply", &format!("{:016x}", game.checksum()), &[]));
}

/// Gives the host the recording and a name for its file.
#[unsafe(no_mangle)]
extern "C" fn carom_recording() {
    with_page(|page| {
        let Some(game) = page.runner.game() else { return };
        let recording = match &page.runner {
            Runner::Solo(_) => game.to_recording(),
            Runner::Guest(guest) => Ok(guest.to_recording()),
        };
        match recording {
            Ok(bytes) => host::send("reply", &format!("{}.rec", game.file_stem()), &bytes),
            Err(fault) => host::send("notice", &fault.to_string(), &[]),
        }
    });
}

/// The page is being hidden or closed.
#[unsafe(no_mangle)]
extern "C" fn carom_close() {
    with_page(|page| {
        if let Runner::Solo(player) = &mut page.runner {
            player.close();
        }
    });
}

/// How many times as large the picture is to be, in a room of that many of the screen's pixels.
#[unsafe(no_mangle)]
extern "C" fn carom_scale(width: usize, height: usize) -> f64 {
    let mut scale = 1.0;
    with_game(|game| {
        let config = game.config();
        scale = config.fit.scale([config.width, config.height], [width, height]);
    });
    scale
}
