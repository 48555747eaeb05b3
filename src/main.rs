// mlua gives Lua this allocator too, which makes small tables such as vectors twice as fast.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    carom::run_command()
}
