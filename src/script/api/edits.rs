//! Gives `reload/edits.lua` what `syntax::edit` finds, as tables. Functions, calls and slots count from 1 there.

use mlua::{BString, Result, Table};

use crate::script::{
    host::Natives,
    syntax::edit::{self, Change, Edit, Target},
    vm::values::ValueFactory,
};

pub fn register(natives: &mut Natives) {
    natives.fallible("compare_sources", |_, lua, (old, new): (BString, BString)| {
        Ok(edit_table(lua, &edit::compare(&old, &new))?)
    });
    natives.function("notify", |host, text: BString| host.notify(&text.to_string()));
}

fn edit_table(lua: ValueFactory, edit: &Edit) -> Result<Table> {
    let renames = lua.create_table(0)?;
    for [old, new] in &edit.renames {
        renames.raw_set(lua.create_string(old)?, lua.create_string(new)?)?;
    }
    let changes = lua.create_table(edit.changes.len())?;
    for change in &edit.changes {
        changes.raw_push(change_table(lua, change)?)?;
    }
    let table = lua.create_table(0)?;
    table.raw_set("renames", renames)?;
    table.raw_set("changes", changes)?;
    table.raw_set("new_count", edit.new_function_count)?;
    table.raw_set("old_before_return", edit.functions_before_return[0])?;
    table.raw_set("new_before_return", edit.functions_before_return[1])?;
    Ok(table)
}

fn change_table(lua: ValueFactory, change: &Change) -> Result<Table> {
    let table = lua.create_table(0)?;
    table.raw_set("name", change.name.as_str())?;
    let Some(successor) = &change.successor else { return Ok(table) };
    table.raw_set("successor", successor.index + 1)?;
    table.raw_set("is_edited", successor.is_edited)?;

    let file_level = lua.create_table(0)?;
    let old_names = lua.create_table(0)?;
    for upvalue in &successor.upvalues {
        let name = lua.create_string(upvalue.name)?;
        file_level.raw_set(&name, upvalue.is_file_level)?;
        old_names.raw_set(name, upvalue.old_name.map(BString::from))?;
    }
    table.raw_set("is_file_level", file_level)?;
    table.raw_set("old_names", old_names)?;

    if let Some(targets) = &successor.targets {
        let list = lua.create_table(0)?;
        for (number, target) in (1..).zip(targets) {
            if let Some(target) = target {
                list.raw_set(number, target_table(lua, target)?)?;
            }
        }
        table.raw_set("targets", list)?;
    }
    Ok(table)
}

/// Its list part has the slots.
fn target_table(lua: ValueFactory, target: &Target) -> Result<Table> {
    let table = lua.create_table(target.uncaptured_slots.len())?;
    for slot in &target.uncaptured_slots {
        table.raw_push(slot + 1)?;
    }
    table.raw_set("call", target.call + 1)?;
    table.raw_set("has_edited_loop", target.has_edited_loop)?;
    Ok(table)
}
