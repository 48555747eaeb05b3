//! A kinematic character controller, with slopes, steps and snapping to the ground.
//!
//! A walk is a series of straight legs, each of which is a sweep that ends at the first solid. The body rises, goes
//! across in short strides that follow the ground, and then falls.

use glam::DVec2;
use smallvec::SmallVec;

use super::{Mover, NeedsResponse, Response};
use crate::core::collide::{
    Aabb, Key, Shape, TOLERANCE, Target,
    narrow::{self, Hit},
    surface::{self, Touches},
};

/// A walker looks for the ground again after this many pixels, so that it follows a hill at any speed.
const STRIDE: f64 = 4.0;
const MAX_STRIDES: f64 = 256.0;
/// How often one stride or one fall may be turned aside.
const MAX_TURNS: usize = 16;
/// Lengths below this are rounding.
const SLACK: f64 = 16.0 * TOLERANCE;

/// How far from an edge the ground is probed for.
const NEAR: f64 = 1e-3;

const GROUND: usize = 0;
const CEILING: usize = 1;
const LEFT: usize = 2;
const RIGHT: usize = 3;

pub struct WalkOptions {
    /// The steepest ground, in radians.
    pub slope: f64,
    pub step: f64,
    pub snap: f64,
}

/// As `Moved`, with keys for obstacles.
#[derive(Default)]
pub struct Walked {
    pub offset: DVec2,
    pub velocity: DVec2,
    /// Each with the share of the move that came before it.
    pub impacts: Vec<(Key, Hit, f64)>,
    pub sides: [Option<Key>; 4],
    pub crushed: bool,
}

/// A solid that the body touches.
#[derive(Clone, Copy)]
struct Contact {
    key: Key,
    hit: Hit,
    response: Response,
}

type Contacts = SmallVec<[Contact; 4]>;

/// A straight move that has been tried, and may yet be taken.
#[derive(Default)]
struct Leg {
    /// From where the walk began.
    end: DVec2,
    /// What stopped it. With none, it went all the way.
    blockers: Contacts,
    touching: Contacts,
    /// What it crossed, and what it began inside.
    passed: SmallVec<[(Key, Hit); 2]>,
}

struct Walker<'a> {
    mover: &'a mut Mover,
    target: &'a Target,
    respond: &'a dyn Fn(Key) -> Option<Response>,
    shape: &'a Shape,
    options: &'a WalkOptions,
    /// The least upward part of the ground's normal.
    min_ground_normal: f64,
    outcome: Walked,
    touching: Contacts,
    /// The length of the whole move, and how much of it is done.
    length: f64,
    travelled: f64,
    is_stopped: bool,
}

/// `respond` gives an item's response if it is known. If not, the walk fails with that item's key, and is to be made
/// again.
pub fn walk(
    mover: &mut Mover,
    target: &Target,
    respond: &dyn Fn(Key) -> Option<Response>,
    shape: &Shape,
    [delta, velocity]: [DVec2; 2],
    options: &WalkOptions,
) -> Result<Walked, Key> {
    let mut walker = Walker {
        mover,
        target,
        respond,
        shape,
        options,
        min_ground_normal: libm::cos(options.slope) - TOLERANCE,
        outcome: Walked { velocity, ..Walked::default() },
        touching: Contacts::new(),
        length: delta.abs().element_sum(),
        travelled: 0.0,
        is_stopped: false,
    };
    walker.go(delta)?;
    Ok(walker.outcome)
}

impl Walker<'_> {
    fn go(&mut self, delta: DVec2) -> Result<(), Key> {
        let start = self.try_leg(DVec2::ZERO, DVec2::ZERO)?;
        self.outcome.crushed = self.mover.outcome.crushed;
        self.take(start);
        if self.outcome.crushed {
            return Ok(());
        }
        self.travelled = 0.0;
        let mut is_grounded = delta.y >= 0.0 && self.keep_to_ground(0.0)?;
        if delta.y < 0.0 {
            self.rise_or_fall(delta.y)?;
        }
        let strides = if is_grounded { (delta.x.abs() / STRIDE).ceil().min(MAX_STRIDES) } else { 1.0 };
        for _ in 0..strides as usize {
            if !self.stride(delta.x / strides, &mut is_grounded)? {
                break;
            }
        }
        if delta.y > 0.0 {
            self.rise_or_fall(delta.y)?;
        }
        self.finish(delta)
    }

    /// Runs the mover to its end, with the answers that are known.
    fn run_mover(&mut self, shape: Shape, delta: DVec2) -> Result<(), Key> {
        self.mover.begin(shape, delta, DVec2::ZERO, None);
        self.mover.stops_at_solids = true;
        while let Err(NeedsResponse(obstacle)) = self.mover.run(self.target) {
            let key = self.mover.obstacles[obstacle].key;
            self.mover.answer(NeedsResponse(obstacle), (self.respond)(key).ok_or(key)?);
        }
        Ok(())
    }

    fn try_leg(&mut self, from: DVec2, delta: DVec2) -> Result<Leg, Key> {
        self.run_mover(self.shape.moved(from), delta)?;
        let mover = &mut *self.mover;
        let mut touches = Touches::new();
        if !mover.outcome.crushed {
            // The mover has already asked about all that it ended on.
            _ = mover.find_touches(TOLERANCE, &mut touches);
        }
        let is_short = mover.outcome.offset.distance(delta) > TOLERANCE;
        let mut leg = Leg { end: from + mover.outcome.offset, ..Leg::default() };
        let direction = delta.normalize_or_zero();
        for touch in &touches {
            let obstacle = &mover.obstacles[touch.obstacle];
            let point = narrow::point_facing(&mover.body, touch.parts.0, &obstacle.shape, touch.parts.1, touch.normal);
            let hit = Hit { point, normal: touch.normal, ..Hit::default() };
            let contact = Contact { key: obstacle.key, hit, response: obstacle.response.unwrap_or(Response::Slide) };
            let is_blocker = is_short && touch.normal.dot(direction) < 0.0 && mover.blocks(touch, direction);
            if is_blocker {
                leg.blockers.push(contact);
            }
            if is_blocker || !touch.is_corner() {
                leg.touching.push(contact);
            }
        }
        for impact in &mover.outcome.impacts {
            let obstacle = &mover.obstacles[impact.obstacle];
            if obstacle.response == Some(Response::Cross) || impact.hit.depth > 0.0 {
                leg.passed.push((obstacle.key, impact.hit));
            }
        }
        Ok(leg)
    }

    fn take(&mut self, leg: Leg) {
        for (key, hit) in leg.passed {
            self.report(key, hit);
        }
        self.travelled += (leg.end - self.outcome.offset).abs().element_sum();
        self.outcome.offset = leg.end;
        self.touching = leg.touching;
    }

    /// An item is reported once.
    fn report(&mut self, key: Key, hit: Hit) {
        if self.outcome.impacts.iter().all(|(earlier, ..)| *earlier != key) {
            let distance = self.travelled + hit.distance;
            let t = if self.length > 0.0 { (distance / self.length).min(1.0) } else { 0.0 };
            self.outcome.impacts.push((key, Hit { distance, ..hit }, t));
        }
    }

    fn is_level(&self, contact: &Contact) -> bool {
        -contact.hit.normal.y >= self.min_ground_normal
    }

    fn side_of(&self, contact: &Contact) -> usize {
        match contact.hit.normal {
            _ if self.is_level(contact) => GROUND,
            normal if normal.y >= self.min_ground_normal => CEILING,
            normal if normal.x > 0.0 => LEFT,
            _ => RIGHT,
        }
    }

    /// Runs into solids. Returns false if one of them ends the walk.
    fn resolve_hits(&mut self, blockers: &[Contact]) -> bool {
        for contact in blockers {
            self.report(contact.key, contact.hit);
            let side = self.side_of(contact);
            self.outcome.sides[side].get_or_insert(contact.key);
            let velocity = &mut self.outcome.velocity;
            match (contact.response, side) {
                (Response::Stop, _) => *velocity = DVec2::ZERO,
                (Response::Bounce, _) => *velocity = surface::bounce(*velocity, &[contact.hit.normal]),
                (_, GROUND) => velocity.y = velocity.y.min(0.0),
                (_, CEILING) => velocity.y = velocity.y.max(0.0),
                (_, LEFT) => velocity.x = velocity.x.max(0.0),
                _ => velocity.x = velocity.x.min(0.0),
            }
            self.is_stopped |= matches!(contact.response, Response::Stop | Response::Bounce);
        }
        !self.is_stopped
    }

    /// What the body stands on, if anything.
    fn find_ground(&mut self, touching: &[Contact]) -> Result<Option<Contact>, Key> {
        let most_level = touching.iter().min_by(|a, b| a.hit.normal.y.total_cmp(&b.hit.normal.y));
        match most_level {
            Some(contact) if self.is_level(contact) || self.is_wedged(touching) || self.is_ledge_corner(contact)? => {
                Ok(Some(*contact))
            }
            _ => Ok(None),
        }
    }

    /// Whether two steep slopes, or a slope and a wall, hold the body up between them.
    fn is_wedged(&self, touching: &[Contact]) -> bool {
        let normals = || touching.iter().map(|contact| contact.hit.normal);
        normals().filter(|left| left.x > 0.0).any(|left| {
            // The pushes that cancel each other sideways add up to one that points up.
            normals().any(|right| right.x < 0.0 && left.y * -right.x + right.y * left.x < -TOLERANCE)
        })
    }

    /// Drops a tiny box from a point, and gives the height of the level ground that it lands on. It finds none from
    /// inside a solid.
    fn ground_below(&mut self, point: DVec2, reach: f64) -> Result<Option<f64>, Key> {
        let radius = NEAR / 10.0;
        self.run_mover(Shape::Rect(Aabb::point(point).grown(radius)), DVec2::Y * reach)?;
        let Mover { outcome, obstacles, .. } = &*self.mover;
        let landing = outcome.impacts.iter().find(|it| obstacles[it.obstacle].response != Some(Response::Cross));
        let is_ground = landing.is_some_and(|it| it.hit.depth == 0.0 && -it.hit.normal.y >= self.min_ground_normal);
        Ok(is_ground.then_some(point.y + outcome.offset.y + radius))
    }

    /// Whether a contact is with the edge of a low ledge. A round body meets that at a steep angle, and could not step
    /// up if it slid off.
    fn is_ledge_corner(&mut self, contact: &Contact) -> Result<bool, Key> {
        let Hit { point, normal, .. } = contact.hit;
        let bottom = self.shape.bounds().max.y;
        let reach = self.shape.farthest(0, -normal).y + self.shape.radius() * -normal.y;
        if normal.y > -TOLERANCE || self.options.step == 0.0 || bottom - reach > self.options.step + SLACK {
            return Ok(false);
        }
        let above = point + DVec2::new(-normal.x.signum() * NEAR, -20.0 * NEAR);
        Ok(self.ground_below(above, 40.0 * NEAR)?.is_some())
    }

    /// Goes `across`, up or down whatever is not a wall. Returns false if that was not possible.
    fn stride(&mut self, across: f64, is_grounded: &mut bool) -> Result<bool, Key> {
        if self.is_stopped || across == 0.0 {
            return Ok(false);
        }
        let start = self.outcome.offset;
        let mut is_free = true;
        let ground = self.touching.iter().filter(|contact| *is_grounded && self.is_level(contact));
        let mut gradient = highest_gradient(ground, across).unwrap_or(0.0);
        for _ in 0..MAX_TURNS {
            let rest = start.x + across - self.outcome.offset.x;
            let leg = self.try_leg(self.outcome.offset, DVec2::new(rest, rest * gradient))?;
            let blockers = leg.blockers.clone();
            self.take(leg);
            let can_follow = |contact: &Contact| match self.side_of(contact) {
                GROUND => true,
                side => side == CEILING && !*is_grounded,
            };
            let next = highest_gradient(blockers.iter(), across).filter(|_| blockers.iter().all(can_follow));
            if blockers.is_empty() || next.is_none() && *is_grounded && self.step_up(start.x + across, &blockers)? {
                break;
            }
            is_free = self.resolve_hits(&blockers);
            // Between ground and a ceiling there is no way on.
            let is_wedged = self.outcome.sides[CEILING].is_some()
                && blockers.iter().any(|it| self.is_level(it))
                && gradient * across > 0.0;
            is_free &= next.is_some() && !is_wedged;
            gradient = next.unwrap_or_default();
            if !is_free {
                break;
            }
        }
        let ceiling_ahead = self.touching.iter().any(|it| it.hit.normal.y > 0.0 && it.hit.normal.x * across < 0.0);
        if !is_free && !self.is_stopped && ceiling_ahead {
            self.outcome.velocity.x = 0.0;
        }
        if *is_grounded && !self.is_stopped {
            let risen = (start.y - self.outcome.offset.y).max(0.0);
            *is_grounded = self.keep_to_ground(risen + self.options.snap)?;
        }
        Ok(is_free)
    }

    /// Returns whether the body is on the ground, once it has dropped to any that is within reach.
    fn keep_to_ground(&mut self, reach: f64) -> Result<bool, Key> {
        if self.find_ground(&self.touching.clone())?.is_some() {
            return Ok(true);
        }
        let down = self.try_leg(self.outcome.offset, DVec2::Y * (reach + SLACK))?;
        let has_ground = self.find_ground(&down.touching)?.is_some();
        if has_ground {
            self.take(down);
        }
        Ok(has_ground)
    }

    /// Gets over what blocks the way to `goal`, if that is a low ledge. Returns whether it did.
    fn step_up(&mut self, goal: f64, blockers: &[Contact]) -> Result<bool, Key> {
        if self.options.step == 0.0 {
            return Ok(false);
        }
        if self.step_up_by(self.options.step, goal)? {
            return Ok(true);
        }
        // A whole step may be too high for a doorway, so the body rises only to the top of the sill. That is probed for
        // at intervals of the body's own height, one of which lies in any opening that it fits.
        let bounds = self.shape.bounds();
        let feet = bounds.max.y + self.outcome.offset.y;
        let Some(sill) = blockers.iter().max_by(|a, b| a.hit.point.y.total_cmp(&b.hit.point.y)) else {
            return Ok(false);
        };
        let x = sill.hit.point.x + (goal - self.outcome.offset.x).signum() * NEAR;
        let mut height = self.options.step + NEAR;
        for _ in 0..MAX_TURNS {
            if let Some(top) = self.ground_below(DVec2::new(x, feet - height), height)? {
                return self.step_up_by((feet - top).clamp(0.0, self.options.step), goal);
            }
            height -= (bounds.max.y - bounds.min.y - 2.0 * NEAR).max(NEAR);
            if height <= 0.0 {
                break;
            }
        }
        Ok(false)
    }

    /// Goes up, across to `goal` and down again, if that ends on a ledge. Returns whether it did.
    fn step_up_by(&mut self, rise: f64, goal: f64) -> Result<bool, Key> {
        let start = self.outcome.offset;
        let up = self.try_leg(start, DVec2::NEG_Y * rise)?;
        let across = self.try_leg(up.end, DVec2::X * (goal - up.end.x))?;
        let down = self.try_leg(across.end, DVec2::Y * (start.y - across.end.y + SLACK))?;
        let Some(ledge) = self.find_ground(&down.touching)? else { return Ok(false) };
        let highest = self.shape.bounds().max.y + start.y - self.options.step;
        if (across.end.x - start.x).abs() < SLACK || ledge.hit.point.y < highest - SLACK {
            return Ok(false);
        }
        let wall = across.blockers.clone();
        let is_slant = across.blockers.iter().all(|it| self.is_level(it));
        let travelled = self.travelled + (across.end.x - start.x).abs();
        for leg in [up, across, down] {
            self.take(leg);
        }
        self.travelled = travelled;
        if !is_slant
            && self.touching.iter().any(|it| wall.iter().any(|blocker| blocker.key == it.key && !self.is_level(it)))
        {
            self.resolve_hits(&wall);
        }
        Ok(true)
    }

    /// Goes up or down, and slides along walls.
    fn rise_or_fall(&mut self, distance: f64) -> Result<(), Key> {
        let mut heading = DVec2::Y * distance;
        let mut share_left = 1.0;
        for _ in 0..MAX_TURNS {
            if self.is_stopped {
                break;
            }
            if distance > 0.0
                && let Some(ground) = self.find_ground(&self.touching.clone())?
            {
                self.resolve_hits(&[Contact { hit: self.as_ground(ground), ..ground }]);
                break;
            }
            let leg = self.try_leg(self.outcome.offset, heading * share_left)?;
            share_left -= leg.end.distance(self.outcome.offset) / heading.length();
            let blockers = leg.blockers.clone();
            self.take(leg);
            if distance > 0.0 && self.find_ground(&self.touching.clone())?.is_some() {
                continue;
            }
            self.resolve_hits(&blockers);
            let Some(wall) = blockers.first().filter(|_| blockers.iter().all(|it| self.side_of(it) >= LEFT)) else {
                break;
            };
            let along = (DVec2::Y * distance).reject_from_normalized(wall.hit.normal);
            if blockers.iter().any(|it| it.hit.normal.dot(along) < -TOLERANCE) || along.x * heading.x < 0.0 {
                // It is wedged between two walls.
                self.outcome.velocity.y = 0.0;
                break;
            }
            heading = along;
        }
        Ok(())
    }

    /// A ledge corner or a wedge counts as level.
    fn as_ground(&self, ground: Contact) -> Hit {
        if self.is_level(&ground) { ground.hit } else { Hit { normal: DVec2::NEG_Y, ..ground.hit } }
    }

    /// Notes what the body has ended against. Ground is only what it still stands on.
    fn finish(&mut self, delta: DVec2) -> Result<(), Key> {
        let touching = self.touching.clone();
        let ground = self.find_ground(&touching)?;
        self.outcome.sides[GROUND] = ground.map(|ground| ground.key);
        for contact in touching
            .iter()
            .filter(|it| !self.is_level(it) && Some(it.hit.normal) != ground.map(|it| it.hit.normal))
            .collect::<Vec<_>>()
        {
            self.outcome.sides[self.side_of(contact)].get_or_insert(contact.key);
        }
        if ground.is_some() && delta.y >= 0.0 && !self.is_stopped {
            self.outcome.velocity.y = self.outcome.velocity.y.min(0.0);
        }
        Ok(())
    }
}

/// The rise over the run of the surface that climbs most, for a body that goes across it.
fn highest_gradient<'a>(contacts: impl Iterator<Item = &'a Contact>, across: f64) -> Option<f64> {
    let gradients = contacts.map(|contact| -contact.hit.normal.x / contact.hit.normal.y);
    gradients.min_by(|a, b| (a * across).total_cmp(&(b * across)))
}
