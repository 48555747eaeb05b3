//! Configuration, time, files and saves.

use std::{sync::LazyLock, time::Instant};

use mlua::{BString, Table};

use crate::{
    script::{
        Config, Host, Request,
        native::{Natives, Outcome, message},
    },
    storage::Slot,
};

pub fn register(natives: &mut Natives) {
    natives.rare("configure", |host, _, options: Table| configure(host, &options).map(|()| true));
    natives.hosted("frame", |host: &mut Host| host.live.frame as f64);
    natives.hosted("time", |host: &mut Host| host.live.time());
    natives.hosted("dt", |host: &mut Host| 1.0 / host.live.config.rate);
    natives.pure("clock", || {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        START.elapsed().as_secs_f64()
    });
    natives.hosted("quit", |host: &mut Host, code: u32| host.live.request = Some(Request::Quit(code as u8)));
    natives.hosted("restart", |host: &mut Host| _ = host.live.request.get_or_insert(Request::Restart));
    natives.hosted("freeze", |host: &mut Host, on: bool| host.live.frozen = on);
    natives.hosted("is_frozen", |host: &mut Host| host.live.frozen);
    natives.rare("print", |host, _, (text, is_error): (BString, bool)| {
        host.print(&text, is_error);
        Ok(true)
    });

    natives.rare("read_file", |host, lua, (path, may_be_written): (BString, bool)| {
        if may_be_written {
            host.setup.files.forget(&path.to_string());
        }
        let contents = host.read(&path.to_string())?;
        lua.create_string(&contents).map_err(|_| host.setup.limits.out_of_memory())
    });
    natives.rare("load", |host, lua, (name, is_file): (BString, bool)| {
        let value = host.setup.store.load(&host.live.config.title, &slot(host, name, is_file)?)?;
        value.map(|value| lua.create_string(&value)).transpose().map_err(message)
    });
    natives.rare("save", |host, _, (name, is_file, value): (BString, bool, Option<BString>)| {
        host.admit(name.len() + value.as_ref().map_or(0, |value| value.len()))?;
        let (slot, to_disk) = (slot(host, name, is_file)?, host.writes_to_disk());
        host.setup
            .store
            .save(&host.live.config.title, slot, value.as_ref().map(|value| &value[..]), to_disk)
            .map(|()| true)
    });
    natives.rare("discard_save", |host, _, name: BString| {
        host.setup.store.discard(&host.live.config.title, Slot::Value(name.into())).map(|()| true)
    });
}

fn slot(host: &Host, name: BString, is_file: bool) -> Outcome<Slot> {
    if !is_file {
        return Ok(Slot::Value(name.into()));
    }
    let slot = host.setup.store.file_slot(&host.live.config.title, &name.to_string());
    slot.ok_or_else(|| "without --trust, a script can write only to its save folder".into())
}

fn configure(host: &mut Host, options: &Table) -> Outcome {
    let now = &host.live.config;
    let number = |name: &str| options.raw_get::<Option<f64>>(name).map_err(message);
    let title = options.raw_get::<Option<BString>>("title").map_err(message)?;
    let config = Config {
        title: title.map_or_else(|| now.title.clone(), |title| title.to_string()),
        width: number("width")?.map_or(now.width, |width| width as usize),
        height: number("height")?.map_or(now.height, |height| height as usize),
        rate: number("rate")?.unwrap_or(now.rate),
        scale: number("scale")?.map(|scale| scale as usize).or(now.scale),
    };
    host.admit_image(config.width, config.height)?;
    host.live.configure(config);
    Ok(())
}
