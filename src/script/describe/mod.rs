//! The API as its annotations describe it. The editor stubs and the reference page both come from here.
//!
//! A block of `---` lines is public if it starts with prose, or describes a table of options.

use super::{api::MANIFEST, lua_modules::Source};

/// The API's globals, in the order of the reference page.
fn globals() -> impl Iterator<Item = &'static str> {
    MANIFEST.iter().map(|module| module.name).chain(["sim"])
}

#[derive(Clone)]
struct Entry {
    /// A global, or a class.
    owner: String,
    /// Such as `:sub(x, y, w, h)`; empty for a type.
    call: String,
    /// Without their `---`.
    lines: Vec<&'static str>,
}

pub struct Description(Vec<Entry>);

impl Entry {
    fn tagged(&self, tag: &'static str) -> impl Iterator<Item = &'static str> {
        self.lines.iter().filter_map(move |line| line.strip_prefix(tag)?.strip_prefix(' '))
    }

    fn of(lines: Vec<&'static str>, next_line: &str) -> Option<Entry> {
        let has_prose = !lines.first()?.starts_with('@');
        let entry = Entry { owner: String::new(), call: String::new(), lines };
        let named = entry.tagged("@class").chain(entry.tagged("@alias")).next().map(type_name);
        if let Some(name) = named {
            return (has_prose || name.ends_with("Options")).then(|| Entry { owner: name.into(), ..entry });
        }
        let function = next_line.strip_prefix("function ").filter(|_| has_prose)?;
        let (owner, call) = function.split_at(function.find(['.', ':'])?);
        Some(Entry { owner: owner.into(), call: call.into(), ..entry })
    }

    /// `rng` has each method of a generator as a function, and a vector has each function of its module as a method.
    fn method_form(&self) -> Option<Entry> {
        let (name, parameters) = self.call.get(1..)?.strip_suffix(')')?.split_once('(')?;
        if self.owner == "Generator" {
            return Some(Entry { owner: "rng".into(), call: format!(".{name}({parameters})"), ..self.clone() });
        }
        let first = self.lines.iter().position(|line| line.starts_with("@param"))?;
        (self.owner.starts_with("vec") && self.lines[first].contains("Point")).then(|| {
            let call = format!(":{name}({})", parameters.split_once(", ").map_or("", |(_, rest)| rest));
            Entry {
                owner: self.owner.replace('v', "V"),
                call,
                lines: [&self.lines[..first], &self.lines[first + 1..]].concat(),
            }
        })
    }

    fn stub(&self) -> String {
        let comment: String = self.lines.iter().map(|line| format!("---{line}\n")).collect();
        match self.tagged("@class").next().map(type_name) {
            Some(class) => format!("{comment}local {class} = {{}}\n\n"),
            None if self.call.is_empty() => comment + "\n",
            None => format!("{comment}function {}{} end\n\n", self.owner, self.call),
        }
    }
}

/// The name that a `@class` or an `@alias` declares, without its parent or its definition.
fn type_name(declaration: &str) -> &str {
    declaration.split([' ', ':']).next().unwrap_or_default()
}

impl Description {
    pub fn of_api(more: &[Source]) -> Description {
        let mut entries = Vec::new();
        for (_, text) in MANIFEST.iter().flat_map(|module| module.lua).chain(more) {
            let mut block = Vec::new();
            for line in text.lines().chain([""]) {
                match line.strip_prefix("---") {
                    Some(comment) => block.push(comment),
                    None => entries.extend(Entry::of(std::mem::take(&mut block), line)),
                }
            }
        }
        Description(entries)
    }

    fn with_method_forms(&self) -> impl Iterator<Item = Entry> {
        self.0.iter().cloned().chain(self.0.iter().filter_map(Entry::method_form))
    }

    /// The API as a file for the Lua language server.
    pub fn stubs(&self) -> String {
        let mut text =
            String::from("---@meta\n-- Carom's API, for editor completion. `carom new` writes this file.\n\n");
        for global in globals().filter(|global| !["math", "table"].contains(global)) {
            let constructor = match global {
                "vec2" => "---@overload fun(x: number|Point|nil, y: number?): Vec2\n",
                "vec3" => "---@overload fun(x: number|Point3|nil, y: number?, z: number?): Vec3\n",
                _ => "",
            };
            let declaration =
                if global == "ui" { "local ui = {}\ncarom.ui = ui".into() } else { format!("{global} = {{}}") };
            text += &format!("---@class carom.{global}\n{constructor}{declaration}\n\n");
        }
        let (types, functions): (Vec<Entry>, Vec<Entry>) =
            self.with_method_forms().partition(|entry| entry.call.is_empty());
        text + "math.tau = 2 * math.pi\n\n" + &types.iter().chain(&functions).map(Entry::stub).collect::<String>()
    }
}

#[cfg(test)]
mod reference;
#[cfg(test)]
mod tests;
