//! What Carom's own Lua needs: errors, results, the watchdog, sources and reloading.

use mlua::BString;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    core::{
        storage::{normalized, plain_text},
        util::suggest::did_you_mean,
    },
    script::{
        host::{Host, Natives, fault::FaultKind},
        syntax::{scopes, source},
        vm::{
            arguments::{Choice, Numbers, Text},
            error::NativeError,
            watchdog::StopReason,
        },
    },
};

pub fn register(natives: &mut Natives) {
    natives.value("main", "string", |host| host.settings.main.clone());
    natives.value("trusted", "boolean", |host| host.settings.trust);
    natives.value("is_reloadable", "boolean", |host| host.settings.is_reloadable());
    natives.value("has_tools", "boolean", |host| host.settings.has_tools());
    natives.value("start_time", "integer", Host::start_time);
    natives.value("max_memory", "integer", |host| host.settings.limits.memory_bytes());
    natives.value("max_depth", "integer", |host| host.settings.limits.max_depth);
    natives.value("max_points", "integer", |host| host.settings.limits.max_points);
    natives.value("out_of_memory", "string", |host| host.settings.limits.out_of_memory());
    natives.choice::<FaultKind>();

    natives.function("did_you_mean", |_, (text, names): (BString, Vec<BString>)| {
        did_you_mean(&text.to_string(), names.iter().map(ToString::to_string))
    });
    natives.ffi("take_results", |host: &mut Host, mut buffer: Numbers| {
        buffer.get_mut().copy_from_slice(&host.scratch.results.0)
    });
    natives.ffi("digest", |numbers: Numbers| (xxh3_64(bytemuck::cast_slice(numbers.get())) >> 11) as f64);
    natives.ffi("text_digest", |text: Text, length: u32| (xxh3_64(text.bytes(length)) >> 11) as f64);
    natives.ffi("free", |host: &mut Host, id: u32| host.state.objects.remove(id));
    natives.ffi("object_bytes", |host: &mut Host| host.state.objects.bytes);

    natives.ffi("arm", |host: &mut Host| host.arm());
    natives.ffi("disarm", |host: &mut Host| host.disarm());
    natives.ffi("is_stopped", |host: &mut Host| host.watchdog.stopped().is_some());
    natives.ffi("is_stack_deep", |host: &mut Host| host.watchdog.is_stack_deep());
    natives.ffi("exit", |host: &mut Host| host.watchdog.exit());
    natives.function("why_stopped", |host, ()| why_stopped(host).map(|(_, message)| message));
    natives.function("stop_kind", |host, ()| {
        why_stopped(host).and_then(|(kind, _)| FaultKind::OPTIONS.iter().position(|option| option.1 == kind))
    });

    natives.function("absent_file_hint", |host, name: BString| host.state.files.absent_file_hint(&name.to_string()));
    natives.function("normalized", |_, path: BString| normalized(&path.to_string()));
    natives.function("path_of", |host, name: BString| {
        host.state.files.path_of(&normalized(&name.to_string())).display().to_string()
    });
    natives.function("plain_text", |_, text: BString| BString::from(plain_text(&text)));
    natives.fallible("cleaned_source", |_, _, text: BString| Ok(BString::from(source::cleaned(&text)?)));
    natives.function("exposing_locals", |_, text: BString| BString::from(source::exposing_locals(&text)));
    natives.fallible("owners", |_, lua, (text, line, field): (BString, usize, BString)| {
        let table_of = |owner: scopes::Owner| {
            let names = lua.create_list(owner.names)?;
            names.raw_set("slot", owner.slot)?;
            Ok(names)
        };
        scopes::owners(&text, line, &field)
            .into_iter()
            .map(table_of)
            .collect::<mlua::Result<Vec<_>>>()
            .map_err(NativeError::from)
    });
    natives.fallible("locals_at", |_, lua, (text, line, function_line): (BString, usize, usize)| {
        Ok(lua.create_list(scopes::locals_at(&text, line, function_line))?)
    });
    natives.function("note_unrepeatable", |host, text: BString| {
        host.unrepeatable_calls.insert(host.state.files.with_whole_path(&text.to_string()));
    });

    natives.ffi("is_debug_drawing", |host: &mut Host| host.debug_draw.is_on);
    natives.ffi("begin_redraw", |host: &mut Host| host.state.graphics.begin_frame());
    natives.ffi("begin_draw", |host: &mut Host| host.state.is_drawing = true);
    natives.ffi("end_first_run", Host::end_first_run);
    natives.ffi("begin_reload", Host::begin_reload);
    natives.ffi("end_reload_run", Host::end_reload_run);
    natives.ffi("commit_reload", Host::commit_reload);
}

/// The fault of a script that the watchdog has stopped, unless it asked to exit.
fn why_stopped(host: &Host) -> Option<(FaultKind, String)> {
    let (stop, location) = host.watchdog.stopped()?;
    let limits = host.settings.limits;
    let (kind, message) = match stop {
        StopReason::TimedOut => {
            let limit = limits.max_seconds;
            (FaultKind::TimedOut, format!("stopped after {limit} seconds; is this an endless loop? (--max-seconds)"))
        }
        StopReason::Interrupted => {
            (FaultKind::Interrupted, "interrupted while still running; is this an endless loop?".into())
        }
        StopReason::OutOfMemory => (FaultKind::OutOfMemory, limits.out_of_memory()),
        StopReason::Exited => return None,
    };
    Some((kind, location + &message))
}
