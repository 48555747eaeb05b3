use std::path::Path;

use super::{Format, Options, run_suites};
use crate::{
    core::{storage::Permissions, util::limits::Limits},
    desktop::Desktop,
};

/// With `--trust` a game has no arena, and here it has the system's allocator too. So under valgrind, this checks each
/// access that moving closures and frames makes.
#[test]
fn live_code_works_with_trust() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("runtime-tests");
    let options = Options {
        machine: &Desktop,
        format: Format::Pretty,
        has_colors: false,
        filter: None,
        update: false,
        sync_test: false,
        permissions: Permissions { trust: true, ..Permissions::default() },
        limits: Limits { max_seconds: 600.0, ..Limits::default() },
        exit: || {},
        prepare: None,
    };
    let suites = ["live_code_test.lua", "live_programs_test.lua"].map(|name| folder.join(name));
    assert!(run_suites(&suites, &options).0);
}
