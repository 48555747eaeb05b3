//! `carom explore`: runs the bot, and writes what it finds as a recording and a test.

use std::{
    fs::File,
    io::{IsTerminal, Write},
    path::{MAIN_SEPARATOR, Path, PathBuf},
    sync::atomic::{AtomicBool, Ordering},
    time::{Duration, Instant},
};

use super::{coverage, limits::LimitFlags, run, sandbox::SandboxFlags};
use crate::{
    bot::{BotOptions, DEFAULT_FRAMES, Finding, Found, Outcome, Stage, explore, quoted},
    core::{
        machine::{Machine, Stream},
        storage::FileError,
    },
    debugger::Coverage,
    desktop::{
        CommandError, CommandResult, Desktop,
        outputs::{self, Format},
        terminal::{say, shell_word},
    },
    runtime::{Launch, write_png},
    testing::suite_project,
};

const PROGRESS_INTERVAL: Duration = Duration::from_millis(100);

/// What shells use for a program that Ctrl+C has ended.
const INTERRUPTED_STATUS: i32 = 130;

/// Whether Ctrl+C has been pressed.
static IS_STOPPED: AtomicBool = AtomicBool::new(false);

#[derive(clap::Args)]
pub struct Options {
    /// The game's file, or a folder with a main.lua
    #[arg(value_name = "FILE|DIR")]
    game: PathBuf,
    /// Search for at most this many frames
    #[arg(long, value_name = "N", default_value_t = DEFAULT_FRAMES)]
    frames: u64,
    /// A number or a word, for the game and the bot
    #[arg(long, value_name = "S", default_value = "0", value_parser = run::seed, allow_negative_numbers = true)]
    seed: u32,
    /// Stop at a frame after which this is false. There may be several
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    check: Vec<String>,
    /// Stop when this is true
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    goal: Option<String>,
    /// The values that mean progress, such as "hero.x, hero.y, level"
    #[arg(long, value_name = "EXPR", allow_hyphen_values = true)]
    track: Option<String>,
    /// The folder for found.rec and found_test.lua
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
    /// Draw where the first two tracked values have been, over the game's picture
    #[arg(long, value_name = "FILE.png", requires = "track")]
    map: Option<PathBuf>,
    /// Start from the end of this recording
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Write which of the game's lines ran, in the LCOV format, and list the functions that never did
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,
    #[command(flatten)]
    sandbox: SandboxFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

/// Rewrites one line of the terminal, if there is one.
fn show_status(text: &str) {
    if std::io::stderr().is_terminal() {
        Desktop.write(Stream::Errors, format!("\r{text:78}\r").as_bytes());
    }
}

pub fn run(options: Options) -> CommandResult {
    let permissions = options.sandbox.permissions();
    let mut launch = Launch::of_path(&Desktop, &options.game, options.limits.limits(), &permissions)?;
    launch.settings.on_stuck = Some(run::exit_when_stuck());
    if let Some(map) =
        options.map.as_ref().filter(|map| map.extension().is_none_or(|it| !it.eq_ignore_ascii_case("png")))
    {
        return Err(CommandError::Usage(format!("--map takes the name of a .png file, not {}", map.display())));
    }
    if let Some(map) = &options.map {
        outputs::check(map, Format::Png, &launch.files)?;
    }
    if let Some(recording) = &options.replay {
        launch = launch.replaying(recording, &permissions)?;
    }
    let counts = Coverage::default();
    if let Some(path) = &options.coverage {
        coverage::check(path)?;
        counts.watch(&launch);
    }
    if options.out.exists() && !options.out.is_dir() {
        return Err(CommandError::Usage(format!("cannot write to {}: it is not a folder", options.out.display())));
    }
    // A second Ctrl+C is for when the first is not enough.
    _ = ctrlc::set_handler(|| {
        if IS_STOPPED.swap(true, Ordering::Relaxed) {
            std::process::exit(INTERRUPTED_STATUS);
        }
    });
    let Options { frames, seed, ref check, ref goal, ref track, .. } = options;
    let search = BotOptions {
        frames,
        seed,
        checks: check.clone(),
        goal: goal.clone(),
        track: track.clone(),
        draws_map: options.map.is_some(),
        writes_test: true,
    };
    let mut shown_at = Instant::now();
    let outcome = explore(launch, &search, &mut |stage| {
        if shown_at.elapsed() > PROGRESS_INTERVAL {
            shown_at = Instant::now();
            show_status(&match stage {
                Stage::Searching { frames: done, states: 0 } => format!("exploring: frame {done} of {frames}"),
                Stage::Searching { frames: done, states } => {
                    format!("exploring: frame {done} of {frames}, {states} states")
                }
                Stage::Shrinking { frames, inputs } => {
                    format!("shrinking what was found: {frames} frames, {inputs} inputs")
                }
            });
        }
        !IS_STOPPED.load(Ordering::Relaxed)
    });
    show_status("");
    let status = report(outcome.map_err(|error| CommandError::Usage(error.to_string()))?, &search, &options)?;
    if let Some(path) = &options.coverage {
        coverage::write(&counts, path)?;
    }
    Ok(status)
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Returns the exit status.
fn report(outcome: Outcome, search: &BotOptions, options: &Options) -> CommandResult {
    let states = if search.track.is_some() {
        format!(" and {}", counted(outcome.states as u64, "state"))
    } else {
        String::new()
    };
    let controls = if outcome.controls.is_empty() { "no input".into() } else { outcome.controls.join(", ") };
    let start = if IS_STOPPED.load(Ordering::Relaxed) { "Stopped after" } else { "Explored" };
    say(format!(
        "{start} {}{states}, with {controls}.\n\n{}",
        counted(outcome.frames, "frame"),
        outcome.message(search)
    ));
    if let Some(found) = &outcome.found {
        let [frames, inputs] =
            [counted(found.sequence.frames, "frame"), counted(found.sequence.input_count() as u64, "input")];
        say(format!("\nIt takes {frames} and {inputs}{}.", if found.is_minimal { "" } else { ", and fewer may do" }));
        let [recording, test] = write_files(&outcome, found, search, options)?.map(|path| shell_word(&path));
        let mut sandbox = options.sandbox.clone();
        say(format!("Watch it:  carom {} --replay {recording}{}", shell_word(&options.game), sandbox.to_arguments()));
        let project = suite_project(&Desktop, &options.out, &sandbox.permissions());
        let needed = std::iter::once(&options.game).chain(&options.replay);
        sandbox.allow.extend(needed.filter(|path| project.check(path).is_err()).cloned());
        say(format!("Test it:   carom test {test}{}", sandbox.to_arguments()));
    }
    if let Some((path, map)) = options.map.as_ref().zip(outcome.map) {
        match map {
            Ok(map) => {
                outputs::check(path, Format::Png, &outcome.game.files())?;
                write_png(&Desktop, path, &map)?;
                say(format!("Map:       {}", path.display()));
            }
            Err(reason) => crate::desktop::terminal::warn(reason),
        }
    }
    Ok(match outcome.found {
        Some(found) => (!matches!(found.finding, Finding::Goal)).into(),
        None => (search.goal.is_some() || outcome.unconfirmed.is_some()).into(),
    })
}

/// The path from a folder to a file, with forward slashes.
fn relative(path: &Path, folder: &Path) -> std::io::Result<String> {
    let path = path.canonicalize()?;
    let folder = folder.canonicalize()?;
    // No relative path leads to another drive.
    let is_on_same_drive = path.components().next() == folder.components().next();
    let relative = pathdiff::diff_paths(&path, folder).filter(|_| is_on_same_drive).unwrap_or(path);
    let text = relative.to_string_lossy().trim_start_matches(r"\\?\").replace(MAIN_SEPARATOR, "/");
    Ok(if text.is_empty() { ".".into() } else { text })
}

fn test_of(found: &Found, search: &BotOptions, game: &str, replay: Option<&str>) -> String {
    let asserting = |expression: &str| Some(format!("assert.truthy(game:get({}))", quoted(expression)));
    let (name, assertion) = match &found.finding {
        Finding::Error(fault) => {
            let file = fault.file().and_then(Path::file_name).unwrap_or_default().to_string_lossy();
            (
                fault.line().map_or("does not fail".into(), |line| format!("does not fail as it did at {file}:{line}")),
                None,
            )
        }
        Finding::Check { index, .. } => (format!("keeps {}", search.checks[*index]), asserting(&search.checks[*index])),
        Finding::Goal => {
            let goal = search.goal.as_deref().unwrap_or_default();
            (format!("can reach {goal}"), asserting(goal))
        }
    };
    let load = match replay {
        Some(replay) => {
            format!("local game = sim.load({}, {{ replay = {} }})\n  game:finish()", quoted(game), quoted(replay))
        }
        None => format!("local game = sim.load({}, {{ seed = {} }})", quoted(game), search.seed),
    };
    let body: String =
        [load].into_iter().chain(found.sequence.to_lua()).chain(assertion).map(|line| format!("  {line}\n")).collect();
    format!("-- Written by `carom explore`.\nit({}, function()\n{body}end)\n", quoted(&name))
}

/// Returns the paths of the recording and the test, which no file had.
fn write_files(
    outcome: &Outcome,
    found: &Found,
    search: &BotOptions,
    options: &Options,
) -> Result<[PathBuf; 2], CommandError> {
    let out = &options.out;
    let game = std::fs::create_dir_all(out)
        .and_then(|()| relative(&options.game, out))
        .map_err(|it| FileError::write(out, it))?;
    let replay =
        options.replay.as_ref().map(|path| relative(path, out).map_err(|it| FileError::read(path, it))).transpose()?;
    let stems = std::iter::once("found".to_owned()).chain((2..).map(|number| format!("found-{number}")));
    let paths_of =
        |stem: String| [".rec", "_test.lua"].map(|end| out.strip_prefix(".").unwrap_or(out).join(stem.clone() + end));
    let paths =
        stems.map(paths_of).find(|paths| paths.iter().all(|path| path.symlink_metadata().is_err())).unwrap_or_default();
    let recording = outcome.game.to_recording()?;
    for (path, bytes) in paths.iter().zip([recording, test_of(found, search, &game, replay.as_deref()).into()]) {
        File::create_new(path)
            .and_then(|mut file| file.write_all(&bytes))
            .map_err(|error| FileError::write(path, error))?;
    }
    Ok(paths)
}
