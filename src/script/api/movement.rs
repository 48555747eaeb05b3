//! Calls that move a shape.

use std::collections::VecDeque;

use glam::DVec2;

use super::{
    collide::decode,
    shapes::{hit_numbers, key_numbers},
};
use crate::{
    collide::{
        Target,
        carry::carry,
        movement::{self, Ask, Mover, Response},
        narrow,
    },
    script::{
        Host,
        native::{Natives, Numbers, Out, Outcome},
    },
};

/// In the order of `movement.lua`. Any other number means that each item is to be asked about.
const RESPONSES: [Response; 6] =
    [Response::Slide, Response::Stop, Response::Bounce, Response::Cross, Response::Platform, Response::Ignore];
/// A move whose response function raised an error is never resumed, so the oldest are dropped.
const MAX_PAUSED: usize = 256;

struct Paused {
    ticket: u32,
    mover: Box<Mover>,
    target: Target,
    ask: Ask,
}

#[derive(Default)]
pub struct Movers {
    paused: VecDeque<Paused>,
    last_ticket: u32,
    spent: Option<Box<Mover>>,
    spare_target: Target,
}

pub fn register(natives: &mut Natives) {
    natives.hosted(
        "move",
        |host: &mut Host, out: Out, stream: Numbers, dx: f64, dy: f64, vx: f64, vy: f64, response: u32| {
            let [shape] = decode(host, &stream)?;
            let mut mover = host.queries.movers.spent.take().unwrap_or_default();
            mover.begin(shape, DVec2::new(dx, dy), DVec2::new(vx, vy), RESPONSES.get(response as usize).copied());
            Outcome::Ok(run(host, out, mover))
        },
    );
    natives.hosted("resume_move", |host: &mut Host, out: Out, ticket: u32, response: u32| -> Outcome<f64> {
        let movers = &mut host.queries.movers;
        let paused =
            movers.paused.iter().rposition(|paused| paused.ticket == ticket).and_then(|at| movers.paused.remove(at));
        let Paused { mut mover, target, ask, .. } =
            paused.ok_or("too many moves are waiting for their response functions")?;
        mover.answer(ask, RESPONSES[response as usize % RESPONSES.len()]);
        movers.spare_target = std::mem::replace(&mut host.queries.target, target);
        Ok(run(host, out, mover))
    });
    natives.hosted("push_out", |host: &mut Host, out: Out, stream: Numbers| -> Outcome<bool> {
        let [shape] = decode(host, &stream)?;
        let outcome = movement::slide(&shape, DVec2::ZERO, &host.queries.target);
        out.put(outcome.offset.to_array());
        Ok(!outcome.crushed)
    });
    natives.hosted("carry", |host: &mut Host, bodies: Numbers, walls: Numbers, dx: f64, dy: f64| -> Outcome<usize> {
        let [] = decode(host, &walls)?;
        let walls = std::mem::take(&mut host.queries.target);
        let [solid] = decode(host, &bodies)?;
        host.results.clear();
        for (key, carried) in carry(&solid, DVec2::new(dx, dy), &host.queries.target, walls) {
            host.results.extend(key_numbers(key));
            host.results.extend([carried.offset.x, carried.offset.y, carried.crushed.into()]);
        }
        Ok(host.results.len())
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
    let movers = &mut host.queries.movers;
    if let Err(ask) = mover.run(&host.queries.target) {
        movers.last_ticket = (movers.last_ticket + 1) % (1 << 30);
        let [entry, id] = key_numbers(mover.obstacles[ask.0].key);
        out.put([movers.last_ticket.into(), entry, id]);
        if movers.paused.len() == MAX_PAUSED {
            movers.paused.pop_front();
        }
        let target = std::mem::replace(&mut host.queries.target, std::mem::take(&mut movers.spare_target));
        movers.paused.push_back(Paused { ticket: movers.last_ticket, mover, target, ask });
        return -1.0;
    }
    let (outcome, key) = (&mover.outcome, |obstacle: usize| key_numbers(mover.obstacles[obstacle].key));
    let (offset, velocity) = (outcome.offset, outcome.velocity + 0.0);
    out.put([offset.x, offset.y, velocity.x, velocity.y, outcome.crushed.into(), outcome.impacts.len() as f64]);
    host.results.clear();
    for impact in &outcome.impacts {
        host.results.extend(hit_numbers(mover.obstacles[impact.obstacle].key, &impact.hit));
        host.results.push(impact.t);
        host.probe.contact(impact.hit.point, impact.hit.normal);
    }
    for (obstacle, side) in outcome.sides.iter().zip([1.0, 2.0, 3.0, 4.0]) {
        if let Some([entry, id]) = obstacle.map(key) {
            host.results.extend([entry, id, side]);
        }
    }
    movers.spent = Some(mover);
    host.results.len() as f64
}
