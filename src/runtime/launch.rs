//! What a game starts from.

use std::path::{Path, PathBuf};

use super::{Playback, Seeds};
use crate::{
    limits::Limits,
    script::{Interrupt, Output, Setup},
    storage::{Files, Origin, Store, Versions, folder_of},
};

/// How much of its past a game keeps.
#[derive(Clone, Copy, PartialEq)]
pub enum History {
    None,
    /// Enough to simulate it again, with a checksum of each frame to tell where that differs.
    Checked,
}

#[derive(Clone)]
pub struct Launch {
    pub setup: Setup,
    /// Whether `carom.restart` moves on to another seed.
    pub reseeds: bool,
    pub history: History,
    pub replay: Option<Playback>,
}

/// Noon on 1 January 2000, UTC: what `os.time` starts from when a run is meant to be repeatable.
const FIXED_START_TIME: i64 = 946_728_000;

impl Launch {
    const SOURCE_NAME: &str = "(source)";

    pub fn new(origin: Origin, main: &str, title: String, limits: Limits) -> Launch {
        let setup = Setup {
            files: Files::new(origin, limits),
            main: main.into(),
            title,
            store: Store::new(None, limits),
            seed: 0,
            start_time: FIXED_START_TIME,
            limits,
            trust: false,
            is_reloadable: false,
            output: Output::Standard,
            quiet: false,
            on_stuck: None,
            interrupt: Interrupt::default(),
        };
        Launch { setup, reseeds: false, history: History::None, replay: None }
    }

    /// A folder stands for its `main.lua`.
    pub fn of_path(path: &Path, limits: Limits) -> Result<Launch, String> {
        let file: PathBuf = if path.is_dir() { path.join("main.lua") } else { path.into() };
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let launch = Launch::new(Origin::Folder(folder_of(&file).into()), &name, title_of(&file), limits);
        match launch.setup.files.read(&name) {
            Ok(_) => Ok(launch),
            Err(missing) => Err(format!("cannot read {}: {}", file.display(), missing.why)),
        }
    }

    /// `require` and paths resolve from the folder.
    pub fn of_source(text: &[u8], folder: &Path, limits: Limits) -> Launch {
        let launch = Launch::new(Origin::Folder(folder.into()), Launch::SOURCE_NAME, "source".into(), limits);
        launch.setup.files.preset(Launch::SOURCE_NAME, Some(text.into()));
        launch
    }

    pub fn seeds(&self) -> Seeds {
        Seeds { seed: self.setup.seed, reseeds: self.reseeds, start_time: self.setup.start_time }
    }

    /// The game gets what the recording loaded, and never sees the player's saves. The saves of its files are
    /// played too, unless the files have changed since.
    pub fn replaying(mut self, mut playback: Playback) -> Launch {
        let Seeds { seed, reseeds, start_time } = playback.seeds;
        (self.setup.seed, self.reseeds, self.setup.start_time) = (seed, reseeds, start_time);
        let (files, summary) = (&self.setup.files, playback.summary());
        self.setup.store = Store::new(None, self.setup.limits);
        self.setup.store.loaded.replace(summary.loaded);
        playback.plays_edits = summary.last.iter().all(|(name, contents)| files.fetch(name).ok() == *contents);
        if playback.plays_edits && !summary.first.is_empty() {
            self.setup.is_reloadable = true;
            summary.first.into_iter().for_each(|(name, contents)| files.preset(&name, contents));
        }
        Launch { replay: Some(playback), ..self }
    }

    /// The same game from the start, with these files.
    pub(super) fn with_files(&self, versions: Versions) -> Launch {
        let files = Files::new(self.setup.files.origin.clone(), self.setup.limits);
        versions.into_iter().filter(|(_, contents)| contents.is_some()).for_each(|(name, it)| files.preset(&name, it));
        Launch { setup: Setup { files, ..self.setup.clone() }, replay: None, ..self.clone() }
    }
}

/// Saves are kept under the title, so games that are each a `main.lua` go by their folders' names.
fn title_of(file: &Path) -> String {
    let folder = folder_of(file).canonicalize().unwrap_or_default();
    let name = file.file_stem().filter(|stem| *stem != "main").or(folder.file_name());
    name.map_or_else(|| "main".into(), |name| name.to_string_lossy().into_owned())
}
