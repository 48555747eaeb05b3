//! What guests may have of the host's game: a copy of its timeline, and the files that it has read.
//!
//! The copy stops growing while the game holds a file that `carom pack` would leave out, since a timeline has the text
//! of each edit.

use std::{collections::BTreeSet, rc::Rc};

use super::protocol::common_prefix_length;
use crate::{
    core::storage::{
        FileContents, Files,
        bytes::{put_bytes, put_compressed},
        is_listing,
    },
    runtime::Game,
};

/// Gives the files that a pack of the game would have, or else why there can be none.
pub type SelectFiles = Box<dyn Fn(&Files) -> Result<FileContents, String> + Send>;

/// What an update has changed, besides adding bytes.
pub enum Change {
    None,
    /// The timeline differs from this offset on.
    Cut(usize),
    NewRun,
}

pub struct Broadcast {
    select: SelectFiles,
    /// The files in the guests' page.
    packed: FileContents,
    allowed: BTreeSet<String>,
    /// Each file that this run has read, as it first read it.
    read: FileContents,
    /// The game's timeline, and the counts of its files, when they were last looked at.
    identity: Rc<()>,
    file_counts: (usize, usize),

    pub run: u64,
    /// The name and the contents of each file in `read` that differs from the page's.
    pub files: Vec<u8>,
    pub timeline: Vec<u8>,
    pub steps: u64,
}

impl Broadcast {
    pub fn new(packed: FileContents, select: SelectFiles) -> Broadcast {
        Broadcast {
            select,
            allowed: packed.keys().cloned().collect(),
            packed,
            read: FileContents::new(),
            identity: Rc::default(),
            file_counts: (0, 0),
            run: 0,
            files: Vec::new(),
            timeline: Vec::new(),
            steps: 0,
        }
    }

    /// Catches up with the game. On failure it stays as it was.
    pub fn update(&mut self, game: &Game) -> Result<Change, String> {
        let bytes = game.timeline_bytes().map_err(|fault| fault.to_string())?;
        let new_identity = game.timeline_identity().filter(|identity| !Rc::ptr_eq(identity, &self.identity));
        let files = game.files();
        let file_counts = (files.count(), files.edited_count());
        let mut change = Change::None;
        if new_identity.is_some() || file_counts != self.file_counts {
            self.check_allowed(&files)?;
            self.file_counts = file_counts;
            change = self.add_files(files.at_start().held());
        }
        if let Some(identity) = new_identity {
            self.identity = identity.clone();
            let kept = common_prefix_length(&self.timeline, bytes);
            if kept < self.timeline.len() {
                self.timeline.truncate(kept);
                change = Change::Cut(kept);
            }
        }
        self.timeline.extend(&bytes[self.timeline.len()..]);
        self.steps = game.steps();
        Ok(change)
    }

    fn check_allowed(&mut self, files: &Files) -> Result<(), String> {
        let mut with_contents = files.held().into_iter().filter(|(name, text)| text.is_some() && !is_listing(name));
        if with_contents.any(|(name, _)| !self.allowed.contains(&name)) {
            self.allowed.extend((self.select)(files)?.into_keys());
        }
        Ok(())
    }

    /// A game that has started from other versions of its files is a new run.
    fn add_files(&mut self, at_start: FileContents) -> Change {
        let mut change = Change::None;
        if at_start.iter().any(|(name, contents)| self.read.get(name).is_some_and(|known| known != contents)) {
            self.run += 1;
            self.read.clear();
            self.files.clear();
            self.timeline.clear();
            change = Change::NewRun;
        }
        for (name, contents) in at_start {
            let is_in_page = !is_listing(&name) && self.packed.get(&name).unwrap_or(&None) == &contents;
            if !is_in_page && !self.read.contains_key(&name) {
                put_bytes(&mut self.files, name.as_bytes());
                put_compressed(&mut self.files, contents.as_deref());
            }
            self.read.insert(name, contents);
        }
        change
    }
}
