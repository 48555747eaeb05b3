//! The `carom` executable that a game is packed with, which may be another system's.

use std::{path::Path, process::Command};

use crate::{
    core::storage::{FileError, pack::Pack},
    desktop::{
        CommandError,
        packed::{HAS_GAME, build_folders_in, is_packed_executable, marks_in},
    },
};

const MAX_BYTES: u64 = 1 << 30;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum System {
    Linux,
    Windows,
    MacOs,
}

impl System {
    pub fn name(self) -> &'static str {
        match self {
            System::Linux => "Linux",
            System::Windows => "Windows",
            System::MacOs => "macOS",
        }
    }

    fn of_executable(bytes: &[u8]) -> Option<System> {
        match bytes {
            [0x7f, b'E', b'L', b'F', ..] => Some(System::Linux),
            [b'M', b'Z', ..] => Some(System::Windows),
            [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => Some(System::MacOs),
            _ => None,
        }
    }

    /// The system whose programs have this extension, in lower case.
    pub fn of_extension(extension: &str) -> Option<System> {
        match extension {
            "x86_64" | "arm64" | "aarch64" | "linux" | "appimage" => Some(System::Linux),
            "exe" => Some(System::Windows),
            "app" | "dmg" | "command" => Some(System::MacOs),
            _ => None,
        }
    }
}

pub struct Runtime {
    pub system: System,
    pub bytes: Vec<u8>,
}

impl Runtime {
    pub fn read(path: &Path) -> Result<Runtime, CommandError> {
        let unreadable = |error| FileError::read(path, error);
        let metadata = path.metadata().map_err(unreadable)?;
        let is_plausible = metadata.is_file() && metadata.len() < MAX_BYTES;
        if is_plausible && is_packed_executable(path) {
            return Err(CommandError::Usage(format!(
                "{} already holds a game; --runtime takes a plain carom executable",
                path.display()
            )));
        }
        let bytes = if is_plausible { std::fs::read(path).map_err(unreadable)? } else { Vec::new() };
        let system = System::of_executable(&bytes).filter(|_| !marks_in(&bytes).is_empty()).ok_or_else(|| {
            CommandError::Usage(format!(
                "{} is not a carom executable, or is from a release that has no --runtime",
                path.display()
            ))
        })?;
        if build_folders_in(&bytes).is_none() {
            return Err(CommandError::Usage(format!(
                "{} is from an earlier release of Carom, and cannot run this one's packs",
                path.display()
            )));
        }
        Ok(Runtime { system, bytes })
    }

    /// Blanks the folders that the executable was built in. The compiler leaves them in the messages of internal
    /// errors, and they hold the name of whoever built it.
    pub fn remove_build_folders(&mut self) {
        for folder in build_folders_in(&self.bytes).unwrap_or_default() {
            let starts: Vec<usize> = memchr::memmem::find_iter(&self.bytes, &folder).collect();
            for start in starts {
                self.bytes[start..start + folder.len()].fill(b'_');
            }
        }
    }

    /// As `remove_build_folders`, for macOS, which kills a program whose signed bytes have changed. Only a Mac can sign
    /// it again, and anywhere else the runtime is a release that someone else has built.
    fn remove_build_folders_and_sign(&mut self) -> Option<()> {
        let mut copy = Runtime { system: self.system, bytes: self.bytes.clone() };
        copy.remove_build_folders();
        let folder = tempfile::tempdir().ok()?;
        let path = folder.path().join("carom");
        std::fs::write(&path, copy.bytes).ok()?;
        if sign_ad_hoc(&path) {
            self.bytes = std::fs::read(&path).ok()?;
        }
        Some(())
    }

    /// One executable that holds the game.
    pub fn with(mut self, pack: &Pack) -> Result<Vec<u8>, CommandError> {
        if self.system == System::Windows {
            make_windowed(&mut self.bytes)
                .ok_or(CommandError::Usage("the runtime is damaged: it is not a whole 64-bit program".into()))?;
        }
        if self.system == System::MacOs {
            self.remove_build_folders_and_sign().ok_or(CommandError::System("cannot write a temporary file".into()))?;
        } else {
            self.remove_build_folders();
            for at in marks_in(&self.bytes) {
                self.bytes[at] = HAS_GAME;
            }
        }
        pack.append_to(&mut self.bytes);
        Ok(self.bytes)
    }
}

/// Gives a program or a bundle the signature that needs no account. Returns whether it could.
pub fn sign_ad_hoc(path: &Path) -> bool {
    let mut codesign = Command::new("/usr/bin/codesign");
    codesign.args(["--force", "--sign", "-"]).arg(Path::new(".").join(path));
    codesign.output().is_ok_and(|ran| ran.status.success())
}

/// Makes a Windows program open no console. It also drops a signature, which would be void, and which a signing tool
/// would later cut off with all that follows it.
fn make_windowed(program: &mut Vec<u8>) -> Option<()> {
    const HEADER_POINTER: usize = 0x3c;
    /// Offsets in a PE32+ header.
    const SUBSYSTEM: usize = 92;
    const SIGNATURE: usize = 168;
    const WINDOWED: u8 = 2;
    let number_at = |at: usize| Some(u32::from_le_bytes(*program.get(at..)?.first_chunk()?) as usize);
    let header = number_at(HEADER_POINTER).filter(|&at| number_at(at) == Some(0x4550))?;
    let signature = number_at(header + SIGNATURE)?;
    program.get_mut(header + SIGNATURE..header + SIGNATURE + 8)?.fill(0);
    program[header + SUBSYSTEM] = WINDOWED;
    if signature > 0 {
        program.truncate(signature);
    }
    Some(())
}
