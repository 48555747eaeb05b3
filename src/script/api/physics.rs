//! Rigid bodies. A body's state crosses as its shape and then a `BodyState`.

use glam::DVec2;

use super::{
    records::{self, BodyState, Contact, Ends, Motion},
    shapes::Decoder,
};
use crate::{
    core::{
        math::vector::from_angle,
        physics::{self, BodyType, Joint, JointKind, Material, State, World},
        tilemap::Tiles,
    },
    script::{
        host::{Host, Natives, objects::SharedCell},
        vm::{
            arguments::{Choice, Numbers, Optional, Pointer},
            error::NativeResult,
        },
    },
};

impl Choice for BodyType {
    const NAME: &str = "BodyType";
    const OPTIONS: &[(&str, BodyType)] =
        &[("dynamic", BodyType::Dynamic), ("static", BodyType::Static), ("kinematic", BodyType::Kinematic)];
}

impl Choice for JointKind {
    const NAME: &str = "JointKind";
    const OPTIONS: &[(&str, JointKind)] = &[
        ("hinge", JointKind::Hinge),
        ("weld", JointKind::Weld),
        ("slider", JointKind::Slider),
        ("spring", JointKind::Spring),
        ("rope", JointKind::Rope),
    ];
}

fn world(host: &mut Host, id: u32) -> NativeResult<&mut World> {
    host.state.objects.get_mut::<Box<World>>(id).map(|world| &mut **world)
}

fn states(host: &mut Host, stream: &Numbers) -> NativeResult<Vec<(usize, State)>> {
    let mut decoder = Decoder::new(stream.get(), &mut host.scratch.outlines, &host.state.objects);
    let mut states = Vec::with_capacity(stream.get().len() / 11);
    while !decoder.is_done() {
        let shape = decoder.shape()?;
        let BodyState { id, angle, vx, vy, spin } = decoder.take()?;
        if host.debug_draw.is_on {
            host.debug_draw.shape(&shape);
        }
        states.push((id as usize, State { shape, angle, velocity: DVec2::new(vx, vy), spin }));
    }
    Ok(states)
}

fn material(record: &Pointer<records::Material>) -> Material {
    let records::Material { kind, density, friction, bounce, sensor, fixed_rotation, bullet } = record.get();
    let [sensor, fixed_rotation, bullet] = [sensor, fixed_rotation, bullet].map(|flag| flag != 0.0);
    Material { body_type: BodyType::of(kind), density, friction, bounce, sensor, fixed_rotation, bullet }
}

fn update_memory_use(host: &mut Host, id: u32) -> NativeResult {
    let bytes = world(host, id)?.bytes();
    host.state.objects.set_size(id, bytes);
    Ok(())
}

fn given_point(x: f64, y: f64) -> Option<DVec2> {
    Optional(x).get().map(|x| DVec2::new(x, y))
}

pub fn register(natives: &mut Natives) {
    natives.value("max_magnitude", "number", |_| physics::MAX_MAGNITUDE);
    natives.choice::<BodyType>();
    natives.choice::<JointKind>();
    natives.ffi("turn_ends", |ends: Pointer<Ends>, turn: f64| {
        let Ends { x1, y1, x2, y2 } = ends.get();
        let a = DVec2::new(x1, y1);
        let b = DVec2::new(x2, y2);
        let middle = (a + b) / 2.0;
        let half = from_angle(turn).rotate((b - a) / 2.0);
        ends.put(Ends { x1: middle.x - half.x, y1: middle.y - half.y, x2: middle.x + half.x, y2: middle.y + half.y });
    });
    natives.ffi("physics_world", |host: &mut Host, x: f64, y: f64| {
        let world = Box::new(World::new(DVec2::new(x, y)));
        let bytes = world.bytes();
        NativeResult::Ok(host.state.objects.add(world, bytes))
    });
    natives.ffi("set_gravity", |host: &mut Host, id: u32, x: f64, y: f64| {
        world(host, id).map(|it| it.set_gravity(DVec2::new(x, y)))
    });
    natives.ffi(
        "add_body",
        |host: &mut Host, id: u32, stream: Numbers, options: Pointer<records::Material>| -> NativeResult<usize> {
            let (_, state) = states(host, &stream)?.pop().ok_or("internal error: no body")?;
            host.check_memory(state.shape.part_count() * World::BYTES_PER_COLLIDER)?;
            let body = world(host, id)?.add(&state, material(&options)).map_err(|why| format!("argument 1 {why}"))?;
            update_memory_use(host, id)?;
            Ok(body)
        },
    );
    natives.ffi("add_ground", |host: &mut Host, id: u32, options: Pointer<records::Material>| -> NativeResult<usize> {
        Ok(world(host, id)?.add_ground(material(&options)))
    });
    natives.ffi("reset_ground", |host: &mut Host, id: u32, body: u32, tiles: u32| -> NativeResult {
        let cell = host.state.objects.get::<SharedCell<Tiles>>(tiles)?.borrow().map.borrow().grid.size;
        Ok(world(host, id)?.reset_ground(body as usize, cell)?)
    });
    natives.ffi("forget_tile", |host: &mut Host, id: u32, body: u32, tiles: u32, item: f64| -> NativeResult {
        let area = host.state.objects.get::<SharedCell<Tiles>>(tiles)?.borrow().area_of(item as u64);
        world(host, id)?.forget_ground(body as usize, &area.ok_or("there is no such cell")?);
        Ok(())
    });
    natives.ffi("extend_ground", |host: &mut Host, id: u32, body: u32, tiles: u32, dt: f64| -> NativeResult {
        let tiles = host.state.objects.get::<SharedCell<Tiles>>(tiles)?.clone();
        let tiles = tiles.borrow();
        world(host, id)?.extend_ground(body as usize, &*tiles, tiles.reach(), dt);
        update_memory_use(host, id)
    });
    natives.ffi("step_world", step);
    natives.ffi("remove_body", |host: &mut Host, id: u32, body: u32| -> NativeResult {
        world(host, id)?.remove(body as usize);
        update_memory_use(host, id)
    });
    natives.ffi("sync_bodies", sync);
    natives.ffi(
        "push_body",
        |host: &mut Host,
         id: u32,
         body: u32,
         x: f64,
         y: f64,
         px: f64,
         py: f64,
         is_force: bool|
         -> NativeResult<usize> {
            world(host, id)?.push(body as usize, DVec2::new(x, y), given_point(px, py), is_force)?;
            put_motions(host, id, vec![body as usize], 0.0)
        },
    );
    natives.ffi("body_mass", |host: &mut Host, id: u32, body: u32| {
        NativeResult::Ok(world(host, id)?.mass(body as usize)?)
    });
    natives.ffi("is_sleeping", |host: &mut Host, id: u32, body: u32| {
        NativeResult::Ok(world(host, id)?.is_sleeping(body as usize)?)
    });
    natives.ffi("begun_contacts", |host: &mut Host, id: u32| -> NativeResult<usize> {
        let contacts = host.state.objects.get::<Box<World>>(id)?.contacts.iter().map(|it| Contact {
            a: it.bodies[0] as f64,
            b: it.bodies[1] as f64,
            x: it.point.x,
            y: it.point.y,
            normal_x: it.normal.x,
            normal_y: it.normal.y,
            impulse: it.impulse,
            is_sensor: it.is_sensor.into(),
        });
        Ok(host.scratch.results.set(contacts))
    });
    natives.ffi("join", join);
    natives.ffi("unjoin", |host: &mut Host, id: u32, joint: u32| {
        world(host, id).map(|world| world.unjoin(joint as usize))
    });
    natives.ffi(
        "copy_joint",
        |host: &mut Host, from: u32, joint: u32, to: u32, a: u32, b: u32| -> NativeResult<usize> {
            let definition = world(host, from)?.definition(joint as usize).ok_or("the joint was removed")?;
            Ok(world(host, to)?.attach([a as usize, b as usize], definition)?)
        },
    );
}

/// Leaves a `Motion` in the results for each of the bodies that has changed.
fn put_motions(host: &mut Host, id: u32, bodies: Vec<usize>, dt: f64) -> NativeResult<usize> {
    let world = host.state.objects.get_mut::<Box<World>>(id)?;
    let record = |body: usize| {
        let physics::Motion { offset, turn, velocity, spin } = world.motion(body, dt)?;
        Some(Motion { id: body as f64, x: offset.x, y: offset.y, turn, vx: velocity.x, vy: velocity.y, spin })
    };
    Ok(host.scratch.results.set(bodies.into_iter().filter_map(record)))
}

/// Takes up the bodies' states. A `dt` above zero is that of the step that follows.
fn sync(host: &mut Host, id: u32, stream: Numbers, dt: f64) -> NativeResult {
    let states = states(host, &stream)?;
    let world = world(host, id)?;
    for (body, state) in &states {
        world.check(Some(*body), state).map_err(|why| format!("a body {why}"))?;
    }
    for (body, state) in states.iter() {
        world.take_up(*body, state, (dt > 0.0).then_some(dt));
    }
    Ok(())
}

fn step(host: &mut Host, id: u32, dt: f64) -> NativeResult<usize> {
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
    let bodies = world.body_ids();
    put_motions(host, id, bodies, dt)
}

fn join(host: &mut Host, id: u32, a: u32, b: u32, options: Pointer<records::Joint>) -> NativeResult<usize> {
    let given = options.get();
    let joint = Joint {
        kind: JointKind::of(given.kind),
        anchors: [given_point(given.a_x, given.a_y), given_point(given.b_x, given.b_y)],
        axis: DVec2::new(given.axis_x, given.axis_y).normalize_or(DVec2::X),
        length: Optional(given.length).get(),
        stiffness: Optional(given.stiffness).get(),
        damping: Optional(given.damping).get(),
        limits: Optional(given.low).get().map(|low| [low, given.high]),
        motor: Optional(given.motor).get(),
        max_force: Optional(given.max_force).get(),
        collide: given.collide != 0.0,
    };
    Ok(world(host, id)?.join([a as usize, b as usize], &joint)?)
}
