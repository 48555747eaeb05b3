//! `carom new`.

use std::{fs::File, io::Write, path::Path};

use crate::{
    core::storage::{FileError, folder_of},
    desktop::{CommandError, CommandResult, id_file::random_id, terminal::shell_word},
    script::describe::Description,
    testing,
};

/// Refuses before it writes anything, if any of its files is there.
pub fn create(folder: &Path) -> CommandResult {
    let stubs = Description::of_api(testing::MODULES).stubs() + include_str!("template/busted.lua");
    let id = random_id().to_file();
    let files = [
        ("main.lua", include_str!("template/main.lua")),
        ("main.id", &id),
        ("main_test.lua", include_str!("template/main_test.lua")),
        (".luarc.json", include_str!("template/luarc.json")),
        (".carom/api.lua", &stubs),
        (".carom/cheatsheet.md", include_str!("../../docs/cheatsheet.md")),
        (".carom/reference.md", include_str!("../../docs/reference.md")),
        (".vscode/launch.json", include_str!("template/launch.json")),
    ]
    .map(|(name, text)| (folder.join(name), text));
    if let Some((path, _)) = files.iter().find(|(path, _)| path.symlink_metadata().is_ok()) {
        return Err(CommandError::Usage(format!("{} already exists, so nothing was written", path.display())));
    }
    for (path, text) in &files {
        let written =
            std::fs::create_dir_all(folder_of(path)).and_then(|()| File::create_new(path)?.write_all(text.as_bytes()));
        written.map_err(|error| FileError::write(path, error))?;
    }
    let folder = shell_word(folder);
    _ = writeln!(std::io::stdout(), "Play it: carom {folder}\nTest it: carom test {folder}");
    Ok(0)
}
