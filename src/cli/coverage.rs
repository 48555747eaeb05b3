//! `--coverage`, for `carom test` and `carom explore`.

use std::path::{Path, PathBuf};

use crate::{
    core::{machine::Machine, storage::FileError},
    debugger::Coverage,
    desktop::{CommandError, Desktop, outputs, terminal},
    testing::is_suite,
};

/// Refuses a file that holds anything but an earlier report.
pub fn check(path: &Path) -> Result<(), CommandError> {
    let is_report = |bytes: Vec<u8>| bytes.is_empty() || bytes.starts_with(b"TN:") || bytes.starts_with(b"SF:");
    if path.exists() && !(path.is_file() && std::fs::read(path).is_ok_and(is_report)) {
        return Err(outputs::refusal(path, "it is not an LCOV file"));
    }
    Ok(())
}

/// Leaves the suites out, and gives paths from the current folder.
pub fn write(coverage: &Coverage, path: &Path) -> Result<(), CommandError> {
    let here = Path::new(".").canonicalize().unwrap_or_default();
    let shown_path = |file: &Path| (!is_suite(file)).then(|| PathBuf::from(file.strip_prefix(&here).unwrap_or(file)));
    let (lcov, summary) = coverage.report(shown_path);
    Desktop.write_file(path, lcov.as_bytes()).map_err(|error| FileError::write(path, error))?;
    terminal::tell(summary);
    Ok(())
}
