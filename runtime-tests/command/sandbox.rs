//! What a script cannot do without `--trust`. Each case works only on files in its own folder.

use crate::support::{Folder, run};

#[test]
fn programs_native_code_and_carom_s_own_lua_are_out_of_reach() {
    let source = r#"
        local big = 1LL
        local reachable = { os.execute, io.popen, package.loadlib, package.loaded.ffi, package.preload.ffi,
          string.dump, ("").dump, jit, newproxy, debug.getupvalue, debug.sethook, debug.getregistry, debug.getinfo(gfx.rect).func }
        assert(next(reachable) == nil)
        for _, name in ipairs { "ffi", "jit.util", "string.buffer", "script.registered", "script.vm.native" } do
          assert(not pcall(require, name), name)
        end
        assert(getfenv(gfx.rect) == _G and getfenv(0) == _G and getfenv(print) == _G and not pcall(setfenv, gfx.rect, {}))
        collide.first(vec2(), { x = 0, y = 0, r = 1 }, function()
          local hidden = 0
          for level = 1, 20 do
            local frame = debug.getinfo(level)
            if not frame then break end
            assert(getfenv(level) == _G and (frame.func ~= nil) == (frame.short_src == "game.lua"))
            hidden = hidden + (frame.func and 0 or 1)
          end
          assert(hidden > 0)
        end)
        assert(load("return os.execute")() == nil and not load("\27LJ\2", "x", "b") and getmetatable(gfx.canvas(1, 1)) == "image")
        print(big)"#;
    assert_eq!(run(source, "").succeeds(), "1LL\n");
}

#[test]
fn bytecode_is_refused_until_trusted() {
    let folder = Folder::with(&[(
        "make.lua",
        "local file = io.open('b.lua', 'wb') file:write(string.dump(function() print 'ran' end)) file:close()",
    )]);
    folder.carom("make.lua --trust").succeeds();
    folder.write("game.lua", "require 'b'");
    folder.carom("game.lua").ends_with(1, "bytecode needs --trust");
    assert_eq!(folder.carom("game.lua --trust").succeeds(), "ran\n");
    assert_eq!(run("print(require('ffi').sizeof 'double', type(os.execute))", "--trust").succeeds(), "8\tfunction\n");
}

#[test]
fn only_the_save_folder_can_be_written() {
    let source = r#"
        for _, path in ipairs { "../outside", "a/../../outside", "..\\outside", os.getenv("CAROM_DATA_DIR") .. "/outside", "link/outside" } do
          print((io.open(path, "w")), (os.remove(path)))
        end
        assert(not os.remove("game.lua") and not os.rename("game.lua", "other"))
        io.open("game.lua", "w"):write("a\n", 2):close()
        for line in io.lines("game.lua") do print(line) end"#;
    let folder = Folder::with(&[("game.lua", source), ("outside", "kept"), ("saves/link", "a file, not a folder")]);
    #[cfg(unix)]
    std::fs::remove_file(folder.path("saves/link"))
        .and_then(|()| std::os::unix::fs::symlink("..", folder.path("saves/link")))
        .unwrap();
    assert_eq!(folder.carom("game.lua --save-dir saves").succeeds(), "nil\tnil\n".repeat(5) + "a\n2\n");
    assert_eq!(["outside", "game.lua", "saves/game.lua"].map(|name| folder.text(name)), ["kept", source, "a\n2"]);
}

#[test]
fn tasks_paths_effects_and_data_are_the_same_with_trust() {
    let suite = crate::support::in_repository("runtime-tests/kit_test.lua");
    assert!(
        Folder::with(&[]).command(crate::support::CAROM, "test --trust").arg(suite).output().unwrap().status.success()
    );
}
