//! `carom pack`: a game's files and a runtime, as one thing that a player can start.

mod bundle;
mod contents;
mod page;
mod runtime;

use std::{
    io::Write,
    path::{Path, PathBuf},
};

use runtime::{Runtime, System};

use super::limits::LimitFlags;
use crate::{
    desktop::{
        Desktop,
        disk::{write_atomically, write_program},
        terminal,
    },
    runtime::Launch,
    storage::{cannot_write, pack::Pack},
};

#[derive(clap::Args)]
pub struct Options {
    /// The game's file, or a folder with a main.lua
    #[arg(value_name = "FILE|DIR")]
    game: PathBuf,
    /// What to write: an executable, NAME.app for macOS, NAME.html for the web, or NAME.zip for itch.io
    #[arg(short, long, value_name = "OUT", required_unless_present = "list")]
    output: Option<PathBuf>,
    /// Pack with this carom executable, which may be another system's [default: this one]
    #[arg(long, value_name = "FILE")]
    runtime: Option<PathBuf>,
    /// List the files that are packed, and their sizes; a .caromignore leaves files out
    #[arg(long)]
    list: bool,
    /// Lift the sandbox while the game is started once, to check it
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    limits: LimitFlags,
}

/// What is to be written.
enum Product {
    Executable(Runtime),
    Bundle(Runtime),
    Page,
    ZippedPage,
}

impl Product {
    /// Goes by the output's name, to which it adds `.exe` where Windows needs that.
    fn choose(output: &mut PathBuf, runtime: Option<PathBuf>) -> Result<Product, String> {
        let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if ["html", "htm", "zip"].contains(&&*extension) {
            if runtime.is_some() {
                return Err(format!("{} is a web page, which takes no --runtime", output.display()));
            }
            return Ok(if extension == "zip" { Product::ZippedPage } else { Product::Page });
        }
        let own = || std::env::current_exe().map_err(|error| format!("cannot find this program's file: {error}"));
        let runtime = Runtime::read(&runtime.map_or_else(own, Ok)?)?;
        if let Some(suggested) = System::of_extension(&extension).filter(|&system| system != runtime.system) {
            let (suggested, actual) = (suggested.name(), runtime.system.name());
            terminal::warn(format_args!(
                "the name {} suggests {suggested}, but the game will run only on {actual}; --runtime FILE packs with \
                 the carom executable for {suggested}",
                output.display()
            ));
        }
        if runtime.system == System::Windows && extension.is_empty() {
            output.set_extension("exe");
        }
        Ok(if extension == "app" { Product::Bundle(runtime) } else { Product::Executable(runtime) })
    }

    fn write(self, output: &Path, pack: &Pack, title: &str) -> Result<(), String> {
        let unwritable = |error| cannot_write(output, &error);
        let write = |bytes: Vec<u8>| write_atomically(output, &bytes);
        match self {
            Product::Page => page::html(pack, title).and_then(write).map_err(unwritable),
            Product::ZippedPage => {
                page::html(pack, title).and_then(|page| page::zipped(&page)).and_then(write).map_err(unwritable)
            }
            Product::Executable(runtime) => write_program(output, &runtime.with(pack)?).map_err(unwritable),
            Product::Bundle(runtime) => {
                bundle::write(output, &runtime, pack).map_err(unwritable)?;
                if runtime.system == System::MacOs {
                    bundle::sign(output);
                }
                Ok(())
            }
        }
    }
}

fn refuse_to_overwrite(output: &Path) -> Result<(), String> {
    if output.metadata().is_ok_and(|it| it.is_dir() || it.len() > 0) && !contents::is_packed(output) {
        return Err(format!("{} is not a packed game, and would be overwritten; name another file", output.display()));
    }
    Ok(())
}

pub fn run(Options { game, mut output, runtime, list, trust, limits }: Options) -> Result<u8, String> {
    let launch = Launch::of_path(&Desktop, &game, limits.limits()).map_err(|fault| fault.to_string())?;
    let product = output.as_mut().map(|output| Product::choose(output, runtime)).transpose()?;
    output.as_deref().map(refuse_to_overwrite).transpose()?;
    let is_for_web = matches!(product, Some(Product::Page | Product::ZippedPage));
    if is_for_web && trust {
        return Err("a page always runs in the sandbox, so a game that needs --trust cannot be one".into());
    }
    let files = launch.files.clone();
    let Some((pack, title)) = contents::gather(launch, trust)? else { return Ok(1) };
    if is_for_web && let Some(problem) = page::syntax_problem(&pack, &files) {
        terminal::tell(problem);
        return Ok(1);
    }
    if list {
        _ = write!(std::io::stdout(), "{}", contents::listing(&pack.files));
    }
    if let Some((product, output)) = product.zip(output) {
        product.write(&output, &pack, &title)?;
        _ = writeln!(std::io::stdout(), "Packed {} files into {}", pack.files.len(), output.display());
    }
    Ok(0)
}
