//! The flags that open the sandbox.

use std::path::PathBuf;

use crate::{
    core::storage::{Permissions, reason},
    desktop::terminal::shell_word,
};

#[derive(clap::Args, Clone)]
#[command(next_help_heading = "Sandbox")]
pub struct SandboxFlags {
    /// Let the game read this file or folder too. There may be several
    #[arg(long, value_name = "PATH", value_parser = existing_path)]
    pub allow: Vec<PathBuf>,
    /// Lift the sandbox: allow the FFI, programs, native modules, and reading and writing anywhere
    #[arg(long)]
    pub trust: bool,
    /// With --trust, replay a recording even if it holds edits or console lines
    #[arg(long)]
    run_recorded_code: bool,
}

impl SandboxFlags {
    pub fn permissions(&self) -> Permissions {
        Permissions { trust: self.trust, allowed: self.allow.clone(), runs_recorded_code: self.run_recorded_code }
    }

    /// `--allow` and `--trust` as they were given, for a command that is printed. Each follows a space.
    pub fn to_arguments(&self) -> String {
        let mut arguments = String::new();
        for path in &self.allow {
            arguments += &format!(" --allow {}", shell_word(path));
        }
        if self.trust {
            arguments += " --trust";
        }
        arguments
    }
}

fn existing_path(text: &str) -> Result<PathBuf, String> {
    let path = PathBuf::from(text);
    path.metadata().map_err(|error| reason(&error))?;
    Ok(path)
}
