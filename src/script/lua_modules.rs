//! Carom's own Lua, as text in the program.

/// A module's name for `require`, and its text. On the web that comes from `Machine::own_lua`.
pub type Source = (&'static str, &'static str);

/// The modules of these names in a folder below `src`, as in `sources!(["script" "api"] "gfx" "text")`.
macro_rules! sources {
    (@one [$($folder:literal)*] $file:literal) => {
        (concat!($($folder, ".",)* $file), $crate::script::lua_modules::built_in!($($folder, "/",)* $file))
    };
    ($folders:tt $($file:literal)*) => {
        &[$(sources!(@one $folders $file)),*]
    };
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

/// Every module that a game needs, apart from those in the API's manifest.
pub const RUNTIME: &[&[Source]] = &[
    sources!(["script" "entry"] "boot" "game"),
    sources!(["script" "inspect"] "eval" "state_hash"),
    sources!(["script" "reload"] "edits" "init" "merge" "notices" "pairing" "similarity" "snapshot" "swap"
        "timer_pairing" "undo"),
    sources!(["script" "api"] "globals"),
    sources!(["script" "stdlib"] "date" "debug" "files" "io" "modules" "package" "standard" "trusted" "utf8"),
    sources!(["script" "support"] "check" "contents" "data" "frames" "grid" "guard" "heap" "hints" "hits" "next"
        "notation" "objects" "ordered" "pickable" "printer" "readers" "runs" "shapes" "sources" "targets" "vectors"),
    sources!(["script" "vm"] "buffers" "corrections" "dialect" "native" "stack"),
    sources!(["script" "vm" "lua52"] "dialect"),
    sources!(["script" "vm" "luajit"] "dialect"),
];

/// The modules that only the window's tools use. A packed page leaves them out.
pub const TOOLS: &[&[Source]] = &[
    sources!(["script" "inspect"] "completion" "debugger" "picking" "threads" "variables"),
    sources!(["script" "support"] "summary"),
];
