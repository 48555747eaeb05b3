//! `carom test`: runs each suite in a fresh Lua state, and reports the results. A suite starts its games through `sim`.

mod junit;
mod report;
mod results;
mod sim;
mod snapshots;
#[cfg(test)]
mod tests;

use std::{
    cell::RefCell,
    collections::BTreeMap,
    path::{Path, PathBuf},
    rc::Rc,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

use mlua::BString;
pub use report::{Format, Report};
use results::{Status, TestResult};

use crate::{
    core::{
        machine::Machine,
        storage::{Contents, FileError, Files, Permissions, Project, folder_of, normalized},
        util::limits::Limits,
    },
    runtime::Launch,
    script::{
        Fault, Instance, LuaFault, Output,
        lua_modules::{Source, sources},
    },
};

/// The Lua that a suite's state has besides a game's. The first has the entry.
pub const MODULES: &[Source] =
    sources!(["testing"] "runner" "assert" "assertions" "busted" "match" "say" "sim" "spy" "values" "words");

pub fn is_suite(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    name.ends_with("_test.lua") || name.ends_with("_spec.lua")
}

#[derive(Clone)]
pub struct Options {
    pub machine: &'static dyn Machine,
    pub format: Format,
    pub has_colors: bool,
    pub filter: Option<String>,
    pub update: bool,
    pub sync_test: bool,
    pub permissions: Permissions,
    pub limits: Limits,
    /// Is called once the report is finished, if a test is stuck where it cannot be stopped.
    pub exit: fn(),
    pub prepare: Option<PrepareLaunch>,
}

/// Is shown each suite and each game before it starts.
pub type PrepareLaunch = Rc<dyn Fn(&Launch)>;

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

/// A suite may also read below the folder that the command was run from, and busted's settings there.
fn with_current_folder(machine: &dyn Machine, permissions: &Permissions) -> Permissions {
    let mut permissions = permissions.clone();
    permissions.allowed.push(".".into());
    let settings = machine.real_path(Path::new(".")).map(|folder| folder.join(".busted"));
    // A link could lead anywhere.
    permissions.allowed.extend(settings.filter(|path| machine.real_path(path).as_ref() == Some(path)));
    permissions
}

/// What a suite in this folder may read.
pub fn suite_project(machine: &'static dyn Machine, folder: &Path, permissions: &Permissions) -> Project {
    Project::new(machine, folder, &with_current_folder(machine, permissions))
}

impl Suite {
    fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    /// A path that a test has given, if the suite may read it.
    fn path_of(&self, name: &BString) -> Result<PathBuf, FileError> {
        let path = self.folder().join(normalized(&name.to_string()));
        let project = suite_project(self.options.machine, self.folder(), &self.options.permissions);
        project
            .check(&path)
            .map_err(|refusal| FileError::Read(format!("{name:?}").into(), std::io::Error::other(refusal)))?;
        Ok(path)
    }

    /// The way from the suite's folder to the folder that the command was run from, if that is another one.
    fn path_to_root(&self) -> Option<String> {
        let root = self.options.machine.real_path(Path::new("."))?;
        let relative = match self.options.machine.real_path(self.folder())?.strip_prefix(&root) {
            Ok(below) => "../".repeat(below.components().count()),
            Err(_) => format!("{}/", root.to_str()?),
        };
        (!relative.is_empty()).then_some(relative)
    }

    fn attach(&self, mut launch: Launch) -> Launch {
        let report = self.report.clone();
        let suite = self.path.display().to_string();
        let exit = self.options.exit;
        launch.settings.output = Output::Captured(self.printed.clone());
        launch.settings.on_stuck = Some(Arc::new(move |message| {
            lock(&report).finish_stuck(&suite, message);
            exit();
        }));
        if let Some(prepare) = &self.options.prepare {
            prepare(&launch);
        }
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
        let Options { machine, limits, ref permissions, .. } = self.options;
        let launch =
            self.attach(Launch::of_path(machine, &self.path, limits, &with_current_folder(machine, permissions))?);
        let held = launch.files.at_start();
        let suite = self.clone();
        let report = self.report.clone();
        let vm = Instance::new(launch.settings.clone().into(), launch.start())?;
        let outcome = vm.extend(MODULES, |lua| {
            let tools = sim::tools(lua, self, vm.delegate())?;
            tools.set("filter", self.options.filter.as_deref())?;
            tools.set("root", self.path_to_root())?;
            let add =
                move |_: &mlua::Lua, (name, fault, is_pending, seconds): (BString, Option<LuaFault>, bool, f64)| {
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
            tools.set("report", lua.create_function(add)?)?;
            Ok(tools)
        });
        self.note_used(&vm.state().files);
        outcome
    }
}

/// Returns whether all passed, and the files that the suites used.
pub fn run_suites(paths: &[PathBuf], options: &Options) -> (bool, Used) {
    let report = Arc::new(Mutex::new(Report::begin(options.machine, options.format, options.has_colors)));
    let mut used = Used::new();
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
