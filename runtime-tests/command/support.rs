use std::{
    path::{Path, PathBuf},
    process::{Command, Output},
    time::{Duration, Instant},
};

pub const CAROM: &str = env!("CARGO_BIN_EXE_carom");

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

#[track_caller]
pub fn wait_until(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(start.elapsed() < Duration::from_secs(30), "never happened: {what}");
        std::thread::sleep(Duration::from_millis(10));
    }
}

#[derive(Debug)]
pub struct Ran {
    pub status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Ran {
        let [out, err] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ran { status: output.status.code(), out, err }
    }
}

impl Ran {
    /// Returns what it printed.
    #[track_caller]
    pub fn succeeds(self) -> String {
        assert!(self.status == Some(0) && self.err.is_empty(), "status {:?}\n{}\n{}", self.status, self.out, self.err);
        self.out
    }

    #[track_caller]
    pub fn ends_with(self, status: i32, complaint: &str) -> Ran {
        assert!(
            self.status == Some(status) && self.err.contains(complaint),
            "expected {status} and {complaint:?}: {self:?}"
        );
        self
    }
}

/// A folder to work in, which is also the user's home.
pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Folder {
        let folder = Folder(tempfile::Builder::new().prefix("carom-").tempdir().unwrap());
        for (name, text) in files.iter() {
            folder.write(name, text);
        }
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap())
            .and_then(|()| std::fs::write(self.path(name), contents))
            .unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.path(name)).unwrap()
    }

    /// Empty if there is no such file.
    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap_or_default()
    }

    pub fn edit(&self, name: &str, from: &str, to: &str) {
        assert!(self.text(name).contains(from), "{name} has no {from:?}");
        self.write(name, self.text(name).replacen(from, to, 1));
    }

    /// From the repository, a file or a whole folder.
    pub fn copy(&self, source: &str, name: &str) {
        let Ok(entries) = in_repository(source).read_dir() else {
            return self.write(name, std::fs::read(in_repository(source)).unwrap());
        };
        for entry in entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()) {
            self.copy(&format!("{source}/{entry}"), &format!("{name}/{entry}"));
        }
    }

    /// The arguments are split at spaces.
    pub fn command(&self, program: impl AsRef<Path>, arguments: &str) -> Command {
        let mut command = Command::new(program.as_ref());
        command.args(arguments.split_whitespace()).current_dir(self.0.path()).env_remove("DISPLAY");
        command.env("HOME", self.path("home")).env("XDG_DATA_HOME", self.path("home")).env("TMPDIR", self.0.path());
        command.env("USERPROFILE", self.path("home")).env("CAROM_DATA_DIR", self.path("home/carom"));
        command
    }

    pub fn carom(&self, arguments: &str) -> Ran {
        self.command(CAROM, arguments).output().unwrap().into()
    }
}

/// Runs one file, called `game.lua`, with no display.
pub fn run(source: &str, flags: &str) -> Ran {
    Folder::with(&[("game.lua", source)]).carom(&format!("game.lua --headless {flags}"))
}

/// Ends with the test, however that goes.
pub struct Process(pub std::process::Child);

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.0.kill().and_then(|()| self.0.wait());
    }
}
