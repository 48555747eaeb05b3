//! Reads the little-endian fields of a binary file, and fails with a message where it is cut short.

const CUT_SHORT: &str = "it is cut short";

#[derive(Clone, Copy)]
pub struct ByteReader<'a>(pub &'a [u8]);

impl<'a> ByteReader<'a> {
    pub fn take(&mut self, count: usize) -> Result<&'a [u8], &'static str> {
        self.0.split_off(..count).ok_or(CUT_SHORT)
    }

    pub fn array<const COUNT: usize>(&mut self) -> Result<[u8; COUNT], &'static str> {
        self.take(COUNT)?.try_into().map_err(|_| CUT_SHORT)
    }

    pub fn u8(&mut self) -> Result<u8, &'static str> {
        self.array().map(u8::from_le_bytes)
    }

    pub fn u16(&mut self) -> Result<u16, &'static str> {
        self.array().map(u16::from_le_bytes)
    }

    pub fn i16(&mut self) -> Result<i16, &'static str> {
        self.array().map(i16::from_le_bytes)
    }

    pub fn u32(&mut self) -> Result<u32, &'static str> {
        self.array().map(u32::from_le_bytes)
    }

    pub fn i32(&mut self) -> Result<i32, &'static str> {
        self.array().map(i32::from_le_bytes)
    }
}
