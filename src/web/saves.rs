//! Saved data in the browser. `web/page/storage.js` keeps it, tries failed writes again, and tells the player of them.

use std::{cell::Cell, io, path::PathBuf};

use super::host;
use crate::core::storage::{SaveBackend, safe_name};

#[derive(Default)]
pub struct BrowserSaves {
    has_asked_to_migrate: Cell<bool>,
}

impl SaveBackend for BrowserSaves {
    fn path_of(&self, name: &str) -> PathBuf {
        name.into()
    }

    fn read(&self, name: &str) -> io::Result<Option<Vec<u8>>> {
        match host::call("load", name, &[]) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            outcome => outcome.map(Some),
        }
    }

    fn check_writable(&self, _: &str) -> io::Result<()> {
        Ok(())
    }

    fn replace(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        host::send("save", name, contents);
        Ok(())
    }

    fn append(&self, name: &str, added: &[u8]) -> io::Result<()> {
        host::send("append", name, added);
        Ok(())
    }

    fn remove(&self, name: &str) -> io::Result<()> {
        host::send("remove", name, &[]);
        Ok(())
    }

    fn take_migration_request(&self) -> bool {
        !self.has_asked_to_migrate.replace(true) && host::text("needsMigration").is_some()
    }

    fn migrate(&self, titles: &[String]) {
        for title in titles {
            host::send("migrate", &safe_name(title.as_bytes()), &[]);
        }
    }
}
