//! Carom's own Lua, as text in the program.

/// A module's name for `require`, and its text. On the web that comes from `Machine::own_lua`.
pub type Source = (&'static str, &'static str);

/// The modules of these names, in a folder of `src`.
macro_rules! sources {
    ($folder:literal $(, $inner:literal)?:) => { &[] };
    ($folder:literal, $inner:literal: $($file:literal)*) => {
        &[$(sources!(@one concat!($folder, ".", $inner, ".", $file), $folder, "/", $inner, "/", $file)),*]
    };
    ($folder:literal: $($file:literal)*) => { &[$(sources!(@one concat!($folder, ".", $file), $folder, "/", $file)),*] };
    (@one $name:expr, $($path:literal),*) => { ($name, $crate::script::sources::built_in!($($path),*)) };
}
pub(crate) use sources;

#[cfg(not(target_family = "wasm"))]
macro_rules! built_in {
    ($($path:literal),*) => { include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/", $($path,)* ".lua")) };
}
#[cfg(target_family = "wasm")]
macro_rules! built_in {
    ($($path:literal),*) => {
        ""
    };
}
pub(crate) use built_in;

/// What lies above the API.
pub const ENTRIES: &[Source] = sources!("script": "boot" "eval" "game" "globals" "questions" "rerun");

/// What only the desktop's tools use, which a page goes without.
#[cfg(not(target_family = "wasm"))]
pub const FOR_TOOLS: &[Source] = &[
    sources!(@one "script.completion", "script/completion"),
    sources!(@one "script.picking", "script/picking"),
    sources!(@one "script.support.brief", "script/support/brief"),
];
#[cfg(target_family = "wasm")]
pub const FOR_TOOLS: &[Source] = &[];

/// The layers below the API, from the top down.
pub const LAYERS: [&[Source]; 4] = [
    sources!("script", "stdlib": "date" "debug" "files" "io" "modules" "package" "standard" "trusted" "utf8"),
    sources!("script", "reload": "likeness" "merge" "pairing" "snapshot" "swap" "timer_pairing" "undo"),
    sources!("script", "support": "check" "contents" "data" "digest" "grid" "guard" "heap" "hints" "hits" "next" "objects"
        "ordered" "runs" "shapes" "sightings" "targets" "vectors"),
    sources!("script", "vm": "buffers" "corrections" "dialect" "lua52" "luajit" "native" "stack"),
];
