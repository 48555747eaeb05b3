//! Moves one body through a target, by swept "collide and slide".
//!
//! 1. Push the body out of any solid that it starts in (`start.rs`).
//! 2. Sweep it to the first solid, and deflect the rest of the move there. Repeat.
//! 3. Note the solids that it rests against.
//!
//! Rust never calls the script, so `Mover` is a state machine. It returns `NeedsResponse` when it needs the script's
//! response to an item, and is run again once that is known.

mod results;
mod start;
pub mod walk;

use glam::DVec2;
pub use results::{Impact, Moved, SIDES, snap};
use smallvec::SmallVec;

use super::{
    Aabb, Key, Shape, TOLERANCE, Target,
    convex::{edges, outward},
    minkowski,
    narrow::{self, Hit},
    parts::part_pairs,
    surface::{self, Normals, Touch, Touches},
};

const MAX_DEFLECTIONS: u32 = 16;
/// A point or segment moves as a box this much thicker on each side, so that it stays on its own side of a
/// thin wall and cannot slip along a seam. It still comes to rest within the tolerance.
const SKIN: f64 = 0.4 * TOLERANCE;
/// Moves up to this long look up their surroundings once; longer ones look ahead in growing stretches.
const SHORT_MOVE: f64 = 32.0;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Response {
    Slide,
    Stop,
    Bounce,
    Cross,
    Platform,
    Ignore,
}

/// The move is waiting for the response to this obstacle.
#[derive(Clone, Debug)]
pub struct NeedsResponse(pub usize);

#[derive(Clone)]
pub struct Obstacle {
    pub key: Key,
    shape: Shape,
    response: Option<Response>,
    reported: bool,
}

#[derive(Clone, Copy, PartialEq, Default)]
enum Stage {
    #[default]
    Starting,
    Moving,
    Resting,
    Settled,
}

#[derive(Clone, Default)]
pub struct Mover {
    pub obstacles: Vec<Obstacle>,
    pub outcome: Moved,
    /// Indices into `obstacles`, sorted by key, with their bounds.
    known: Vec<(usize, Aabb)>,
    /// The region whose items are all in `obstacles`.
    queried_area: Aabb,
    start: Shape,
    body: Shape,
    tolerance: f64,
    response: Option<Response>,
    /// Whether the first solid ends the move, whatever its response.
    stops_at_solids: bool,
    stage: Stage,
    /// The whole move as the caller wants it, and as the surfaces now allow.
    wanted: DVec2,
    heading: DVec2,
    elapsed: f64,
    travelled: f64,
    deflections: u32,
    stretch: f64,
    /// The obstacles in the way over the current stretch, nearest first; kept across a pause.
    ahead: Vec<(f64, usize)>,
    paused_ahead: bool,
    /// How many of those are known to let the body through.
    passable_count: usize,
    /// The obstacles to ask about before going on, the next one last. Asking for them all at once saves working out
    /// the same list again for each.
    pending_requests: Vec<usize>,
    search: Option<Box<start::Search>>,
}

impl Mover {
    /// Starts a move, in the buffers of the last. With no `response`, it asks for one for each item that it reaches.
    pub fn begin(&mut self, shape: Shape, delta: DVec2, velocity: DVec2, response: Option<Response>) {
        (self.start, self.tolerance) = match shape.thin_ends() {
            None => (shape, TOLERANCE),
            Some((a, b)) => {
                let (axis, length) = (b - a).normalize_and_length();
                let half = DVec2::new((length / 2.0).max(SKIN), SKIN);
                (Shape::Turned { center: a.midpoint(b), half, axis }, SKIN / 2.0)
            }
        };
        self.obstacles.clear();
        self.known.clear();
        self.pending_requests.clear();
        self.search = None;
        self.outcome.impacts.clear();
        self.outcome = Moved { velocity, impacts: std::mem::take(&mut self.outcome.impacts), ..Moved::default() };
        self.body = self.start.clone();
        self.queried_area = Aabb::EMPTY;
        self.response = response;
        self.stops_at_solids = false;
        self.stage = Stage::Starting;
        self.wanted = delta;
        self.heading = delta;
        self.stretch = SHORT_MOVE;
        self.elapsed = 0.0;
        self.travelled = 0.0;
        self.deflections = 0;
        self.paused_ahead = false;
    }

    pub fn answer(&mut self, NeedsResponse(obstacle): NeedsResponse, response: Response) {
        self.obstacles[obstacle].response = Some(response);
    }

    /// Runs until the move is over, or needs a response. A stage has no effect until every response that it needs is
    /// known, so it can be retried.
    pub fn run(&mut self, target: &Target) -> Result<(), NeedsResponse> {
        if let Some(obstacle) = self.pending_requests.pop() {
            return Err(NeedsResponse(obstacle));
        }
        if self.stage == Stage::Starting {
            let length = self.wanted.length();
            self.query_broad_phase(target, &self.body.bounds().grown(if length <= SHORT_MOVE { length } else { 0.0 }));
            if self.obstacles.is_empty() && length <= SHORT_MOVE {
                self.outcome.offset = self.wanted;
                return Ok(());
            }
            self.stage = Stage::Moving;
            self.leave_solids(target).inspect_err(|_| self.stage = Stage::Starting)?;
        }
        while self.stage == Stage::Moving {
            self.advance(target)?;
        }
        if self.stage == Stage::Resting {
            self.query_broad_phase(target, &self.body.bounds());
            let mut touches = Touches::new();
            self.find_touches(TOLERANCE, &mut touches)?;
            self.settle(&touches);
        }
        Ok(())
    }

    /// Ends the move among these touches.
    fn settle(&mut self, touches: &Touches) {
        for touch in touches.iter().filter(|touch| !touch.is_corner()) {
            self.note_side(touch.obstacle, touch.normal);
        }
        self.stage = Stage::Settled;
    }

    /// Adds an item, unless it is among the first `sorted_count` of those known. `sort_known` must follow.
    fn add_obstacle(&mut self, key: Key, shape: &Shape, sorted_count: usize) {
        if self.known[..sorted_count].binary_search_by_key(&key, |&(index, _)| self.obstacles[index].key).is_err() {
            self.known.push((self.obstacles.len(), shape.bounds()));
            self.obstacles.push(Obstacle { key, shape: shape.clone(), response: self.response, reported: false });
        }
    }

    fn sort_known(&mut self, sorted_count: usize) {
        if self.known.len() > sorted_count.max(1) {
            self.known.sort_unstable_by_key(|&(index, _)| self.obstacles[index].key);
        }
    }

    fn query_broad_phase(&mut self, target: &Target, area: &Aabb) {
        if !self.queried_area.contains(area) {
            let sorted_count = self.known.len();
            self.queried_area = area.grown(TOLERANCE);
            target.within(&self.queried_area.clone(), |key, shape| self.add_obstacle(key, shape, sorted_count));
            self.sort_known(sorted_count);
        }
    }

    /// Pauses until each of these obstacles has its response.
    fn request_responses(&mut self, obstacles: impl DoubleEndedIterator<Item = usize>) -> Result<(), NeedsResponse> {
        if self.response.is_none() {
            self.pending_requests.extend(obstacles.rev().filter(|&index| self.obstacles[index].response.is_none()));
            self.pending_requests.dedup();
        }
        self.pending_requests.pop().map_or(Ok(()), |obstacle| Err(NeedsResponse(obstacle)))
    }

    /// The known obstacles whose bounds touch the area, in the target's order.
    #[inline(always)]
    fn near(&self, area: Aabb) -> impl Iterator<Item = usize> + '_ {
        let area = area.grown(TOLERANCE);
        self.known.iter().filter(move |(_, bounds)| bounds.meets(&area)).map(|&(index, _)| index)
    }

    /// The response, with a platform resolved by where the body started.
    #[inline(always)]
    fn response_to(&self, index: usize) -> Result<Response, NeedsResponse> {
        let Obstacle { key, shape, response, .. } = &self.obstacles[index];
        let response = response.ok_or(NeedsResponse(index))?;
        if matches!(response, Response::Cross | Response::Ignore) || response != Response::Platform && !key.item.one_way
        {
            return Ok(response);
        }
        Ok(match response {
            _ if !self.started_above(shape) => Response::Ignore,
            Response::Platform => Response::Slide,
            blocking => blocking,
        })
    }

    /// A slanted platform's top is its upper side, not its highest point.
    fn started_above(&self, shape: &Shape) -> bool {
        let bottom = self.start.bounds().max.y;
        if bottom <= shape.bounds().min.y + TOLERANCE {
            return true;
        }
        if matches!(shape, Shape::Rect(_)) || narrow::overlaps(&self.start, shape) {
            return false;
        }
        let is_over_it =
            bottom <= shape.bounds().max.y + TOLERANCE && narrow::closest(&self.start, shape).normal.y < 0.0;
        is_over_it || is_above_slope(&self.start, shape)
    }

    fn is_solid(&self, index: usize) -> Result<bool, NeedsResponse> {
        Ok(!matches!(self.response_to(index)?, Response::Cross | Response::Ignore))
    }

    fn solids_among(&mut self, obstacles: &[usize]) -> Result<SmallVec<[usize; 4]>, NeedsResponse> {
        self.request_responses(obstacles.iter().copied())?;
        let solid = |&index: &usize| self.is_solid(index).map(|is_solid| is_solid.then_some(index)).transpose();
        obstacles.iter().filter_map(solid).collect()
    }

    fn shift(&mut self, step: DVec2) {
        self.outcome.offset += step;
        self.body = self.start.moved(self.outcome.offset);
    }

    /// How far `body` can go before it hits the obstacle, if that is within `reach`.
    fn cast(&self, body: &Shape, direction: DVec2, reach: f64, index: usize) -> Option<f64> {
        let shape = &self.obstacles[index].shape;
        let cast = |(i, j)| Some(minkowski::cast(body, i, shape, j, direction, self.tolerance)?.distance);
        let distance = if body.part_count() == 1 && shape.part_count() == 1 {
            cast((0, 0))
        } else if shape.thin_ends().is_some() {
            narrow::cast_parts(body, direction, reach, shape).map(|(crossing, ..)| crossing.distance)
        } else {
            part_pairs(body, direction * reach, shape).filter_map(cast).reduce(f64::min)
        };
        distance.filter(|&distance| distance <= reach + TOLERANCE / 1000.0)
    }

    fn look_ahead(&mut self, target: &Target, direction: DVec2, reach: f64) {
        let bounds = self.body.bounds();
        let path = bounds.swept(direction * reach);
        if reach <= SHORT_MOVE {
            self.query_broad_phase(target, &path);
        } else {
            let sorted_count = self.known.len();
            target.along(&bounds, direction, reach, |key, shape| {
                self.add_obstacle(key, shape, sorted_count);
                reach
            });
            self.sort_known(sorted_count);
        }
        let mut ahead = std::mem::take(&mut self.ahead);
        ahead.clear();
        for index in self.near(path) {
            ahead.extend(self.cast(&self.body, direction, reach, index).map(|distance| (distance, index)));
        }
        ahead.sort_by(|a, b| a.0.total_cmp(&b.0));
        self.ahead = ahead;
        self.passable_count = 0;
    }

    /// Goes one stretch, or to the first solid in it and turns aside there.
    fn advance(&mut self, target: &Target) -> Result<(), NeedsResponse> {
        let (direction, speed) = self.heading.normalize_and_length();
        let remaining = speed * (1.0 - self.elapsed);
        if remaining <= 0.0 {
            self.stage = Stage::Resting;
            return Ok(());
        }
        let reach = remaining.min(self.stretch);
        if !std::mem::replace(&mut self.paused_ahead, true) {
            self.look_ahead(target, direction, reach);
        }
        let mut free = reach;
        let mut hit_solids = SmallVec::<[usize; 4]>::new();
        for position in self.passable_count..self.ahead.len() {
            let (distance, index) = self.ahead[position];
            if distance > free + self.tolerance {
                break;
            }
            if self.obstacles[index].response.is_none() && !hit_solids.is_empty() {
                let level =
                    self.ahead[position..].iter().take_while(|(distance, _)| *distance <= free + self.tolerance);
                self.request_responses(level.map(|&(_, index)| index).collect::<Vec<_>>().into_iter())?;
            }
            if self.is_solid(index)? {
                free = free.min(distance);
                hit_solids.push(index);
            } else if hit_solids.is_empty() {
                self.passable_count += 1;
            }
        }
        hit_solids.sort_unstable();
        if !hit_solids.is_empty() && self.tolerance < TOLERANCE && self.sidestep(direction, reach, &hit_solids)? {
            self.paused_ahead = false;
            return Ok(());
        }

        let is_whole = free == remaining;
        let step = if is_whole { self.heading * (1.0 - self.elapsed) } else { direction * free };
        let body_before = self.body.clone();
        let offset_before = self.outcome.offset;
        let elapsed_before = self.elapsed;
        let travelled_before = self.travelled;
        self.shift(step);
        let mut touches = Touches::new();
        if !hit_solids.is_empty() {
            self.find_touches(self.tolerance, &mut touches).inspect_err(|_| {
                self.body = body_before.clone();
                self.outcome.offset = offset_before;
            })?;
        }
        self.paused_ahead = false;

        for rank in 0..self.ahead.len() {
            let (distance, index) = self.ahead[rank];
            let enters = hit_solids.is_empty() || distance < free - self.tolerance;
            if enters && self.obstacles[index].response == Some(Response::Cross) {
                let there = body_before.moved(direction * distance);
                self.elapsed = (elapsed_before + distance / speed).min(1.0);
                self.travelled = travelled_before + distance;
                self.report(index, narrow::closest(&there, &self.obstacles[index].shape), false);
            }
        }
        self.elapsed = if is_whole { 1.0 } else { elapsed_before + free / speed };
        self.travelled = travelled_before + free;
        if hit_solids.is_empty() {
            self.stretch *= 4.0;
            self.stage = if is_whole { Stage::Resting } else { Stage::Moving };
            return Ok(());
        }
        self.stretch = SHORT_MOVE;
        self.deflect(&hit_solids, &touches)
    }

    /// A thin body that would hit only with its skin steps aside by that much instead.
    fn sidestep(&mut self, direction: DVec2, reach: f64, hit_solids: &[usize]) -> Result<bool, NeedsResponse> {
        for side in [direction.perp(), -direction.perp()] {
            let aside = self.body.moved(side * SKIN);
            let is_clear = self.deflections < MAX_DEFLECTIONS
                && hit_solids
                    .iter()
                    .all(|&index| self.cast(&aside, direction, f64::MAX.sqrt().max(reach), index).is_none());
            let in_the_way: Vec<usize> =
                self.near(aside.bounds()).filter(|&index| self.cast(&self.body, side, SKIN, index).is_some()).collect();
            if is_clear && self.solids_among(&in_the_way)?.is_empty() {
                self.shift(side * SKIN);
                self.deflections += 1;
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// The solids within `reach` of the body.
    fn find_touches(&mut self, reach: f64, touches: &mut Touches) -> Result<(), NeedsResponse> {
        for index in self.near(self.body.bounds()) {
            surface::find_touches(&self.body, index, &self.obstacles[index].shape, reach, touches);
        }
        self.request_responses(touches.iter().map(|touch| touch.obstacle))?;
        touches.retain(|touch| self.is_solid(touch.obstacle).is_ok_and(|is_solid| is_solid));
        surface::resolve_normals(touches, self.wanted);
        Ok(())
    }

    fn blocks(&self, touch: &Touch, direction: DVec2) -> bool {
        let shape = &self.obstacles[touch.obstacle].shape;
        minkowski::cast(&self.body, touch.parts.0, shape, touch.parts.1, direction, self.tolerance)
            .is_some_and(|crossing| crossing.distance <= self.tolerance)
    }

    fn deflect(&mut self, hit_solids: &[usize], touches: &Touches) -> Result<(), NeedsResponse> {
        let response = self.strongest_response(hit_solids)?;
        let mut normals = Normals::new();
        let heading = self.heading;
        for touch in touches
            .iter()
            .filter(|touch| hit_solids.binary_search(&touch.obstacle).is_ok() && touch.normal.dot(heading) < 0.0)
        {
            let shape = &self.obstacles[touch.obstacle].shape;
            let point = narrow::point_facing(&self.body, touch.parts.0, shape, touch.parts.1, touch.normal);
            self.report(
                touch.obstacle,
                Hit { point, normal: touch.normal, ..Hit::default() },
                response == Response::Bounce,
            );
            self.note_side(touch.obstacle, touch.normal);
            normals.push(touch.normal);
        }
        match response {
            Response::Stop => self.stop(),
            Response::Bounce => self.bounce(&normals),
            _ => {
                // Always from the wanted move: sliding a slide again would climb the far side of a valley.
                self.heading = surface::slide(self.wanted, touches, |touch, direction| self.blocks(touch, direction));
                if normals.iter().any(|normal| normal.dot(self.outcome.velocity) < 0.0) {
                    let touched: Normals = touches.iter().map(|touch| touch.normal).collect();
                    self.outcome.velocity = surface::without_inward_part(self.outcome.velocity, &touched);
                }
            }
        }
        self.deflections += 1;
        if self.heading == DVec2::ZERO && self.tolerance == TOLERANCE && self.queried_area.contains(&self.body.bounds())
        {
            self.settle(touches);
        } else if self.deflections >= MAX_DEFLECTIONS {
            self.stage = Stage::Resting;
        }
        Ok(())
    }

    /// Among simultaneous hits, stopping outweighs bouncing, and bouncing outweighs sliding.
    fn strongest_response(&self, solids: &[usize]) -> Result<Response, NeedsResponse> {
        let weakest = if self.stops_at_solids { Response::Stop } else { Response::Slide };
        solids.iter().try_fold(weakest, |strongest, &index| {
            let response = self.response_to(index)?;
            Ok(if strongest == Response::Stop || response == Response::Slide { strongest } else { response })
        })
    }

    fn stop(&mut self) {
        self.outcome.velocity = DVec2::ZERO;
        self.stage = Stage::Resting;
    }

    fn bounce(&mut self, normals: &[DVec2]) {
        self.heading = surface::bounce(self.heading, normals);
        self.wanted = self.heading;
        self.outcome.velocity = surface::bounce(self.outcome.velocity, normals);
    }

    /// An item is reported once, unless the body bounces off it again later.
    fn report(&mut self, obstacle: usize, hit: Hit, may_repeat: bool) {
        let just_reported =
            || self.outcome.impacts.iter().any(|last| last.obstacle == obstacle && last.t == self.elapsed);
        if !self.obstacles[obstacle].reported || may_repeat && !just_reported() {
            self.obstacles[obstacle].reported = true;
            self.outcome.impacts.push(Impact {
                obstacle,
                t: self.elapsed,
                hit: Hit { distance: self.travelled, ..hit },
            });
        }
    }

    fn note_side(&mut self, obstacle: usize, normal: DVec2) {
        let is_level = normal.y.abs() >= normal.x.abs() - TOLERANCE;
        let side = if is_level { usize::from(normal.y > 0.0) } else { 2 + usize::from(normal.x < 0.0) };
        self.outcome.sides[side].get_or_insert(obstacle);
    }
}

/// Whether the body is wholly above the line of one of the upper sides of the shape's nearest part. A body on the flat
/// before a slope is, and so is one on the slope's previous piece.
fn is_above_slope(body: &Shape, shape: &Shape) -> bool {
    let gap = |part: &usize| body.bounds().gaps(&shape.part_bounds(*part)).max_element();
    let nearest = (0..shape.part_count()).min_by(|a, b| gap(a).total_cmp(&gap(b)));
    let part = shape.part(nearest.unwrap_or_default());
    edges(&part.points).filter(|(a, b)| a != b).any(|(a, b)| {
        let normal = outward(b - a);
        let height = |index| (body.farthest(index, -normal) - a).dot(normal) - body.radius() - part.radius;
        normal.y < -TOLERANCE && (0..body.part_count()).all(|index| height(index) >= -2.0 * TOLERANCE)
    })
}

/// Slides a shape through a target in which every item is solid.
pub fn slide(shape: &Shape, delta: DVec2, target: &Target) -> Moved {
    let mut mover = Mover::default();
    mover.begin(shape.clone(), delta, DVec2::ZERO, Some(Response::Slide));
    mover.run(target).expect("every response is known");
    mover.outcome
}
