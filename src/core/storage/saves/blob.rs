//! The contents of a saved file, in copy-on-write chunks. A checkpoint clones it for free, and a later write copies
//! only the chunks that it touches, so a long log is held once however many checkpoints there are.

use std::rc::Rc;

use crate::core::util::footprint::Footprint;

const CHUNK_BYTES: usize = 64 << 10;

/// Every chunk but the last is full.
#[derive(Clone, Default, PartialEq, Eq, Debug)]
pub struct Blob(Rc<Vec<Rc<Vec<u8>>>>);

impl From<&[u8]> for Blob {
    fn from(bytes: &[u8]) -> Blob {
        Blob(Rc::new(bytes.chunks(CHUNK_BYTES).map(|chunk| Rc::new(chunk.to_vec())).collect()))
    }
}

impl Blob {
    pub fn len(&self) -> usize {
        self.0.last().map_or(0, |last| (self.0.len() - 1) * CHUNK_BYTES + last.len())
    }

    /// A copy of the bytes from an offset on.
    pub fn bytes_from(&self, start: usize) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.len().saturating_sub(start));
        let mut skipped = start % CHUNK_BYTES;
        for chunk in self.0.iter().skip(start / CHUNK_BYTES) {
            bytes.extend_from_slice(chunk.get(skipped..).unwrap_or_default());
            skipped = 0;
        }
        bytes
    }

    pub fn to_vec(&self) -> Vec<u8> {
        self.bytes_from(0)
    }

    /// How many bytes at the start are the same in both.
    pub fn common_prefix(&self, other: &Blob) -> usize {
        let mut length = 0;
        for (own, theirs) in self.0.iter().zip(other.0.iter()) {
            if own != theirs {
                return length + own.iter().zip(theirs.iter()).take_while(|(a, b)| a == b).count();
            }
            length += own.len();
        }
        length
    }

    /// Cuts it short, or pads it with zeros.
    pub fn resize(&mut self, length: usize) {
        let first_changed = self.len().min(length) / CHUNK_BYTES;
        let chunks = Rc::make_mut(&mut self.0);
        chunks.resize_with(length.div_ceil(CHUNK_BYTES), Rc::default);
        for (index, chunk) in chunks.iter_mut().enumerate().skip(first_changed) {
            Rc::make_mut(chunk).resize(CHUNK_BYTES.min(length - index * CHUNK_BYTES), 0);
        }
    }

    /// Overwrites the bytes at an offset, which may lie past the end.
    pub fn write(&mut self, mut offset: usize, mut bytes: &[u8]) {
        if offset + bytes.len() > self.len() {
            self.resize(offset + bytes.len());
        }
        while !bytes.is_empty() {
            let chunk = Rc::make_mut(&mut Rc::make_mut(&mut self.0)[offset / CHUNK_BYTES]);
            let room = &mut chunk[offset % CHUNK_BYTES..];
            let count = room.len().min(bytes.len());
            room[..count].copy_from_slice(&bytes[..count]);
            offset += count;
            bytes = &bytes[count..];
        }
    }

    pub fn add_to(&self, footprint: &mut Footprint) {
        for chunk in self.0.iter() {
            footprint.add_shared(chunk, chunk.capacity());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::math::rng::Generator;

    #[test]
    fn it_behaves_as_a_vector_and_leaves_its_clones_alone() {
        let mut random = Generator::sfc32(1);
        let mut near_a_boundary =
            || (random.int(0.0, 3.0) as usize * CHUNK_BYTES + random.int(0.0, 4.0) as usize).saturating_sub(2);
        let mut blob = Blob::default();
        let mut expected = Vec::new();
        for round in 0..200_u8 {
            let clone = blob.clone();
            let before = expected.clone();
            let offset = near_a_boundary();
            if round % 4 == 0 {
                blob.resize(offset);
                expected.resize(offset, 0);
            } else {
                let end = offset + near_a_boundary();
                blob.write(offset, &vec![round; end - offset]);
                expected.resize(expected.len().max(end), 0);
                expected[offset..end].fill(round);
            }
            assert!(blob == Blob::from(&expected[..]) && clone.to_vec() == before);
            assert!(blob.bytes_from(offset) == expected[offset..]);
            assert_eq!(blob.common_prefix(&clone), expected.iter().zip(&before).take_while(|(a, b)| a == b).count());
        }
    }
}
