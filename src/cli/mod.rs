//! Arguments in, exit status out: 0 for success, 1 for a script's error or a failed test, and 2 for wrong usage or a
//! file that cannot be read or written.

mod coverage;
mod debug;
mod explore;
mod limits;
mod new;
mod pack;
mod run;
mod sandbox;
mod share;
mod test;

use std::{path::PathBuf, process::ExitCode};

use clap::{CommandFactory, Parser, Subcommand};

use crate::desktop::{CommandError, CommandResult, alert, join_terminal, on_deep_stack, packed, terminal};

/// Runs 2D games written in Lua: save a file to change the running game, and test it with no display.
#[derive(Parser)]
#[command(name = "carom", version, args_conflicts_with_subcommands = true, arg_required_else_help = true)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// The game's file, or a folder with a main.lua
    #[arg(value_name = "FILE|DIR")]
    game: Option<PathBuf>,
    #[command(flatten)]
    options: run::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Run a game; the word `run` may be left out
    Run {
        /// The game's file, or a folder with a main.lua
        #[arg(value_name = "FILE|DIR")]
        game: PathBuf,
        #[command(flatten)]
        options: run::Options,
    },
    /// Run every *_test.lua and *_spec.lua below the paths
    Test(test::Options),
    /// Have a bot look for errors, false checks or a way to a goal, and write the test
    Explore(explore::Options),
    /// Be an editor's debugger, by the Debug Adapter Protocol on standard input and output
    Debug,
    /// Start a project: a small game, its test, and editor completion
    New {
        #[arg(value_name = "DIR")]
        folder: PathBuf,
    },
    /// Make one executable or web page that holds a game
    Pack(pack::Options),
    /// Run a game, and let whoever opens its link play too
    Share(share::Options),
}

/// A game made with Carom.
#[derive(Parser)]
struct PackedArguments {
    #[command(flatten)]
    options: run::Options,
}

/// Sets the environment variables that the window needs. Call it before [`run_command`].
///
/// # Safety
/// No other thread may have been started.
pub unsafe fn prepare_environment() {
    // SAFETY: as the caller promises.
    unsafe { crate::desktop::prepare() };
}

/// Does what the `carom` command does, with this process's arguments.
pub fn run_command() -> ExitCode {
    join_terminal();
    match dispatch() {
        Ok(status) => status.into(),
        Err(error) => {
            let prefix = if matches!(error, CommandError::Script(_)) { "" } else { "carom: " };
            terminal::tell(format_args!("{prefix}{error}"));
            alert(&error.to_string());
            error.exit_status().into()
        }
    }
}

fn dispatch() -> CommandResult {
    /// clap would end the process itself.
    fn parsed<A: Parser>(command: clap::Command, run: impl FnOnce(A) -> CommandResult) -> CommandResult {
        let arguments = command.try_get_matches().and_then(|matches| A::from_arg_matches(&matches));
        arguments.map(run).unwrap_or_else(|usage| {
            _ = usage.print();
            Ok(usage.exit_code() as u8)
        })
    }
    if let Some(pack) = packed::own_game()? {
        let command = limits::with_defaults(PackedArguments::command(), pack.limits);
        return parsed(command, |PackedArguments { options }| run::run(run::Source::Pack(pack), options));
    }
    parsed(Arguments::command(), |arguments| match arguments {
        Arguments { command: Some(Command::Run { game, options }), .. }
        | Arguments { game: Some(game), options, .. } => run::run(run::Source::Path(game), options),
        Arguments { command: Some(Command::Test(options)), .. } => on_deep_stack(|| test::run(options)),
        Arguments { command: Some(Command::Explore(options)), .. } => on_deep_stack(|| explore::run(options)),
        Arguments { command: Some(Command::Debug), .. } => debug::run(),
        Arguments { command: Some(Command::New { folder }), .. } => new::create(&folder),
        Arguments { command: Some(Command::Pack(options)), .. } => on_deep_stack(|| pack::run(options)),
        Arguments { command: Some(Command::Share(options)), .. } => share::run(options),
        _ => Err(CommandError::Usage("name a game to run, as in `carom game.lua`; `carom --help` tells more".into())),
    })
}
