//! Runs a compiled shader. Each instruction goes over a batch of pixels in a plain loop, which compiles to vector code
//! and makes the cost of decoding it small.

use glam::Affine2;

use super::{
    operations::{Chunk, LANES, Register},
    program::{CHUNKS, Instruction, Program},
    sampling,
};
use crate::core::raster::{
    Level, Region,
    color::{saturate, to_byte},
    filter::Texels,
};

/// The pixels that run together.
pub const BATCH: usize = CHUNKS * LANES;
/// About how many instructions run between two looks at the time limit.
const INSTRUCTIONS_PER_CHECK: usize = 100_000;

/// The shader ran into the time limit.
pub struct Stopped;

/// All that a draw gives its shader.
#[derive(Clone, Copy)]
pub struct Bindings<'a> {
    pub program: &'a Program,
    pub uniforms: &'a [u32],
    pub images: &'a [Texels<'a>],
    /// From the target's pixels to those of the image that is drawn.
    pub to_image: Affine2,
    pub is_smooth: bool,
    pub level: Level,
    pub must_stop: &'a (dyn Fn() -> bool + Sync),
}

/// The registers' memory. It starts at a cache line, since a vector that lies across two is slow to store.
#[derive(Default)]
pub struct Memory(Vec<u32>);

impl Memory {
    fn zeroed_chunks(&mut self, count: usize) -> &mut [Chunk] {
        self.0 = vec![0; (count + 1) * LANES];
        let padding = self.0.as_ptr().align_offset(size_of::<Chunk>());
        self.0[padding..].as_chunks_mut().0
    }
}

pub struct Interpreter<'a> {
    bindings: Bindings<'a>,
    chunks: &'a mut [Chunk],
    instructions_since_check: usize,
}

/// The pixels that wait to be run.
struct Batch {
    columns: [i32; BATCH],
    rows: [i32; BATCH],
    count: usize,
}

impl<'a> Interpreter<'a> {
    pub fn new(bindings: Bindings<'a>, memory: &'a mut Memory) -> Result<Interpreter<'a>, Stopped> {
        let program = bindings.program;
        let chunks = memory.zeroed_chunks(program.chunk_count);
        for (register, word) in &program.constants {
            chunks[register.at(0)] = [*word; LANES];
        }
        for (register, scalar) in &program.uniforms {
            chunks[register.at(0)] = [bindings.uniforms[*scalar]; LANES];
        }
        let mut interpreter = Interpreter { bindings, chunks, instructions_since_check: 0 };
        interpreter.run(&program.prologue, 1)?;
        Ok(interpreter)
    }

    /// `out` has the pixels of each row of each region in turn. A discarded one stays as it is.
    pub fn shade(&mut self, regions: &[Region], mut out: &mut [u32]) -> Result<(), Stopped> {
        // For a derivative, each pixel takes the lanes of the square of four that it is in.
        let capacity = if self.bindings.program.has_derivatives { BATCH / 4 } else { BATCH };
        let mut batch = Batch { columns: [0; BATCH], rows: [0; BATCH], count: 0 };
        for (region, y) in regions.iter().flat_map(|region| (region.top..region.bottom).map(move |y| (region, y))) {
            let mut x = region.left;
            while x < region.right {
                let lanes = batch.count..capacity.min(batch.count + region.right - x);
                batch.rows[lanes.clone()].fill(y as i32);
                for (column, x) in batch.columns[lanes.clone()].iter_mut().zip(x as i32..i32::MAX) {
                    *column = x;
                }
                x += lanes.len();
                batch.count = lanes.end;
                if batch.count == capacity {
                    self.flush(&mut batch, &mut out)?;
                }
            }
        }
        if batch.count > 0 { self.flush(&mut batch, &mut out) } else { Ok(()) }
    }

    /// As `shade`, for a program with stages. It goes down strips of columns, with a batch for each row of a strip.
    pub fn shade_upright(&mut self, area: Region, out: &mut [u32]) -> Result<(), Stopped> {
        let Bindings { program, level, to_image, .. } = self.bindings;
        let [x, y, u, v] = program.interface.coordinates;
        for left in (area.left..area.right).step_by(BATCH) {
            let width = BATCH.min(area.right - left);
            let count = width.div_ceil(LANES);
            for lane in 0..BATCH {
                // As in `shade_batch`, the lanes to spare repeat a real pixel.
                let center = (left + lane.min(width - 1)) as f32 + 0.5;
                let in_image = center * to_image.matrix2.x_axis.x + to_image.translation.x;
                self.chunks[x.at(lane / LANES)][lane % LANES] = center.to_bits();
                self.chunks[u.at(lane / LANES)][lane % LANES] = in_image.to_bits();
            }
            self.run(&program.per_column, count)?;
            for (row, out) in (area.top..area.bottom).zip(out.chunks_exact_mut(area.width())) {
                let center = row as f32 + 0.5;
                let in_image = center * to_image.matrix2.y_axis.y + to_image.translation.y;
                self.chunks[y.at(0)] = [center.to_bits(); LANES];
                self.chunks[v.at(0)] = [in_image.to_bits(); LANES];
                self.run(&program.per_row, 1)?;
                self.run(&program.body, count)?;
                level.widen(
                    #[inline(always)]
                    || self.store_colors(&mut out[left - area.left..][..width]),
                );
            }
        }
        Ok(())
    }

    fn flush(&mut self, batch: &mut Batch, out: &mut &mut [u32]) -> Result<(), Stopped> {
        let out = out.split_off_mut(..batch.count).expect("there is room for each pixel of the regions");
        if self.bindings.program.has_derivatives {
            self.shade_squares(batch, out)?;
        } else {
            self.shade_batch(batch, out)?;
        }
        batch.count = 0;
        Ok(())
    }

    fn shade_squares(&mut self, batch: &Batch, out: &mut [u32]) -> Result<(), Stopped> {
        let mut squares = Batch { columns: [0; BATCH], rows: [0; BATCH], count: 4 * batch.count };
        let mut pixels = [0; BATCH];
        for lane in 0..squares.count {
            squares.columns[lane] = batch.columns[lane / 4] & !1 | (lane & 1) as i32;
            squares.rows[lane] = batch.rows[lane / 4] & !1 | (lane >> 1 & 1) as i32;
            pixels[lane] = out[lane / 4];
        }
        self.shade_batch(&mut squares, &mut pixels[..4 * batch.count])?;
        for (index, pixel) in out.iter_mut().enumerate() {
            *pixel = pixels[4 * index + (batch.columns[index] & 1 | (batch.rows[index] & 1) << 1) as usize];
        }
        Ok(())
    }

    fn shade_batch(&mut self, batch: &mut Batch, out: &mut [u32]) -> Result<(), Stopped> {
        // The lanes to spare repeat a real pixel, so that they stay in no loop for longer than it does.
        for coordinates in [&mut batch.columns, &mut batch.rows] {
            let last = coordinates[batch.count - 1];
            coordinates[batch.count..].fill(last);
        }
        let count = batch.count.div_ceil(LANES);
        let level = self.bindings.level;
        level.widen(
            #[inline(always)]
            || self.load_coordinates(batch, count),
        );
        self.run(&self.bindings.program.body, count)?;
        level.widen(
            #[inline(always)]
            || self.store_colors(out),
        );
        Ok(())
    }

    #[inline(always)]
    fn load_coordinates(&mut self, batch: &Batch, count: usize) {
        let [across, down, origin] = self.bindings.to_image.to_cols_array_2d();
        let registers = self.bindings.program.interface.coordinates;
        for chunk in 0..count {
            let columns = &batch.columns.as_chunks::<LANES>().0[chunk];
            let rows = &batch.rows.as_chunks::<LANES>().0[chunk];
            let mut coordinates = [[0; LANES]; 4];
            for lane in 0..LANES {
                let x = columns[lane] as f32 + 0.5;
                let y = rows[lane] as f32 + 0.5;
                coordinates[0][lane] = x.to_bits();
                coordinates[1][lane] = y.to_bits();
                coordinates[2][lane] = (x * across[0] + y * down[0] + origin[0]).to_bits();
                coordinates[3][lane] = (x * across[1] + y * down[1] + origin[1]).to_bits();
            }
            for (register, values) in registers.iter().zip(coordinates) {
                self.chunks[register.at(chunk)] = values;
            }
        }
    }

    /// Clamps and premultiplies them.
    #[inline(always)]
    fn store_colors(&self, out: &mut [u32]) {
        let [red, green, blue, alpha, discarded] = self.bindings.program.interface.results;
        for (chunk, out) in out.chunks_mut(LANES).enumerate() {
            let channel = |register: Register| &self.chunks[register.at(chunk)];
            let [red, green, blue, alpha] = [channel(red), channel(green), channel(blue), channel(alpha)];
            let mut pixels = [0; LANES];
            for lane in 0..LANES {
                let alpha = saturate(f32::from_bits(alpha[lane]));
                let byte = |word: u32| u32::from(to_byte(saturate(f32::from_bits(word)) * alpha));
                pixels[lane] =
                    u32::from(to_byte(alpha)) << 24 | byte(red[lane]) << 16 | byte(green[lane]) << 8 | byte(blue[lane]);
            }
            if out.len() == LANES && channel(discarded).iter().fold(0, |any, word| any | word) == 0 {
                out.copy_from_slice(&pixels);
                continue;
            }
            for ((out, pixel), discarded) in out.iter_mut().zip(pixels).zip(channel(discarded)) {
                *out = *out & discarded | pixel & !discarded;
            }
        }
    }

    fn run(&mut self, instructions: &[Instruction], count: usize) -> Result<(), Stopped> {
        let level = self.bindings.level;
        level.widen(
            #[inline(always)]
            || {
                let mut next = 0;
                while let Some(instruction) = instructions.get(next) {
                    let target = self.execute(instruction, count);
                    if let Some(target) = target.filter(|&target| target <= next) {
                        self.check_time(next + 1 - target)?;
                    }
                    next = target.unwrap_or(next + 1);
                }
                self.check_time(instructions.len())
            },
        )
    }

    #[inline(always)]
    fn check_time(&mut self, instructions: usize) -> Result<(), Stopped> {
        self.instructions_since_check += instructions;
        if self.instructions_since_check < INSTRUCTIONS_PER_CHECK {
            return Ok(());
        }
        self.instructions_since_check = 0;
        if (self.bindings.must_stop)() { Err(Stopped) } else { Ok(()) }
    }

    #[inline(always)]
    fn is_empty(&self, mask: Register, count: usize) -> bool {
        (0..count).all(|chunk| self.chunks[mask.at(chunk)].iter().fold(0, |any, word| any | word) == 0)
    }

    /// Returns the instruction to jump to, if there is one.
    #[inline(always)]
    fn execute(&mut self, instruction: &Instruction, count: usize) -> Option<usize> {
        let chunks = &mut self.chunks[..];
        match *instruction {
            Instruction::Scalar { operation, out, operands } => operation.apply_to_chunks(chunks, count, out, operands),
            Instruction::Sample { image, out, u, v } if self.bindings.is_smooth => {
                let image = &self.bindings.images[image];
                for chunk in 0..count {
                    chunks[out.at(chunk)] = sampling::bilinear(image, &chunks[u.at(chunk)], &chunks[v.at(chunk)]);
                }
            }
            Instruction::Sample { image, out, u, v } => {
                let image = &self.bindings.images[image];
                for chunk in 0..count {
                    chunks[out.at(chunk)] =
                        sampling::nearest_indices(image, &chunks[u.at(chunk)], &chunks[v.at(chunk)]);
                }
                // A result that is the same for all pixels has one chunk, and runs with a count of one.
                for pixel in chunks[out.at(0)..][..count].as_flattened_mut() {
                    *pixel = image.pixels[*pixel as usize];
                }
            }
            Instruction::Index { out, index, ref table } => {
                for chunk in 0..count {
                    let indices = chunks[index.at(chunk)];
                    let chosen = |lane: usize| &chunks[table[(indices[lane] as usize).min(table.len() - 1)].at(chunk)];
                    let are_equal = indices.iter().fold(0, |any, index| any | index ^ indices[0]) == 0;
                    chunks[out.at(chunk)] =
                        if are_equal { *chosen(0) } else { std::array::from_fn(|lane| chosen(lane)[lane]) };
                }
            }
            Instruction::Derivative { distance, out, operand } => {
                for chunk in 0..count {
                    let values = chunks[operand.at(chunk)].map(f32::from_bits);
                    let difference = |lane: usize| (values[lane | distance] - values[lane & !distance]).to_bits();
                    chunks[out.at(chunk)] = std::array::from_fn(difference);
                }
            }
            Instruction::Skip { mask, target } => return self.is_empty(mask, count).then_some(target),
            Instruction::Repeat { mask, target } => return (!self.is_empty(mask, count)).then_some(target),
        }
        None
    }
}
