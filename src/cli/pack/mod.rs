//! `carom pack`: a game's files and a runtime, as one thing that a player can start.

mod bundle;
mod contents;
mod page;
mod report;
mod rules;
mod runtime;

use std::path::{Path, PathBuf};

use contents::{Selection, SelectionError};
pub use page::guest_page;
use runtime::{Runtime, System};

use super::{limits::LimitFlags, sandbox::SandboxFlags};
use crate::{
    core::{
        storage::{FileError, Files, Permissions, Project, id::GameId, pack::Pack},
        util::limits::Limits,
    },
    desktop::{
        CommandError, CommandResult, Desktop,
        disk::{write_atomically, write_program},
        id_file::{IdFile, random_id},
        terminal,
    },
    runtime::{Game, Launch},
    script::Fault,
};

const ITCH_FILE_BYTES: usize = 200_000_000;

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
    /// List every file that is packed, with its size, and every file that is left out
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    sandbox: SandboxFlags,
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
    fn choose(output: &mut PathBuf, runtime: Option<PathBuf>) -> Result<Product, CommandError> {
        let extension = output.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        if ["html", "htm", "zip"].contains(&&*extension) {
            if runtime.is_some() {
                return Err(CommandError::Usage(format!(
                    "{} is a web page, which takes no --runtime",
                    output.display()
                )));
            }
            return Ok(if extension == "zip" { Product::ZippedPage } else { Product::Page });
        }
        let own = || {
            std::env::current_exe()
                .map_err(|error| CommandError::System(format!("cannot find this program's file: {error}")))
        };
        let runtime = Runtime::read(&runtime.map_or_else(own, Ok)?)?;
        if let Some(suggested) = System::of_extension(&extension).filter(|&system| system != runtime.system) {
            let suggested = suggested.name();
            let actual = runtime.system.name();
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

    fn write(self, output: &Path, pack: &Pack, title: &str) -> Result<(), CommandError> {
        let unwritable = |error| CommandError::from(FileError::write(output, error));
        let write = |bytes: Vec<u8>| write_atomically(output, &bytes);
        match self {
            Product::Page => page::html(pack, title).and_then(write).map_err(unwritable),
            Product::ZippedPage => {
                let page = page::html(pack, title).map_err(unwritable)?;
                if page.len() > ITCH_FILE_BYTES {
                    terminal::warn(format_args!(
                        "the page is {} MB, and itch.io takes no file over 200 MB",
                        page.len() / 1_000_000
                    ));
                }
                page::zipped(&page).and_then(write).map_err(unwritable)
            }
            Product::Executable(runtime) => write_program(output, &runtime.with(pack)?).map_err(unwritable),
            Product::Bundle(mut runtime) => {
                runtime.remove_build_folders();
                bundle::write(output, &runtime, pack).map_err(unwritable)?;
                if runtime.system == System::MacOs {
                    bundle::sign(output);
                }
                Ok(())
            }
        }
    }
}

fn refuse_to_overwrite(output: &Path) -> Result<(), CommandError> {
    if output.metadata().is_ok_and(|it| it.is_dir() || it.len() > 0) && !contents::is_packed(output) {
        return Err(CommandError::Usage(format!(
            "{} is not a packed game, and would be overwritten; name another file",
            output.display()
        )));
    }
    Ok(())
}

/// Starts the game in silence, which finds a broken script and the files that it reads.
fn start(mut launch: Launch) -> Result<Game, Fault> {
    launch.is_silent = true;
    Game::ready(launch)
}

/// Chooses the files to pack. `files` are those of the game once it has started.
pub fn select(
    files: &Files,
    main: &str,
    limits: Limits,
    permissions: &Permissions,
    is_for_web: bool,
) -> Result<Selection, CommandError> {
    let project = Project::new(&Desktop, &files.path_of("."), &Permissions { trust: false, ..permissions.clone() });
    let selection = match contents::select(files, &project, main, limits) {
        Ok(selection) => selection,
        Err(SelectionError::Unreadable(problem)) => return Err(problem.into()),
        Err(refusal) => return Err(CommandError::Unpackable(refusal.to_string())),
    };
    if is_for_web && let Some(problem) = page::syntax_problem(&selection.included, main, files) {
        return Err(CommandError::Script(problem));
    }
    Ok(selection)
}

pub fn run(Options { game, mut output, runtime, list, sandbox, limits }: Options) -> CommandResult {
    let permissions = sandbox.permissions();
    let limits = limits.limits();
    let launch = Launch::of_path(&Desktop, &game, limits, &permissions)?;
    let product = output.as_mut().map(|output| Product::choose(output, runtime)).transpose()?;
    if let Some(output) = &output {
        refuse_to_overwrite(output)?;
    }
    let is_for_web = matches!(product, Some(Product::Page | Product::ZippedPage));
    if is_for_web && permissions.trust {
        return Err(CommandError::Usage(
            "a page always runs in the sandbox, so a game that needs --trust cannot be one".into(),
        ));
    }
    let game = start(launch).map_err(|fault| CommandError::Script(fault.to_string()))?;
    let files = game.files();
    let main = game.settings().main.clone();
    let mut selection = select(&files, &main, limits, &permissions, is_for_web)?;

    let id_file = IdFile::beside(&files.path_of(&main));
    let id = if output.is_some() { id_file.read_or_create()? } else { id_file.read()?.unwrap_or_else(random_id) };
    selection.left_out.remove(&GameId::file_name(&main));
    selection.included.insert(GameId::file_name(&main), Some(id.to_file().as_bytes().into()));
    let report = if list { report::listing(&selection) } else { report::summary(&selection) };
    terminal::say(report.trim_end());

    if let Some((product, output)) = product.zip(output) {
        let pack = Pack { main, title: game.settings().title.clone(), limits, files: selection.included };
        product.write(&output, &pack, &game.config().title)?;
        terminal::say(format_args!("Packed {} files into {}", pack.files.len(), output.display()));
    }
    Ok(0)
}
