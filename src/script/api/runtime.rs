//! What the prelude itself needs: errors, results, the watchdog, sources and reloading.

use mlua::BString;
use xxhash_rust::xxh3::xxh3_64;

use crate::{
    collide::TOLERANCE,
    script::{
        Host, Reported, scopes, source,
        vm::native::{Natives, Numbers, Text, message},
        vm::watchdog::Stop,
    },
    storage::{normalized, plain_text},
    suggest::did_you_mean,
};

pub fn register(natives: &mut Natives) {
    let settings = natives.host.borrow().settings.clone();
    let start_time = natives.host.borrow().start_time();
    natives.set("main", settings.main.as_str());
    natives.set("trusted", settings.trust);
    natives.set("is_reloadable", settings.is_reloadable);
    natives.set("fault_kinds", Reported::KINDS.map(|(name, _)| name).join(" "));
    natives.set("tolerance", TOLERANCE);
    natives.set("start_time", start_time);
    natives.set("max_memory", settings.limits.memory_bytes());
    natives.set("max_depth", settings.limits.max_depth);
    natives.set("max_points", settings.limits.max_points);
    natives.set("out_of_memory", settings.limits.out_of_memory());

    natives.rare("last_error", |host, _, ()| Ok(std::mem::take(&mut host.scratch.error)));
    natives.rare("did_you_mean", |_, _, (text, names): (BString, Vec<BString>)| {
        Ok(did_you_mean(&text.to_string(), names.iter().map(ToString::to_string)))
    });
    natives.hosted("take_results", |host: &mut Host, mut buffer: Numbers| {
        buffer.get_mut().copy_from_slice(&host.scratch.results)
    });
    natives.pure("digest", |numbers: Numbers| (xxh3_64(bytemuck::cast_slice(numbers.get())) >> 11) as f64);
    natives.pure("text_digest", |text: Text, length: u32| (xxh3_64(text.bytes(length)) >> 11) as f64);
    natives.hosted("free", |host: &mut Host, id: u32| host.state.objects.remove(id));
    natives.hosted("object_bytes", |host: &mut Host| host.state.objects.bytes);

    natives.hosted("arm", |host: &mut Host| host.arm());
    natives.hosted("disarm", |host: &mut Host| host.disarm());
    natives.hosted("is_stopped", |host: &mut Host| host.watchdog.stopped().is_some());
    natives.hosted("is_stack_deep", |host: &mut Host| host.watchdog.is_stack_deep());
    natives.rare("exit", |host, _, ()| {
        host.watchdog.exit();
        Ok(true)
    });
    natives.rare("stop_kind", |host, _, ()| {
        Ok(host.watchdog.stopped().map(|(stop, _)| match stop {
            Stop::TimedOut => "timed_out",
            Stop::OutOfMemory => "out_of_memory",
            Stop::Interrupted | Stop::Exited => "interrupted",
        }))
    });
    natives.rare("why_stopped", |host, _, ()| {
        let limit = host.settings.limits.max_seconds;
        Ok(host.watchdog.stopped().and_then(|(stop, place)| match stop {
            Stop::TimedOut => {
                Some(format!("{place}stopped after {limit} seconds; is this an endless loop? (--max-seconds)"))
            }
            Stop::Interrupted => Some(format!("{place}interrupted while still running; is this an endless loop?")),
            Stop::OutOfMemory => Some(format!("{place}{}", host.settings.limits.out_of_memory())),
            Stop::Exited => None,
        }))
    });

    natives.rare("normalized", |_, _, path: BString| Ok(normalized(&path.to_string())));
    natives.rare("path_of", |host, _, name: BString| {
        Ok(host.state.files.path_of(&normalized(&name.to_string())).display().to_string())
    });
    natives.rare("plain_text", |_, _, text: BString| Ok(BString::from(plain_text(&text))));
    natives.rare("cleaned_source", |_, _, text: BString| Ok(BString::from(source::cleaned(&text)?)));
    natives.rare("exposing_locals", |_, _, text: BString| Ok(BString::from(source::exposing_locals(&text))));
    natives.rare("owners", |_, lua, (text, line, field): (BString, usize, BString)| {
        let table_of = |owner: scopes::Owner| {
            let names = lua.create_sequence_from(owner.names.into_iter().map(BString::from))?;
            names.raw_set("slot", owner.slot).map(|()| names)
        };
        scopes::owners(&text, line, &field).into_iter().map(table_of).collect::<mlua::Result<Vec<_>>>().map_err(message)
    });
    natives.rare("note_unordered", |host, _, place: BString| Ok(host.unordered_pairs.replace(place.to_string())));

    natives.hosted("begin_redraw", |host: &mut Host| host.state.graphics.begin_frame());
    natives.hosted("begin_draw", |host: &mut Host| host.state.is_drawing = true);
    natives.hosted("end_first_run", Host::end_first_run);
    natives.hosted("begin_rerun", Host::begin_rerun);
    natives.hosted("end_rerun", Host::end_rerun);
    natives.hosted("commit_rerun", Host::commit_rerun);
}
