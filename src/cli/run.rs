//! `carom run`, in a window or headless.

use std::{
    path::{Path, PathBuf},
    rc::Rc,
    sync::Arc,
    time::{SystemTime, UNIX_EPOCH},
};

use super::{
    limits::{LimitFlags, within},
    sandbox::SandboxFlags,
};
use crate::{
    core::{
        input::Input,
        input::Locale,
        math::rng::seed_from_text,
        storage::{Origin, Store, pack::Pack},
    },
    debugger::{self, Console},
    desktop::{
        self, Capture, CaptureFiles, CommandError, CommandResult, Desktop, DiskSaves, Identity, console,
        id_file::IdFile,
        on_deep_stack, outputs, prompt_printer,
        terminal::{self, shell_word},
    },
    runtime::{
        Game, Launch,
        player::{self, ReloadMode},
    },
    script::Purpose,
};

#[derive(Clone, Copy, clap::ValueEnum)]
enum OnSave {
    /// Go on from where the game is, with the new code
    Patch,
    /// Start afresh
    Restart,
    /// Play the inputs so far on the new code
    Replay,
}

#[derive(clap::Args, Clone)]
#[group(id = "run options")]
pub struct Options {
    /// Run with no window, as fast as possible, until --frames, the end of a replay or carom.quit()
    #[arg(long)]
    headless: bool,
    /// Stop after this many frames
    #[arg(long, value_name = "N")]
    frames: Option<u64>,
    /// A number or a word [default: 0 when headless, and otherwise a new one]
    #[arg(long, value_name = "S", value_parser = seed, allow_negative_numbers = true)]
    seed: Option<u32>,
    /// Enlarge the window, or when headless the pictures, this many times
    #[arg(long, value_name = "N", value_parser = within::<1, 64>)]
    scale: Option<usize>,
    /// Write the last frame as a PNG
    #[arg(long, value_name = "FILE.png")]
    screenshot: Option<PathBuf>,
    /// Write the run as a GIF
    #[arg(long, value_name = "FILE.gif")]
    gif: Option<PathBuf>,
    /// Write the run's inputs, for --replay
    #[arg(long, value_name = "FILE")]
    record: Option<PathBuf>,
    /// Play a recording, with its own seed
    #[arg(long, value_name = "FILE")]
    pub replay: Option<PathBuf>,
    /// Exit with 1 if the replay differs from its recording
    #[arg(long, requires = "replay")]
    verify: bool,
    /// Roll back each frame and run it again, and stop at the first difference
    #[arg(long)]
    sync_test: bool,
    /// What saving one of the game's files does
    #[arg(long, value_name = "MODE", default_value = "patch")]
    on_save: OnSave,
    /// Run each line of standard input in the game, even if that is a pipe. Headless, they run once the game has
    /// stopped
    #[arg(long)]
    console: bool,
    /// Keep the game's saved data in this folder, also when headless
    #[arg(long, value_name = "DIR")]
    pub save_dir: Option<PathBuf>,
    #[command(flatten)]
    pub sandbox: SandboxFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

pub enum Source {
    Path(PathBuf),
    Pack(Pack),
}

pub fn seed(text: &str) -> Result<u32, std::convert::Infallible> {
    Ok(seed_from_text(text))
}

pub fn exit_when_stuck() -> Arc<dyn Fn(String) + Send + Sync> {
    Arc::new(|message| {
        prompt_printer::close();
        terminal::tell(message);
        std::process::exit(1);
    })
}

impl Options {
    pub fn launch(&self, source: Source) -> Result<Launch, CommandError> {
        let limits = self.limits.limits();
        let packed_id = if let Source::Pack(pack) = &source { Some(pack.id()) } else { None };
        let mut launch = self.launch_without_saves(source)?;
        if !self.headless || self.save_dir.is_some() {
            let identity = match (&self.save_dir, packed_id) {
                (Some(folder), _) => Identity::Folder(folder.clone()),
                (None, Some(id)) => Identity::Packed(id),
                (None, None) => Identity::IdFile(IdFile::beside(&launch.files.path_of(&launch.settings.main))),
            };
            launch.store = Store::new(Some(Rc::new(DiskSaves::new(identity, limits)?)), limits);
        }
        match &self.replay {
            Some(path) => Ok(launch.replaying(path, &self.sandbox.permissions())?),
            None => Ok(launch),
        }
    }

    /// The game's saved data is in memory alone, and there is no replay.
    pub fn launch_without_saves(&self, source: Source) -> Result<Launch, CommandError> {
        let limits = self.limits.limits();
        let permissions = self.sandbox.permissions();
        let mut launch = match source {
            Source::Path(path) => Launch::of_path(&Desktop, &path, limits, &permissions)?,
            Source::Pack(Pack { main, title, files, .. }) => {
                Launch::new(&Desktop, Origin::Pack(files.into()), &main, title, limits)
            }
        };
        launch.seeds.seed = self.seed.unwrap_or(0);
        launch.settings.trust = permissions.trust;
        launch.settings.on_stuck = Some(exit_when_stuck());
        if !self.headless {
            launch.seeds.locale = Locale::new(&sys_locale::get_locale().unwrap_or_default());
        }
        if !self.headless && self.seed.is_none() {
            launch.seed_by_clock(SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default());
        }
        if self.sync_test {
            launch.settings.is_sync_test = true;
        }
        self.refuse_to_overwrite(&launch)?;
        Ok(launch)
    }

    /// `carom --record game.lua other.lua` is an easy slip.
    fn refuse_to_overwrite(&self, launch: &Launch) -> Result<(), CommandError> {
        let paths: Vec<&PathBuf> =
            [&self.replay, &self.record, &self.gif, &self.screenshot].into_iter().flatten().collect();
        for (index, path) in paths.iter().enumerate() {
            if paths[..index].iter().any(|earlier| outputs::is_same_file(earlier, path)) {
                return Err(outputs::refusal(path, "another flag names it too"));
            }
        }
        self.capture_files().check(&launch.files)
    }

    fn capture_files(&self) -> CaptureFiles {
        let scale = self.scale.filter(|_| self.headless).unwrap_or(1);
        CaptureFiles {
            recording: self.record.clone(),
            gif: self.gif.clone(),
            screenshot: self.screenshot.clone(),
            scale,
        }
    }
}

pub fn run(source: Source, options: Options) -> CommandResult {
    if options.console && matches!(source, Source::Pack(_)) {
        return Err(CommandError::Usage("a packed game has no console".into()));
    }
    if options.headless {
        return on_deep_stack(|| run_headless(options.launch(source)?, &options));
    }
    desktop::play(options.for_desktop(&source), || options.launch(source))
}

impl Options {
    pub fn for_desktop(&self, source: &Source) -> desktop::Options {
        let mut words = vec![shell_word(Path::new(&std::env::args_os().next().unwrap_or_default()))];
        if let Source::Path(path) = source {
            words.push(shell_word(path));
        }
        let reload_mode = match self.on_save {
            OnSave::Patch => ReloadMode::Patch,
            OnSave::Restart => ReloadMode::Restart,
            OnSave::Replay => ReloadMode::Replay,
        };
        let purpose = match source {
            Source::Path(_) => Purpose::Develop,
            Source::Pack(_) => Purpose::Play,
        };
        desktop::Options {
            purpose,
            player: player::Options { frames: self.frames, scale: self.scale, reload_mode },
            verifies: self.verify,
            wants_console: self.console,
            capture: self.capture_files(),
            command: words.join(" ") + &self.sandbox.to_arguments(),
            run_mode: if self.headless { desktop::RunMode::AsFastAsPossible } else { desktop::RunMode::Window },
            debug_client: None,
            sharing: None,
        }
    }
}

/// Runs the lines of standard input in a headless game that has stopped. For `:when`, it plays on.
fn run_piped_lines(game: &mut Game, capture: &mut Capture) -> Result<(), CommandError> {
    /// `:when` gives up after this many seconds of the game's time.
    const MAX_WAIT_SECONDS: f64 = 3600.0;
    let mut commands = Console::default();
    for line in console::piped_lines() {
        if !debugger::is_command(&line) {
            console::answer(game.run_line(line.as_bytes()));
            continue;
        }
        let outcome = commands.run(game, &line, game.steps(), &mut |_, _| true, &mut terminal::say);
        console::answer(outcome.map(|()| Vec::new()));
        let last_step = game.steps() + (MAX_WAIT_SECONDS * game.config().rate) as u64;
        while commands.is_waiting() {
            if game.step(&Input::default()).is_err() || game.exit_code().is_some() || game.steps() > last_step {
                terminal::say(format!("the condition was not true by frame {}", game.steps()));
                commands = Console::default();
            }
            capture.after_step(game)?;
            if let Some(text) = commands.check_condition(game) {
                terminal::say(text);
            }
        }
    }
    Ok(())
}

fn run_headless(mut launch: Launch, options: &Options) -> CommandResult {
    if options.console {
        launch.settings.purpose = Purpose::Test;
    } else if options.record.is_some() {
        launch.settings.purpose = Purpose::Play;
    }
    let mut game = Game::start(launch)?;
    let mut capture = Capture::new(options.capture_files(), &game)?;
    let has_frames = game.has_frames();
    capture.start(&game)?;
    let should_continue = |game: &Game| {
        let has_input = options.replay.is_none() || game.is_replaying();
        has_frames
            && has_input
            && game.fault().is_none()
            && game.exit_code().is_none()
            && Some(game.steps()) != options.frames
    };
    while should_continue(&game) {
        _ = game.step(&Input::default());
        capture.after_step(&game)?;
    }
    game.close_files();
    if let Some(fault) = game.fault() {
        terminal::tell(fault);
    }
    if options.console && console::is_input_taken(&game) {
        terminal::warn(console::INPUT_IS_TAKEN);
    } else if options.console {
        run_piped_lines(&mut game, &mut capture)?;
    }
    if let Some(difference) = game.difference() {
        terminal::warn(difference);
    }
    capture.finish(&game)?;
    Ok(game.status(options.verify))
}
