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

#[derive(clap::Args)]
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
    replay: Option<PathBuf>,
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
    save_dir: Option<PathBuf>,
    #[command(flatten)]
    sandbox: SandboxFlags,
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
    fn launch(&self, source: Source) -> Result<Launch, CommandError> {
        let limits = self.limits.limits();
        let permissions = self.sandbox.permissions();
        let packed_id = if let Source::Pack(pack) = &source { Some(pack.id()) } else { None };
        let mut launch = match source {
            Source::Path(path) => Launch::of_path(&Desktop, &path, limits, &permissions)?,
            Source::Pack(Pack { main, title, files, .. }) => {
                Launch::new(&Desktop, Origin::Pack(files.into()), &main, title, limits)
            }
        };
        launch.seeds.seed = self.seed.unwrap_or(0);
        launch.settings.trust = permissions.trust;
        launch.settings.on_stuck = Some(exit_when_stuck());
        if !self.headless || self.save_dir.is_some() {
            let identity = match (&self.save_dir, packed_id) {
                (Some(folder), _) => Identity::Folder(folder.clone()),
                (None, Some(id)) => Identity::Packed(id),
                (None, None) => Identity::IdFile(IdFile::beside(&launch.files.path_of(&launch.settings.main))),
            };
            launch.store = Store::new(Some(Rc::new(DiskSaves::new(identity, limits)?)), limits);
        }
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
        match &self.replay {
            Some(path) => Ok(launch.replaying(path, &permissions)?),
            None => Ok(launch),
        }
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
    let mut words = vec![shell_word(Path::new(&std::env::args_os().next().unwrap_or_default()))];
    if let Source::Path(path) = &source {
        words.push(shell_word(path));
    }
    let reload_mode = match options.on_save {
        OnSave::Patch => ReloadMode::Patch,
        OnSave::Restart => ReloadMode::Restart,
        OnSave::Replay => ReloadMode::Replay,
    };
    let purpose = match source {
        Source::Path(_) => Purpose::Develop,
        Source::Pack(_) => Purpose::Play,
    };
    let player = player::Options { frames: options.frames, scale: options.scale, reload_mode };
    let window = desktop::Options {
        purpose,
        player,
        verifies: options.verify,
        wants_console: options.console,
        capture: options.capture_files(),
        command: words.join(" ") + &options.sandbox.to_arguments(),
    };
    desktop::play(window, || options.launch(source))
}

fn run_headless(mut launch: Launch, options: &Options) -> CommandResult {
    if options.record.is_some() {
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
        for line in console::piped_lines() {
            let outcome = game.run_line(line.as_bytes());
            console::answer(outcome);
        }
    }
    if let Some(difference) = game.difference() {
        terminal::warn(difference);
    }
    capture.finish(&game)?;
    Ok(game.status(options.verify))
}
