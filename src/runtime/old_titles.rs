//! Finds the titles that earlier releases kept a game's saved data under, so that it can be copied to the game's id.
//!
//! A script may load before it sets its title. So this runs its top level and `init` in a second VM, silently, in the
//! sandbox and with no saved data. That happens only while the id has no data, and an earlier release has left some.

use crate::{
    core::storage::Store,
    script::{Instance, Purpose, Settings, Start, State},
};

/// The likeliest title comes first.
pub fn old_titles(settings: &Settings, start: Start, state: &State) -> Vec<String> {
    let mut titles = Vec::new();
    if state.frame == 0 {
        let store = Store::new(None, settings.limits);
        let settings = Settings { trust: false, purpose: Purpose::Batch, ..settings.clone() };
        if let Ok(trial) = Instance::new(settings.into(), Start { store, is_silent: true, ..start }) {
            _ = trial.start();
            let state = trial.state();
            if let Some(first_title) = &state.first_title {
                titles.extend([state.config.title.clone(), first_title.clone()]);
            }
        }
    }
    titles.push(state.config.title.clone());
    if let Some(first_title) = &state.first_title {
        titles.push(first_title.clone());
    }
    titles
}
