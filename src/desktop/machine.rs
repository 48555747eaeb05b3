//! The desktop's `Machine`: the real clock, disk and terminal, the watchdog's thread, and those for drawing.

use std::{
    ffi::OsString,
    io::{self, IsTerminal, Write},
    path::{Path, PathBuf},
    sync::{LazyLock, Mutex, Once, PoisonError, Weak},
    time::{Duration, Instant},
};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use super::{disk, prompt_printer};
use crate::core::{
    machine::{Machine, Stream, Supervised},
    util::{limits::Limits, threads::Threads},
};

const TICK: Duration = Duration::from_millis(25);
/// Drawing waits on memory, so more than this many would gain little.
const MAX_DRAWING_THREADS: usize = 8;
const MAX_LISTED: usize = 10_000;

/// One thread supervises every script.
static SCRIPTS: Mutex<Vec<Weak<dyn Supervised>>> = Mutex::new(Vec::new());

pub struct Desktop;

fn drawing_thread_count() -> usize {
    static COUNT: LazyLock<usize> = LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
    MAX_DRAWING_THREADS.min(*COUNT)
}

/// The pool starts when it is first needed, and its threads sleep between jobs.
fn run_on_drawing_threads(work: &(dyn Fn() + Sync)) {
    static POOL: LazyLock<Option<ThreadPool>> =
        LazyLock::new(|| ThreadPoolBuilder::new().num_threads(drawing_thread_count() - 1).build().ok());
    let Some(pool) = &*POOL else { return work() };
    pool.in_place_scope(|scope| {
        for _ in 0..pool.current_num_threads() {
            scope.spawn(|_| work());
        }
        work();
    });
}

fn supervise_forever() {
    loop {
        let start = Instant::now();
        std::thread::sleep(TICK);
        // A long gap means that the whole process was suspended, which is not the script's doing.
        let seconds = start.elapsed().min(10 * TICK).as_secs_f64();
        let mut scripts = SCRIPTS.lock().unwrap_or_else(PoisonError::into_inner);
        scripts.retain(|script| script.upgrade().inspect(|script| script.tick(seconds)).is_some());
    }
}

impl Machine for Desktop {
    fn clock(&self) -> f64 {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_secs_f64()
    }

    fn requested_simd_level(&self) -> Option<String> {
        std::env::var("CAROM_SIMD").ok()
    }

    fn threads(&self) -> Threads {
        match drawing_thread_count() {
            1 => Threads::ONE,
            count => Threads { count, run: run_on_drawing_threads },
        }
    }

    fn supervise(&self, script: Weak<dyn Supervised>) {
        static STARTED: Once = Once::new();
        STARTED.call_once(|| _ = std::thread::spawn(supervise_forever));
        SCRIPTS.lock().unwrap_or_else(PoisonError::into_inner).push(script);
    }

    fn write(&self, stream: Stream, bytes: &[u8]) {
        if prompt_printer::print_above_prompt(stream, bytes) {
            return;
        }
        _ = match stream {
            Stream::Output => io::stdout().write_all(bytes),
            Stream::Errors => io::stderr().write_all(bytes),
        };
    }

    fn flush(&self) {
        _ = io::stdout().flush();
    }

    fn is_terminal(&self, stream: Stream) -> bool {
        static OUTPUT: LazyLock<bool> = LazyLock::new(|| io::stdout().is_terminal());
        static ERRORS: LazyLock<bool> = LazyLock::new(|| io::stderr().is_terminal());
        match stream {
            Stream::Output => *OUTPUT,
            Stream::Errors => *ERRORS,
        }
    }

    fn read_file(&self, path: &Path, limits: &Limits) -> io::Result<Vec<u8>> {
        disk::read_limited(path, limits)
    }

    fn write_file(&self, path: &Path, bytes: &[u8]) -> io::Result<()> {
        disk::write_atomically(path, bytes)
    }

    fn rewrite_file(&self, path: &Path, expected: &[u8], bytes: &[u8]) -> io::Result<bool> {
        disk::rewrite_atomically(path, expected, bytes)
    }

    fn remove_file(&self, path: &Path) {
        _ = std::fs::remove_file(path);
    }

    fn list_folder(&self, path: &Path) -> Option<Vec<OsString>> {
        let entries = path.read_dir().into_iter().flatten().flatten();
        path.is_dir().then(|| entries.take(MAX_LISTED).map(|entry| entry.file_name()).collect())
    }

    fn real_path(&self, path: &Path) -> Option<PathBuf> {
        path.canonicalize().ok()
    }

    fn home_folder(&self) -> Option<PathBuf> {
        std::env::home_dir()
    }
}
