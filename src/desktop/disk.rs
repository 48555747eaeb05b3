//! Reading, writing and finding files on the disk.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;
use walkdir::{DirEntry, WalkDir};

use crate::core::{
    storage::{FileError, folder_of},
    util::limits::Limits,
};

/// Refuses what could hang or fill the memory: devices, pipes and files past the limit.
pub fn read_limited(path: &Path, limits: &Limits) -> io::Result<Vec<u8>> {
    let metadata = path.metadata()?;
    if !metadata.is_file() {
        return Err(io::Error::other(if metadata.is_dir() { "it is a folder" } else { "it is not an ordinary file" }));
    }
    if metadata.len() > limits.file_bytes() as u64 {
        return Err(io::Error::other(format!(
            "it is past the limit of {} MiB (--max-file-size)",
            limits.max_file_size
        )));
    }
    let mut bytes = Vec::with_capacity(metadata.len() as usize);
    File::open(path)?.take(limits.file_bytes() as u64).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Makes temporary files that will take an ordinary one's place, and so gets ordinary permissions.
pub fn temporary_builder() -> tempfile::Builder<'static, 'static> {
    #[cfg_attr(windows, allow(unused_mut))]
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder
}

/// Leaves the old contents or the new, whenever the process is killed.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    std::fs::create_dir_all(folder_of(path))?;
    temporary_beside(path, bytes)?.persist(path)?;
    Ok(())
}

/// A temporary file whose bytes have reached the disk.
fn temporary_beside(path: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    let mut file = temporary_builder().tempfile_in(folder_of(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    Ok(file)
}

/// As `write_atomically`, for a file that exists. It keeps its permissions, and a link to it stays one. Returns false,
/// and leaves the file alone, unless it holds what is expected.
pub fn rewrite_atomically(path: &Path, expected: &[u8], bytes: &[u8]) -> io::Result<bool> {
    let path = path.canonicalize()?;
    let permissions = path.metadata()?.permissions();
    if permissions.readonly() {
        return Err(io::Error::other("it is read-only"));
    }
    let new = temporary_beside(&path, bytes)?;
    new.as_file().set_permissions(permissions)?;
    if std::fs::read(&path)? != expected {
        return Ok(false);
    }
    swap_in(new, &path, expected)
}

/// An editor may save at any moment. So the two files trade places, and trade back if the one that came out is not the
/// expected one. Where the system cannot do that, the new one just takes the old one's place.
fn swap_in(new: NamedTempFile, path: &Path, expected: &[u8]) -> io::Result<bool> {
    if exchange(new.path(), path).is_err() {
        new.persist(path)?;
        return Ok(true);
    }
    let is_expected = std::fs::read(new.path()).is_ok_and(|displaced| displaced == expected);
    if !is_expected {
        exchange(new.path(), path)?;
    }
    Ok(is_expected)
}

#[cfg(any(target_os = "linux", target_os = "macos"))]
fn exchange(first: &Path, second: &Path) -> io::Result<()> {
    use rustix::fs::{CWD, RenameFlags, renameat_with};
    Ok(renameat_with(CWD, first, CWD, second, RenameFlags::EXCHANGE)?)
}

#[cfg(not(any(target_os = "linux", target_os = "macos")))]
fn exchange(_: &Path, _: &Path) -> io::Result<()> {
    Err(io::ErrorKind::Unsupported.into())
}

/// As `write_atomically`, for a file that can be run.
pub fn write_program(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_atomically(path, bytes)?;
    #[cfg(unix)]
    std::fs::set_permissions(path, std::os::unix::fs::PermissionsExt::from_mode(0o755))?;
    Ok(())
}

/// Every file below a folder, in order. Hidden entries and build caches are skipped, and links are followed.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>, FileError> {
    let real_folder = folder.canonicalize().map_err(|error| FileError::read(folder, error))?;
    let is_wanted = |entry: &DirEntry| {
        let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
        let is_cache = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        let leads_up =
            entry.path_is_symlink() && entry.path().canonicalize().is_ok_and(|real| real_folder.starts_with(real));
        !(is_hidden || is_cache || leads_up)
    };
    let mut files = Vec::new();
    for entry in
        WalkDir::new(folder).min_depth(1).follow_links(true).sort_by_file_name().into_iter().filter_entry(is_wanted)
    {
        match entry {
            Ok(entry) if entry.file_type().is_file() => files.push(entry.into_path()),
            Ok(_) => {}
            // A link that leads nowhere, or in a circle.
            Err(error) if error.path().is_some_and(Path::is_symlink) => {}
            Err(error) => return Err(FileError::Read(error.path().unwrap_or(folder).into(), error.into())),
        }
    }
    Ok(files)
}

#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;

    #[test]
    fn an_editor_s_save_just_before_the_swap_is_kept() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("main.lua");
        let new = temporary_beside(&path, b"tuned").unwrap();
        std::fs::write(&path, "edited").unwrap();
        assert!(!swap_in(new, &path, b"as it was read").unwrap());
        assert_eq!(std::fs::read(&path).unwrap(), b"edited");
        assert_eq!(folder.path().read_dir().unwrap().count(), 1);
    }
}
