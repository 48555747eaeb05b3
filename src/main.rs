// mlua gives Lua this allocator too, which makes small tables such as vectors twice as fast.
#[cfg(not(target_family = "wasm"))]
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

#[cfg(not(target_family = "wasm"))]
fn main() -> std::process::ExitCode {
    // SAFETY: this is the only thread so far.
    unsafe { carom::prepare_environment() };
    carom::run_command()
}

/// The web's player has no entry but the library's exports.
#[cfg(target_family = "wasm")]
fn main() {
    use carom as _;
}
