//! `carom test`, once or on every save.

use std::{path::PathBuf, sync::mpsc, time::Duration};

use super::Outcome;
use crate::{
    limits::Limits,
    shell::Watcher,
    testing::{self, Format, find_suites, run_suites},
};

/// How often `--watch` looks for suites that are new or gone.
const SEARCH_INTERVAL: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
pub struct Options {
    /// Folders to search, or files to run whatever their names
    #[arg(value_name = "PATH", default_value = ".")]
    paths: Vec<PathBuf>,
    /// Run only the tests whose full names hold this text
    #[arg(long, value_name = "TEXT")]
    filter: Option<String>,
    /// Run again whenever a file that the tests use is saved
    #[arg(long)]
    watch: bool,
    /// Write the snapshots that are missing or differ
    #[arg(long)]
    update: bool,
    #[arg(long, default_value = "pretty")]
    format: Format,
    /// Lift the sandbox, for the tests and their games
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    limits: Limits,
}

pub fn run(Options { paths, filter, watch, update, format, trust, limits }: Options) -> Outcome {
    let (options, mut suites) = (testing::Options { filter, update, trust, limits }, find_suites(&paths)?);
    loop {
        let (has_passed, used) = run_suites(&suites, &options, format);
        if !watch {
            return Ok((!has_passed).into());
        }
        let (sender, saves) = mpsc::channel();
        let watcher = Watcher::new(limits, move |_| _ = sender.send(()));
        used.into_iter().for_each(|(path, contents)| watcher.watch(path.display().to_string(), &path, contents));
        crate::terminal::tell("\nWatching for saves; Ctrl+C stops.");
        while saves.recv_timeout(SEARCH_INTERVAL).is_err() && find_suites(&paths).ok().is_none_or(|now| now == suites) {
        }
        suites = find_suites(&paths).unwrap_or(suites);
    }
}
