//! Prints above the console's prompt, so that the game's output does not run into the line that is being typed.

use std::{
    io::{self, IsTerminal},
    sync::{
        Mutex, PoisonError,
        atomic::{AtomicUsize, Ordering},
        mpsc::{self, Sender},
    },
    time::{Duration, Instant},
};

use rustyline::ExternalPrinter;

use crate::core::machine::Stream;

/// How long `close` waits for the queue to empty.
const FLUSH_TIMEOUT: Duration = Duration::from_millis(500);
/// While more than this waits to be printed above the prompt, text is printed directly.
const MAX_QUEUED_BYTES: usize = 1 << 20;

/// While there is a prompt, the queue of the thread that prints above it. That thread may have to wait for a key.
static PRINTER: Mutex<Option<Sender<String>>> = Mutex::new(None);
static QUEUED_BYTES: AtomicUsize = AtomicUsize::new(0);

/// Returns false, and does nothing, unless these are whole lines for a terminal that shows the prompt.
pub fn print_above_prompt(stream: Stream, bytes: &[u8]) -> bool {
    let printer = PRINTER.lock().unwrap_or_else(PoisonError::into_inner);
    let is_for_terminal = || stream == Stream::Output || io::stderr().is_terminal();
    let has_room = QUEUED_BYTES.load(Ordering::Relaxed) < MAX_QUEUED_BYTES;
    let Some(printer) = printer.as_ref().filter(|_| has_room && bytes.ends_with(b"\n") && is_for_terminal()) else {
        return false;
    };
    let text = String::from_utf8_lossy(bytes).into_owned();
    QUEUED_BYTES.fetch_add(text.len(), Ordering::Relaxed);
    printer.send(text).is_ok()
}

pub fn start(mut printer: impl ExternalPrinter + Send + 'static) {
    let (sender, queue) = mpsc::channel::<String>();
    std::thread::spawn(move || {
        while let Ok(mut text) = queue.recv() {
            text.extend(queue.try_iter());
            if printer.print(text.clone()).is_err() {
                _ = io::Write::write_all(&mut io::stdout(), text.as_bytes());
            }
            QUEUED_BYTES.fetch_sub(text.len(), Ordering::Relaxed);
        }
    });
    *PRINTER.lock().unwrap_or_else(PoisonError::into_inner) = Some(sender);
}

/// Waits a moment for what is queued. From now on everything is printed directly, so that nothing is lost when the
/// program ends.
pub fn close() {
    PRINTER.lock().unwrap_or_else(PoisonError::into_inner).take();
    let start = Instant::now();
    while QUEUED_BYTES.load(Ordering::Relaxed) > 0 && start.elapsed() < FLUSH_TIMEOUT {
        std::thread::sleep(Duration::from_millis(10));
    }
}
