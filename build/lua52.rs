//! Builds the web's VM: Lua 5.2, changed to give LuaJIT's results.

use crate::source;

pub fn build() {
    let folder = source::prepare("lua52", &source::crate_folder("lua-src").join("lua-5.2.4"), "");
    let mut compiler = cc::Build::new();
    compiler.files(source::files_below(&folder).filter(|file| file.extension() == Some("c".as_ref())));
    for option in ["LUA_COMPAT_ALL", "LUA_USE_LONGLONG", "LUA_USE_AFORMAT", "LUA_USE_STRTODHEX", "LUA_NANTRICK"] {
        compiler.define(option, None);
    }
    compiler.define("LUA_IEEEENDIAN", "0");
    // As deep as calls through C may nest on a browser's stack.
    compiler.define("LUAI_MAXCCALLS", "900");
    compiler.flags(["-sSUPPORT_LONGJMP=wasm", "-fwasm-exceptions", "-Werror=implicit-function-declaration"]);
    compiler.opt_level(3).warnings(false).compile("lua52");
}
