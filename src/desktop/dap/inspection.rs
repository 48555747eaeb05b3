//! The requests that ask about the moment at which the game is stopped.

use serde_json::{Value, json};

use super::{
    Session,
    client::{number_of, text_of},
};
use crate::{
    core::storage::{Contents, normalized, plain_text},
    debugger::{Frame, Root, Variable},
    runtime::player::Player,
};

/// A frame's id is its thread times this, plus its level.
const LEVELS: u64 = 10_000;

/// What the client refers to by a number from 1, until the game goes on.
#[derive(Default)]
pub struct References {
    variables: Vec<Root>,
    /// Files as they were before an edit.
    sources: Vec<Contents>,
}

fn root_in(frame_id: u64, start: String) -> Root {
    Root { thread: frame_id / LEVELS, level: frame_id % LEVELS, start, path: Vec::new() }
}

fn referred<'a, T>(list: &'a [T], arguments: &Value, name: &str) -> Result<&'a T, String> {
    let index = (number_of(arguments, name)? as usize).wrapping_sub(1);
    list.get(index).ok_or_else(|| format!("\"{name}\" is from before the game last stopped"))
}

impl References {
    fn add(&mut self, root: Root) -> usize {
        self.variables.push(root);
        self.variables.len()
    }

    fn add_if_expandable(&mut self, variable: &Variable, root: Root) -> usize {
        if variable.has_children { self.add(root) } else { 0 }
    }
}

impl Session {
    pub(super) fn inspect(&mut self, command: &str, arguments: &Value, player: &mut Player) -> Result<Value, String> {
        match command {
            "threads" => {
                let names = self.debugger.threads(player).into_iter().zip(1..);
                Ok(json!({ "threads": names.map(|(name, id)| json!({ "id": id, "name": name })).collect::<Value>() }))
            }
            "stackTrace" => self.stack_trace(arguments, player),
            "scopes" => {
                let frame_id = number_of(arguments, "frameId")?;
                let scopes = ["Locals", "Upvalues", "Globals"].map(|name| {
                    let reference = self.references.add(root_in(frame_id, name.into()));
                    json!({ "name": name, "variablesReference": reference, "expensive": false })
                });
                Ok(json!({ "scopes": scopes }))
            }
            "variables" => self.variables(arguments, player),
            "evaluate" => {
                let code = text_of(arguments, "expression")?;
                let root = root_in(arguments["frameId"].as_u64().unwrap_or(0), format!("={code}"));
                let result = self.debugger.evaluate(player, root.thread, root.level, code)?;
                let reference = self.references.add_if_expandable(&result, root);
                Ok(json!({ "result": result.value, "type": result.type_name, "variablesReference": reference }))
            }
            "dataBreakpointInfo" => self.data_breakpoint_info(arguments, player),
            "exceptionInfo" => {
                let message = self.error.as_ref().ok_or("the game is not stopped at an error")?;
                Ok(json!({ "exceptionId": "error", "description": message, "breakMode": "unhandled" }))
            }
            "source" => {
                let text = referred(&self.references.sources, arguments, "sourceReference")?;
                Ok(json!({ "content": String::from_utf8_lossy(&plain_text(text)), "mimeType": "text/x-lua" }))
            }
            _ => Err(format!("the request \"{command}\" is not supported")),
        }
    }

    /// A file that has been edited since that moment is sent as it was then.
    fn source(&mut self, frame: &Frame) -> Value {
        let path =
            normalized(&self.folder.join(&frame.file).to_string_lossy()).replace('/', std::path::MAIN_SEPARATOR_STR);
        let files = self.debugger.moment().map(|(_, files)| files);
        let old_text = files.and_then(|files| {
            files.try_read(&frame.file).filter(|then| files.fetch(&frame.file).ok().as_ref() != Some(then))
        });
        let Some(old_text) = old_text else { return json!({ "name": frame.file, "path": path }) };
        self.references.sources.push(old_text);
        json!({ "name": frame.file, "origin": "before it was edited", "sourceReference": self.references.sources.len() })
    }

    fn stack_trace(&mut self, arguments: &Value, player: &mut Player) -> Result<Value, String> {
        let thread = number_of(arguments, "threadId")?.min(LEVELS * LEVELS);
        let frames = self.debugger.stack(player, thread)?;
        let first = arguments["startFrame"].as_u64().unwrap_or(0) as usize;
        let count =
            arguments["levels"].as_u64().filter(|&count| count > 0).map_or(frames.len(), |count| count as usize);
        let describe = |(frame, level): (&Frame, u64)| {
            json!({
                "id": thread * LEVELS + level,
                "name": frame.name,
                "source": self.source(frame),
                "line": self.client.line_for_client(frame.line),
                "column": self.client.first_column(),
            })
        };
        let shown: Value = frames.iter().zip(1..).skip(first).take(count).map(describe).collect();
        Ok(json!({ "stackFrames": shown, "totalFrames": frames.len() }))
    }

    fn variables(&mut self, arguments: &Value, player: &mut Player) -> Result<Value, String> {
        let root = referred(&self.references.variables, arguments, "variablesReference")?.clone();
        let mut list = Vec::new();
        for (variable, position) in self.debugger.variables(player, &root)?.into_iter().zip(1..) {
            let mut inner = root.clone();
            inner.path.push(position);
            let reference = self.references.add_if_expandable(&variable, inner);
            list.push(json!({ "name": variable.name, "value": variable.value, "type": variable.type_name, "variablesReference": reference }));
        }
        Ok(json!({ "variables": list }))
    }

    /// With no reference, the name is an expression already.
    fn data_breakpoint_info(&mut self, arguments: &Value, player: &mut Player) -> Result<Value, String> {
        let name = text_of(arguments, "name")?;
        let mut expression = Some(name.to_owned());
        if arguments["variablesReference"].as_u64().is_some_and(|reference| reference > 0) {
            let root = referred(&self.references.variables, arguments, "variablesReference")?;
            expression = self.debugger.lasting_expression(player, root, name)?;
        }
        let description = expression.as_deref().unwrap_or("no global or file-level local leads to this value");
        Ok(json!({ "dataId": expression, "description": description, "accessTypes": ["write"], "canPersist": true }))
    }
}
