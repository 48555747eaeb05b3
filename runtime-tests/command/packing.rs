//! `carom pack`.

use crate::support::{CAROM, Folder, Ran};

fn program(name: &str) -> String {
    format!("{name}{}", std::env::consts::EXE_SUFFIX)
}

fn start(folder: &Folder, name: &str) -> Ran {
    folder.command(folder.path(name), "--headless").output().unwrap().into()
}

/// Our own executable behind another system's header.
fn runtime_with(header: &[u8]) -> Vec<u8> {
    [header, &std::fs::read(CAROM).unwrap()].concat()
}

#[test]
fn a_packed_game_runs_with_its_sources_gone() {
    let folder = Folder::with(&[("common.lua", "return 'outside'"), ("game/later.txt", "later"), (".git/HEAD", "")]);
    folder.copy("scripts/platformer", "game");
    folder.edit("game/main.lua", "function draw()", "print(require '../common')\nfunction draw() if carom.frame() == 9 then print((carom.read_file 'later.txt')) end");
    folder.carom("game --headless --frames 30 --screenshot before.png").succeeds();
    folder.carom("pack game -o out/play").succeeds();
    folder.carom("pack game -o common.lua").ends_with(2, "would be overwritten");
    std::fs::remove_dir_all(folder.path("game"))
        .and_then(|()| std::fs::remove_file(folder.path("common.lua")))
        .unwrap();
    let mut command =
        folder.command(folder.path(&program("out/play")), "--headless --frames 30 --screenshot after.png");
    assert_eq!(Ran::from(command.output().unwrap()).succeeds(), "outside\nlater\n");
    assert_eq!(folder.read("before.png"), folder.read("after.png"));
}

#[test]
fn a_broken_game_is_not_packed() {
    let folder = Folder::with(&[("game.lua", "gfx.image 'missing.png'")]);
    folder.carom("pack game.lua -o play").ends_with(1, "game.lua:1: gfx.image: cannot read \"missing.png\"");
    assert!(!folder.path(&program("play")).exists());
}

// On macOS a signed game is a bundle.
#[cfg(not(target_os = "macos"))]
#[test]
fn a_game_finds_its_data_before_a_signature_and_says_when_it_is_gone() {
    let folder = Folder::with(&[("g/main.id", "id"), ("g/main.lua", "print 'CAROMPAK'")]);
    let play = program("play");
    folder.carom("pack g -o play").succeeds();
    let packed = folder.read(&play);
    folder.write(&play, [&packed[..], &[0; 7], &b"a signature, which says CAROMPAK ".repeat(300)].concat());
    assert_eq!(start(&folder, &play).succeeds(), "CAROMPAK\n");
    for length in [packed.len() - 1, std::fs::read(CAROM).unwrap().len()] {
        folder.write(&play, &packed[..length]);
        start(&folder, &play).ends_with(2, "this game's data is gone");
    }
    folder.carom("pack g -o play").succeeds();
}

#[cfg(unix)]
#[test]
fn a_bundle_keeps_its_game_in_its_resources() {
    let folder = Folder::with(&[("g/main.id", "id"), ("g/main.lua", "print 'bundled'"), ("Mine.app/notes", "")]);
    for _ in 0..2 {
        let ran = folder.carom("pack g -o g/R&<D>.app").ends_with(0, "");
        assert_eq!(ran.err.contains("suggests macOS"), cfg!(target_os = "linux"));
        assert!(ran.out.contains("Packed 2 files"));
    }
    assert!(
        folder.text("g/R&<D>.app/Contents/Info.plist").contains("CFBundleExecutable</key><string>R&amp;&lt;D&gt;<")
    );
    let executable = "g/R&<D>.app/Contents/MacOS/R&<D>";
    assert_eq!(start(&folder, executable).succeeds(), "bundled\n");
    std::fs::remove_file(folder.path("g/R&<D>.app/Contents/Resources/game.carom")).unwrap();
    start(&folder, executable).ends_with(2, "this game's data is gone");
    folder.carom("pack g -o Mine.app").ends_with(2, "would be overwritten");
}

#[cfg(not(target_os = "macos"))]
#[test]
#[cfg(not(target_os = "macos"))]
fn a_macos_runtime_that_cannot_be_signed_again_is_left_as_it_was() {
    let folder = Folder::with(&[("g/main.id", "id"), ("g/main.lua", "")]);
    folder.write("mac", runtime_with(&[0xcf, 0xfa, 0xed, 0xfe]));
    folder.carom("pack g --runtime mac -o G.app").ends_with(0, "codesign --force --sign - G.app");
    folder.carom("pack g --runtime mac -o bare").succeeds();
    assert!(folder.read("bare").starts_with(&folder.read("mac")));
    folder.carom("pack g --runtime mac -o g.exe").ends_with(0, "suggests Windows, but the game will run only on macOS");
}

#[test]
fn a_runtime_must_be_a_plain_and_whole_carom() {
    let folder = Folder::with(&[("g/main.id", "id"), ("g/main.lua", ""), ("other", "\x7fELF of another program")]);
    folder.write("broken", runtime_with(&[b"MZ".as_slice(), &[0xff; 64]].concat()));
    folder.carom("pack g -o play").succeeds();
    for (runtime, problem) in [
        ("missing", "cannot read missing"),
        ("g", "g is not a carom executable"),
        ("other", "other is not a carom executable"),
        ("broken", "the runtime is damaged"),
        (&program("play"), "already holds a game"),
    ] {
        folder.carom(&format!("pack g --runtime {runtime} -o out")).ends_with(2, problem);
    }
    assert!(!folder.path("out").exists() && !folder.path("out.exe").exists());
}

#[test]
fn a_page_is_one_file_whose_title_stays_text() {
    let folder = Folder::with(&[
        ("g/main.id", "id"),
        ("g/main.lua", "carom.config { title = '</title><script>{title}' }"),
        ("a.html", "mine"),
    ]);
    for output in ["g/a.html", "g/a.zip", "g/a.html", "g/a.zip"] {
        assert!(folder.carom(&format!("pack g -o {output}")).succeeds().contains("Packed 2 files"));
    }
    let page = folder.text("g/a.html");
    let zip = folder.read("g/a.zip");
    assert!(page.contains("<title>&lt;/title&gt;&lt;script&gt;{title}</title>"));
    assert_eq!(page.matches("<script>").count(), page.matches("</script").count());
    let archive = rawzip::ZipArchive::from_slice(&zip).unwrap();
    let entry = archive.entries().next_entry().unwrap().unwrap();
    assert_eq!((entry.file_path().as_ref(), archive.entries_hint()), (&b"index.html"[..], 1));
    let deflated = archive.get_entry(entry.wayfinder()).unwrap().data();
    assert!(std::io::read_to_string(flate2::read::DeflateDecoder::new(deflated)).unwrap() == page);
    folder.carom("pack g -o a.html").ends_with(2, "would be overwritten");
}

#[test]
fn what_the_web_cannot_run_is_not_packed_into_a_page() {
    let late = "-- 1LL\r\nlocal text, hex = '2i', 0xA1\rreturn 0x10ULL";
    let folder = Folder::with(&[("g/main.id", "id"), ("g/main.lua", ""), ("g/lib/late.lua", late)]);
    folder.carom("pack g -o a.html").ends_with(1, "late.lua:3: cannot pack 0x10ULL into a page");
    folder.carom("pack g -o a.html --trust").ends_with(2, "always runs in the sandbox");
    folder.carom("pack g -o a.zip --runtime x").ends_with(2, "takes no --runtime");
    assert!(!folder.path("a.html").exists());
}

#[test]
fn a_pack_has_its_limits_and_no_folder_of_the_builder_s() {
    let source = "local points = {} for i = 1, 60000 do points[i] = i end gfx.polygon(points) print(io.open 'late')";
    let folder = Folder::with(&[("g/main.id", "id"), ("g/main.lua", source)]);
    folder.carom("pack g -o play --max-points 50000").succeeds();
    assert!(start(&folder, &program("play")).succeeds().contains("add the line !late to .caromignore"));
    let lowered = folder.command(folder.path(&program("play")), "--max-points 100").output().unwrap();
    Ran::from(lowered).ends_with(1, "--max-points");
    let cargo_home = option_env!("CARGO_HOME").unwrap_or(".cargo/registry");
    let holds = |bytes: &[u8], path: &str| memchr::memmem::find(bytes, path.as_bytes()).is_some();
    assert!(holds(&std::fs::read(CAROM).unwrap(), cargo_home));
    for path in [cargo_home, folder.path("g").to_str().unwrap()] {
        assert!(!holds(&folder.read(&program("play")), path), "{path}");
    }
}

#[test]
fn a_packed_game_lists_the_same_files() {
    let folder = Folder::with(&[
        ("game.lua", "print(table.concat(carom.files 'levels', ' '))"),
        ("game.id", "0123456789abcdef0123456789abcdef"),
        ("levels/b.txt", ""),
        ("levels/a.txt", ""),
        ("levels/.hidden", ""),
    ]);
    assert_eq!(folder.carom("game.lua --headless").succeeds(), "a.txt b.txt\n");
    folder.carom("pack game.lua -o packed").succeeds();
    assert_eq!(start(&folder, &program("packed")).succeeds(), "a.txt b.txt\n");
}
