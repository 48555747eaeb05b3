//! `carom new`.

use crate::support::Folder;

#[test]
fn a_new_project_runs_passes_its_tests_and_is_never_overwritten() {
    let folder = Folder::with(&[]);
    folder.carom("new jam").succeeds();
    folder.carom("jam --headless --frames 60").succeeds();
    assert!(folder.carom("test jam").succeeds().ends_with("2 passed, 0 failed\n"));
    assert!(folder.text("jam/.carom/api.lua").contains("function collide.move(shape, dx, dy, target, response) end"));
    folder.carom("jam/.carom/api.lua").succeeds();
    folder.write("old/main.lua", "mine");
    folder.carom("new old").ends_with(2, "already exists");
    assert_eq!((folder.text("old/main.lua").as_str(), folder.path("old").read_dir().unwrap().count()), ("mine", 1));
}
