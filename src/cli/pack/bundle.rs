//! A macOS bundle. The game is a file in its resources, since `codesign` refuses a program with data on its end.

use std::{io, path::Path};

use super::runtime::{Runtime, sign_ad_hoc};
use crate::{
    core::{
        storage::{pack::Pack, safe_name},
        util::xml::escaped,
    },
    desktop::{
        disk::{write_atomically, write_program},
        packed::{BUNDLE_INFO, BUNDLE_KEY, BUNDLE_PACK},
        terminal::{self, shell_word},
    },
};

fn description(name: &str) -> String {
    let identifier = safe_name(name.as_bytes()).replace(['_', '~'], "-");
    let name = escaped(name);
    format!(
        r#"<?xml version="1.0" encoding="UTF-8"?>
<plist version="1.0">
<dict>
  <key>CFBundleExecutable</key><string>{name}</string>
  <key>CFBundleIdentifier</key><string>games.carom.{identifier}</string>
  <key>CFBundleName</key><string>{name}</string>
  <key>CFBundlePackageType</key><string>APPL</string>
  <key>CFBundleShortVersionString</key><string>1.0</string>
  <key>CFBundleVersion</key><string>1</string>
  <key>LSApplicationCategoryType</key><string>public.app-category.games</string>
  <key>LSMinimumSystemVersion</key><string>11.0</string>
  <key>NSHighResolutionCapable</key><true/>
  <key>{BUNDLE_KEY}</key><true/>
</dict>
</plist>
"#
    )
}

pub fn write(bundle: &Path, runtime: &Runtime, pack: &Pack) -> io::Result<()> {
    let name = bundle.file_stem().unwrap_or_default().to_string_lossy();
    let mut data = Vec::new();
    pack.append_to(&mut data);
    write_atomically(&bundle.join(BUNDLE_INFO), description(&name).as_bytes())?;
    write_atomically(&bundle.join(BUNDLE_PACK), &data)?;
    write_program(&bundle.join("Contents/MacOS").join(&*name), &runtime.bytes)
}

/// macOS calls a downloaded bundle damaged unless it is signed.
pub fn sign(bundle: &Path) {
    if !sign_ad_hoc(bundle) {
        let mut command = format!("codesign --force --sign - {}", shell_word(bundle));
        if cfg!(windows) {
            command = format!("chmod -R +x {} && {command}", shell_word(bundle));
        }
        terminal::warn(format_args!(
            "macOS will call this bundle damaged until it is signed. On a Mac, run: {command}"
        ));
    }
}
