//! A pool of the fixed-size buffers that heap snapshots are stored in. The system takes longer to supply a new page
//! than we take to fill it, so buffers are reused, and new ones are allocated one per frame ahead of need.

use std::{cell::RefCell, mem::MaybeUninit, rc::Rc};

const BUFFER_BYTES: usize = 256 << 10;

type Byte = MaybeUninit<u8>;

#[derive(Default)]
struct FreeBuffers {
    /// Each is empty, with room for `BUFFER_BYTES`.
    buffers: Vec<Vec<Byte>>,
    /// How many buffers the last snapshot took.
    wanted: usize,
}

#[derive(Clone, Default)]
pub struct BufferPool(Rc<RefCell<FreeBuffers>>);

/// Ranges of bytes, stored one after another. The buffers go back to the pool when this is dropped.
pub struct PooledBytes {
    buffers: Vec<Vec<Byte>>,
    pool: BufferPool,
}

impl BufferPool {
    /// Allocates one more buffer, if the next snapshot will need it.
    pub fn prepare(&self) {
        let free = &mut *self.0.borrow_mut();
        if free.buffers.len() < free.wanted {
            let mut buffer = vec![Byte::new(1); BUFFER_BYTES];
            std::hint::black_box(&mut buffer).clear();
            free.buffers.push(buffer);
        }
    }

    /// What it holds, or will hold by the time of the next snapshot.
    pub fn spare_bytes(&self) -> usize {
        let free = self.0.borrow();
        free.buffers.len().max(free.wanted) * BUFFER_BYTES
    }

    pub fn copy<'a>(&self, ranges: impl Iterator<Item = &'a [Byte]>) -> PooledBytes {
        let free = &mut *self.0.borrow_mut();
        let mut buffers = Vec::<Vec<Byte>>::new();
        for mut rest in ranges {
            while !rest.is_empty() {
                match buffers.last_mut().filter(|buffer| buffer.len() < BUFFER_BYTES) {
                    Some(buffer) => {
                        let part;
                        (part, rest) = rest.split_at(rest.len().min(BUFFER_BYTES - buffer.len()));
                        buffer.extend_from_slice(part);
                    }
                    None => buffers.push(free.buffers.pop().unwrap_or_else(|| Vec::with_capacity(BUFFER_BYTES))),
                }
            }
        }
        free.wanted = buffers.len();
        PooledBytes { buffers, pool: self.clone() }
    }
}

impl PooledBytes {
    pub fn bytes(&self) -> usize {
        self.buffers.len() * BUFFER_BYTES
    }

    /// The ranges must be as long as those that were copied.
    pub fn copy_to<'a>(&self, ranges: impl Iterator<Item = &'a mut [Byte]>) {
        let mut offset = 0;
        for mut rest in ranges {
            while !rest.is_empty() {
                let source = &self.buffers[offset / BUFFER_BYTES][offset % BUFFER_BYTES..];
                let part = rest;
                let length = source.len().min(part.len());
                part[..length].copy_from_slice(&source[..length]);
                rest = &mut part[length..];
                offset += length;
            }
        }
    }
}

impl Drop for PooledBytes {
    fn drop(&mut self) {
        let free = &mut *self.pool.0.borrow_mut();
        let room = free.wanted.saturating_sub(free.buffers.len());
        for buffer in &mut self.buffers {
            buffer.clear();
        }
        free.buffers.extend(self.buffers.drain(..).take(room));
    }
}
