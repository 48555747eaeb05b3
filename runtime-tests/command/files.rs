//! Files as people save them.

use crate::support::{CAROM, Folder, Ran, run};

fn utf16(text: &str, bytes_of: fn(u16) -> [u8; 2]) -> Vec<u8> {
    text.encode_utf16().flat_map(bytes_of).collect()
}

#[test]
fn a_script_or_a_module_works_in_any_dress_and_keeps_its_line_numbers() {
    let clean = "-- a comment\nprint(#[[é\n]])\nerror('here') -- no newline";
    let variants = [
        format!("\u{feff}{clean}").into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        clean.replace("-- a comment", "\u{feff}#!/usr/bin/env carom").into_bytes(),
        [b"-- caf\xe9", &clean.as_bytes()[12..]].concat(),
        utf16(&format!("\u{feff}{clean}"), u16::to_le_bytes),
        utf16(&format!("\u{feff}{clean}"), u16::to_be_bytes),
    ];
    let folder = Folder::with(&[("game.lua", "require 'lib'")]);
    for bytes in variants {
        folder.write("lib.lua", bytes);
        for file in ["lib.lua", "game.lua"] {
            assert_eq!(folder.carom(file).ends_with(1, "lib.lua:4: here").out, "3\n");
        }
    }
    folder.write("lib.lua", utf16(clean, u16::to_le_bytes));
    folder.carom("lib.lua").ends_with(1, "UTF-16");
}

#[test]
fn paths_may_have_spaces_accents_backslashes_and_links() {
    let folder = Folder::with(&[
        ("mon jeu à moi/main.lua", r"print(carom.read_file 'des données\\é.txt')"),
        ("mon jeu à moi/des données/é.txt", "ok"),
    ]);
    assert_eq!(Ran::from(folder.command(CAROM, "").arg("mon jeu à moi").output().unwrap()).succeeds(), "ok\n");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("mon jeu à moi", folder.path("link")).unwrap();
        assert_eq!(folder.carom("link/main.lua").succeeds(), "ok\n");
    }
}

#[test]
fn the_syntax_of_other_luas_gets_a_hint() {
    for (code, hint) in
        [("x = 7 // 2", "math.floor"), ("x = 6 & 3", "bit.band"), ("x += 1", "x = x + 1"), ("if x != 1 then end", "~=")]
    {
        run(&format!("local x = 0\n{code}"), "").ends_with(1, "game.lua:2: ").ends_with(1, hint);
    }
}

#[test]
fn a_map_works_in_any_dress_and_a_broken_one_is_named() {
    let folder = Folder::with(&[]);
    folder.copy("runtime-tests/fixtures/maps", ".");
    for file in ["csv.tmx", "csv.tmj"] {
        let clean = folder.text(file);
        folder.write("game.lua", format!("local map = carom.tilemap '{file}' print(map:get(2, 2), #map:objects())"));
        let marked = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
        let spelled_out = clean.replace("tiles.tsx\"/>", ".\\tiles.tsx\">\n </tileset>");
        for bytes in [utf16(&marked, u16::to_le_bytes), marked.into_bytes(), spelled_out.into_bytes()] {
            folder.write(file, bytes);
            assert_eq!(folder.carom("game.lua").succeeds(), "2\t3\n");
        }
        folder.write(file, &clean[..clean.len() / 2]);
        folder.carom("game.lua").ends_with(1, &format!("game.lua:1: carom.tilemap: cannot load \"{file}\""));
    }
}
