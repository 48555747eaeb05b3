//! Rigid bodies. A body's state crosses as its shape, and then its id, angle, velocity and spin.

use glam::DVec2;

use super::shapes::Decoder;
use crate::{
    physics::{BodyType, Joint, JointKind, Material, State, World},
    script::{
        Host,
        objects::Shared,
        vm::native::{Natives, Numbers, Outcome},
    },
    tilemap::Tiles,
};

fn world(host: &mut Host, id: u32) -> Outcome<&mut World> {
    host.state.objects.get_mut::<Box<World>>(id).map(|world| &mut **world)
}

fn states(host: &mut Host, stream: &Numbers) -> Outcome<Vec<(usize, State)>> {
    let mut decoder = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects);
    let mut states = Vec::with_capacity(stream.get().len() / 11);
    while !decoder.is_done() {
        let (shape, [body, angle, vx, vy, spin]) = (decoder.shape()?, decoder.numbers()?);
        if host.probe.is_on {
            host.probe.shape(&shape);
        }
        states.push((body as usize, State { shape, angle, velocity: DVec2::new(vx, vy), spin }));
    }
    Ok(states)
}

fn material(numbers: &Numbers) -> Outcome<Material> {
    let &[kind, density, friction, bounce, sensor, fixed, bullet] = numbers.get() else {
        return Err("internal error: a material is cut short".into());
    };
    let body_type = [BodyType::Dynamic, BodyType::Static, BodyType::Kinematic][kind as usize % 3];
    Ok(Material {
        body_type,
        density,
        friction,
        bounce,
        sensor: sensor != 0.0,
        fixed_rotation: fixed != 0.0,
        bullet: bullet != 0.0,
    })
}

fn recharge(host: &mut Host, id: u32) -> Outcome {
    let bytes = world(host, id)?.bytes();
    host.state.objects.charge(id, bytes);
    Ok(())
}

/// NaN stands for a number that was not given.
fn given(number: f64) -> Option<f64> {
    (!number.is_nan()).then_some(number)
}

fn given_point(x: f64, y: f64) -> Option<DVec2> {
    given(x).map(|x| DVec2::new(x, y))
}

pub fn register(natives: &mut Natives) {
    natives.set("max_magnitude", crate::physics::MAX_MAGNITUDE);
    natives.hosted("physics_world", |host: &mut Host, x: f64, y: f64| {
        let world = Box::new(World::new(DVec2::new(x, y)));
        let bytes = world.bytes();
        host.state.objects.add(world, bytes)
    });
    natives.hosted("set_gravity", |host: &mut Host, id: u32, x: f64, y: f64| {
        world(host, id).map(|it| it.set_gravity(DVec2::new(x, y)))
    });
    natives.hosted("add_body", |host: &mut Host, id: u32, stream: Numbers, options: Numbers| -> Outcome<usize> {
        let (_, state) = states(host, &stream)?.pop().ok_or("internal error: no body")?;
        host.admit(state.shape.part_count() * World::BYTES_PER_COLLIDER)?;
        let body = world(host, id)?.add(&state, material(&options)?).map_err(|why| format!("argument 1 {why}"))?;
        recharge(host, id).map(|()| body)
    });
    natives.hosted("add_ground", |host: &mut Host, id: u32, options: Numbers| -> Outcome<usize> {
        Ok(world(host, id)?.add_ground(material(&options)?))
    });
    natives.hosted("reset_ground", |host: &mut Host, id: u32, body: u32, tiles: u32| -> Outcome {
        let cell = host.state.objects.get::<Shared<Tiles>>(tiles)?.borrow().map.borrow().cell;
        world(host, id)?.reset_ground(body as usize, cell)
    });
    natives.hosted("forget_tile", |host: &mut Host, id: u32, body: u32, tiles: u32, cell: f64| -> Outcome {
        let area = host.state.objects.get::<Shared<Tiles>>(tiles)?.borrow().area_of(cell as usize);
        world(host, id)?.forget_ground(body as usize, &area.ok_or("there is no such cell")?);
        Ok(())
    });
    natives.hosted("extend_ground", |host: &mut Host, id: u32, body: u32, tiles: u32, dt: f64| -> Outcome {
        let tiles = host.state.objects.get::<Shared<Tiles>>(tiles)?.clone();
        let tiles = tiles.borrow();
        world(host, id)?.extend_ground(body as usize, &*tiles, tiles.reach(), dt);
        recharge(host, id)
    });
    natives.hosted("step_world", step);
    natives.hosted("remove_body", |host: &mut Host, id: u32, body: u32| -> Outcome {
        world(host, id)?.remove(body as usize);
        recharge(host, id)
    });
    natives.hosted("sync_bodies", sync);
    natives.hosted(
        "push_body",
        |host: &mut Host, id: u32, body: u32, x: f64, y: f64, px: f64, py: f64, is_force: bool| -> Outcome<usize> {
            let world = world(host, id)?;
            world.push(body as usize, DVec2::new(x, y), given_point(px, py), is_force)?;
            host.scratch.results = motions(world, std::iter::once(body as usize), 0.0);
            Ok(host.scratch.results.len())
        },
    );
    natives.hosted("body_mass", |host: &mut Host, id: u32, body: u32| world(host, id)?.mass(body as usize));
    natives.hosted("is_sleeping", |host: &mut Host, id: u32, body: u32| world(host, id)?.is_sleeping(body as usize));
    natives.hosted("begun_contacts", |host: &mut Host, id: u32| -> Outcome<usize> {
        let contacts = world(host, id)?.contacts.iter().flat_map(|it| {
            [
                it.bodies[0] as f64,
                it.bodies[1] as f64,
                it.point.x,
                it.point.y,
                it.normal.x,
                it.normal.y,
                it.impulse,
                it.is_sensor.into(),
            ]
        });
        host.scratch.results = contacts.collect();
        Ok(host.scratch.results.len())
    });
    natives.hosted("join", join);
    natives.hosted("unjoin", |host: &mut Host, id: u32, joint: u32| {
        world(host, id).map(|world| world.unjoin(joint as usize))
    });
    natives.hosted("copy_joint", |host: &mut Host, from: u32, joint: u32, to: u32, a: u32, b: u32| -> Outcome<usize> {
        let blueprint = world(host, from)?.blueprint(joint as usize).ok_or("the joint was removed")?;
        world(host, to)?.attach([a as usize, b as usize], blueprint)
    });
}

/// Seven numbers for each body that changed.
fn motions(world: &mut World, bodies: impl Iterator<Item = usize>, dt: f64) -> Vec<f64> {
    let numbers = |body: usize| {
        let motion = world.motion(body, dt)?;
        Some([
            body as f64,
            motion.offset.x,
            motion.offset.y,
            motion.turn,
            motion.velocity.x,
            motion.velocity.y,
            motion.spin,
        ])
    };
    bodies.filter_map(numbers).collect::<Vec<_>>().into_flattened()
}

/// Takes up the bodies' states. A `dt` above zero is that of the step that follows.
fn sync(host: &mut Host, id: u32, stream: Numbers, dt: f64) -> Outcome {
    let states = states(host, &stream)?;
    let world = world(host, id)?;
    for (body, state) in &states {
        world.check(Some(*body), state).map_err(|why| format!("a body {why}"))?;
    }
    states.iter().for_each(|(body, state)| world.take_up(*body, state, (dt > 0.0).then_some(dt)));
    Ok(())
}

fn step(host: &mut Host, id: u32, dt: f64) -> Outcome<usize> {
    /// What the solver gets through in a second on a slow machine, and what it needs for each.
    const PAIRS_A_SECOND: f64 = 16_000.0;
    const BYTES_PER_PAIR: usize = 4096;
    let limits = host.settings.limits;
    let by_time = (limits.max_seconds.max(1.0) * PAIRS_A_SECOND) as usize;
    let by_memory = limits.memory_bytes() / BYTES_PER_PAIR;
    let flag = if by_time < by_memory { "--max-seconds" } else { "--max-memory" };
    let world = world(host, id)?;
    let crowding = world.check_crowding(by_time.min(by_memory));
    crowding.map_err(|why| format!("{why}, which is too many to solve; spread them out ({flag})"))?;
    world.step(dt);
    host.scratch.results = motions(world, world.body_ids().into_iter(), dt);
    Ok(host.scratch.results.len())
}

fn join(host: &mut Host, id: u32, a: u32, b: u32, options: Numbers) -> Outcome<usize> {
    let &[kind, ax, ay, bx, by, axis_x, axis_y, length, stiffness, damping, low, high, motor, max_force, collide] =
        options.get()
    else {
        return Err("internal error: a joint is cut short".into());
    };
    let joint = Joint {
        kind: [JointKind::Hinge, JointKind::Weld, JointKind::Slider, JointKind::Spring, JointKind::Rope]
            [kind as usize % 5],
        anchors: [given_point(ax, ay), given_point(bx, by)],
        axis: DVec2::new(axis_x, axis_y).normalize_or(DVec2::X),
        length: given(length),
        stiffness: given(stiffness),
        damping: given(damping),
        limits: given(low).map(|low| [low, high]),
        motor: given(motor),
        max_force: given(max_force),
        collide: collide != 0.0,
    };
    world(host, id)?.join([a as usize, b as usize], &joint)
}
