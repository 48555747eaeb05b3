//! Which files `carom pack` includes.

use crate::support::Folder;

/// The names of the files that would be packed.
#[track_caller]
fn packed(folder: &Folder, arguments: &str) -> String {
    let listing = folder.carom(&format!("pack {arguments} --list")).succeeds();
    let lines = listing.lines().take_while(|line| !line.contains(" bytes in "));
    lines.map(|line| line.split_whitespace().last().unwrap()).collect::<Vec<_>>().join(" ")
}

fn with_empty_files(names: &str) -> Folder {
    Folder::with(&names.split_whitespace().map(|name| (name, "")).collect::<Vec<_>>())
}

#[test]
fn each_of_our_games_is_packed_alone_and_says_what_was_left_out() {
    let folder = Folder::with(&[]);
    folder.copy("scripts", "scripts");
    for game in ["asteroids", "breakout", "slingshot", "stealth", "sumo", "survivors", "twenty_one"] {
        if game != "slingshot" || cfg!(feature = "physics") {
            assert_eq!(packed(&folder, &format!("scripts/{game}.lua")), format!("{game}.id {game}.lua"));
        }
    }
    let report = folder.carom("pack scripts/breakout.lua -o breakout.html").succeeds();
    assert!(
        report.starts_with("Included:\n  ./  breakout.id, breakout.lua\nLeft out:\n  ./  asteroids.id"),
        "{report}"
    );
}

#[test]
fn a_single_file_brings_what_it_reads_and_names_but_not_its_neighbours() {
    let folder = with_empty_files(
        "d/taxes.pdf d/photos/me.jpg d/start1 d/late.txt d/lib/a.lua d/lib/admin.lua d/hit_test.lua d/art/a.png d/art/.DS_Store
        d/art/a.png~ d/levels/cave1.txt d/levels/plans.txt d/maps/tiles.png d/maps/other.png d/extra/b.dat d/deep.lua",
    );
    folder.write("d/lib/a.lua", "return function() require 'deep' end");
    folder.write("d/maps/one.tmx", r#"<image source="tiles.png"/>"#);
    folder.write("d/.caromignore", "!*.dat");
    let source = r#"io.open("start" .. 1) -- "taxes.pdf"
        function update(n) return ".", "./", "..", "/", "", "?.lua", [[late.txt]], require "lib.a", require "hit_test",
          "art/" .. n, "levels/cave" .. n, "maps\\one.tmx" end"#;
    folder.write("d/toy.lua", source);
    let expected = "art/a.png deep.lua extra/b.dat hit_test.lua late.txt levels/cave1.txt lib/a.lua maps/one.tmx \
        maps/tiles.png start1 toy.id toy.lua";
    assert_eq!(packed(&folder, "d/toy.lua"), expected);
}

#[test]
fn a_folder_goes_in_without_what_is_hidden_ignored_or_no_part_of_a_game() {
    let folder = with_empty_files(
        "g/main.lua g/main.lua~ g/#main.lua# g/a.bak g/.env g/a_test.lua g/snapshots/a.png g/a.rec g/keys.txt g/raw/keep.psd
        g/art/hero.psd g/art/keep.psd g/art/raw/a.txt g/art/local.txt g/art/debug.log g/gen/a.txt g/gen/b.txt",
    );
    folder.write("g/.caromignore", "\u{feff}*.psd\r\n# Notes\r\n!keep.psd\r\n/raw/\r\n!gen/a.txt\r\n");
    folder.write("g/.gitignore", "keys.txt\ngen/");
    folder.write("g/art/.gitignore", "/local.txt");
    folder.write(".gitignore", "*.log\n/g/");
    assert_eq!(packed(&folder, "g"), "art/debug.log art/keep.psd art/raw/a.txt gen/a.txt main.id main.lua");
    folder.write(".git/HEAD", "");
    assert_eq!(packed(&folder, "g/main.lua"), "art/keep.psd art/raw/a.txt gen/a.txt main.id main.lua");
    folder.write("g/.caromignore", "a\n[z-a]");
    folder.carom("pack g --list").ends_with(2, ".caromignore:2: ");
}

#[test]
fn asking_for_a_hidden_or_ignored_file_stops_packing_until_it_is_added() {
    let folder = with_empty_files("g/.env g/keys.lua");
    folder.write("g/.gitignore", "keys.lua");
    for (source, flags, name) in [
        ("function update() io.open '.env' end", "", ".env"),
        ("carom.read_file('.e' .. 'nv')", "--trust", ".env"),
        ("io.open('.e' .. 'nv')", "--allow g/.env", ".env"),
        ("function update() require 'keys' end", "", "keys.lua"),
        ("require('ke' .. 'ys')", "", "keys.lua"),
    ] {
        folder.write("g/main.lua", source);
        folder.write("g/.caromignore", "");
        let command = format!("pack g -o play {flags}");
        folder.carom(&command).ends_with(1, &format!("add the line !{name} to .caromignore"));
        assert!(!folder.path("play").exists() && !folder.path("g/main.id").exists());
        folder.write("g/.caromignore", format!("!{name}"));
        assert!(packed(&folder, &format!("g {flags}")).contains(name));
    }
    folder.write("g/.caromignore", "!*");
    assert_eq!(packed(&folder, "g"), "keys.lua main.id main.lua");
}

#[cfg(unix)]
#[test]
fn nothing_comes_in_through_a_link_or_an_absolute_path() {
    let folder = with_empty_files("secret private/notes g/main.lua g/a g/.env g/keys");
    folder.write("g/.gitignore", "keys");
    let links = [
        ("inner", "a"),
        ("outer", "../secret"),
        ("up", "../private"),
        ("env", ".env"),
        ("k", "keys"),
        ("self", "."),
        ("gone", "x"),
    ];
    for (link, target) in links {
        std::os::unix::fs::symlink(target, folder.path("g").join(link)).unwrap();
    }
    assert_eq!(packed(&folder, "g"), "a inner main.id main.lua");
    assert_eq!(packed(&folder, "g --trust"), "a inner main.id main.lua");
    folder.write("g/main.lua", format!("carom.read_file [[{}]]", folder.path("g/a").display()));
    folder.carom("pack g -o play").ends_with(1, "by its absolute path");
}
