//! Runs the examples in the docs.

use crate::support::{Folder, in_repository};

fn pages() -> Vec<(String, String)> {
    let names =
        in_repository("docs").read_dir().unwrap().map(|entry| format!("docs/{}", entry.unwrap().file_name().display()));
    let names = names.filter(|name| name.ends_with(".md")).chain(["README.md".into()]);
    names.map(|name| (name.clone(), std::fs::read_to_string(in_repository(&name)).unwrap())).collect()
}

fn blocks(page: &str) -> impl Iterator<Item = (&str, &str)> {
    page.split("```").skip(1).step_by(2).map(|block| block.split_once('\n').unwrap())
}

/// A command that would open a window runs headless. Cargo's own commands are what builds and runs this test.
fn run_command(folder: &Folder, line: &str) {
    let line = line.split(" #").next().unwrap();
    let Some(arguments) = line.strip_prefix("carom ").or(line.strip_prefix("cargo run -- ")) else { return };
    let opens_window =
        !["test", "new", "pack"].iter().any(|word| arguments.starts_with(word)) && !arguments.contains("--headless");
    folder.carom(&format!("{arguments} {}", if opens_window { "--headless --frames 60" } else { "" })).succeeds();
}

/// The tutorial's blocks add up to one game, in `jam`. Elsewhere, each block is a whole game or a whole suite.
#[test]
fn every_example_runs() {
    let mut count = 0;
    for (name, page) in
        pages().into_iter().filter(|(_, page)| cfg!(feature = "physics") || !page.contains("physics.world"))
    {
        let (folder, mut game) = (Folder::with(&[]), String::new());
        folder.copy("scripts", "scripts");
        for (language, code) in blocks(&page) {
            println!("{name}:\n{code}");
            count += 1;
            if language == "sh" {
                code.lines().for_each(|line| run_command(&folder, line));
            } else if language == "lua" && code.contains("it(\"") {
                let suite = if name.contains("tutorial") { "jam/main_test.lua" } else { "example_test.lua" };
                folder.write(suite, code);
                folder.carom(&format!("test {suite} --update")).succeeds();
            } else if language == "lua" {
                game = if name.contains("tutorial") { game + code } else { code.into() };
                folder.write("jam/main.lua", &game);
                folder.carom("jam --headless --frames 300").succeeds();
            }
        }
    }
    assert!(count > 10);
}

#[test]
fn every_link_leads_somewhere() {
    for (name, page) in pages() {
        for link in page.split("](").skip(1).map(|rest| rest.split([')', '#']).next().unwrap()) {
            assert!(in_repository(&name).parent().unwrap().join(link).exists(), "{name}: {link}");
        }
    }
}
