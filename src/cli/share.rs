//! `carom share`: plays a game as `carom run` does, and serves it to guests.

use std::path::PathBuf;

use qrcode::{EcLevel, QrCode, render::unicode::Dense1x2};

use super::{
    pack,
    run::{self, Source},
};
use crate::{
    core::{
        machine::Machine,
        storage::{Files, pack::Pack},
    },
    desktop::{self, CommandError, CommandResult, Desktop, RunMode, Server, Sharing, on_deep_stack, terminal},
    runtime::{Game, Launch},
};

#[derive(clap::Args)]
#[command(
    mut_arg("headless", |flag| flag.help("Run with no window, in real time")),
    mut_args(|flag| {
        let is_refused = ["trust", "run_recorded_code", "replay", "verify", "save_dir"].contains(&flag.get_id().as_str());
        flag.hide(is_refused)
    }),
)]
pub struct Options {
    /// The game's file, or a folder with a main.lua
    #[arg(value_name = "FILE|DIR")]
    game: PathBuf,
    /// The address and port to listen on. Port 0 is any free one
    #[arg(long, value_name = "ADDRESS", default_value = "0.0.0.0:0")]
    listen: String,
    /// The address that guests use, if a tunnel or a proxy is in between
    #[arg(long, value_name = "URL", value_parser = public_url)]
    public_url: Option<String>,
    #[command(flatten)]
    run: run::Options,
}

fn public_url(text: &str) -> Result<String, &'static str> {
    let rest = text.strip_prefix("https://").or(text.strip_prefix("http://")).unwrap_or_default();
    if rest.is_empty() || text.contains(|letter: char| "?#".contains(letter) || letter <= ' ') {
        return Err("it must start with http:// or https://, and have no query");
    }
    Ok(text.trim_end_matches('/').into())
}

impl Options {
    fn refusal(&self) -> Option<&'static str> {
        if self.run.sandbox.trust {
            Some("guests' pages always run in the sandbox, so a game that needs --trust cannot be shared")
        } else if self.run.replay.is_some() {
            Some("a shared game is played live, so it takes no --replay")
        } else if self.run.save_dir.is_some() {
            Some("a shared game starts with no saved data and keeps none, so it takes no --save-dir")
        } else {
            None
        }
    }

    fn launch(&self) -> Result<Launch, CommandError> {
        self.run.launch_without_saves(Source::Path(self.game.clone()))
    }

    /// Starts the game in silence, to see what it reads, and serves its page. A script's error does not stop that, since
    /// the host can fix it while guests wait.
    fn serve(&self) -> Result<Sharing, CommandError> {
        let game = Game::start(Launch { is_silent: true, ..self.launch()? })?;
        let main = game.settings().main.clone();
        let title = game.settings().title.clone();
        let limits = game.settings().limits;
        let permissions = self.run.sandbox.permissions();
        let main_name = main.clone();
        let select = move |files: &Files| pack::select(files, &main_name, limits, &permissions, true);
        let pack = Pack { main, title, limits, files: select(&game.files())?.included };

        let cannot_listen = |error| CommandError::System(format!("cannot listen on {}: {error}", self.listen));
        let server = Server::bind(&self.listen).map_err(cannot_listen)?;
        let own_url = format!("http://{}", server.address().map_err(cannot_listen)?);
        let link = format!("{}/{}", self.public_url.as_ref().unwrap_or(&own_url), server.secret());
        let page = pack::guest_page(&pack, &game.config().title).map_err(cannot_listen)?;
        let connections = server.serve(page).map_err(cannot_listen)?;
        print_link(&link);
        if self.public_url.is_some() {
            terminal::say(format_args!("Point the tunnel or the proxy at {own_url}"));
        }
        Desktop.flush();
        let select = move |files: &Files| select(files).map(|it| it.included).map_err(|error| error.to_string());
        Ok(Sharing { connections, packed: pack.files, select: Box::new(select) })
    }
}

/// The code's light squares are the ones that are printed, since most terminals are dark.
fn print_link(link: &str) {
    terminal::say(link);
    if let Ok(code) = QrCode::with_error_correction_level(link, EcLevel::L) {
        terminal::say(code.render().dark_color(Dense1x2::Light).light_color(Dense1x2::Dark).build());
    }
    terminal::say("Whoever opens this link joins the game, and can read its files.");
}

pub fn run(options: Options) -> CommandResult {
    if let Some(refusal) = options.refusal() {
        return Err(CommandError::Usage(refusal.into()));
    }
    let mut sharing = None;
    on_deep_stack(|| {
        sharing = Some(options.serve()?);
        Ok(0)
    })?;
    let usual = options.run.for_desktop(&Source::Path(options.game.clone()));
    let run_mode = if usual.run_mode == RunMode::Window { RunMode::Window } else { RunMode::RealTime };
    desktop::play(desktop::Options { sharing, run_mode, ..usual }, || options.launch())
}
