//! The console: lines from the terminal or a pipe, to be run in the game.

use std::{
    io::{self, IsTerminal},
    sync::mpsc::{self, Sender},
    time::Duration,
};

use rustyline::{
    CompletionType, Config, Editor, Helper, completion::Completer, error::ReadlineError, highlight::Highlighter,
    hint::Hinter, history::MemHistory, validate::Validator,
};

use super::{link::Message, prompt_printer, terminal};
use crate::{
    core::storage::plain_text,
    runtime::Game,
    script::{Fault, Interrupt, syntax::lexer::tokens},
};

/// How long the prompt waits for a game that is busy.
const REPLY_TIMEOUT: Duration = Duration::from_millis(500);

pub const INPUT_IS_TAKEN: &str = "there is no console, since the script reads standard input";

/// A lone Esc counts as a key after this long. Until then the prompt prints nothing.
const ESCAPE_MILLISECONDS: u16 = 50;
/// Whether someone is at the terminal. A job in the background would be stopped for reading it.
pub fn has_terminal() -> bool {
    #[cfg(unix)]
    // SAFETY: both only ask about this process.
    if unsafe { libc::tcgetpgrp(libc::STDIN_FILENO) != libc::getpgrp() } {
        return false;
    }
    io::stdin().is_terminal() && io::stdout().is_terminal()
}

/// Whether a script may read standard input, which it can only with `--trust`.
pub fn is_input_taken(game: &Game) -> bool {
    let reads = |text: Vec<u8>| {
        let words: Vec<&[u8]> = tokens(&text).map(|(_, word)| word).collect();
        words.windows(5).any(|words| {
            matches!(words, [b"io", b".", b"read" | b"stdin", ..] | [b"io", b".", b"lines" | b"input", b"(", b")"])
        })
    };
    let is_script = |name: &String| name.ends_with(".lua") || *name == game.settings().main;
    let mut scripts = game.files().held().into_iter().filter(|(name, _)| is_script(name)).filter_map(|(_, text)| text);
    game.settings().trust && scripts.any(|text| reads([&plain_text(&text)[..], b"\n; ;"].concat()))
}

/// Prints what a line gave.
pub fn answer(outcome: Result<Vec<u8>, Fault>) {
    match outcome {
        Ok(text) if text.is_empty() => {}
        Ok(text) => terminal::say(String::from_utf8_lossy(&text)),
        Err(fault) => terminal::tell(fault),
    }
}

/// The lines of standard input.
pub fn piped_lines() -> impl Iterator<Item = String> {
    let lines = io::BufRead::split(io::stdin().lock(), b'\n').map_while(Result::ok);
    lines.map(|line| String::from_utf8_lossy(&plain_text(&line)).trim().to_owned()).filter(|line| !line.is_empty())
}

/// Sends each line to the game's thread, from a thread of its own.
pub fn listen(sender: Sender<Message>, interrupt: Interrupt) {
    std::thread::spawn(move || {
        if !has_terminal() {
            for line in piped_lines() {
                let (done, _) = mpsc::channel();
                _ = sender.send(Message::Line(line, done));
            }
            return;
        }
        if let Err(ReadlineError::Interrupted) = prompt(&sender) {
            _ = sender.send(Message::Close);
            interrupt.set(true);
        }
        prompt_printer::close();
    });
}

/// Asks the game's thread for the names that it knows.
struct Names(Sender<Message>);

impl Completer for Names {
    type Candidate = String;

    fn complete(&self, line: &str, cursor: usize, _: &rustyline::Context) -> rustyline::Result<(usize, Vec<String>)> {
        let (reply, names) = mpsc::channel();
        let text = &line[..cursor];
        _ = self.0.send(Message::Complete(text.into(), reply));
        let start = text.trim_end_matches(|letter: char| letter.is_ascii_alphanumeric() || letter == '_').len();
        Ok((start, names.recv_timeout(REPLY_TIMEOUT).unwrap_or_default()))
    }
}

impl Hinter for Names {
    type Hint = String;
}

impl Highlighter for Names {}
impl Validator for Names {}
impl Helper for Names {}

/// Ends with an error, at Ctrl+C or Ctrl+D.
fn prompt(sender: &Sender<Message>) -> rustyline::Result<()> {
    #[cfg(unix)]
    restore_terminal_at_exit();
    let config = Config::builder().auto_add_history(true).completion_type(CompletionType::List).bracketed_paste(false);
    let config = config.keyseq_timeout(Some(ESCAPE_MILLISECONDS));
    let mut editor = Editor::with_history(config.build(), MemHistory::new())?;
    editor.set_helper(Some(Names(sender.clone())));
    if let Ok(printer) = editor.create_external_printer() {
        prompt_printer::start(printer);
    }
    loop {
        let line = editor.readline("> ")?;
        if !line.trim().is_empty() {
            let (done, wait) = mpsc::channel();
            _ = sender.send(Message::Line(line, done));
            _ = wait.recv_timeout(REPLY_TIMEOUT);
        }
    }
}

/// The program may end while the prompt has turned the terminal's echo off.
#[cfg(unix)]
fn restore_terminal_at_exit() {
    static MODES: std::sync::OnceLock<libc::termios> = std::sync::OnceLock::new();
    extern "C" fn restore() {
        // SAFETY: these are the modes that the terminal had.
        MODES.get().map(|modes| unsafe { libc::tcsetattr(libc::STDIN_FILENO, libc::TCSANOW, modes) });
        _ = io::Write::write_all(&mut io::stdout(), b"\r\x1b[K").and_then(|()| io::Write::flush(&mut io::stdout()));
    }
    // SAFETY: the record is plain data that the system fills in.
    unsafe {
        let mut modes = std::mem::zeroed();
        if libc::tcgetattr(libc::STDIN_FILENO, &mut modes) == 0 && MODES.set(modes).is_ok() {
            libc::atexit(restore);
        }
    }
}
