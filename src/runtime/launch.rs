//! What a game starts from.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use super::timeline::{Playback, Seeds};
use crate::{
    limits::Limits,
    machine::Machine,
    math::rng::seed_from_bytes,
    script::{Fault, FaultKind, Interrupt, Output, Settings},
    storage::{Files, Origin, Store, folder_of, reason},
};

#[derive(Clone)]
pub struct Launch {
    pub settings: Settings,
    pub seeds: Seeds,
    pub files: Files,
    pub store: Store,
    /// Whether the game keeps a timeline, and so can be recorded and rewound.
    pub keeps_history: bool,
    /// A silent game prints and writes nothing.
    pub is_silent: bool,
    pub replay: Option<Playback>,
}

/// Noon on 1 January 2000, UTC: what `os.time` starts from when a run is meant to be repeatable.
const FIXED_START_TIME: i64 = 946_728_000;
const SOURCE_NAME: &str = "(source)";

impl Launch {
    pub fn new(machine: &'static dyn Machine, origin: Origin, main: &str, title: String, limits: Limits) -> Launch {
        let settings = Settings {
            machine,
            main: main.into(),
            title,
            limits,
            trust: false,
            is_reloadable: false,
            takes_checkpoints: false,
            has_tools: false,
            reads_screen: Default::default(),
            output: Output::Standard,
            interrupt: Interrupt::default(),
            on_stuck: None,
        };
        Launch {
            settings,
            seeds: Seeds { seed: 0, reseeds: false, start_time: FIXED_START_TIME },
            files: Files::new(origin, machine, limits),
            store: Store::new(None, limits),
            keeps_history: false,
            is_silent: false,
            replay: None,
        }
    }

    /// A folder stands for its `main.lua`.
    pub fn of_path(machine: &'static dyn Machine, path: &Path, limits: Limits) -> Result<Launch, Fault> {
        let file: PathBuf = if machine.list_folder(path).is_some() { path.join("main.lua") } else { path.into() };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let origin = Origin::Folder(folder_of(&file).into());
        let launch = Launch::new(machine, origin, &name, title_of(machine, &file), limits);
        match launch.files.read(&name) {
            Ok(_) => Ok(launch),
            Err(missing) => {
                Err(Fault::new(FaultKind::File, format!("cannot read {}: {}", file.display(), missing.why)))
            }
        }
    }

    /// `require` and paths resolve from the folder.
    pub fn of_source(machine: &'static dyn Machine, text: &[u8], folder: &Path, limits: Limits) -> Launch {
        let launch = Launch::new(machine, Origin::Folder(folder.into()), SOURCE_NAME, "source".into(), limits);
        launch.files.preset(SOURCE_NAME, Some(text.into()));
        launch
    }

    /// Makes each run and each restart a new game. Takes the time since 1970.
    pub fn seed_by_clock(&mut self, now: Duration) {
        let seed = seed_from_bytes(&now.as_nanos().to_le_bytes());
        self.seeds = Seeds { seed, reseeds: true, start_time: now.as_secs() as i64 };
    }

    /// The game gets what the recording loaded, and never sees the player's saved data. The recording's reloads are
    /// played too, unless the files have changed since.
    pub fn replaying(mut self, recording: &Path) -> Result<Launch, Fault> {
        let Settings { machine, limits, .. } = self.settings;
        let path = recording.display();
        let unplayable = |why: String| Fault::new(FaultKind::File, format!("cannot replay {path}: {why}"));
        let bytes = machine.read_file(recording, &limits).map_err(|error| unplayable(reason(&error)))?;
        let mut playback = Playback::new(&bytes).map_err(|why| unplayable(why.to_string()))?;
        let summary = playback.summary();
        if !summary.is_whole {
            let frames = summary.frames;
            machine.tell(&format!(
                "warning: the recording {path} is cut short or damaged; its first {frames} frames will play"
            ));
        }
        playback.plays_edits = summary.last.iter().all(|(name, contents)| self.files.fetch(name).ok() == *contents);
        if playback.plays_edits && !summary.first.is_empty() {
            self.settings.is_reloadable = true;
            summary.first.into_iter().for_each(|(name, contents)| self.files.preset(&name, contents));
        }
        let store = Store::of_recording(summary.loaded, limits);
        Ok(Launch { seeds: playback.seeds, store, replay: Some(playback), ..self })
    }
}

/// Saved data is kept under the title, so games that are each a `main.lua` go by their folders' names.
fn title_of(machine: &dyn Machine, file: &Path) -> String {
    let folder = machine.real_path(folder_of(file)).unwrap_or_default();
    let name = file.file_stem().filter(|stem| *stem != "main").or(folder.file_name());
    name.map_or_else(|| "main".into(), |name| name.to_string_lossy().into_owned())
}
