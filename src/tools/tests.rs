//! The tools over a player of a copy of the platformer, with no window.

use std::path::{Path, PathBuf};

use super::{overlay::FUTURE, *};
use crate::{
    core::{
        collide::Aabb,
        raster::{Bitmap, Color, Painter},
        util::limits::Limits,
    },
    desktop::{Desktop, gif::Gif},
    runtime::{
        Game, Launch,
        player::{Options, ReloadMode, tests::NoFrontEnd},
    },
    script::Purpose,
};

const WINDOW: [usize; 2] = [640, 360];

struct Rig {
    bench: Workbench,
    scene: Scene,
    folder: tempfile::TempDir,
    gif: Option<Gif>,
}

impl Rig {
    /// `edit` is given the text of the platformer's main file.
    fn new(trust: bool, edit: impl FnOnce(String) -> String) -> Rig {
        let folder = tempfile::tempdir().unwrap();
        for entry in Path::new(env!("CARGO_MANIFEST_DIR")).join("scripts/platformer").read_dir().unwrap().flatten() {
            std::fs::copy(entry.path(), folder.path().join(entry.file_name())).unwrap();
        }
        let main = folder.path().join("main.lua");
        std::fs::write(&main, edit(std::fs::read_to_string(&main).unwrap())).unwrap();
        let permissions = crate::core::storage::Permissions { trust, ..Default::default() };
        let mut launch = Launch::of_path(&Desktop, folder.path(), Limits::default(), &permissions).unwrap();
        launch.settings.purpose = Purpose::Develop;
        let options = Options { frames: None, scale: None, reload_mode: ReloadMode::Patch };
        let bench = Workbench::new(Player::new(Game::start(launch).unwrap(), options));
        let mut rig = Rig { bench, scene: Scene::default(), folder, gif: None };
        rig.send(Command::Begin).wait(1);
        rig
    }

    fn main(&self) -> PathBuf {
        self.folder.path().join("main.lua")
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.main()).unwrap()
    }

    fn letterbox(&self) -> Letterbox {
        Letterbox::new(&self.scene.view.picture, self.scene.view.fit, WINDOW[0], WINDOW[1])
    }

    fn window(&self) -> Bitmap {
        let mut frame = Bitmap::default();
        Overlay::default().compose(
            &self.scene,
            &self.letterbox(),
            &mut frame,
            crate::core::util::threads::Threads::ONE,
        );
        frame
    }

    /// Returns how many scenes were shown.
    fn wait(&mut self, frames: usize) -> usize {
        let mut count = 0;
        for _ in 0..frames {
            self.bench.player.tick(&mut NoFrontEnd);
            self.bench.present(&mut NoFrontEnd, |scene| {
                self.scene = scene;
                count += 1;
                true
            });
            if let Some(mut gif) = self.gif.take() {
                let mut frame = self.window();
                let tip = self.bench.pointer;
                let arrow = [tip, tip + DVec2::new(11.0, 11.0), tip + DVec2::new(0.0, 16.0)];
                Painter::plain(&mut frame, |painter| {
                    painter.polygon(&arrow, Color::WHITE, None);
                    painter.polygon(&arrow, Color::BLACK, Some(1.0));
                });
                gif.add(&frame, 1, 1.0 / 60.0).unwrap();
                self.gif = Some(gif);
            }
        }
        count
    }

    fn send(&mut self, command: Command) -> &mut Rig {
        self.bench.handle(command, &mut NoFrontEnd);
        self
    }

    fn tool(&mut self, tool: Tool) -> &mut Rig {
        self.send(Command::Tool(tool))
    }

    fn key(&mut self, name: &str, is_down: bool) -> &mut Rig {
        self.send(Command::Event(Event::Button(names::key(name).unwrap(), is_down)))
    }

    fn glide_to(&mut self, goal: DVec2, frames: u32) -> &mut Rig {
        let start = self.bench.pointer;
        for frame in 1..=frames {
            self.bench.move_pointer(start.lerp(goal, f64::from(frame) / f64::from(frames)), self.letterbox());
            self.wait(1);
        }
        self
    }

    fn get(&mut self, line: &str) -> String {
        String::from_utf8(self.bench.player.run_line(line).unwrap()).unwrap()
    }

    fn point_at(&mut self, shape: &str, frames: u32) -> &mut Rig {
        let [x, y] = ["x", "y"].map(|axis| self.get(&format!("collide.center({shape}).{axis}")).parse().unwrap());
        let on_screen = self.bench.player.game().inspector().camera().transform_point2(DVec2::new(x, y));
        self.glide_to(self.letterbox().to_window(on_screen), frames)
    }

    fn click(&mut self) -> &mut Rig {
        self.key("mouse_left", true).key("mouse_left", false).wait(1);
        self
    }

    fn rewind(&mut self, frames: usize) -> &mut Rig {
        self.tool(Tool::Rewind { is_held: true }).wait(frames);
        self.tool(Tool::Rewind { is_held: false }).wait(1);
        self
    }

    /// Runs, jumps, and goes back to just before that.
    fn jump_and_rewind(&mut self) -> &mut Rig {
        self.wait(30);
        self.key("right", true).wait(24);
        self.key("space", true).wait(40);
        self.key("space", false).wait(36);
        self.key("right", false).wait(10);
        self.rewind(94)
    }

    fn begin_drag(&mut self, name: &str, frames: u32) -> &mut Rig {
        self.bench.toggle_tuner(&mut NoFrontEnd);
        self.wait(1);
        let list = self.scene.numbers.clone().unwrap();
        let row = self.letterbox().row(list.rows.iter().position(|row| row.name == name).unwrap(), list.width);
        self.glide_to(row.center() - DVec2::new(40.0, 0.0), frames).key("mouse_left", true)
    }

    fn drag_by(&mut self, pixels: f64, frames: u32) -> &mut Rig {
        self.glide_to(self.bench.pointer + DVec2::new(pixels, 0.0), frames)
    }

    fn paths(&self) -> scene::Paths {
        self.scene.picked.clone().unwrap().paths
    }
}

/// With `CAROM_UPDATE` set, this films itself for the README.
#[test]
fn a_jump_is_rewound_and_tuned_and_then_goes_where_its_path_said() {
    let mut rig = Rig::new(false, |text| text);
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/images/tuning.gif");
    let before = rig.text();
    rig.gif = std::env::var_os("CAROM_UPDATE").map(|_| Gif::create(&path, WINDOW[0], WINDOW[1]).unwrap());
    rig.bench.move_pointer(DVec2::new(330.0, 150.0), rig.letterbox());
    rig.jump_and_rewind().tool(Tool::Hitboxes).point_at("hero", 30).click().wait(50);
    let first = rig.paths();
    let timeline = rig.bench.player.game().timeline_bytes().unwrap().len();
    assert_eq!(
        (rig.scene.picked.as_ref().unwrap().name.as_str(), first.past.len(), first.future.len()),
        ("hero", 47, 121)
    );
    assert!(rig.window().pixels.contains(&FUTURE.0));

    rig.begin_drag("JUMP_SPEED", 30).drag_by(-50.0, 40).drag_by(120.0, 80).drag_by(-20.0, 30).wait(20);
    let height = |path: &[DVec2]| Aabb::around(path.iter().copied()).size().y;
    assert!(height(&rig.paths().future) > 1.3 * height(&first.future));
    assert_eq!((rig.paths().first_future, rig.paths().past, rig.text()), (first.future, first.past, before.clone()));
    assert!(rig.bench.player.game().timeline_bytes().unwrap().len() < timeline + before.len(), "it is one reload");
    rig.key("mouse_left", false).wait(50);
    assert_eq!(rig.text(), before.replace("800, 270, 360", "800, 338, 360"));

    let predicted = rig.paths().future[60] - rig.paths().future[0];
    let position = |rig: &mut Rig| DVec2::from(["hero.x", "hero.y"].map(|line| rig.get(line).parse::<f64>().unwrap()));
    let start = position(&mut rig);
    for _ in 0..60 {
        _ = rig.tool(Tool::Step).wait(1);
    }
    assert!((position(&mut rig) - start).distance(predicted) < 1e-6);
    rig.wait(40);
    rig.gif.take().map(Gif::finish).transpose().unwrap();
}

#[test]
fn with_trust_the_paths_are_the_same() {
    let [plain, trusted] = [false, true].map(|trust| {
        let mut rig = Rig::new(trust, |text| text);
        rig.tool(Tool::Hitboxes)
            .jump_and_rewind()
            .point_at("hero", 1)
            .click()
            .begin_drag("GRAVITY", 1)
            .drag_by(40.0, 2);
        rig.paths()
    });
    assert!(plain == trusted && plain.future != plain.first_future);
}

#[test]
fn looking_leaves_no_trace_in_the_game_and_its_clicks_are_not_the_game_s() {
    let counting = |text: String| {
        text.replace("  move_lifts()\n", "  move_lifts() was_clicked = was_clicked or input.down 'mouse_left'\n")
    };
    let [plain, looked_at] = [false, true].map(|looks| {
        let mut rig = Rig::new(false, counting);
        rig.wait(20);
        if looks {
            rig.tool(Tool::Hitboxes).wait(1);
            rig.point_at("hero", 1).click();
            assert!(rig.scene.picked.as_ref().unwrap().fields.contains(&"facing = 1".into()));
        } else {
            rig.wait(3);
        }
        rig.jump_and_rewind().tool(Tool::Pause).wait(30);
        (rig.get("hero, seconds, was_clicked"), rig.bench.player.game().checksum())
    });
    assert!(plain == looked_at && plain.0.ends_with("false"));
}

#[test]
fn a_file_that_has_changed_since_it_was_read_is_left_alone() {
    let mut rig = Rig::new(false, |text| text);
    rig.begin_drag("GRAVITY", 1).drag_by(50.0, 2);
    assert_eq!(rig.get("GRAVITY"), "1000");
    let theirs = rig.text().replace("110, 900", "120, 900");
    std::fs::write(rig.main(), &theirs).unwrap();
    rig.key("mouse_left", false).wait(1);
    assert_eq!((rig.text(), rig.get("GRAVITY, RUN_SPEED").as_str()), (theirs, "800\t120"));
    assert!(rig.scene.view.notice.as_ref().unwrap().contains("has changed since it was read"));
}

#[cfg(unix)]
#[test]
fn a_link_stays_a_link_permissions_stay_and_a_read_only_file_is_refused() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    for (mode, gravity) in [(0o750, "1000"), (0o440, "800")] {
        let mut rig = Rig::new(false, |text| text);
        let real = rig.folder.path().join("real");
        std::fs::rename(rig.main(), &real).and_then(|()| symlink(&real, rig.main())).unwrap();
        std::fs::set_permissions(&real, PermissionsExt::from_mode(mode)).unwrap();
        rig.begin_drag("GRAVITY", 1).drag_by(50.0, 1).key("mouse_left", false);
        assert!(rig.main().is_symlink() && rig.text().contains(&format!("= {gravity}, 270")));
        assert_eq!(
            (real.metadata().unwrap().permissions().mode() & 0o777, rig.get("GRAVITY").as_str()),
            (mode, gravity)
        );
    }
}

#[test]
fn a_watch_has_a_graph_that_rewinds_and_goes_with_its_line() {
    let mut rig =
        Rig::new(false, |text| text.replace("  move_lifts()\n", "  move_lifts() carom.watch('n', carom.frame())\n"));
    rig.get("carom.watch('hero', { vec2(1, 2), 'a', on = true })");
    rig.wait(300);
    let shown = |rig: &Rig| rig.scene.watches.iter().map(|it| (it.text.clone(), it.history.len())).collect::<Vec<_>>();
    assert_eq!(shown(&rig), [("300".into(), 240), (r#"{ (1, 2), "a", on = true }"#.into(), 0)]);
    assert_eq!(shown(rig.rewind(200))[0], ("100".into(), 101));
    let edited = rig.text().replace("carom.watch('n', carom.frame())", "");
    rig.send(Command::Edited([("main.lua".into(), Some(edited.as_bytes().into()))].into())).tool(Tool::Step).wait(1);
    assert_eq!(shown(&rig), []);
}

#[test]
fn an_error_keeps_the_last_picture_shows_locals_and_can_be_rewound() {
    let mut rig = Rig::new(false, |text| {
        text.replace("  hero.facing = run", "  if run > 0 then hero.a.b = 1 end hero.facing = run")
    });
    rig.wait(30);
    let picture = rig.scene.view.picture.clone();
    rig.key("right", true).wait(2);
    let error = rig.scene.view.error.clone().unwrap();
    assert_eq!(error.locals, ["dt = 0.016667", "run = 1"]);
    assert!(error.hint.contains("F7") && rig.scene.view.picture == picture);
    let [was, is] = [picture.pixels[picture.pixels.len() - 1], rig.window().pixels[WINDOW[0] * WINDOW[1] - 1]];
    assert!(is & 0xff00 < was & 0xff00 && is != 0xff1c_1020, "{was:x} {is:x}");
    assert_eq!(rig.get("carom.frame(), hero.facing"), "31\t1");
    assert!(rig.wait(1) == 0 && rig.rewind(5).scene.view.error.is_none());
}

#[test]
fn a_still_picture_is_shown_once() {
    let mut rig = Rig::new(false, |_| "function draw() gfx.clear(carom.frame() < 9 and 'red' or 'blue') end".into());
    assert_eq!(rig.wait(30), 1);
}

#[test]
fn the_console_completes_locals_globals_fields_and_methods() {
    let rig = Rig::new(false, |text| text);
    let cases = [("JUM", "JUMP_SPEED"), ("print(hero.v", "vx vy"), ("1 .. coins[1].y", "y"), ("t[gfx.rec", "rect")];
    for (text, names) in cases.into_iter().chain([("map:obj", "objects"), ("nothing.a", "")]) {
        assert_eq!(rig.bench.player.game().inspector().completions(text).join(" "), names, "{text}");
    }
}

/// A game of its own, with F2 on.
fn picking_in(source: &str) -> Rig {
    let mut rig = Rig::new(false, |_| source.into());
    rig.tool(Tool::Hitboxes).wait(1);
    rig
}

impl Rig {
    /// Moves both the pointer and the game's mouse, and returns the name of what a click picks there.
    fn pick_at(&mut self, x: f64, y: f64) -> Option<String> {
        self.send(Command::Event(Event::Mouse(x, y))).glide_to(DVec2::new(x, y), 2).click();
        self.scene.picked.as_ref().map(|picked| picked.name.clone())
    }

    fn picked_fields(&self) -> String {
        self.scene.picked.as_ref().unwrap().fields.join("; ")
    }
}

#[test]
fn a_click_picks_an_instance_with_its_defaults_and_not_the_mouse_or_what_the_panel_would_cover() {
    let mut rig = picking_in(
        "local Card = { cost = 3, w = 40, h = 60, flip = function() end } Card.__index = Card
        local card, mouse = setmetatable({ x = 5, y = 5, w = 30 }, Card)
        function update() mouse = input.mouse() collide.touches(mouse, card) end
        function draw() gfx.clear 'white' end",
    );
    assert_eq!(rig.pick_at(300.0, 300.0), None);
    assert_eq!(rig.pick_at(20.0, 20.0).as_deref(), Some("card"));
    assert_eq!(rig.picked_fields(), "w = 30; x = 5; y = 5; cost = 3; h = 60");
    assert_eq!(rig.window().pixels[10 * WINDOW[0] + 28] & 0xff_ffff, 0xff_ffff);
}

#[test]
fn a_pick_in_a_split_screen_goes_through_the_camera_of_its_half() {
    let mut rig = picking_in(
        "local one, two = { x = 1000, y = 0, r = 9 }, { x = 5000, y = 0, r = 9 }
        function draw()
          gfx.camera(1160, 0) gfx.clip(0, 0, 320, 360) gfx.shape(one, 'red')
          gfx.camera(4840, 0) gfx.clip(320, 0, 320, 360) gfx.shape(two, 'blue')
          gfx.camera() gfx.clip() gfx.text('score', 0, 0)
        end",
    );
    for (x, name) in [(160.0, "one"), (480.0, "two")] {
        assert_eq!(rig.pick_at(x, 180.0).as_deref(), Some(name));
        assert_eq!(rig.scene.picked.as_ref().unwrap().corners[0], DVec2::new(x - 9.0, 171.0));
    }
}

#[test]
fn a_pick_follows_its_table_back_through_a_list_that_has_shifted() {
    let mut rig = picking_in(
        "local list = {}
        function update()
          if carom.frame() % 10 == 0 then table.insert(list, 1, { x = carom.frame() * 4, y = 100, r = 5 }) end
        end
        function draw() gfx.shape(list, 'red') end",
    );
    rig.wait(42);
    assert_eq!(rig.pick_at(80.0, 100.0).as_deref(), Some("list[3]"));
    rig.rewind(12);
    assert_eq!(rig.picked_fields(), "r = 5; x = 80; y = 100");
    rig.rewind(20);
    assert_eq!(rig.picked_fields(), "is gone");
}

#[test]
fn after_a_rewind_a_click_resumes_a_mouse_game_and_so_does_a_restart() {
    let mut rig = Rig::new(false, |_| "function update() input.pressed 'mouse_left' end".into());
    rig.wait(20);
    rig.rewind(5).click();
    assert_eq!(rig.scene.view.status, None);
    rig.rewind(5).tool(Tool::Restart).wait(3);
    assert_eq!(rig.get("carom.frame()"), "3");
}

#[test]
fn f6_undoes_the_frame_that_failed_and_repeats_the_console_s_repairs() {
    let source = "n = 0 function update() n = n + 1 assert(n ~= 3 or is_mended) end";
    for trust in [false, true] {
        let mut rig = Rig::new(trust, |_| source.into());
        rig.wait(5);
        rig.tool(Tool::Pause).wait(2);
        assert!(rig.scene.view.error.is_some());
        assert_eq!(rig.get("n"), "3");
        rig.get("is_mended = true");
        rig.tool(Tool::Pause).wait(2);
        assert_eq!(rig.get("n, carom.frame()"), "4\t4");
    }
}

#[test]
fn an_error_in_old_code_quotes_the_old_line_and_a_notice_says_why_it_is_old() {
    let source = "local function make(a, b) return function()\n return a.x end end
        function init() f = make() end function update() if go then f() end end";
    let mut rig = Rig::new(false, |_| source.into());
    let edited = source.replace("a.x", "b").into_bytes();
    rig.send(Command::Edited([("main.lua".into(), Some(edited.into()))].into())).wait(1);
    assert!(rig.scene.view.notice.as_ref().unwrap().starts_with("main.lua:1: a function in make keeps its old code"));
    rig.get("go = true");
    rig.wait(1);
    assert_eq!(rig.scene.view.error.as_ref().unwrap().line, Some((2, "return a.x end end".into())));
}
