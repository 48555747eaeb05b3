//! F2, then a click: a table's fields as they change, and after a rewind its past and its future.

use glam::DVec2;

use super::scene::{Paths, Picked};
use crate::{
    runtime::{
        Game,
        player::{FrontEnd, Player},
    },
    script::{FaultKind, Look, Manner, Pick},
};

/// How far the paths reach, in seconds.
const PAST: f64 = 2.0;
const SHORTEST_FUTURE: f64 = 2.0;
/// The future goes on past the shortest only while there is recorded input, and only for this many real seconds, so that
/// it keeps up with a drag.
const LONGEST_FUTURE: f64 = 6.0;
const PATIENCE: f64 = 0.025;

#[derive(Default)]
pub struct Picker {
    pick: Option<Pick>,
    count: u32,
    look: Option<Look>,
    /// In the world.
    paths: Paths,
    /// The player's revision that the look and the future are of.
    revision: Option<u64>,
    /// The step and the place at which the past ends.
    end_of_past: Option<(u64, DVec2)>,
}

impl Picker {
    /// Takes a point of the screen.
    pub fn pick(&mut self, game: &Game, point: DVec2) {
        let count = self.count + 1;
        let to_world = game.script().state().graphics.camera.inverse();
        *self =
            Picker { pick: game.script().pick(count, to_world.transform_point2(point)), count, ..Picker::default() };
    }

    /// In another time the table may have to be found by its route.
    pub fn prepare_for_jump(&mut self, game: &Game) {
        self.pick = self.pick.as_ref().map(|pick| game.script().rerouted(pick));
    }

    pub fn update(&mut self, player: &mut Player, front: &mut dyn FrontEnd) {
        self.pick.take_if(|_| !player.shows_hitboxes());
        let is_stale = self.revision != Some(player.revision()) && !player.is_rewinding();
        let Some(pick) = self.pick.clone().filter(|_| is_stale) else { return };
        self.revision = Some(player.revision());
        self.look = player.game().script().look_at(&pick, true);
        player.renew_view();
        let Some((recorded, center)) = player.future_frames().zip(self.look.as_ref().map(|look| look.bounds.center()))
        else {
            self.paths = Paths::default();
            self.end_of_past = None;
            return;
        };
        self.paths.future = future_of(&pick, center, recorded, player, front);
        let end = (player.game().steps(), center);
        if self.end_of_past != Some(end) {
            self.paths.past = past_of(center, player, front);
        }
        if self.end_of_past.replace(end).is_none_or(|(steps, _)| steps != end.0) {
            self.paths.first_future.clone_from(&self.paths.future);
        }
    }

    pub fn picked(&self, game: &Game) -> Option<Picked> {
        let pick = self.pick.as_ref()?;
        let camera = game.script().state().graphics.camera;
        let on_screen = |points: &[DVec2]| points.iter().map(|&point| camera.transform_point2(point)).collect();
        let Paths { past, future, first_future } = &self.paths;
        Some(Picked {
            name: pick.route.clone().unwrap_or_else(|| "a table".into()),
            fields: self.look.as_ref().map_or_else(|| vec!["is gone".into()], |look| look.fields.clone()),
            corners: self.look.as_ref().map_or_else(Vec::new, |look| on_screen(&look.bounds.corners())),
            paths: Paths { past: on_screen(past), future: on_screen(future), first_future: on_screen(first_future) },
        })
    }
}

/// The table may not exist yet at the start of its past, so every shape's trail is kept, and the right one is known by
/// where it ends.
fn past_of(center: DVec2, player: &mut Player, front: &mut dyn FrontEnd) -> Vec<DVec2> {
    let last = player.game().steps();
    let frames = (PAST * player.game().config().rate) as u64;
    let manner = Manner { is_unseen: true, is_probing: true, patience: None };
    let mut trail = Vec::new();
    let outcome = player.review(last.saturating_sub(frames)..=last, manner, front, &mut |game| {
        game.script().extend_trails();
        if game.steps() == last {
            trail = game.script().trail_to(center);
        }
    });
    outcome.map_or_else(|_| Vec::new(), |()| trail)
}

fn future_of(pick: &Pick, center: DVec2, recorded: usize, player: &mut Player, front: &mut dyn FrontEnd) -> Vec<DVec2> {
    let machine = player.game().settings().machine;
    let rate = player.game().config().rate;
    let [fewest, most] = [SHORTEST_FUTURE, LONGEST_FUTURE].map(|seconds| (seconds * rate) as usize);
    let began = machine.clock();
    let mut path = vec![center];
    let outcome = player.foresee(front, &mut |game| {
        let Some(look) = game.script().look_at(pick, false) else { return false };
        path.push(look.bounds.center());
        path.len() <= fewest || path.len() <= recorded.min(most) && machine.clock() < began + PATIENCE
    });
    if let Some(fault) = outcome.err().filter(|fault| fault.kind() != FaultKind::Interrupted) {
        player.notify(format!("{} frames on: {}", path.len(), fault.message));
    }
    path
}
