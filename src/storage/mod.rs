//! Bytes that outlive a run: a game's files, its saves, and packed games. Knows nothing of Lua.

pub mod bytes;
mod files;
pub mod pack;
mod saves;

use std::{
    io::{self, Read, Write},
    path::{Path, PathBuf},
};

pub use files::{Contents, Files, Origin, Versions, normalized, read_limited};
pub use saves::{Access, Loaded, SaveFile, SaveStore, Slot, Store, Written};

/// For a temporary file that will take an ordinary one's place, and so gets ordinary permissions.
pub fn temporary_builder() -> tempfile::Builder<'static, 'static> {
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    builder
}

/// Leaves the old contents or the new, whenever the process is killed.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    std::fs::create_dir_all(folder_of(path))?;
    let mut file = temporary_builder().tempfile_in(folder_of(path))?;
    file.write_all(bytes)?;
    file.as_file().sync_data()?;
    file.persist(path)?;
    Ok(())
}

pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Any text as a file name that is valid everywhere, and different for different texts even where case is ignored.
pub fn safe_name(text: &[u8]) -> String {
    const DEVICES: [&str; 6] = ["con", "prn", "aux", "nul", "com", "lpt"];
    let is_plain = |byte: &u8| byte.is_ascii_lowercase() || byte.is_ascii_digit() || b"_-".contains(byte);
    let readable =
        |byte: &u8| if is_plain(&byte.to_ascii_lowercase()) { char::from(byte.to_ascii_lowercase()) } else { '_' };
    let name: String = text.iter().take(64).map(readable).collect();
    if name.as_bytes() == text && !name.is_empty() && !DEVICES.contains(&name.trim_end_matches(char::is_numeric)) {
        return name;
    }
    format!("{name}~{:08x}", xxhash_rust::xxh3::xxh3_64(text) as u32)
}

/// An error's text without its "(os error 2)".
pub fn reason(error: &io::Error) -> String {
    let text = error.to_string();
    text.split(" (os error").next().unwrap_or(&text).to_lowercase()
}

/// A path as one word of a command that is printed for the user to run.
pub fn shell_word(path: &Path) -> String {
    let text = path.display().to_string();
    let is_plain =
        |letter: char| letter.is_alphanumeric() || "/._-:".contains(letter) || cfg!(windows) && letter == '\\';
    match text.chars().all(is_plain) {
        true => text,
        false if cfg!(windows) => format!("\"{text}\""),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}

pub fn cannot_write(path: &Path, error: &io::Error) -> String {
    format!("cannot write {}: {}", path.display(), reason(error))
}

/// Every file below a folder, in order. Hidden entries and build caches are passed over, and links are followed once.
pub fn files_below(folder: &Path) -> Result<Vec<PathBuf>, String> {
    fn visit(folder: &Path, above: &mut Vec<PathBuf>, found: &mut Vec<PathBuf>) -> Result<(), String> {
        let unreadable = |error| format!("cannot read {}: {}", folder.display(), reason(&error));
        let real = folder.canonicalize().map_err(unreadable)?;
        if above.iter().any(|outer| outer.starts_with(&real)) {
            return Ok(());
        }
        above.push(real);
        let entries = folder.read_dir().map_err(unreadable)?.flatten();
        let mut paths: Vec<_> =
            entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b".")).map(|it| it.path()).collect();
        paths.sort();
        for path in paths {
            if path.is_file() {
                found.push(path);
            } else if path.is_dir() && !path.join("CACHEDIR.TAG").exists() {
                visit(&path, above, found)?;
            }
        }
        above.pop();
        Ok(())
    }
    let mut found = Vec::new();
    visit(folder, &mut Vec::new(), &mut found).map(|()| found)
}

/// A text file without its byte order mark, as UTF-8 if the mark says UTF-16. Any other bytes stay as they are.
pub fn plain_text(bytes: &[u8]) -> Vec<u8> {
    let mut decoder = encoding_rs_io::DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(bytes);
    let mut text = Vec::with_capacity(bytes.len());
    decoder.read_to_end(&mut text).expect("reading from memory cannot fail");
    text
}
