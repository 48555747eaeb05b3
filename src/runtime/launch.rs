//! `Launch`: everything that a game starts from. A front end makes one from a path, a text or a pack, adjusts it, and
//! gives it to `Game::start`.

use std::{
    path::{Path, PathBuf},
    time::Duration,
};

use super::{
    old_titles::old_titles,
    timeline::{Playback, Seeds},
};
use crate::{
    core::{
        input::Locale,
        machine::Machine,
        math::rng::seed_from_bytes,
        storage::{Files, Origin, Permissions, Project, Store, folder_of, reason},
        util::limits::Limits,
    },
    script::{Fault, FaultKind, Interrupt, Output, Purpose, Settings, Start},
};

#[derive(Clone)]
pub struct Launch {
    pub settings: Settings,
    pub seeds: Seeds,
    pub files: Files,
    pub store: Store,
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
            purpose: Purpose::Batch,
            is_sync_test: false,
            replays_edits: false,
            reads_screen: Default::default(),
            extra_modules: &[],
            output: Output::Standard,
            interrupt: Interrupt::default(),
            on_stuck: None,
            #[cfg(not(target_family = "wasm"))]
            line_observer: Default::default(),
        };
        Launch {
            settings,
            seeds: Seeds { seed: 0, reseeds: false, start_time: FIXED_START_TIME, locale: Locale::default() },
            files: Files::new(origin, machine, limits),
            store: Store::new(None, limits),

            is_silent: false,
            replay: None,
        }
    }

    /// A folder stands for its `main.lua`.
    pub fn of_path(
        machine: &'static dyn Machine,
        path: &Path,
        limits: Limits,
        permissions: &Permissions,
    ) -> Result<Launch, Fault> {
        let file: PathBuf = if machine.list_folder(path).is_some() { path.join("main.lua") } else { path.into() };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let folder = folder_of(&file);
        let mut project = Project::new(machine, folder, permissions);
        project.allow(&file);
        let origin = Origin::Folder(folder.into(), project);
        let mut launch = Launch::new(machine, origin, &name, title_of(machine, &file), limits);
        launch.settings.trust = permissions.trust;
        match launch.files.read(&name) {
            Ok(_) => Ok(launch),
            Err(missing) => {
                Err(Fault::new(FaultKind::File, format!("cannot read {}: {}", file.display(), missing.why)))
            }
        }
    }

    /// `require` and paths resolve from the folder.
    pub fn of_source(
        machine: &'static dyn Machine,
        text: &[u8],
        folder: &Path,
        limits: Limits,
        permissions: &Permissions,
    ) -> Launch {
        let origin = Origin::Folder(folder.into(), Project::new(machine, folder, permissions));
        let mut launch = Launch::new(machine, origin, SOURCE_NAME, "source".into(), limits);
        launch.settings.trust = permissions.trust;
        launch.files.preset(SOURCE_NAME, Some(text.into()));
        launch
    }

    /// What its first script starts from.
    pub fn start(&self) -> Start {
        Start {
            seed: self.seeds.seed,
            time: self.seeds.start_time,
            locale: self.seeds.locale,
            files: self.files.clone(),
            store: self.store.clone(),
            is_silent: self.is_silent,
            old_titles,
        }
    }

    pub fn with_purpose(mut self, purpose: Purpose) -> Launch {
        self.settings.purpose = purpose;
        self
    }

    /// Makes each run and each restart a new game. Takes the time since 1970.
    pub fn seed_by_clock(&mut self, now: Duration) {
        let seed = seed_from_bytes(&now.as_nanos().to_le_bytes());
        self.seeds = Seeds { seed, reseeds: true, start_time: now.as_secs() as i64, ..self.seeds };
    }

    /// The game gets what the recording loaded, and sees the player's saved data only once it has ended. The
    /// recording's reloads are played too, unless the files have changed since.
    pub fn replaying(mut self, recording: &Path, permissions: &Permissions) -> Result<Launch, Fault> {
        let Settings { machine, limits, .. } = self.settings;
        let path = recording.display();
        let unplayable = |why: String| Fault::new(FaultKind::File, format!("cannot replay {path}: {why}"));
        let bytes = machine.read_file(recording, &limits).map_err(|error| unplayable(reason(&error)))?;
        let mut playback = Playback::new(&bytes).map_err(|why| unplayable(why.to_string()))?;
        let summary = playback.summary();
        if summary.has_code && permissions.trust && !permissions.runs_recorded_code {
            return Err(unplayable(
                "it holds edits or console lines, which --trust would let do anything. If you trust whoever made it, \
                 add --run-recorded-code"
                    .into(),
            ));
        }
        if !summary.is_whole {
            let frames = summary.frames;
            machine.tell(&format!(
                "warning: the recording {path} is cut short or damaged; its first {frames} frames will play"
            ));
        }
        playback.plays_edits = summary.last.iter().all(|(name, contents)| self.files.fetch(name).ok() == *contents);
        if summary.has_code && playback.plays_edits {
            machine.tell(&format!("note: the recording {path} holds code (edits or console lines), which will run"));
        } else if summary.has_code {
            machine
                .tell(&format!("note: the recording {path} holds code, which is skipped because the game has changed"));
        }
        if playback.plays_edits && !summary.first.is_empty() {
            self.settings.replays_edits = true;
            for (name, contents) in summary.first {
                self.files.preset(&name, contents);
            }
        }
        let store = self.store.replaying(summary.loads);
        Ok(Launch { seeds: playback.seeds, store, replay: Some(playback), ..self })
    }
}

/// A `main.lua` goes by its folder's name.
fn title_of(machine: &dyn Machine, file: &Path) -> String {
    let folder = machine.real_path(folder_of(file)).unwrap_or_default();
    let name = file.file_stem().filter(|stem| *stem != "main").or(folder.file_name());
    name.map_or_else(|| "main".into(), |name| name.to_string_lossy().into_owned())
}
