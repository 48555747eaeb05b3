//! Runs the examples in the docs.

use crate::support::{CAROM, Folder, Ran, in_repository};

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
    let line = line.rsplit(" | ").next().unwrap();
    let line = line.replace("127.0.0.1:7000", "127.0.0.1:0");
    let Some(arguments) = line.strip_prefix("carom ").or(line.strip_prefix("cargo run -- ")) else { return };
    let opens_window = !["test", "new", "pack", "explore"].iter().any(|word| arguments.starts_with(word))
        && !arguments.contains("--headless");
    // Every second part is in quotes.
    let parts = arguments.split('"').enumerate();
    let words =
        parts.flat_map(|(index, part)| if index % 2 == 1 { vec![part] } else { part.split_whitespace().collect() });
    let flags = ["--headless", "--frames", "60"].into_iter().filter(|_| opens_window);
    let listens_everywhere = arguments.starts_with("share") && !arguments.contains("--listen");
    let flags = flags.chain(["--listen", "127.0.0.1:0"].into_iter().filter(|_| listens_everywhere));
    let ran = Ran::from(folder.command(CAROM, "").args(words.chain(flags)).output().unwrap());
    if arguments.contains("--coverage") {
        ran.ends_with(0, "lines ran");
    } else {
        ran.succeeds();
    }
}

/// The tutorial's blocks add up to one game, in `jam`. Elsewhere, each block is a whole game, a whole suite, or
/// a module that names its file.
#[test]
fn every_example_runs() {
    let mut count = 0;
    for (name, page) in
        pages().into_iter().filter(|(_, page)| cfg!(feature = "physics") || !page.contains("physics.world"))
    {
        let folder = Folder::with(&[]);
        let mut game = String::new();
        folder.copy("scripts", "scripts");
        for (language, code) in blocks(&page) {
            println!("{name}:\n{code}");
            count += 1;
            if language == "sh" {
                for line in code.lines() {
                    run_command(&folder, line);
                }
            } else if let Some(file) = code.lines().next().and_then(|line| line.strip_prefix("-- file: ")) {
                folder.write(&format!("jam/{file}"), code);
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
fn the_tutorial_s_edits_reach_the_running_game() {
    let page = std::fs::read_to_string(in_repository("docs/tutorial.md")).unwrap();
    let steps = blocks(&page).filter(|(language, code)| *language == "lua" && !code.contains("it(\""));
    let steps: String = steps.map(|(_, code)| format!("[==[{code}]==],")).collect();
    let suite = format!(
        "local level, running, coins = unpack {{ {steps} }}
        it('goes on', function()
          local game = sim.source(level)
          game:step(5)
          assert(game:reload(level .. running))
          game:press 'right'
          game:step(10)
          local hero = game:get 'hero'
          assert(hero.x > 40 and game:reload(level .. running .. coins))
          assert.same(hero, game:get 'hero')
          game:step(10)
          assert(game:get 'hero.x' > hero.x and game:get '#coins' > 0 and game:get 'seconds' > 0)
        end)"
    );
    Folder::with(&[("a_test.lua", &suite)]).carom("test").succeeds();
}

/// A heading as a link names it.
fn anchor_of(heading: &str) -> String {
    let is_kept = |letter: &char| letter.is_alphanumeric() || " -_".contains(*letter);
    heading.trim_start_matches('#').trim().to_lowercase().chars().filter(is_kept).collect::<String>().replace(' ', "-")
}

#[test]
fn every_link_leads_somewhere() {
    for (name, page) in pages() {
        let links = page.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let path = if file.is_empty() { in_repository(&name) } else { in_repository(&name).with_file_name(file) };
            let has_anchor = |text: String| text.lines().any(|line| line.starts_with('#') && anchor_of(line) == anchor);
            let leads =
                if anchor.is_empty() { path.exists() } else { std::fs::read_to_string(path).is_ok_and(has_anchor) };
            assert!(leads, "{name}: {link}");
        }
    }
}
