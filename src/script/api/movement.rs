//! The native half of `movement.lua`. It keeps each paused move, by its id, until the script has given its response.

use glam::DVec2;

use super::{
    collide::decode,
    records::{Answer, Move, Separation, Support, Vector, Walk},
    shapes::{hit_record, key_numbers, shift_record},
};
use crate::{
    core::collide::{
        Key,
        carry::carry,
        movement::{
            self, Mover, Response,
            walk::{self, WalkOptions},
        },
        narrow,
    },
    script::{
        host::{
            Host, Natives,
            scratch::{Paused, Results},
        },
        vm::{
            arguments::{Choice, Numbers, Optional, Pointer, Record},
            error::NativeResult,
        },
    },
};

impl Choice for Response {
    const NAME: &str = "Response";
    const OPTIONS: &[(&str, Response)] = &[
        ("slide", Response::Slide),
        ("stop", Response::Stop),
        ("bounce", Response::Bounce),
        ("cross", Response::Cross),
        ("platform", Response::Platform),
    ];
}

/// A move whose response function raised an error is never resumed, so the oldest are dropped.
const MAX_PAUSED: usize = 256;

pub fn register(natives: &mut Natives) {
    natives.choice::<Response>();
    natives.numbered("Side", movement::SIDES);
    // With no response, each item is asked about.
    natives.ffi(
        "move",
        |host: &mut Host,
         out: Pointer<Move>,
         stream: Numbers,
         dx: f64,
         dy: f64,
         vx: f64,
         vy: f64,
         response: Optional| {
            let [shape] = decode(host, &stream)?;
            let mut mover = host.scratch.movers.spent.take().unwrap_or_default();
            mover.begin(shape, DVec2::new(dx, dy), DVec2::new(vx, vy), response.get().map(Response::of));
            NativeResult::Ok(run(host, out, mover))
        },
    );
    natives.ffi(
        "resume_move",
        |host: &mut Host, out: Pointer<Move>, move_id: u32, response: Optional| -> NativeResult<f64> {
            let movers = &mut host.scratch.movers;
            let paused = movers
                .paused
                .iter()
                .rposition(|paused| paused.move_id == move_id)
                .and_then(|at| movers.paused.remove(at));
            let Paused { mut mover, target, request, .. } =
                paused.ok_or("too many moves are waiting for their response functions")?;
            mover.answer(request, response.get().map_or(Response::Ignore, Response::of));
            movers.spare_target = std::mem::replace(&mut host.scratch.target, target);
            Ok(run(host, out, mover))
        },
    );
    natives.ffi("walk", walk);
    natives.ffi("push_out", |host: &mut Host, out: Pointer<Vector>, stream: Numbers| -> NativeResult<bool> {
        let [shape] = decode(host, &stream)?;
        let moved = movement::slide(&shape, DVec2::ZERO, &host.scratch.target);
        out.put(moved.offset);
        Ok(!moved.crushed && moved.offset != DVec2::ZERO)
    });
    natives.ffi("separate", |host: &mut Host, out: Pointer<Separation>, stream: Numbers, share: f64| {
        let [shape, other] = decode(host, &stream)?;
        let Some([own, theirs]) = narrow::separate(&shape, &other, share) else { return Ok(false) };
        out.put(Separation { x: own.x, y: own.y, other_x: theirs.x, other_y: theirs.y });
        NativeResult::Ok(true)
    });
    natives.ffi("carry", |host: &mut Host, bodies: Numbers, walls: Numbers, dx: f64, dy: f64| -> NativeResult<usize> {
        let [] = decode(host, &walls)?;
        let walls = std::mem::take(&mut host.scratch.target);
        let [solid] = decode(host, &bodies)?;
        let loads = carry(&solid, DVec2::new(dx, dy), &host.scratch.target, walls);
        Ok(host.scratch.results.set(loads.into_iter().map(|(key, load)| shift_record(key, load.offset, load.crushed))))
    });
    natives.ffi("push_inside", |host: &mut Host, out: Pointer<Vector>, stream: Numbers| -> NativeResult {
        let [shape, area] = decode(host, &stream)?;
        out.put(narrow::push_inside(&shape.bounds(), &area.bounds()));
        Ok(())
    });
    natives.ffi("snap", movement::snap);
}

/// Returns -1 while the move waits for a response. Once it is over, returns the count of numbers in the results: a
/// `Hit` for each hit, and then a `Support` for each side that has a solid.
#[inline]
fn run(host: &mut Host, out: Pointer<Move>, mut mover: Box<Mover>) -> f64 {
    let movers = &mut host.scratch.movers;
    if let Err(request) = mover.run(&host.scratch.target) {
        movers.last_move_id = (movers.last_move_id + 1) % (1 << 30);
        let [entry, id] = key_numbers(mover.obstacles[request.0].key);
        out.put(Move { move_id: movers.last_move_id.into(), entry, id, ..Move::default() });
        if movers.paused.len() == MAX_PAUSED {
            movers.paused.pop_front();
        }
        let target = std::mem::replace(&mut host.scratch.target, std::mem::take(&mut movers.spare_target));
        movers.paused.push_back(Paused { move_id: movers.last_move_id, mover, target, request });
        return -1.0;
    }
    let Mover { outcome, obstacles, .. } = &*mover;
    let DVec2 { x, y } = outcome.offset;
    let velocity = outcome.velocity + 0.0;
    let is_crushed = outcome.crushed.into();
    let hit_count = outcome.impacts.len() as f64;
    out.put(Move { x, y, vx: velocity.x, vy: velocity.y, is_crushed, hit_count, ..Move::default() });
    let results = &mut host.scratch.results;
    results.0.clear();
    for impact in &outcome.impacts {
        results.push(hit_record(obstacles[impact.obstacle].key, &impact.hit, impact.t));
        host.debug_draw.contact(impact.hit.point, impact.hit.normal);
    }
    push_supports(results, outcome.sides.map(|side| side.map(|obstacle| obstacles[obstacle].key)));
    movers.spent = Some(mover);
    host.scratch.results.0.len() as f64
}

/// As `run`. With no response for all items, it returns -1 for the first that is not among the answers, and
/// is then called again.
fn walk(
    host: &mut Host,
    out: Pointer<Move>,
    stream: Numbers,
    given: Pointer<Walk>,
    answers: Numbers,
) -> NativeResult<f64> {
    let [shape] = decode(host, &stream)?;
    let Walk { dx, dy, vx, vy, slope, step, snap, response } = given.get();
    let answers = Answer::all_in(answers.get());
    let respond = |key: Key| {
        let answered = || answers.iter().find(|answer| [answer.entry, answer.id] == key_numbers(key));
        let number = Optional(response).get().or_else(|| Some(answered()?.response))?;
        Some(Optional(number).get().map_or(Response::Ignore, Response::of))
    };
    let mover = host.scratch.movers.spent.get_or_insert_default();
    let motion = [DVec2::new(dx, dy), DVec2::new(vx, vy)];
    let walked =
        match walk::walk(mover, &host.scratch.target, &respond, &shape, motion, &WalkOptions { slope, step, snap }) {
            Ok(walked) => walked,
            Err(key) => {
                let [entry, id] = key_numbers(key);
                out.put(Move { entry, id, ..Move::default() });
                return Ok(-1.0);
            }
        };
    let DVec2 { x, y } = walked.offset;
    let velocity = walked.velocity + 0.0;
    let is_crushed = walked.crushed.into();
    let hit_count = walked.impacts.len() as f64;
    out.put(Move { x, y, vx: velocity.x, vy: velocity.y, is_crushed, hit_count, ..Move::default() });
    host.scratch.results.set(walked.impacts.iter().map(|(key, hit, t)| hit_record(*key, hit, *t)));
    for (_, hit, _) in &walked.impacts {
        host.debug_draw.contact(hit.point, hit.normal);
    }
    push_supports(&mut host.scratch.results, walked.sides);
    Ok(host.scratch.results.0.len() as f64)
}

#[inline]
fn push_supports(results: &mut Results, sides: [Option<Key>; 4]) {
    for (side, key) in sides.into_iter().enumerate() {
        if let Some([entry, id]) = key.map(key_numbers) {
            results.push(Support { entry, id, side: side as f64 });
        }
    }
}
