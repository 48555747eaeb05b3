//! A move that starts inside solids begins by leaving them.

use glam::DVec2;
use smallvec::SmallVec;

use super::{Ask, Mover, Response, Stage};
use crate::collide::{
    Shape, TOLERANCE, Target,
    escape::Escape,
    narrow::{self, Hit},
    surface,
};

impl Mover {
    /// The obstacles that the body overlaps when moved by `offset`.
    fn overlapped(&self, offset: DVec2) -> SmallVec<[usize; 4]> {
        let (body, mut overlapped) = (self.body.moved(offset), SmallVec::new());
        for index in self.near(body.bounds()) {
            if narrow::deeper_than(&body, &self.obstacles[index].shape, self.tolerance) {
                overlapped.push(index);
            }
        }
        overlapped
    }

    pub(super) fn leave_solids(&mut self, target: &Target) -> Result<(), Ask> {
        let overlapped = self.overlapped(DVec2::ZERO);
        if overlapped.is_empty() {
            return Ok(());
        }
        let solids = self.solids_among(&overlapped)?;
        let push = if solids.is_empty() { Some(DVec2::ZERO) } else { self.way_out(target, &solids)? };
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
            (self.outcome.crushed, self.stage) = (true, Stage::Settled);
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

    /// The shortest push that clears every solid near the body, without taking it through one.
    fn way_out(&mut self, target: &Target, solids: &[usize]) -> Result<Option<DVec2>, Ask> {
        let contacts = solids.iter().filter_map(|&index| narrow::contact(&self.body, &self.obstacles[index].shape));
        let deepest = contacts.max_by(|a, b| a.depth.total_cmp(&b.depth)).unwrap_or_default();
        // Most often the way out of the deepest overlap is clear, and then nothing is shorter.
        let direct = deepest.normal * deepest.depth;
        self.survey(target, &self.body.bounds().swept(direct));
        if self.solids_among(&self.overlapped(direct))?.is_empty() {
            return Ok(Some(direct));
        }

        let (center, bounds) = (self.body.center(), self.body.bounds());
        let is_buried =
            solids.iter().any(|&index| narrow::touches(&Shape::point(center), &self.obstacles[index].shape));
        let widest = solids.iter().map(|&index| self.obstacles[index].shape.bounds().size().min_element());
        let limit = 2.0 * deepest.depth
            + bounds.size().max_element()
            + if is_buried { widest.fold(0.0, f64::max) } else { 0.0 };
        let mut escape = Escape::new(limit + TOLERANCE, self.tolerance);
        solids.iter().for_each(|&index| escape.avoid(&self.body, DVec2::ZERO, index, &self.obstacles[index].shape));
        while let Some(push) = escape.next_move() {
            self.survey(target, &bounds.swept(push));
            let blockers = self.solids_among(&self.overlapped(push))?;
            blockers.iter().for_each(|&index| escape.avoid(&self.body, push, index, &self.obstacles[index].shape));
            let path = Shape::Capsule { a: center, b: center + push, radius: 0.0 };
            let crossed =
                self.near(path.bounds()).filter(|&index| narrow::touches(&path, &self.obstacles[index].shape));
            if blockers.is_empty() && (is_buried || self.solids_among(&crossed.collect::<Vec<_>>())?.is_empty()) {
                return Ok(Some(push));
            }
        }
        Ok(None)
    }
}
