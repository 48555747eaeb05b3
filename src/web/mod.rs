//! The only code that knows the web. `web/page/player.js` calls what is exported here, and answers what `host` asks.
//! Depends on `runtime`, `sharing` and `testing`.

mod guest;
mod host;
mod input;
mod page;
mod runner;
mod saves;

use std::path::PathBuf;

use crate::{
    core::{storage::Permissions, util::limits::Limits},
    testing::{Format, Options, run_suites},
};

/// Runs the suites that the host lists, one to a line, as `carom test` does. Returns whether all passed.
#[unsafe(no_mangle)]
extern "C" fn carom_test(max_seconds: f64) -> bool {
    let suites: Vec<PathBuf> = host::text("suites").unwrap_or_default().lines().map(PathBuf::from).collect();
    let options = Options {
        machine: &host::Browser,
        format: Format::Pretty,
        has_colors: false,
        filter: host::text("filter"),
        update: false,
        sync_test: false,
        permissions: Permissions::default(),
        limits: Limits { max_seconds, ..Limits::default() },
        exit: || {},
        prepare: None,
    };
    run_suites(&suites, &options).0
}
