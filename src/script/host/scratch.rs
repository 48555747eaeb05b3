//! Buffers and caches that native calls reuse. Only `Movers` outlasts a call of the API, and so is part of a snapshot.

use std::collections::VecDeque;

use crate::{
    core::{
        collide::{
            OutlineCache, Target,
            movement::{Mover, NeedsResponse},
            query::Found,
        },
        input::names::Buttons,
        raster::Font,
    },
    script::vm::arguments::Record,
};

#[derive(Default)]
pub struct Scratch {
    /// The records that the last call left, until Lua copies them out.
    pub results: Results,
    pub outlines: OutlineCache,
    pub target: Target,
    pub found: Found,
    pub movers: Movers,
    /// The sets of buttons that names stand for, by the numbers that Lua knows them by, each with its favourite.
    pub button_sets: Vec<(Buttons, Option<u8>)>,
    pub pixel_font: Font,
}

#[derive(Default)]
pub struct Results(pub Vec<f64>);

impl Results {
    #[inline]
    pub fn push(&mut self, record: impl Record) {
        self.0.extend_from_slice(bytemuck::cast_slice(&[record]));
    }

    /// Replaces the results, and returns how many numbers they are.
    #[inline]
    pub fn set(&mut self, records: impl IntoIterator<Item = impl Record>) -> usize {
        self.0.clear();
        for record in records {
            self.push(record);
        }
        self.0.len()
    }
}

/// A move that waits for the script's response function.
#[derive(Clone)]
pub struct Paused {
    pub move_id: u32,
    pub mover: Box<Mover>,
    pub target: Target,
    pub request: NeedsResponse,
}

#[derive(Clone, Default)]
pub struct Movers {
    pub paused: VecDeque<Paused>,
    pub last_move_id: u32,
    pub spent: Option<Box<Mover>>,
    pub spare_target: Target,
}
