//! Checks the imports of the Rust source: each layer uses only those below it, and no modules use each other in a
//! circle.
//!
//! A module may use its own parents and children freely. Any other use counts as one between the two siblings that
//! the modules lie in. Names that a module only passes on are followed to where they are defined.

use std::collections::{BTreeMap, BTreeSet};

use syn::visit::{self, Visit};

use crate::structure::sources;

/// From the bottom up, for the modules in each of these.
const LAYERS: [(&str, &str); 2] = [
    ("", "core script runtime debugger sharing bot testing tools desktop web cli"),
    ("script", "lua_modules syntax vm host api inspect entry describe"),
];

type ModulePath = Vec<String>;

/// The paths that one file names, as they are written.
#[derive(Default)]
struct Names {
    paths: Vec<ModulePath>,
    /// What each name that `use` brings in stands for.
    imports: BTreeMap<String, ModulePath>,
}

impl Names {
    fn add_tree(&mut self, mut path: ModulePath, tree: &syn::UseTree) {
        let (name, alias) = match tree {
            syn::UseTree::Path(step) => {
                path.push(step.ident.to_string());
                return self.add_tree(path, &step.tree);
            }
            syn::UseTree::Group(group) => {
                for tree in &group.items {
                    self.add_tree(path.clone(), tree);
                }
                return;
            }
            syn::UseTree::Glob(_) => return self.paths.push(path),
            syn::UseTree::Name(leaf) => (&leaf.ident, &leaf.ident),
            syn::UseTree::Rename(leaf) => (&leaf.ident, &leaf.rename),
        };
        path.push(name.to_string());
        self.imports.insert(alias.to_string(), path.clone());
        self.paths.push(path);
    }
}

impl Visit<'_> for Names {
    fn visit_item_use(&mut self, item: &syn::ItemUse) {
        self.add_tree(Vec::new(), &item.tree);
    }

    fn visit_path(&mut self, path: &syn::Path) {
        if path.segments.len() > 1 {
            self.paths.push(path.segments.iter().map(|segment| segment.ident.to_string()).collect());
        }
        visit::visit_path(self, path);
    }
}

fn read_modules() -> BTreeMap<ModulePath, Names> {
    let mut modules = BTreeMap::new();
    for (file, text) in sources(".rs").into_iter().filter(|(file, _)| file != "main") {
        let path = file.split('/').filter(|part| !["mod", "lib"].contains(part)).map(String::from).collect();
        let mut names = Names::default();
        names.visit_file(&syn::parse_file(&text).unwrap());
        modules.insert(path, names);
    }
    modules
}

/// The module that defines what a path names. A path that leads out of the crate gives the module that it is in.
fn resolve(modules: &BTreeMap<ModulePath, Names>, from: &ModulePath, path: &[String]) -> ModulePath {
    let mut module = from.clone();
    for part in path {
        let child = [module.clone(), vec![part.clone()]].concat();
        match part.as_str() {
            "crate" => module.clear(),
            "self" => {}
            "super" => _ = module.pop(),
            _ if modules.contains_key(&child) => module = child,
            _ => {
                let import = modules[&module].imports.get(part).filter(|_| module != *from);
                return import.map_or(module.clone(), |path| resolve(modules, &module, path));
            }
        }
    }
    module
}

/// Each pair of siblings of which the first uses the second.
fn uses() -> BTreeSet<(ModulePath, ModulePath)> {
    let modules = read_modules();
    let mut uses = BTreeSet::new();
    for (user, names) in &modules {
        for path in &names.paths {
            let used = resolve(&modules, user, path);
            let shared = user.iter().zip(&used).take_while(|(a, b)| a == b).count();
            if shared < user.len().min(used.len()) {
                uses.insert((user[..=shared].to_vec(), used[..=shared].to_vec()));
            }
        }
    }
    assert!(uses.len() > 300, "only {} uses were found", uses.len());
    uses
}

#[test]
fn each_layer_uses_only_those_below_it() {
    let uses = uses();
    for (parent, order) in LAYERS {
        let height = |module: &ModulePath| order.split(' ').position(|name| module.last().unwrap() == name).unwrap();
        for (user, used) in uses.iter().filter(|(user, _)| user[..user.len() - 1].join("::") == parent) {
            assert!(height(user) > height(used), "{user:?} uses {used:?}");
        }
    }
}

#[test]
fn no_modules_use_each_other_in_a_circle() {
    let mut uses = uses();
    // A use cannot be part of a circle unless another leads to it, and another leads on from it.
    loop {
        let (users, used): (BTreeSet<_>, BTreeSet<_>) = uses.iter().cloned().unzip();
        let count = uses.len();
        uses.retain(|(from, to)| used.contains(from) && users.contains(to));
        if uses.len() == count {
            break;
        }
    }
    let circles: Vec<String> =
        uses.iter().map(|(from, to)| format!("{} -> {}", from.join("::"), to.join("::"))).collect();
    assert!(circles.is_empty(), "{}", circles.join("\n"));
}
