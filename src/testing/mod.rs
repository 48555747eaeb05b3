//! `carom test`: finds suites, runs each in a fresh state, and reports. Depends on `runtime` and `script`.

mod report;
mod sim;
mod snapshots;

use std::{
    cell::RefCell,
    collections::{BTreeMap, BTreeSet},
    path::{Path, PathBuf},
    rc::Rc,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use mlua::BString;
pub use report::{Format, Report};
use report::{Status, TestResult};

use crate::{
    limits::Limits,
    runtime::Launch,
    script::{Fault, Output, Reported, Vm},
    storage::{Contents, Files, files_below, folder_of, reason},
};

/// Private modules of a suite's prelude. The first has the entry.
pub const MODULES: [(&str, &str); 10] = [
    ("testing.runner", include_str!("runner.lua")),
    ("testing.assert", include_str!("assert.lua")),
    ("testing.assertions", include_str!("assertions.lua")),
    ("testing.busted", include_str!("busted.lua")),
    ("testing.match", include_str!("match.lua")),
    ("testing.say", include_str!("say.lua")),
    ("testing.words", include_str!("words.lua")),
    ("testing.values", include_str!("values.lua")),
    ("testing.spy", include_str!("spy.lua")),
    ("testing.sim", include_str!("sim.lua")),
];

#[derive(Clone)]
pub struct Options {
    pub filter: Option<String>,
    pub update: bool,
    pub trust: bool,
    pub limits: Limits,
}

/// What one suite shares with its games.
struct Suite {
    path: PathBuf,
    options: Options,
    report: SharedReport,
    printed: Rc<RefCell<Vec<u8>>>,
    /// Every file that the suite and its games have asked for.
    used: RefCell<Used>,
}

/// The watchdog's thread finishes the report when a test is stuck.
type SharedReport = Arc<Mutex<Report>>;

fn lock(report: &SharedReport) -> MutexGuard<'_, Report> {
    report.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Files, each as it was when read.
pub type Used = BTreeMap<PathBuf, Option<Contents>>;

pub fn is_suite(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with("_test.lua") || name.ends_with("_spec.lua")
}

/// A file that is named outright runs whatever its name.
pub fn find_suites(paths: &[PathBuf]) -> Result<Vec<PathBuf>, String> {
    let (mut suites, mut seen) = (Vec::new(), BTreeSet::new());
    for path in paths {
        let is_folder =
            path.metadata().map_err(|error| format!("cannot read {}: {}", path.display(), reason(&error)))?.is_dir();
        let found = if is_folder {
            files_below(path)?.into_iter().filter(|it| is_suite(it)).collect()
        } else {
            vec![path.clone()]
        };
        let fresh = found.into_iter().filter(|it| seen.insert(it.canonicalize().unwrap_or_else(|_| it.clone())));
        suites.extend(fresh.map(|it| it.strip_prefix(".").map_or_else(|_| it.clone(), Path::to_owned)));
    }
    Ok(suites)
}

impl Suite {
    fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    /// The way from the suite's folder to the folder that the command was run from, if that is another one.
    fn way_to_root(&self) -> Option<String> {
        let root = Path::new(".").canonicalize().ok()?;
        let way = match self.folder().canonicalize().ok()?.strip_prefix(&root) {
            Ok(below) => "../".repeat(below.components().count()),
            Err(_) => format!("{}/", root.to_str()?),
        };
        (!way.is_empty()).then_some(way)
    }

    fn adopt(&self, mut launch: Launch) -> Launch {
        let report = self.report.clone();
        let suite = self.path.display().to_string();
        launch.setup.trust = self.options.trust;
        launch.setup.output = Output::Captured(self.printed.clone());
        launch.setup.on_stuck = Some(Arc::new(move |message| {
            lock(&report).finish_stuck(&suite, message);
            std::process::exit(1);
        }));
        launch
    }

    fn note_used(&self, files: &Files) {
        self.used.borrow_mut().extend(files.at_start().held().into_iter().map(|(name, it)| (files.path_of(&name), it)));
    }

    fn result(&self, name: String, status: Status, seconds: f64) -> TestResult {
        let output = String::from_utf8_lossy(&self.printed.take()).into_owned();
        TestResult { suite: self.path.display().to_string(), name, status, seconds, output }
    }

    fn run(self: &Rc<Suite>) -> Result<(), Fault> {
        let setup = self.adopt(Launch::of_path(&self.path, self.options.limits).map_err(Fault::plain)?).setup;
        let (files, suite, report) = (setup.files.clone(), self.clone(), self.report.clone());
        let vm = Vm::new(setup)?;
        let held = files.clone();
        let outcome = vm.extend(&MODULES, |lua| {
            let tools = sim::tools(lua, self, vm.delegate())?;
            tools.set("filter", self.options.filter.as_deref())?;
            tools.set("root", self.way_to_root())?;
            let add =
                move |_: &mlua::Lua, (name, fault, is_pending, seconds): (BString, Option<Reported>, bool, f64)| {
                    let status = fault.map(|fault| Status::Failed(fault.0.locate(&held).to_string()));
                    let status = status.unwrap_or(if is_pending { Status::Pending } else { Status::Passed });
                    lock(&suite.report).add(suite.result(name.to_string(), status, seconds));
                    Ok(())
                };
            let begin = move |_: &mlua::Lua, name: BString| {
                lock(&report).running = Some(name.to_string());
                Ok(())
            };
            tools.set("begin", lua.create_function(begin)?)?;
            tools.set("report", lua.create_function(add)?).map(|()| tools)
        });
        self.note_used(&files);
        outcome
    }
}

/// Returns whether all passed, and the files that the suites used.
pub fn run_suites(paths: &[PathBuf], options: &Options, format: Format) -> (bool, Used) {
    let (report, mut used) = (Arc::new(Mutex::new(Report::begin(format))), Used::new());
    for path in paths {
        let suite = Rc::new(Suite {
            path: path.clone(),
            options: options.clone(),
            report: report.clone(),
            printed: Rc::default(),
            used: RefCell::default(),
        });
        if let Err(fault) = suite.run() {
            lock(&report).add(suite.result("loading the file".into(), Status::Failed(fault.to_string()), 0.0));
        }
        lock(&report).show_output(&String::from_utf8_lossy(&suite.printed.take()));
        used.extend(suite.used.take());
    }
    (lock(&report).finish(), used)
}
