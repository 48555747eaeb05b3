//! The picker: F2, and then a click on a shape. It shows that table's fields, and after a rewind its past and predicted
//! paths.

use glam::DVec2;

use super::scene::{Paths, Picked};
use crate::{
    runtime::{
        Game,
        player::{FrontEnd, Player},
    },
    script::{FaultKind, FrameOptions, Inspection, Pick},
};

/// How far the paths reach, in seconds.
const PAST_SECONDS: f64 = 2.0;
const MIN_FUTURE_SECONDS: f64 = 2.0;
/// The future goes on past the shortest only while there is recorded input, and only for this many real seconds, so
/// that it keeps up with a drag.
const MAX_FUTURE_SECONDS: f64 = 6.0;
const PREDICTION_BUDGET_SECONDS: f64 = 0.025;

#[derive(Default)]
pub struct Picker {
    pick: Option<Pick>,
    count: u32,
    /// Where on the screen it was picked, which in a split screen tells the camera.
    click: DVec2,
    inspection: Option<Inspection>,
    /// In the world.
    paths: Paths,
    /// The player's revision that the inspection and the future are of.
    revision: Option<u64>,
    /// The step and the point at which the past ends.
    end_of_past: Option<(u64, DVec2)>,
}

impl Picker {
    /// Takes a point of the screen.
    pub fn pick(&mut self, game: &Game, point: DVec2) {
        let count = self.count + 1;
        *self = Picker { pick: game.inspector().pick(count, point), count, click: point, ..Picker::default() };
    }

    /// In another time the table may have to be found by its path.
    pub fn prepare_for_time_change(&mut self, game: &Game) {
        self.pick = self.pick.as_ref().map(|pick| game.inspector().with_current_path(pick));
    }

    /// Finds the path that the table had at the frame that F7 has reached. In a list that has shifted since, that is
    /// another than it has now.
    pub fn follow_rewind(&mut self, player: &mut Player, front: &mut dyn FrontEnd) {
        let last = player.game().steps();
        let Some((pick, first)) = self.pick.clone().zip(player.rewinding_step().filter(|&step| step < last)) else {
            return;
        };
        let frame_options = FrameOptions { skip_render: true, ..FrameOptions::default() };
        _ = player.replay_range(first..=last, frame_options, front, &mut |game| {
            if game.steps() == first {
                game.inspector().note_paths();
            } else if game.steps() == last {
                self.pick = Some(game.inspector().with_noted_path(&pick));
            }
        });
    }

    pub fn update(&mut self, player: &mut Player, front: &mut dyn FrontEnd) {
        if !player.shows_hitboxes() {
            self.pick = None;
        }
        let is_stale = self.revision != Some(player.revision()) && !player.is_rewinding();
        let Some(pick) = self.pick.clone().filter(|_| is_stale) else { return };
        self.revision = Some(player.revision());
        self.inspection = player.game().inspector().inspect(&pick, true);
        player.invalidate_view();
        let Some((recorded, center)) =
            player.future_frames().zip(self.inspection.as_ref().map(|inspection| inspection.bounds.center()))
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
        let camera = game.inspector().camera_at(self.click);
        let on_screen = |points: &[DVec2]| points.iter().map(|&point| camera.transform_point2(point)).collect();
        let Paths { past, future, first_future } = &self.paths;
        Some(Picked {
            name: pick.path.clone().unwrap_or_else(|| "a table".into()),
            fields: self
                .inspection
                .as_ref()
                .map_or_else(|| vec!["is gone".into()], |inspection| inspection.fields.clone()),
            corners: self
                .inspection
                .as_ref()
                .map_or_else(Vec::new, |inspection| on_screen(&inspection.bounds.corners())),
            paths: Paths { past: on_screen(past), future: on_screen(future), first_future: on_screen(first_future) },
        })
    }
}

/// The table may not exist yet at the start of its past, so every shape's trail is kept, and the right one is known by
/// where it ends.
fn past_of(center: DVec2, player: &mut Player, front: &mut dyn FrontEnd) -> Vec<DVec2> {
    let last = player.game().steps();
    let frames = (PAST_SECONDS * player.game().config().rate) as u64;
    let frame_options = FrameOptions { skip_render: true, debug_draw: true, timeout_seconds: None };
    let mut trail = Vec::new();
    let outcome = player.replay_range(last.saturating_sub(frames)..=last, frame_options, front, &mut |game| {
        game.inspector().extend_trails();
        if game.steps() == last {
            trail = game.inspector().trail_to(center);
        }
    });
    outcome.map_or_else(|_| Vec::new(), |()| trail)
}

fn future_of(pick: &Pick, center: DVec2, recorded: usize, player: &mut Player, front: &mut dyn FrontEnd) -> Vec<DVec2> {
    let machine = player.game().settings().machine;
    let rate = player.game().config().rate;
    let [fewest, most] = [MIN_FUTURE_SECONDS, MAX_FUTURE_SECONDS].map(|seconds| (seconds * rate) as usize);
    let began = machine.clock();
    let mut path = vec![center];
    let outcome = player.predict(front, &mut |game| {
        let Some(inspection) = game.inspector().inspect(pick, false) else { return false };
        path.push(inspection.bounds.center());
        path.len() <= fewest || path.len() <= recorded.min(most) && machine.clock() < began + PREDICTION_BUDGET_SECONDS
    });
    if let Some(fault) = outcome.err().filter(|fault| fault.kind() != FaultKind::Interrupted) {
        player.notify(format!("{} frames on: {}", path.len(), fault.message));
    }
    path
}
