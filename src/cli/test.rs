//! `carom test`, once or on every edit.

use std::{
    collections::BTreeSet,
    io::IsTerminal,
    path::{Path, PathBuf},
    rc::Rc,
    sync::mpsc,
    time::Duration,
};

use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::{coverage, limits::LimitFlags, sandbox::SandboxFlags};
use crate::{
    core::storage::FileError,
    debugger::Coverage,
    desktop::{CommandError, CommandResult, Desktop, Watcher, disk::files_below, terminal},
    testing::{self, Format, is_suite, run_suites},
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
    /// Have every game roll back each frame and run it again, and fail at the first difference
    #[arg(long)]
    sync_test: bool,
    /// Write which of the games' lines ran, in the LCOV format, and list the functions that never did
    #[arg(long, value_name = "FILE")]
    coverage: Option<PathBuf>,
    #[arg(long, default_value = "pretty", value_parser = format_parser())]
    format: Format,
    #[command(flatten)]
    sandbox: SandboxFlags,
    #[command(flatten)]
    limits: LimitFlags,
}

fn format_parser() -> impl TypedValueParser<Value = Format> {
    PossibleValuesParser::new(["pretty", "tap", "junit"]).map(|name| match &*name {
        "tap" => Format::Tap,
        "junit" => Format::Junit,
        _ => Format::Pretty,
    })
}

/// A file that is named outright runs whatever its name.
fn find_suites(paths: &[PathBuf]) -> Result<Vec<PathBuf>, CommandError> {
    let mut suites = Vec::new();
    let mut seen = BTreeSet::new();
    for path in paths {
        let is_folder = path.metadata().map_err(|error| FileError::read(path, error))?.is_dir();
        let found = if is_folder {
            files_below(path)?.into_iter().filter(|it| is_suite(it)).collect()
        } else {
            vec![path.clone()]
        };
        let fresh = found.into_iter().filter(|it| seen.insert(it.canonicalize().unwrap_or_else(|_| it.clone())));
        suites.extend(fresh.map(|it| it.strip_prefix(".").map_or_else(|_| it.clone(), Path::to_owned)));
    }
    Ok(suites)
}

pub fn run(options: Options) -> CommandResult {
    let Options { paths, filter, watch, update, sync_test, coverage: report_path, format, sandbox, limits } = options;
    report_path.as_deref().map(coverage::check).transpose()?;
    let limits = limits.limits();
    let has_colors = std::io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let exit = || std::process::exit(1);
    let permissions = sandbox.permissions();
    let mut options = testing::Options {
        machine: &Desktop,
        format,
        has_colors,
        filter,
        update,
        sync_test,
        permissions,
        limits,
        exit,
        prepare: None,
    };
    let mut suites = find_suites(&paths)?;
    loop {
        let counts = Coverage::default();
        if report_path.is_some() {
            let counts = counts.clone();
            options.prepare = Some(Rc::new(move |launch| counts.watch(launch)));
        }
        let (has_passed, used) = run_suites(&suites, &options);
        if let Some(path) = &report_path {
            coverage::write(&counts, path)?;
        }
        if !watch {
            return Ok((!has_passed).into());
        }
        let (sender, edits) = mpsc::channel();
        let watcher = Watcher::new(limits, move |_| _ = sender.send(()));
        for (path, contents) in used {
            watcher.watch(path.display().to_string(), &path, contents, None);
        }
        terminal::tell("\nWatching for saves; Ctrl+C stops.");
        while edits.recv_timeout(SEARCH_INTERVAL).is_err() && find_suites(&paths).ok().is_none_or(|now| now == suites) {
        }
        suites = find_suites(&paths).unwrap_or(suites);
    }
}
