//! Tells when files have new contents, however an editor saves. Events from `notify` only say when to look, and a slow
//! poll covers what they miss: a folder that was replaced, or a system with no watches left.

use std::{
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    sync::{
        Arc, Mutex,
        mpsc::{self, Receiver, RecvTimeoutError, Sender},
    },
    time::{Duration, Instant, SystemTime},
};

use notify::{
    Config, Event, EventKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
    event::{AccessKind, ModifyKind},
};
use xxhash_rust::xxh3::xxh3_64;

use super::disk::read_limited;
use crate::core::{
    storage::{Contents, FileContents, Files, Project, folder_of, is_listing, listing_of},
    util::limits::Limits,
};

const POLL: Duration = Duration::from_millis(250);
/// An edit is over once its events have stopped for this long, or have gone on for `MAX_BURST`.
const DEBOUNCE: Duration = Duration::from_millis(6);
const MAX_BURST: Duration = Duration::from_millis(60);
/// An empty file is most likely about to be written.
const EMPTY_FILE_TIMEOUT: Duration = Duration::from_millis(500);
/// A writer that keeps its file open is taken to have finished once it has been silent for this long.
const WRITER_TIMEOUT: Duration = Duration::from_secs(5);
/// A file this young can change again within its timestamp's resolution.
const TIMESTAMP_RESOLUTION: Duration = Duration::from_secs(2);

enum Message {
    Watch(String, Box<Watched>),
    Poll,
    Stop,
}

pub struct Watcher(Sender<Message>);

/// The files that have been written to and not yet closed, with the time of the last write. Only Linux tells of
/// closing.
#[derive(Clone, Default)]
struct Writers(Arc<Mutex<BTreeMap<PathBuf, Instant>>>);

impl Writers {
    fn note(&self, event: Event) {
        let Ok(mut writers) = self.0.lock() else { return };
        writers.retain(|_, written| written.elapsed() < WRITER_TIMEOUT);
        for path in event.paths {
            match event.kind {
                EventKind::Modify(ModifyKind::Data(_)) if cfg!(target_os = "linux") => {
                    writers.insert(path, Instant::now());
                }
                EventKind::Access(AccessKind::Close(_))
                | EventKind::Modify(ModifyKind::Name(_))
                | EventKind::Remove(_) => _ = writers.remove(&path),
                _ => {}
            }
        }
    }

    fn is_busy(&self, file: &Path) -> bool {
        let written = file.canonicalize().ok().and_then(|real| self.0.lock().ok()?.get(&real).copied());
        written.is_some_and(|written| written.elapsed() < WRITER_TIMEOUT)
    }
}

struct Watched {
    path: PathBuf,
    /// Whether it is a folder, whose contents are its names.
    is_listing: bool,
    /// A file that the game may not read is never reported.
    project: Option<Project>,
    hash: Option<u64>,
    stamp: Option<(SystemTime, u64)>,
    empty_since: Option<Instant>,
}

impl Watched {
    /// A file that has gone is no change.
    fn poll_change(&mut self, limits: &Limits, writers: &Writers) -> Option<Contents> {
        let stamp = self.path.metadata().ok().and_then(|metadata| Some((metadata.modified().ok()?, metadata.len())));
        if self.stamp.take().is_some_and(|known| Some(known) == stamp) {
            self.stamp = stamp;
            return None;
        }
        if let Some(project) = &self.project {
            project.check(&self.path).ok()?;
        }
        let bytes = if self.is_listing {
            listing_of(self.path.read_dir().ok()?.flatten().map(|entry| entry.file_name()))
        } else {
            read_limited(&self.path, limits).ok()?
        };
        if writers.is_busy(&self.path) {
            return None;
        }
        self.empty_since = bytes.is_empty().then(|| self.empty_since.unwrap_or_else(Instant::now));
        if self.empty_since.is_some_and(|since| since.elapsed() < EMPTY_FILE_TIMEOUT) {
            return None;
        }
        self.stamp = stamp.filter(|(modified, _)| !modified.elapsed().is_ok_and(|age| age < TIMESTAMP_RESOLUTION));
        let hash = xxh3_64(&bytes);
        (self.hash.replace(hash) != Some(hash)).then(|| bytes.into())
    }
}

/// Editors replace files by renaming, so it is their folders that are watched.
#[derive(Default)]
struct Folders {
    watcher: Option<RecommendedWatcher>,
    watched: BTreeSet<(PathBuf, Option<SystemTime>)>,
}

impl Folders {
    fn watch_folders_of<'a>(&mut self, files: impl Iterator<Item = &'a Path>) {
        let real_folders = files.flat_map(|file| {
            [folder_of(file).canonicalize().ok(), file.canonicalize().ok().map(|target| folder_of(&target).into())]
        });
        let with_creation_time = |folder: PathBuf| (folder.clone(), folder.metadata().and_then(|it| it.created()).ok());
        let wanted: BTreeSet<_> =
            real_folders.flatten().collect::<BTreeSet<_>>().into_iter().map(with_creation_time).collect();
        if let Some(watcher) = &mut self.watcher {
            for (folder, _) in self.watched.difference(&wanted) {
                _ = watcher.unwatch(folder);
            }
            for (folder, _) in wanted.difference(&self.watched) {
                _ = watcher.watch(folder, RecursiveMode::NonRecursive);
            }
        }
        self.watched = wanted;
    }
}

fn watch_until_stopped(
    inbox: Receiver<Message>,
    events: Sender<Message>,
    limits: Limits,
    report: impl Fn(FileContents),
) {
    let config = Config::default().with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE);
    let writers = Writers::default();
    let noted = writers.clone();
    let on_event = move |event: notify::Result<Event>| {
        if let Ok(event) = event {
            noted.note(event);
        }
        _ = events.send(Message::Poll);
    };
    let watcher = RecommendedWatcher::new(on_event, config).ok();
    let mut folders = Folders { watcher, ..Folders::default() };
    let mut files = BTreeMap::<String, Watched>::new();
    loop {
        let mut burst_start = None;
        while burst_start.is_none_or(|start: Instant| start.elapsed() < MAX_BURST) {
            match inbox.recv_timeout(if burst_start.is_some() { DEBOUNCE } else { POLL }) {
                Ok(Message::Watch(name, file)) => {
                    files.entry(name).or_insert(*file);
                }
                Ok(Message::Poll) => {}
                Err(RecvTimeoutError::Timeout) => break,
                Ok(Message::Stop) | Err(RecvTimeoutError::Disconnected) => return,
            }
            burst_start.get_or_insert_with(Instant::now);
        }
        folders.watch_folders_of(files.values().map(|file| file.path.as_path()));
        let changes: FileContents = files
            .iter_mut()
            .filter_map(|(name, file)| Some((name.clone(), Some(file.poll_change(&limits, &writers)?))))
            .collect();
        if !changes.is_empty() {
            report(changes);
        }
    }
}

impl Watcher {
    /// `report` is called on the watcher's own thread, with the files that were edited together.
    pub fn new(limits: Limits, report: impl Fn(FileContents) + Send + 'static) -> Watcher {
        let (sender, inbox) = mpsc::channel();
        let events = sender.clone();
        std::thread::spawn(move || watch_until_stopped(inbox, events, limits, report));
        Watcher(sender)
    }

    /// `known` is what the file is taken to hold now. A name that is already watched stays as it is.
    pub fn watch(&self, name: String, path: &Path, known: Option<Contents>, project: Option<Project>) {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.into());
        let hash = known.as_deref().map(xxh3_64);
        let file = Watched { path, is_listing: is_listing(&name), project, hash, stamp: None, empty_since: None };
        _ = self.0.send(Message::Watch(name, file.into()));
    }

    pub fn watch_game(&self, files: &Files) {
        for (name, contents) in files.held() {
            let path = files.path_of(&name);
            self.watch(name, &path, contents, files.project().cloned());
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        _ = self.0.send(Message::Stop);
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    struct Fixture {
        file: PathBuf,
        saves: Receiver<FileContents>,
        _watcher: Watcher,
        root: tempfile::TempDir,
    }

    impl Fixture {
        fn new() -> Fixture {
            let root = tempfile::tempdir().unwrap();
            let file = root.path().join("my gäme/main.lua");
            let (sender, saves) = mpsc::channel();
            fs::create_dir(folder_of(&file)).and_then(|()| fs::write(&file, "first")).unwrap();
            let watcher = Watcher::new(Limits::default(), move |changes| _ = sender.send(changes));
            watcher.watch("main".into(), &file, Some(b"first"[..].into()), None);
            Fixture { file, saves, _watcher: watcher, root }
        }

        fn next_save(&self) -> String {
            let changes = self.saves.recv_timeout(Duration::from_secs(20)).expect("a save is reported");
            String::from_utf8_lossy(changes["main"].as_deref().unwrap()).into()
        }
    }

    #[test]
    fn a_save_is_seen_in_place_by_rename_and_after_truncating() {
        let it = Fixture::new();
        fs::write(&it.file, "other").unwrap();
        assert_eq!(it.next_save(), "other");
        fs::write(it.root.path().join("new"), "moved")
            .and_then(|()| fs::rename(it.root.path().join("new"), &it.file))
            .unwrap();
        assert_eq!(it.next_save(), "moved");
        fs::write(&it.file, "").unwrap();
        std::thread::sleep(Duration::from_millis(40));
        fs::write(&it.file, "whole").unwrap();
        assert_eq!(it.next_save(), "whole");
    }

    #[cfg(target_os = "linux")]
    #[test]
    fn a_save_in_several_writes_is_reported_once_it_is_closed() {
        let it = Fixture::new();
        fs::write(&it.file, "watched").unwrap();
        assert_eq!(it.next_save(), "watched");
        let mut file = fs::File::create(&it.file).unwrap();
        for (part, pause) in [("one ", 50), ("two ", 400), ("three", 0)] {
            std::io::Write::write_all(&mut file, part.as_bytes()).unwrap();
            std::thread::sleep(Duration::from_millis(pause));
        }
        drop(file);
        assert_eq!(it.next_save(), "one two three");
    }

    #[test]
    fn it_outlives_the_folder_and_takes_no_deletion_or_touch_for_a_save() {
        let it = Fixture::new();
        for text in ["back", "again"] {
            fs::write(&it.file, fs::read(&it.file).unwrap()).unwrap();
            fs::remove_dir_all(folder_of(&it.file)).unwrap();
            std::thread::sleep(Duration::from_millis(40));
            fs::create_dir(folder_of(&it.file)).and_then(|()| fs::write(&it.file, text)).unwrap();
            assert_eq!(it.next_save(), text);
        }
    }

    #[test]
    fn a_flood_of_saves_ends_on_the_last() {
        let it = Fixture::new();
        for number in 1..=200 {
            fs::write(&it.file, format!("{number:03}")).unwrap();
            std::thread::sleep(Duration::from_millis(2));
        }
        let earlier = std::iter::repeat_with(|| it.next_save()).take_while(|text| text != "200").collect::<Vec<_>>();
        assert!(earlier.is_sorted() && earlier.iter().all(|text| text.len() == 3), "{earlier:?}");
    }

    #[cfg(unix)]
    #[test]
    fn a_link_is_followed_to_its_target() {
        let it = Fixture::new();
        let target = it.root.path().join("real.lua");
        fs::write(&target, "linked").and_then(|()| fs::remove_file(&it.file)).unwrap();
        std::os::unix::fs::symlink(&target, &it.file).unwrap();
        assert_eq!(it.next_save(), "linked");
        fs::write(&target, "edited").unwrap();
        assert_eq!(it.next_save(), "edited");
    }
}
