//! Shift+F1: a list of the game's numbers. Dragging one acts as a save, and letting go writes it into the file.

use glam::DVec2;

use super::{
    layout::Letterbox,
    literals::{Literal, literals_in},
    scene::{NumberList, Row},
};
use crate::{
    core::{
        collide::Aabb,
        storage::{Contents, FileContents, FileError},
    },
    runtime::{
        Checkpoint,
        player::{Command, FrontEnd, Player},
    },
};

/// In characters.
const MAX_NAME_LENGTH: usize = 24;
const VALUE_WIDTH: usize = 10;
const ROWS_PER_NOTCH: f64 = 3.0;

#[derive(Clone)]
struct Number {
    file: String,
    /// The file as it was when the number was found in it.
    contents: Contents,
    literal: Literal,
}

enum Entry {
    Heading(String),
    Number(Number),
}

struct Drag {
    number: Number,
    entry: usize,
    start: DVec2,
    /// The text that the pointer asks for, and the one that the game has.
    wanted: String,
    applied: String,
    /// The game before the drag's reloads, and its revision after the last of them. So a drag is one reload in the
    /// timeline.
    undo_point: Option<(Checkpoint, u64)>,
}

#[derive(Default)]
pub struct Tuner {
    /// The scripts that the entries are from, the main one first.
    scripts: Vec<(String, Contents)>,
    entries: Vec<Entry>,
    first_in_view: usize,
    hovered: Option<usize>,
    drag: Option<Drag>,
}

impl Number {
    fn file_with(&self, text: &str) -> Contents {
        self.literal.replaced_in(&self.contents, text).into()
    }

    fn save(&self, contents: Contents, player: &mut Player, front: &mut dyn FrontEnd) {
        player.handle(Command::Edited([(self.file.clone(), Some(contents))].into()), front);
    }
}

impl Drag {
    fn apply(&mut self, player: &mut Player, front: &mut dyn FrontEnd) {
        if self.wanted == self.applied {
            return;
        }
        let earlier = self.undo_point.take().filter(|(_, revision)| *revision == player.revision());
        if let Some((undo_point, _)) = &earlier {
            player.undo_edits(undo_point);
        }
        let undo_point = earlier.map(|(undo_point, _)| undo_point).or_else(|| player.undo_point());
        self.number.save(self.number.file_with(&self.wanted), player, front);
        self.applied.clone_from(&self.wanted);
        self.undo_point = undo_point.map(|undo_point| (undo_point, player.revision()));
    }

    /// Fails with a reason, and what the file now holds.
    fn write(&self, player: &Player) -> Result<(), (String, Contents)> {
        let Number { file, contents, .. } = &self.number;
        let files = player.game().files();
        let path = files.path_of(file);
        let machine = player.game().settings().machine;
        let reason = match machine.rewrite_file(&path, contents, &self.number.file_with(&self.applied)) {
            Ok(true) => return Ok(()),
            Ok(false) => format!("{} has changed since it was read, so it is left as it is", path.display()),
            Err(error) => FileError::write(&path, error).to_string(),
        };
        Err((reason, files.fetch(file).unwrap_or_else(|_| contents.clone())))
    }
}

impl Tuner {
    /// Follows the drag, or else the game's files.
    pub fn update(&mut self, player: &mut Player, front: &mut dyn FrontEnd) {
        if let Some(drag) = &mut self.drag {
            return drag.apply(player, front);
        }
        let main = &player.game().settings().main;
        let script =
            |(name, contents): (String, _)| (name == *main || name.ends_with(".lua")).then_some((name, contents?));
        let mut scripts: Vec<(String, Contents)> =
            player.game().files().held().into_iter().filter_map(script).collect();
        scripts.sort_by_key(|(name, _)| name != main);
        if scripts != self.scripts {
            self.entries = scripts.iter().flat_map(|(file, contents)| entries_of(file, contents)).collect();
            self.first_in_view = self.first_in_view.min(self.entries.len().saturating_sub(1));
            self.scripts = scripts;
            player.invalidate_view();
        }
    }

    fn width(&self) -> usize {
        let length = |entry: &Entry| match entry {
            Entry::Heading(file) => file.chars().count().saturating_sub(VALUE_WIDTH),
            Entry::Number(number) => number.literal.name.chars().count(),
        };
        self.entries.iter().map(length).max().unwrap_or(MAX_NAME_LENGTH).min(MAX_NAME_LENGTH) + VALUE_WIDTH
    }

    fn entry_at(&self, pointer: DVec2, letterbox: &Letterbox) -> Option<usize> {
        let width = self.width();
        let count = letterbox.row_count().min(self.entries.len() - self.first_in_view);
        let row = (0..count).rfind(|&row| letterbox.row(row, width).contains(&Aabb::point(pointer)))?;
        Some(self.first_in_view + row)
    }

    pub fn move_pointer(&mut self, pointer: DVec2, letterbox: &Letterbox) {
        self.hovered = self.entry_at(pointer, letterbox);
        if let Some(drag) = &mut self.drag {
            drag.wanted = drag.number.literal.dragged((pointer.x - drag.start.x) / letterbox.scale());
        }
    }

    /// Returns whether the pointer is over the list.
    pub fn scroll(&mut self, notches: f64, pointer: DVec2, letterbox: &Letterbox) -> bool {
        let is_over = self.entry_at(pointer, letterbox).is_some();
        if is_over {
            let last = self.entries.len().saturating_sub(letterbox.row_count());
            self.first_in_view =
                self.first_in_view.saturating_add_signed((-ROWS_PER_NOTCH * notches).round() as isize).min(last);
            self.hovered = self.entry_at(pointer, letterbox);
        }
        is_over
    }

    /// Returns whether the pointer is over the list.
    pub fn begin_drag(&mut self, pointer: DVec2, letterbox: &Letterbox) -> bool {
        let Some(entry) = self.entry_at(pointer, letterbox) else { return false };
        if let Entry::Number(number) = &self.entries[entry] {
            let wanted = number.literal.text.clone();
            let applied = wanted.clone();
            self.drag = Some(Drag { number: number.clone(), entry, start: pointer, wanted, applied, undo_point: None });
        }
        true
    }

    /// If the file cannot take the number, the game goes back to what the file says.
    pub fn end_drag(&mut self, player: &mut Player, front: &mut dyn FrontEnd) {
        let Some(mut drag) = self.drag.take() else { return };
        drag.apply(player, front);
        let Number { file, literal, .. } = &drag.number;
        if drag.applied == literal.text {
            return;
        }
        match drag.write(player) {
            Ok(()) => player.notify(format!("wrote {} = {} to {file}", literal.name, drag.applied)),
            Err((reason, contents)) => {
                drag.number.save(contents, player, front);
                player.announce(reason);
            }
        }
    }

    /// Someone else's edit of the file ends a drag. The echo of an earlier drag's write is taken out.
    pub fn note_edits(&mut self, changes: &mut FileContents) {
        let Some(Drag { number, .. }) = &self.drag else { return };
        changes.retain(|file, contents| *file != number.file || contents.as_ref() != Some(&number.contents));
        if changes.contains_key(&number.file) {
            self.drag = None;
        }
    }

    pub fn list(&self) -> NumberList {
        let width = self.width();
        let dragged = self.drag.as_ref();
        let cut = |text: &str, length: usize| text.chars().take(length).collect::<String>();
        // Paths into one table differ at their ends.
        let end_of = |name: &str| name.chars().skip(name.chars().count().saturating_sub(MAX_NAME_LENGTH)).collect();
        let row_of = |(index, entry): (usize, &Entry)| match entry {
            Entry::Heading(file) => Row { name: cut(file, width), value: None },
            Entry::Number(Number { literal, .. }) => {
                let text = dragged.filter(|drag| drag.entry == index).map_or(&literal.text, |drag| &drag.applied);
                Row { name: end_of(&literal.name), value: Some(cut(text, VALUE_WIDTH - 1)) }
            }
        };
        let mut rows: Vec<Row> = self.entries.iter().enumerate().skip(self.first_in_view).map(row_of).collect();
        if rows.is_empty() {
            rows.push(Row { name: "no number like `local SPEED = 80`".into(), value: None });
        }
        let active = dragged.map(|drag| drag.entry).or(self.hovered);
        NumberList { rows, active: active.and_then(|entry| entry.checked_sub(self.first_in_view)), width }
    }
}

fn entries_of(file: &str, contents: &Contents) -> Vec<Entry> {
    let number = |literal| Entry::Number(Number { file: file.into(), contents: contents.clone(), literal });
    let mut entries: Vec<Entry> = literals_in(contents).into_iter().map(number).collect();
    if !entries.is_empty() {
        entries.insert(0, Entry::Heading(file.into()));
    }
    entries
}
