//! Depenetration: a move that starts inside solids first leaves them by the shortest push.

use glam::DVec2;
use smallvec::SmallVec;

use super::{Mover, NeedsResponse, Response, Stage};
use crate::core::collide::{
    Shape, TOLERANCE, Target,
    escape::Escape,
    narrow::{self, Hit},
    surface,
};

/// A search for the way out, which outlasts the pauses for responses.
#[derive(Clone)]
pub(super) struct Search {
    escape: Escape,
    /// The move that is being tried.
    push: Option<DVec2>,
    /// Whether the body's centre is in a solid, so that it has to pass through one.
    is_center_inside: bool,
}

impl Mover {
    /// The obstacles that the body overlaps when moved by `offset`.
    fn overlapped(&self, offset: DVec2) -> SmallVec<[usize; 4]> {
        let body = self.body.moved(offset);
        let mut overlapped = SmallVec::new();
        for index in self.near(body.bounds()) {
            if narrow::deeper_than(&body, &self.obstacles[index].shape, self.tolerance) {
                overlapped.push(index);
            }
        }
        overlapped
    }

    pub(super) fn leave_solids(&mut self, target: &Target) -> Result<(), NeedsResponse> {
        let overlapped = self.overlapped(DVec2::ZERO);
        if overlapped.is_empty() {
            return Ok(());
        }
        let solids = self.solids_among(&overlapped)?;
        let push = if solids.is_empty() { Some(DVec2::ZERO) } else { self.find_escape(target, &solids)? };
        let (normal, depth) = push.unwrap_or_default().normalize_and_length();
        for index in overlapped {
            let response = self.response_to(index)?;
            let Some(own) = narrow::contact(&self.body, &self.obstacles[index].shape) else { continue };
            if response == Response::Cross || response != Response::Ignore && push.is_none() {
                self.report(index, own, false);
            } else if response != Response::Ignore {
                self.report(index, Hit { normal, depth, ..own }, false);
                self.note_side(index, normal);
            }
        }
        let Some(push) = push else {
            self.outcome.crushed = true;
            self.stage = Stage::Settled;
            return Ok(());
        };
        self.shift(push);
        if depth > TOLERANCE {
            match self.strongest_response(&solids)? {
                Response::Stop => self.stop(),
                Response::Bounce => self.bounce(&[normal]),
                _ => self.outcome.velocity = surface::without_inward_part(self.outcome.velocity, &[normal]),
            }
        }
        Ok(())
    }

    /// Has the search avoid the solids that the body is deepest in when moved by `offset`. The search costs the square
    /// of what it is given, and in a heap a few solids rule out all that the others would.
    fn avoid_deepest(&self, escape: &mut Escape, offset: DVec2, solids: &[usize]) {
        const FEW: usize = 4;
        let body = self.body.moved(offset);
        let depth = |index: usize| narrow::contact(&body, &self.obstacles[index].shape).map_or(0.0, |hit| hit.depth);
        let deepest = solids.iter().map(|&index| (depth(index), index)).max_by(|a, b| a.0.total_cmp(&b.0));
        let chosen = if solids.len() > FEW { deepest.map(|(_, index)| vec![index]) } else { None };
        for &index in chosen.as_deref().unwrap_or(solids) {
            escape.avoid(&self.body, offset, index, &self.obstacles[index].shape);
        }
    }

    /// The shortest push that clears every solid near the body, without taking it through one.
    fn find_escape(&mut self, target: &Target, solids: &[usize]) -> Result<Option<DVec2>, NeedsResponse> {
        if self.search.is_none() {
            let contacts = solids.iter().filter_map(|&index| narrow::contact(&self.body, &self.obstacles[index].shape));
            let deepest = contacts.max_by(|a, b| a.depth.total_cmp(&b.depth)).unwrap_or_default();
            // Most often the way out of the deepest overlap is clear, and then nothing is shorter.
            let direct = deepest.normal * deepest.depth;
            self.query_broad_phase(target, &self.body.bounds().swept(direct));
            if self.solids_among(&self.overlapped(direct))?.is_empty() {
                return Ok(Some(direct));
            }
            self.search = Some(Box::new(self.begin_search(solids, deepest.depth)));
        }
        let mut search = self.search.take().expect("it was just begun");
        let outcome = self.continue_search(&mut search, target);
        self.search = outcome.is_err().then_some(search);
        outcome
    }

    fn begin_search(&self, solids: &[usize], depth: f64) -> Search {
        let center = Shape::point(self.body.center());
        let is_center_inside = solids.iter().any(|&index| narrow::touches(&center, &self.obstacles[index].shape));
        let widths = solids.iter().map(|&index| self.obstacles[index].shape.bounds().size().min_element());
        let widest = if is_center_inside { widths.fold(0.0, f64::max) } else { 0.0 };
        let limit = 2.0 * depth + self.body.bounds().size().max_element() + widest;
        let mut escape = Escape::new(limit + TOLERANCE, self.tolerance);
        self.avoid_deepest(&mut escape, DVec2::ZERO, solids);
        Search { push: escape.next_move(), escape, is_center_inside }
    }

    fn continue_search(&mut self, search: &mut Search, target: &Target) -> Result<Option<DVec2>, NeedsResponse> {
        let center = self.body.center();
        let bounds = self.body.bounds();
        while let Some(push) = search.push {
            self.query_broad_phase(target, &bounds.swept(push));
            let blockers = self.solids_among(&self.overlapped(push))?;
            if blockers.is_empty() {
                let path = Shape::Capsule { a: center, b: center + push, radius: 0.0 };
                let is_crossed = |&index: &usize| narrow::touches(&path, &self.obstacles[index].shape);
                let crossed: Vec<usize> = self.near(path.bounds()).filter(is_crossed).collect();
                if search.is_center_inside || self.solids_among(&crossed)?.is_empty() {
                    return Ok(Some(push));
                }
            }
            self.avoid_deepest(&mut search.escape, push, &blockers);
            search.push = search.escape.next_move();
        }
        Ok(None)
    }
}
