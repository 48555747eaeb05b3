//! `carom debug`. The arguments of the client's `launch` stand for the flags of `carom run`.

use clap::Parser;
use serde_json::Value;

use super::run::{self, Source};
use crate::desktop::{
    self, CommandResult,
    dap::{self, Client, DebugConnection},
};

#[derive(Parser)]
#[command(no_binary_name = true)]
struct Flags {
    #[command(flatten)]
    options: run::Options,
}

struct LaunchRequest {
    program: String,
    options: run::Options,
    stops_on_entry: bool,
}

/// Also checks that the game and the recording can be read.
fn read_launch(arguments: &Value) -> Result<LaunchRequest, String> {
    let program = dap::text_of(arguments, "program")?.to_owned();
    let mut flags = Vec::new();
    for name in ["headless", "trust", "frames", "seed", "replay"] {
        match &arguments[name] {
            Value::Null | Value::Bool(false) => {}
            Value::Bool(true) => flags.push(format!("--{name}")),
            Value::String(text) => flags.push(format!("--{name}={text}")),
            other => flags.push(format!("--{name}={other}")),
        }
    }
    let first_line = |error: clap::Error| error.to_string().lines().next().unwrap_or_default().to_owned();
    let Flags { options } = Flags::try_parse_from(flags).map_err(first_line)?;
    options.launch(Source::Path(program.clone().into())).map_err(|error| error.to_string())?;
    Ok(LaunchRequest { program, options, stops_on_entry: arguments["stopOnEntry"] == true })
}

pub fn run() -> CommandResult {
    let inbox = dap::listen();
    let mut client = Client::default();
    let Some(LaunchRequest { program, options, stops_on_entry }) = client.configure(&inbox, read_launch) else {
        return Ok(0);
    };
    let source = Source::Path(program.into());
    let debug_client = Some(DebugConnection { client, inbox, stops_on_entry });
    desktop::play(desktop::Options { debug_client, ..options.for_desktop(&source) }, || options.launch(source))
}
