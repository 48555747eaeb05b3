//! A packed game on a page. The page keeps time, since it has to follow the display.

use std::{cell::RefCell, io::Cursor, rc::Rc, sync::Arc};

use serde_json::json;

use super::{
    host::{self, Browser},
    saves::BrowserSaves,
};
use crate::{
    core::{
        audio::Mixer,
        input::{Device, Event, Locale, TOUCH_STICK, names, pads},
        machine::Machine,
        math::rng::seed_from_text,
        raster::Bitmap,
        storage::{Origin, Store, pack::Pack},
    },
    runtime::{
        Game, Launch,
        player::{Command, FrontEnd, FrontEndResult, Options, Player, ReloadMode, View},
    },
    script::Purpose,
};

struct Page {
    player: Player,
    speaker: Speaker,
    /// The one that the host has been given.
    icon: Option<Arc<Bitmap>>,
}

/// Has no mixer until the page can be heard.
#[derive(Default)]
struct Speaker(Option<Mixer>);

thread_local! {
    static PAGE: RefCell<Option<Page>> = const { RefCell::new(None) };
}

impl FrontEnd for Speaker {
    fn after_step(&mut self, game: &Game) -> FrontEndResult {
        if let Some(mixer) = &mut self.0 {
            mixer.follow(&game.audio());
        }
        Ok(())
    }

    fn after_new_timeline(&mut self, _: &Game) -> FrontEndResult {
        Ok(())
    }

    fn after_error(&mut self, _: &Game) -> Option<String> {
        self.silence();
        None
    }

    fn silence(&mut self) {
        if let Some(mixer) = &mut self.0 {
            mixer.silence();
        }
    }

    fn progress(&mut self, _: View) -> Box<dyn FnMut(u64, u64) -> bool + '_> {
        Box::new(|_, _| true)
    }
}

fn with_page(work: impl FnOnce(&mut Page)) {
    PAGE.with_borrow_mut(|page| page.as_mut().map(work));
}

fn send(events: impl IntoIterator<Item = Event>) {
    with_page(|page| {
        for event in events {
            page.player.handle(Command::Event(event), &mut page.speaker);
        }
    });
}

fn launch(now: f64) -> Result<Launch, Box<dyn std::error::Error>> {
    let bytes = host::call("game", "", &[]).unwrap_or_default();
    let Pack { main, title, limits, files } = Pack::read(Cursor::new(bytes))?.ok_or("this game's data is gone")?;
    let mut launch = Launch::new(&Browser, Origin::Pack(files.into()), &main, title, limits);
    launch.store = Store::new(Some(Rc::new(BrowserSaves::default())), limits);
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
    let mut page = Page { player: Player::new(game, options), speaker: Speaker::default(), icon: None };
    page.player.handle(Command::Begin, &mut page.speaker);
    PAGE.set(Some(page));
}

#[unsafe(no_mangle)]
extern "C" fn carom_step(frames: u32) {
    with_page(|Page { player, speaker, .. }| {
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
    });
}

/// Gives the host the picture as RGBA, and a description of the game as JSON.
#[unsafe(no_mangle)]
extern "C" fn carom_show() {
    with_page(|page| {
        let fullscreen_request = page.player.take_fullscreen_request();
        let game = page.player.game();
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
            "isOver": page.player.is_over(),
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
    with_page(|page| host::send("reply", &format!("{:016x}", page.player.game().checksum()), &[]));
}

/// Gives the host the recording and a name for its file.
#[unsafe(no_mangle)]
extern "C" fn carom_recording() {
    with_page(|page| {
        let game = page.player.game();
        match game.to_recording() {
            Ok(bytes) => host::send("reply", &format!("{}.rec", game.file_stem()), &bytes),
            Err(fault) => host::send("notice", &fault.to_string(), &[]),
        }
    });
}

/// The page is being hidden or closed.
#[unsafe(no_mangle)]
extern "C" fn carom_close() {
    with_page(|page| page.player.close());
}

/// The key or mouse button is the one that the host names.
#[unsafe(no_mangle)]
extern "C" fn carom_key(is_down: bool) {
    send(host::text("name").and_then(|name| names::key(&name)).map(|key| Event::Button(key, is_down)));
}

/// A control on the screen presses the key or the pad's button that the host names.
#[unsafe(no_mangle)]
extern "C" fn carom_touch_key(is_down: bool) {
    let button = host::text("name").and_then(|name| names::buttons(&name)?.numbers().next());
    send(button.map(|button| Event::Button(button, is_down)));
    carom_touch_device();
}

#[unsafe(no_mangle)]
extern "C" fn carom_touch_device() {
    send([Event::Device(Device::Touch)]);
}

#[unsafe(no_mangle)]
extern "C" fn carom_touch_stick(x: f64, y: f64) {
    if x.is_finite() && y.is_finite() {
        send([pads::axis(TOUCH_STICK, "left_x", x), pads::axis(TOUCH_STICK, "left_y", y)].concat());
    }
}

#[unsafe(no_mangle)]
extern "C" fn carom_touch(id: u32, x: i32, y: i32) {
    send([Event::Touch(id, x.into(), y.into())]);
}

#[unsafe(no_mangle)]
extern "C" fn carom_touch_end(id: u32) {
    send([Event::TouchEnd(id)]);
}

/// Gives the host a description of the controls that the game has use for.
#[unsafe(no_mangle)]
extern "C" fn carom_touch_controls() {
    with_page(|page| host::send("reply", &page.player.game().inspector().touch_controls(), &[]));
}

#[unsafe(no_mangle)]
extern "C" fn carom_connect(pad: u8, is_connected: bool) {
    send([Event::Pad(pad, is_connected)]);
}

/// How many times as large the picture is to be, in a room of that many of the screen's pixels.
#[unsafe(no_mangle)]
extern "C" fn carom_scale(width: usize, height: usize) -> f64 {
    let mut scale = 1.0;
    with_page(|page| {
        let config = page.player.game().config();
        scale = config.fit.scale([config.width, config.height], [width, height]);
    });
    scale
}

#[unsafe(no_mangle)]
extern "C" fn carom_text(code_point: u32) {
    send(char::from_u32(code_point).filter(|character| !character.is_control()).map(Event::Text));
}

#[unsafe(no_mangle)]
extern "C" fn carom_mouse(x: i32, y: i32) {
    send([Event::Mouse(x.into(), y.into())]);
}

#[unsafe(no_mangle)]
extern "C" fn carom_wheel(notches: f64) {
    send(notches.is_finite().then_some(Event::Wheel(notches)));
}

/// The button or axis is the one that the host names.
#[unsafe(no_mangle)]
extern "C" fn carom_pad(pad: usize, value: f64) {
    let Some(name) = host::text("name").filter(|_| pad < names::PADS && value.is_finite()) else { return };
    let is_axis = names::AXES.contains(&name.as_str());
    send(if is_axis { pads::axis(pad, &name, value) } else { pads::button(pad, &name, value > 0.5) });
}

/// Losing it releases everything.
#[unsafe(no_mangle)]
extern "C" fn carom_focus(has_focus: bool) {
    let command = if has_focus { Command::Event(Event::Focus(true)) } else { Command::FocusLost };
    with_page(|page| page.player.handle(command, &mut page.speaker));
}

#[unsafe(no_mangle)]
extern "C" fn carom_fullscreen(is_on: bool) {
    send([Event::Fullscreen(is_on)]);
}
