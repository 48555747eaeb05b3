//! Two runs and their rewinds, over a backend in memory.

use std::{cell::Cell, io, path::PathBuf};

use super::{Access::*, *};

#[derive(Default)]
struct Memory {
    files: RefCell<BTreeMap<String, Vec<u8>>>,
    is_full: Cell<bool>,
}

impl SaveBackend for Memory {
    fn path_of(&self, name: &str) -> PathBuf {
        name.into()
    }
    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        Ok(self.files.borrow().get(name).cloned())
    }
    fn check_writable(&self, _: &str) -> io::Result<()> {
        if self.is_full.get() { Err(io::ErrorKind::StorageFull.into()) } else { Ok(()) }
    }
    fn replace(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        self.check_writable(name)?;
        self.files.borrow_mut().insert(name.into(), contents.into());
        Ok(())
    }
    fn append(&self, name: &str, added: &[u8]) -> io::Result<()> {
        self.replace(name, &[&self.read(name)?.unwrap_or_default(), added].concat())
    }
    fn remove(&self, name: &str) -> io::Result<()> {
        self.files.borrow_mut().remove(name);
        Ok(())
    }
    fn take_migration_request(&self) -> bool {
        false
    }
    fn migrate(&self, _: &[String]) {
        unreachable!("it never asks to migrate");
    }
}

impl Memory {
    fn with(files: &[(&str, &str)]) -> Rc<Memory> {
        let files = files.iter().map(|(name, text)| (name.to_string(), text.as_bytes().into()));
        Rc::new(Memory { files: RefCell::new(files.collect()), is_full: Cell::new(false) })
    }

    fn run(self: &Rc<Memory>) -> Store {
        Store::new(Some(self.clone()), Limits::default())
    }

    fn listing(&self) -> String {
        self.files.borrow().iter().map(|(name, bytes)| format!("{name}={} ", bytes.escape_ascii())).collect()
    }
}

fn file(name: &str) -> Slot {
    Slot::File(name.into())
}

fn load(store: &mut Store, access: Access, name: &str) -> String {
    String::from_utf8(store.load(access, &file(name)).unwrap().unwrap_or_default().to_vec()).unwrap()
}

fn save(store: &mut Store, name: &str, text: &str) {
    store.save(Live, &file(name), Some(text.as_bytes())).unwrap();
}

fn append(store: &mut Store, access: Access, name: &str, text: &str) {
    store.write(access, &file(name), None, text.as_bytes()).unwrap();
    store.end_frame(access, false).unwrap();
}

#[test]
fn two_runs_see_each_other_and_a_simulation_sees_the_same() {
    let backend = Memory::with(&[]);
    let mut first = backend.run();
    let mut second = backend.run();
    for _ in 0..2 {
        append(&mut first, Live, "log", "a");
        append(&mut second, Live, "log", "b");
    }
    assert_eq!(load(&mut first, Live, "log"), "abab");
    save(&mut second, "log", "gone");
    let mut again = first.at_start();
    for _ in 0..2 {
        append(&mut again, Simulated, "log", "a");
    }
    assert_eq!(load(&mut again, Simulated, "log"), "abab");
    save(&mut first, "log", "abab");
    assert_eq!(backend.listing(), "log=abab ");
}

#[test]
fn a_rewind_takes_back_what_was_removed_replaced_added_and_appended() {
    let backend = Memory::with(&[("hero", "1"), ("best", "2"), ("log", "3")]);
    let mut store = backend.run();
    append(&mut store, Live, "log", "4");
    let past = store.clone();
    store.save(Live, &file("hero"), None).unwrap();
    save(&mut store, "best", "9");
    save(&mut store, "new", "9");
    append(&mut store, Live, "log", "9");
    past.resume();
    assert_eq!(backend.listing(), "best=2 hero=1 log=34 ");
}

#[test]
fn a_rewind_keeps_what_another_run_has_stored() {
    let backend = Memory::with(&[("seen", "1"), ("unseen", "1")]);
    let mut store = backend.run();
    let mut other = backend.run();
    let past = store.clone();
    for name in ["seen", "unseen"] {
        save(&mut store, name, "2");
        save(&mut other, name, "5");
    }
    assert_eq!(load(&mut store, Live, "seen"), "5");
    save(&mut store, "seen", "6");
    past.resume();
    assert_eq!(backend.listing(), "seen=5 unseen=5 ");
}

#[test]
fn play_after_a_replay_is_saved_and_keeps_what_it_replaces() {
    let backend = Memory::with(&[("best", "9")]);
    let mut store = backend.run().replaying(LoadLog::default());
    save(&mut store, "best", "1");
    assert_eq!(backend.listing(), "best=9 ");
    let past = store.clone();
    store.end_replay();
    save(&mut store, "best", "2");
    save(&mut store, "best", "3");
    assert_eq!(backend.listing(), "best=3 best.before-replay-1=9 ");
    past.resume();
    assert_eq!(backend.listing(), "best=9 best.before-replay-1=9 ");
}

#[test]
fn an_append_that_fails_at_the_end_of_a_frame_is_tried_again() {
    let backend = Memory::with(&[("log", "a")]);
    let mut store = backend.run();
    store.write(Live, &file("log"), None, b"b").unwrap();
    backend.is_full.set(true);
    assert!(store.end_frame(Live, false).is_err());
    backend.is_full.set(false);
    store.end_frame(Live, false).unwrap();
    assert_eq!(backend.listing(), "log=ab ");
}

#[test]
fn a_damaged_value_that_cannot_be_moved_is_a_warning_and_no_value() {
    let backend = Memory::with(&[("best.save", "damaged")]);
    backend.is_full.set(true);
    let mut store = backend.run();
    assert_eq!(store.load(Live, &Slot::Value(b"best".into())).unwrap(), None);
    assert!(store.take_warnings()[0].contains("is damaged; it is left where it is"));
    assert_eq!(backend.listing(), "best.save=damaged ");
}
