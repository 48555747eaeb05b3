//! The pieces that the binary formats are made of. Reading gives `None` where the bytes run out or make no sense.

pub fn put_count(out: &mut Vec<u8>, mut count: u64) {
    while count >= 0x80 {
        out.push(count as u8 | 0x80);
        count >>= 7;
    }
    out.push(count as u8);
}

pub fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_count(out, bytes.len() as u64);
    out.extend(bytes);
}

pub fn put_compressed(out: &mut Vec<u8>, bytes: Option<&[u8]>) {
    put_count(out, bytes.map_or(0, |bytes| bytes.len() as u64 + 1));
    if let Some(bytes) = bytes {
        put_bytes(out, &lz4_flex::compress(bytes));
    }
}

/// Small whole numbers take a byte or two; others take nine.
pub fn put_number(out: &mut Vec<u8>, number: f64) {
    let whole = i64::from(number as i32);
    if whole as f64 == number {
        return put_count(out, ((whole << 1) ^ (whole >> 63)) as u64 + 1);
    }
    out.push(0);
    out.extend(number.to_le_bytes());
}

#[derive(Clone, Copy)]
pub struct Reader<'a>(pub &'a [u8]);

impl<'a> Reader<'a> {
    pub fn array<const N: usize>(&mut self) -> Option<[u8; N]> {
        self.0.split_off(..N)?.try_into().ok()
    }

    pub fn byte(&mut self) -> Option<u8> {
        self.0.split_off_first().copied()
    }

    pub fn count(&mut self) -> Option<u64> {
        let mut count = 0;
        for shift in (0..63).step_by(7) {
            let byte = self.byte()?;
            count |= u64::from(byte & 0x7f) << shift;
            if byte < 0x80 {
                return Some(count);
            }
        }
        None
    }

    pub fn bytes(&mut self) -> Option<&'a [u8]> {
        let length = self.count()?.try_into().ok()?;
        self.0.split_off(..length)
    }

    pub fn text(&mut self) -> Option<String> {
        String::from_utf8(self.bytes()?.to_vec()).ok()
    }

    pub fn compressed(&mut self) -> Option<Option<Vec<u8>>> {
        let Some(length) = self.count()?.checked_sub(1) else { return Some(None) };
        // LZ4 cannot shrink by more than 255 to 1, so a larger claim is damage, and is never allocated.
        let packed = self.bytes().filter(|packed| length <= packed.len() as u64 * 255)?;
        lz4_flex::decompress(packed, length as usize).ok().filter(|bytes| bytes.len() as u64 == length).map(Some)
    }

    pub fn number(&mut self) -> Option<f64> {
        match self.count()?.checked_sub(1) {
            Some(folded) => Some(((folded >> 1) as i64 ^ -((folded & 1) as i64)) as f64),
            None => self.array().map(f64::from_le_bytes).filter(|number| number.is_finite()),
        }
    }
}
