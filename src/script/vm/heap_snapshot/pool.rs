//! The memory that copies are kept in. It is used again and again, and got ready a little at a time, since the system
//! takes longer to supply new memory than it takes to fill it.

use std::{cell::RefCell, mem::MaybeUninit, rc::Rc};

const SHEET_BYTES: usize = 256 << 10;

type Byte = MaybeUninit<u8>;

#[derive(Default)]
struct Spare {
    /// Each is empty, with room for `SHEET_BYTES`.
    sheets: Vec<Vec<Byte>>,
    /// How many the last copy took.
    wanted: usize,
}

#[derive(Clone, Default)]
pub struct Stock(Rc<RefCell<Spare>>);

/// Stretches of bytes, one after another.
pub struct Sheets {
    sheets: Vec<Vec<Byte>>,
    stock: Stock,
}

impl Stock {
    /// Takes one step toward having room for the next copy.
    pub fn prepare(&self) {
        let spare = &mut *self.0.borrow_mut();
        if spare.sheets.len() < spare.wanted {
            let mut sheet = vec![Byte::new(1); SHEET_BYTES];
            std::hint::black_box(&mut sheet).clear();
            spare.sheets.push(sheet);
        }
    }

    /// What it holds, or will hold by the time of the next copy.
    pub fn spare_bytes(&self) -> usize {
        let spare = self.0.borrow();
        spare.sheets.len().max(spare.wanted) * SHEET_BYTES
    }

    pub fn copy<'a>(&self, stretches: impl Iterator<Item = &'a [Byte]>) -> Sheets {
        let spare = &mut *self.0.borrow_mut();
        let mut sheets = Vec::<Vec<Byte>>::new();
        for mut rest in stretches {
            while !rest.is_empty() {
                match sheets.last_mut().filter(|sheet| sheet.len() < SHEET_BYTES) {
                    Some(sheet) => {
                        let part;
                        (part, rest) = rest.split_at(rest.len().min(SHEET_BYTES - sheet.len()));
                        sheet.extend_from_slice(part);
                    }
                    None => sheets.push(spare.sheets.pop().unwrap_or_else(|| Vec::with_capacity(SHEET_BYTES))),
                }
            }
        }
        spare.wanted = sheets.len();
        Sheets { sheets, stock: self.clone() }
    }
}

impl Sheets {
    pub fn bytes(&self) -> usize {
        self.sheets.len() * SHEET_BYTES
    }

    /// The stretches must be as long as those that were copied.
    pub fn copy_to<'a>(&self, stretches: impl Iterator<Item = &'a mut [Byte]>) {
        let mut offset = 0;
        for mut rest in stretches {
            while !rest.is_empty() {
                let source = &self.sheets[offset / SHEET_BYTES][offset % SHEET_BYTES..];
                let part = rest;
                let length = source.len().min(part.len());
                part[..length].copy_from_slice(&source[..length]);
                rest = &mut part[length..];
                offset += length;
            }
        }
    }
}

impl Drop for Sheets {
    fn drop(&mut self) {
        let spare = &mut *self.stock.0.borrow_mut();
        let room = spare.wanted.saturating_sub(spare.sheets.len());
        for sheet in &mut self.sheets {
            sheet.clear();
        }
        spare.sheets.extend(self.sheets.drain(..).take(room));
    }
}
