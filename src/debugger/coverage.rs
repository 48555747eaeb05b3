//! Counts how often each of a game's lines and functions runs, and writes that in the LCOV format.

use std::{
    cell::RefCell,
    collections::{BTreeMap, HashMap},
    fmt::Write,
    path::{Path, PathBuf},
    rc::Rc,
};

use crate::{
    core::storage::{Contents, plain_text},
    runtime::Launch,
    script::{CodeLines, Line, LineObserver, RunningScript},
};

#[derive(Default)]
struct FileCounts {
    text: Contents,
    /// By line. A function counts on the line where it is defined.
    lines: Vec<u64>,
    calls: Vec<u64>,
}

type RealPath = Box<dyn Fn(&Path) -> Option<PathBuf>>;
type SharedCounts = Rc<RefCell<FileCounts>>;

/// The counts of any number of games, by each file's real path.
#[derive(Clone, Default)]
pub struct Coverage(Rc<RefCell<BTreeMap<PathBuf, SharedCounts>>>);

/// Counts for one game.
struct Counter {
    coverage: Coverage,
    real_path: RealPath,
    /// By name in the game. Text that is not on disk has no counts.
    files: HashMap<Vec<u8>, Option<SharedCounts>>,
    /// The function, the line and the instruction that were last counted at each depth.
    last_seen: HashMap<u32, (u32, u32, u32)>,
}

fn increment(counts: &mut Vec<u64>, line: u32) {
    counts.resize(counts.len().max(line as usize + 1), 0);
    counts[line as usize] += 1;
}

impl Counter {
    fn add_file(&mut self, name: &[u8], script: &dyn RunningScript) {
        let files = script.files();
        let text_name = String::from_utf8_lossy(name);
        let found = (self.real_path)(&files.path_of(&text_name)).zip(files.fetch(&text_name).ok());
        let counts = found.map(|(path, text)| {
            let new = || Rc::new(RefCell::new(FileCounts { text, ..FileCounts::default() }));
            self.coverage.0.borrow_mut().entry(path).or_insert_with(new).clone()
        });
        self.files.insert(name.into(), counts);
    }
}

impl LineObserver for Counter {
    fn on_line(&mut self, line: &Line, script: &dyn RunningScript) {
        let Some(name) = line.file else { return };
        if !self.files.contains_key(name) {
            self.add_file(name, script);
        }
        let Some(mut counts) = self.files[name].as_ref().map(|counts| counts.borrow_mut()) else { return };
        let last = self.last_seen.insert(line.depth, (line.function_line, line.number, line.instruction));
        let is_resumed =
            last.is_some_and(|it| (it.0, it.1) == (line.function_line, line.number) && it.2 < line.instruction);
        if !is_resumed {
            increment(&mut counts.lines, line.number);
        }
        if line.instruction == 1 && !line.is_top_level {
            increment(&mut counts.calls, line.function_line);
        }
    }

    fn sees_all_code(&self) -> bool {
        true
    }
}

/// The name that a line gives to the function that it defines.
fn function_name(line: &str) -> &str {
    let is_outside_name = |character: char| !character.is_alphanumeric() && !"_.:".contains(character);
    let (before, after) = line.split_once("function").unwrap_or_default();
    let declared = after.trim_start().split(is_outside_name).next();
    let assigned = before.trim_end().strip_suffix('=').and_then(|rest| rest.trim_end().rsplit(is_outside_name).next());
    [declared, assigned].into_iter().flatten().find(|name| !name.is_empty()).unwrap_or("function")
}

impl Coverage {
    /// Counts the lines of a game that has yet to start.
    pub fn watch(&self, launch: &Launch) {
        let machine = launch.settings.machine;
        let real_path = Box::new(move |path: &Path| machine.real_path(path));
        let counter = Counter { coverage: self.clone(), real_path, files: HashMap::new(), last_seen: HashMap::new() };
        launch.settings.line_observer.replace(Some(Rc::new(RefCell::new(counter))));
    }

    /// The LCOV file, and a summary that names each function that never ran. `shown_path` gives a file's path for both,
    /// or `None` to leave the file out.
    pub fn report(&self, shown_path: impl Fn(&Path) -> Option<PathBuf>) -> (String, String) {
        let mut lcov = String::new();
        let mut summary = String::new();
        let mut found_lines = 0;
        let mut hit_lines = 0;
        for (path, counts) in self.0.borrow().iter() {
            let counts = counts.borrow();
            let Some((path, code)) = shown_path(path).zip(CodeLines::of(&counts.text)) else { continue };
            let text = String::from_utf8_lossy(&plain_text(&counts.text)).into_owned();
            let source: Vec<&str> = text.lines().collect();
            let count_of = |counts: &[u64], line: &u32| counts.get(*line as usize).copied().unwrap_or(0);
            _ = writeln!(lcov, "TN:\nSF:{}", path.display());
            for line in &code.functions {
                let name = function_name(source.get(*line as usize - 1).unwrap_or(&""));
                let calls = count_of(&counts.calls, line);
                _ = writeln!(lcov, "FN:{line},{name}@{line}\nFNDA:{calls},{name}@{line}");
                if calls == 0 {
                    _ = writeln!(summary, "{}:{line}: {name} never ran", path.display());
                }
            }
            let called = code.functions.iter().filter(|line| count_of(&counts.calls, line) > 0).count();
            _ = writeln!(lcov, "FNF:{}\nFNH:{called}", code.functions.len());
            let lines: Vec<&u32> = code.lines.iter().filter(|line| **line as usize <= source.len()).collect();
            for line in &lines {
                _ = writeln!(lcov, "DA:{line},{}", count_of(&counts.lines, line));
            }
            let hit = lines.iter().filter(|line| count_of(&counts.lines, line) > 0).count();
            _ = writeln!(lcov, "LF:{}\nLH:{hit}\nend_of_record", lines.len());
            found_lines += lines.len();
            hit_lines += hit;
        }
        _ = write!(summary, "{hit_lines} of {found_lines} lines ran");
        (lcov, summary)
    }
}
