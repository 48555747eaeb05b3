//! Configuration, time, files and saved data.

use std::sync::Arc;

use mlua::{BString, Table};

use crate::{
    core::{
        machine::Stream,
        raster::{Bitmap, Fit, Image},
        storage::{Access, SaveError, Slot, Store},
    },
    script::{
        host::{
            Host, Natives,
            state::{Config, Request},
        },
        vm::{arguments::Choice, error::NativeResult},
    },
};

impl Choice for Fit {
    const NAME: &str = "Fit";
    const OPTIONS: &[(&str, Fit)] = &[("auto", Fit::Auto), ("whole", Fit::Whole), ("fill", Fit::Fill)];
}

pub fn register(natives: &mut Natives) {
    natives.choice::<Fit>();
    natives.value("locale", "string", Host::locale);
    natives.ffi("set_paused", |host: &mut Host, is_paused: bool| host.state.is_paused = is_paused);
    natives.fallible("configure", |host, _, options: Table| configure(host, &options).map(|()| true));
    natives.ffi("frame", |host: &mut Host| host.state.frame as f64);
    natives.ffi("time", |host: &mut Host| host.state.time());
    natives.ffi("dt", |host: &mut Host| 1.0 / host.state.config.rate);
    natives.ffi("clock", |host: &mut Host| host.settings.machine.clock());
    natives.ffi("quit", |host: &mut Host, code: u32| host.state.request = Some(Request::Quit(code as u8)));
    natives.ffi("restart", |host: &mut Host| _ = host.state.request.get_or_insert(Request::Restart));
    natives.ffi("set_fullscreen", |host: &mut Host, on: bool| {
        host.state.controls.is_fullscreen = on;
        host.state.fullscreen_request = Some(on);
    });
    natives.ffi("is_fullscreen", |host: &mut Host| host.state.controls.is_fullscreen);
    natives.ffi("is_focused", |host: &mut Host| !host.state.controls.lacks_focus);
    natives.ffi("freeze", |host: &mut Host, on: bool| host.state.frozen = on);
    natives.ffi("is_frozen", |host: &mut Host| host.state.frozen);
    natives.function("print", |host, (text, is_error): (BString, bool)| {
        host.print(&text, if is_error { Stream::Errors } else { Stream::Output });
    });

    natives.function("watch", |host, (name, text, number): (BString, BString, Option<f64>)| {
        host.state.watches.set(name.to_string(), text.to_string(), number);
    });
    natives.ffi("flush_output", |host: &mut Host| host.settings.machine.flush());
    natives.function("warn", |host, text: BString| {
        host.warn(host.state.files.with_whole_path(&text.to_string()));
    });

    natives.fallible("read_file", |host, lua, path: BString| {
        let contents = host.read(&path.to_string())?;
        lua.create_string(&contents).map_err(|_| host.out_of_memory())
    });
    natives.fallible("read_folder", |host, lua, path: BString| {
        host.check_memory(0)?;
        let names = host.state.files.read_folder(&path.to_string()).map_err(|missing| missing.to_string())?;
        Ok(super::data::to_lua(lua, &names.into())?)
    });
    natives.fallible("load", |host, lua, (name, is_file): (BString, bool)| {
        let Some(contents) = with_slot(host, name, is_file, Store::load)? else { return Ok(None) };
        lua.create_string(contents.to_vec()).map(Some).map_err(|_| host.out_of_memory())
    });
    natives.fallible("save", |host, _, (name, is_file, value): (BString, bool, Option<BString>)| {
        host.check_memory(name.len() + value.as_ref().map_or(0, |value| value.len()))?;
        let value = value.map(Vec::from);
        with_slot(host, name, is_file, |store, access, slot| store.save(access, slot, value.as_deref()))?;
        Ok(true)
    });
    natives.function("discard_save", |host, name: BString| {
        host.with_store(|store, access| store.discard(access, &Slot::Value(name.into())));
    });
    natives.fallible("saved_length", |host, _, path: BString| {
        // Appending must not cost a read of the whole file, but another copy of the game may have created it.
        let contents = with_slot(host, path, true, |store, access, slot| match store.peek(slot)? {
            Some(contents) => Ok(Some(contents)),
            None => store.load(access, slot),
        });
        Ok(contents?.map(|contents| contents.len()))
    });
    natives.fallible("open_saved", |host, _, (path, contents): (BString, Option<BString>)| {
        host.check_memory(path.len() + contents.as_ref().map_or(0, |contents| contents.len()))?;
        let contents = contents.map(Vec::from);
        with_slot(host, path, true, |store, access, slot| store.open(access, slot, contents.as_deref()))?;
        Ok(true)
    });
    natives.fallible("write_saved", |host, _, (path, position, bytes): (BString, Option<usize>, BString)| {
        let length = with_slot(host, path.clone(), true, |store, _, slot| store.peek(slot))?.map_or(0, |it| it.len());
        // Writing past the end fills the gap with zeros.
        host.check_memory(
            bytes.len() + position.unwrap_or(0).min(host.settings.limits.file_bytes()).saturating_sub(length),
        )?;
        with_slot(host, path, true, |store, access, slot| store.write(access, slot, position, &bytes))
    });
    natives.fallible("flush_saved", |host, _, path: BString| with_slot(host, path, true, Store::flush).map(|()| true));
    natives.fallible("close_saved", |host, _, path: BString| with_slot(host, path, true, Store::close).map(|()| true));
}

/// Runs work on the slot of a value's name, or of a file's path.
fn with_slot<R>(
    host: &mut Host,
    name: BString,
    is_file: bool,
    work: impl FnOnce(&mut Store, Access, &Slot) -> Result<R, SaveError>,
) -> NativeResult<R> {
    let slot = if is_file { Slot::of_path(&name.to_string()) } else { Some(Slot::Value(name.into())) };
    let slot = slot.ok_or("without --trust, a script can write only to its save folder")?;
    Ok(host.with_store(|store, access| work(store, access, &slot))?)
}

fn icon_of(host: &Host, id: u32) -> NativeResult<Arc<Bitmap>> {
    const LARGEST: f64 = 256.0;
    let image = host.state.objects.get::<Image>(id)?;
    if image.size().max_element() > LARGEST {
        return Err(format!("the icon is past the limit of {LARGEST} pixels a side").into());
    }
    Ok(image.detached().texture.bitmap.take().into())
}

fn configure(host: &mut Host, options: &Table) -> NativeResult {
    let now = &host.state.config;
    let number = |name: &str| options.raw_get::<Option<f64>>(name);
    let title = options.raw_get::<Option<BString>>("title")?;
    let config = Config {
        title: title.as_ref().map_or_else(|| now.title.clone(), |title| title.to_string()),
        width: number("width")?.map_or(now.width, |width| width as usize),
        height: number("height")?.map_or(now.height, |height| height as usize),
        rate: number("rate")?.unwrap_or(now.rate),
        scale: number("scale")?.map(|scale| scale as usize).or(now.scale),
        fit: number("fit")?.map_or(now.fit, Fit::of),
        icon: number("icon")?.map(|id| icon_of(host, id as u32)).transpose()?.or(now.icon.clone()),
    };
    host.check_memory_for_image(config.width, config.height)?;
    if title.is_some() {
        host.state.first_title.get_or_insert_with(|| config.title.clone());
    }
    host.state.configure(config);
    Ok(())
}
