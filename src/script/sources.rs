//! Carom's own Lua, as text in the program.

/// A module's name for `require`, and its text.
pub type Source = (&'static str, &'static str);

/// The modules of these names, in a folder of `src`.
macro_rules! sources {
    ($folder:literal $(, $inner:literal)?:) => { &[] };
    ($folder:literal, $inner:literal: $($file:literal)*) => {
        &[$(sources!(@one concat!($folder, ".", $inner, ".", $file), $folder, "/", $inner, "/", $file)),*]
    };
    ($folder:literal: $($file:literal)*) => { &[$(sources!(@one concat!($folder, ".", $file), $folder, "/", $file)),*] };
    (@one $name:expr, $($path:literal),*) => {
        ($name, include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/src/", $($path,)* ".lua")))
    };
}
pub(crate) use sources;

/// What lies above the API.
pub const ENTRIES: &[Source] = sources!("script": "boot" "eval" "game" "globals" "rerun");

/// The layers below the API, from the top down.
pub const LAYERS: [&[Source]; 4] = [
    sources!("script", "stdlib": "date" "files" "io" "modules" "package" "standard" "trusted"),
    sources!("script", "reload": "likeness" "merge" "pairing" "snapshot" "swap" "undo"),
    sources!("script", "support": "check" "contents" "data" "digest" "grid" "guard" "heap" "hints" "hits" "objects"
        "ordered" "runs" "shapes" "targets" "vectors"),
    sources!("script", "vm": "buffers" "luajit" "native" "stack"),
];
