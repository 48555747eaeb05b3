//! What the page is running, which lasts from one call of the player to the next.

use std::{cell::RefCell, io::Cursor, sync::Arc};

use super::host::{self, Browser};
use crate::{
    core::{
        audio::Mixer,
        raster::Bitmap,
        storage::{Origin, pack::Pack},
    },
    runtime::{
        Game, Launch,
        player::{FrontEnd, FrontEndResult, Player, View},
    },
    sharing::Guest,
};

pub enum Runner {
    Solo(Box<Player>),
    Guest(Box<Guest>),
}

pub struct Page {
    pub runner: Runner,
    pub speaker: Speaker,
    /// The one that the host has been given.
    pub icon: Option<Arc<Bitmap>>,
}

/// Has no mixer until the page can be heard.
#[derive(Default)]
pub struct Speaker(pub Option<Mixer>);

thread_local! {
    static PAGE: RefCell<Option<Page>> = const { RefCell::new(None) };
}

impl FrontEnd for Speaker {
    fn after_step(&mut self, game: &Game) -> FrontEndResult {
        if let Some(mixer) = &mut self.0 {
            mixer.follow(&game.audio());
        }
        Ok(())
    }

    fn after_new_timeline(&mut self, _: &Game) -> FrontEndResult {
        Ok(())
    }

    fn after_error(&mut self, _: &Game) -> Option<String> {
        self.silence();
        None
    }

    fn silence(&mut self) {
        if let Some(mixer) = &mut self.0 {
            mixer.silence();
        }
    }

    fn progress(&mut self, _: View) -> Box<dyn FnMut(u64, u64) -> bool + '_> {
        Box::new(|_, _| true)
    }
}

impl Runner {
    /// A guest has none until the host has answered.
    pub fn game(&self) -> Option<&Game> {
        match self {
            Runner::Solo(player) => Some(player.game()),
            Runner::Guest(guest) => guest.game(),
        }
    }
}

pub fn open(runner: Runner) {
    PAGE.set(Some(Page { runner, speaker: Speaker::default(), icon: None }));
}

pub fn with_page(work: impl FnOnce(&mut Page)) {
    PAGE.with_borrow_mut(|page| page.as_mut().map(work));
}

pub fn read_pack() -> Result<Launch, Box<dyn std::error::Error>> {
    let bytes = host::call("game", "", &[]).unwrap_or_default();
    let Pack { main, title, limits, files } = Pack::read(Cursor::new(bytes))?.ok_or("this game's data is gone")?;
    Ok(Launch::new(&Browser, Origin::Pack(files.into()), &main, title, limits))
}
