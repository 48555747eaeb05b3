//! Checks what is generated, and the description and the kinds against the real API.

use std::{collections::BTreeSet, rc::Rc};

use super::{Description, Entry};
use crate::{
    desktop::Desktop,
    runtime::Launch,
    script::{Instance, Settings, Start},
    testing,
};

/// Writes the file when `CAROM_UPDATE` is set, and checks that it holds the text.
fn keep_up_to_date(name: &str, text: &str) {
    let path = format!("{}/{name}", env!("CARGO_MANIFEST_DIR"));
    if std::env::var_os("CAROM_UPDATE").is_some() {
        std::fs::write(&path, text).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == text, "run `CAROM_UPDATE=1 cargo test --lib describe`");
}

fn empty_script() -> (Rc<Settings>, Start) {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/runtime-tests/fixtures").as_ref();
    let launch = Launch::of_source(&Desktop, b"", folder, Default::default(), &Default::default());
    (launch.settings.clone().into(), Start { is_silent: true, ..launch.start() })
}

/// Runs the function `main` of a module among Carom's own, which returns `nil` and a list of texts.
fn survey(module: &'static str) -> Vec<String> {
    let (settings, start) = empty_script();
    let modules = [&[("survey", module)], testing::MODULES].concat();
    Instance::new(settings, start).unwrap().extend(&modules, mlua::Lua::create_table).unwrap()
}

#[test]
fn the_reference_page_is_up_to_date() {
    keep_up_to_date("docs/reference.md", &Description::of_api(testing::MODULES).reference());
}

#[cfg(feature = "physics")]
#[test]
fn the_annotations_of_native_calls_are_up_to_date() {
    use crate::script::entry::{new_host, register_api};
    let vm = crate::script::vm::Vm::new(false);
    let (settings, start) = empty_script();
    keep_up_to_date(
        "src/script/vm/native.meta.lua",
        &register_api(vm.lua(), &new_host(&vm, settings, start)).annotations(),
    );
}

#[test]
fn every_kind_lists_the_script_values_that_it_holds() {
    assert_eq!(survey(include_str!("kinds.lua")), [""; 0]);
}

/// Lists the functions that a script sees beyond LuaJIT's own, and each kind's methods, from among Carom's own modules.
const SURVEY: &str = r#"
    return { main = function()
      local names, library = {}, require("script.api.globals").new_run().library
      local function list(prefix, functions, standard)
        for name, fn in next, functions do
          if type(fn) == "function" and not standard[name] then names[#names + 1] = prefix .. name end
        end
      end
      library.sim = require("testing.sim").sim
      for global, functions in next, library do
        if not _G[global] or global == "math" or global == "table" then list(global .. ".", functions, _G[global] or {}) end
      end
      for name, kind in next, require("script.support.objects").kinds do
        if name ~= "file" then list(name:gsub(" ", "") .. ":", kind.methods, {}) end
      end
      list("tracker:", debug.getmetatable(library.collide.tracker()).__index, {})
      return nil, names
    end }
"#;

#[test]
fn the_description_lists_exactly_the_functions_that_there_are() {
    let real: BTreeSet<String> = survey(SURVEY).into_iter().collect();
    let is_built =
        |entry: &Entry| cfg!(feature = "physics") || !["physics", "PhysicsWorld", "Joint"].contains(&&*entry.owner);
    let description = Description::of_api(testing::MODULES);
    let functions = description
        .with_method_forms()
        .filter(|entry| !entry.call.is_empty() && !entry.owner.starts_with("Vec") && is_built(entry));
    let described: BTreeSet<String> =
        functions.map(|entry| entry.owner.to_lowercase() + entry.call.split('(').next().unwrap()).collect();
    assert_eq!(real.symmetric_difference(&described).collect::<Vec<_>>(), [""; 0]);
    assert!(real.contains("collide.move"));
}
