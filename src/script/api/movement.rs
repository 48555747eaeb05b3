//! Calls that move a shape.

use glam::DVec2;

use super::{
    collide::decode,
    shapes::{hit_numbers, key_numbers},
};
use crate::{
    collide::{
        carry::carry,
        movement::{self, Mover, Response},
        narrow,
    },
    script::{
        Host,
        scratch::Paused,
        vm::native::{Natives, Numbers, Out, Outcome},
    },
};

/// In the order of `movement.lua`. Any other number means that each item is to be asked about.
const RESPONSES: [Response; 6] =
    [Response::Slide, Response::Stop, Response::Bounce, Response::Cross, Response::Platform, Response::Ignore];
/// A move whose response function raised an error is never resumed, so the oldest are dropped.
const MAX_PAUSED: usize = 256;

pub fn register(natives: &mut Natives) {
    natives.hosted(
        "move",
        |host: &mut Host, out: Out, stream: Numbers, dx: f64, dy: f64, vx: f64, vy: f64, response: u32| {
            let [shape] = decode(host, &stream)?;
            let mut mover = host.scratch.movers.spent.take().unwrap_or_default();
            mover.begin(shape, DVec2::new(dx, dy), DVec2::new(vx, vy), RESPONSES.get(response as usize).copied());
            Outcome::Ok(run(host, out, mover))
        },
    );
    natives.hosted("resume_move", |host: &mut Host, out: Out, ticket: u32, response: u32| -> Outcome<f64> {
        let movers = &mut host.scratch.movers;
        let paused =
            movers.paused.iter().rposition(|paused| paused.ticket == ticket).and_then(|at| movers.paused.remove(at));
        let Paused { mut mover, target, ask, .. } =
            paused.ok_or("too many moves are waiting for their response functions")?;
        mover.answer(ask, RESPONSES[response as usize % RESPONSES.len()]);
        movers.spare_target = std::mem::replace(&mut host.scratch.target, target);
        Ok(run(host, out, mover))
    });
    natives.hosted("push_out", |host: &mut Host, out: Out, stream: Numbers| -> Outcome<bool> {
        let [shape] = decode(host, &stream)?;
        let outcome = movement::slide(&shape, DVec2::ZERO, &host.scratch.target);
        out.put(outcome.offset.to_array());
        Ok(!outcome.crushed)
    });
    natives.hosted("carry", |host: &mut Host, bodies: Numbers, walls: Numbers, dx: f64, dy: f64| -> Outcome<usize> {
        let [] = decode(host, &walls)?;
        let walls = std::mem::take(&mut host.scratch.target);
        let [solid] = decode(host, &bodies)?;
        host.scratch.results.clear();
        for (key, carried) in carry(&solid, DVec2::new(dx, dy), &host.scratch.target, walls) {
            host.scratch.results.extend(key_numbers(key));
            host.scratch.results.extend([carried.offset.x, carried.offset.y, carried.crushed.into()]);
        }
        Ok(host.scratch.results.len())
    });
    natives.hosted("push_inside", |host: &mut Host, out: Out, stream: Numbers| -> Outcome {
        let [shape, area] = decode(host, &stream)?;
        out.put(narrow::push_inside(&shape.bounds(), &area.bounds()).to_array());
        Ok(())
    });
    natives.pure("tidy", movement::tidy);
}

/// While the move waits for a response: returns -1, with its ticket and the item's key in `out`.
/// Once it is over: returns the count of numbers in the results, nine for each hit and then three for each side that
/// has a solid. `out` has the offset, the velocity, whether it is crushed, and the count of hits.
#[inline]
fn run(host: &mut Host, out: Out, mut mover: Box<Mover>) -> f64 {
    let movers = &mut host.scratch.movers;
    if let Err(ask) = mover.run(&host.scratch.target) {
        movers.last_ticket = (movers.last_ticket + 1) % (1 << 30);
        let [entry, id] = key_numbers(mover.obstacles[ask.0].key);
        out.put([movers.last_ticket.into(), entry, id]);
        if movers.paused.len() == MAX_PAUSED {
            movers.paused.pop_front();
        }
        let target = std::mem::replace(&mut host.scratch.target, std::mem::take(&mut movers.spare_target));
        movers.paused.push_back(Paused { ticket: movers.last_ticket, mover, target, ask });
        return -1.0;
    }
    let (outcome, key) = (&mover.outcome, |obstacle: usize| key_numbers(mover.obstacles[obstacle].key));
    let (offset, velocity) = (outcome.offset, outcome.velocity + 0.0);
    out.put([offset.x, offset.y, velocity.x, velocity.y, outcome.crushed.into(), outcome.impacts.len() as f64]);
    host.scratch.results.clear();
    for impact in &outcome.impacts {
        host.scratch.results.extend(hit_numbers(mover.obstacles[impact.obstacle].key, &impact.hit));
        host.scratch.results.push(impact.t);
        host.probe.contact(impact.hit.point, impact.hit.normal);
    }
    for (obstacle, side) in outcome.sides.iter().zip([1.0, 2.0, 3.0, 4.0]) {
        if let Some([entry, id]) = obstacle.map(key) {
            host.scratch.results.extend([entry, id, side]);
        }
    }
    movers.spent = Some(mover);
    host.scratch.results.len() as f64
}
