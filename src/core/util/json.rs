//! Measures a JSON text without building it, so that one that would not fit in memory is refused first.

use std::fmt;

use serde_core::de::{DeserializeSeed, Deserializer, Error, MapAccess, SeqAccess, Visitor};

/// What a text holds.
#[derive(Default)]
pub struct Counts {
    pub objects: usize,
    /// In all objects.
    pub fields: usize,
    /// In all arrays.
    pub items: usize,
    /// Those that are values, and not keys.
    pub strings: usize,
    /// The length of each array, in the order that they begin.
    pub array_lengths: Vec<u32>,
}

struct Counter<'a> {
    counts: &'a mut Counts,
    depth: usize,
    max_depth: usize,
}

/// Reads a whole text, with no limit on its depth but the seed's own.
pub fn read<'text, Seed: DeserializeSeed<'text>>(text: &'text [u8], seed: Seed) -> serde_json::Result<Seed::Value> {
    let mut deserializer = serde_json::Deserializer::from_slice(text);
    deserializer.disable_recursion_limit();
    let value = seed.deserialize(&mut deserializer)?;
    deserializer.end()?;
    Ok(value)
}

pub fn count(text: &[u8], max_depth: usize) -> serde_json::Result<Counts> {
    let mut counts = Counts::default();
    read(text, Counter { counts: &mut counts, depth: 0, max_depth })?;
    Ok(counts)
}

impl Counts {
    /// Roughly what the text takes as a `serde_json::Value`, besides its own length. An object is a B-tree.
    pub fn tree_bytes(&self) -> usize {
        const OBJECT_BYTES: usize = 640;
        const FIELD_BYTES: usize = 128;
        const ARRAY_BYTES: usize = 128;
        const ITEM_BYTES: usize = 48;
        let containers =
            self.objects.saturating_mul(OBJECT_BYTES).saturating_add(self.array_lengths.len() * ARRAY_BYTES);
        containers
            .saturating_add(self.fields.saturating_mul(FIELD_BYTES))
            .saturating_add(self.items.saturating_mul(ITEM_BYTES))
    }
}

impl Counter<'_> {
    fn check_depth<E: Error>(&self) -> Result<(), E> {
        if self.depth >= self.max_depth {
            return Err(E::custom(format!("nested past the limit of {} (--max-depth)", self.max_depth)));
        }
        Ok(())
    }

    fn inner(&mut self) -> Counter<'_> {
        Counter { counts: self.counts, depth: self.depth + 1, max_depth: self.max_depth }
    }
}

impl<'text> DeserializeSeed<'text> for Counter<'_> {
    type Value = ();

    fn deserialize<D: Deserializer<'text>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'text> Visitor<'text> for Counter<'_> {
    type Value = ();

    fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str("a value")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        self.counts.strings += 1;
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'text>>(mut self, mut items: A) -> Result<(), A::Error> {
        self.check_depth()?;
        let index = self.counts.array_lengths.len();
        self.counts.array_lengths.push(0);
        while items.next_element_seed(self.inner())?.is_some() {
            self.counts.array_lengths[index] += 1;
            self.counts.items += 1;
        }
        Ok(())
    }

    fn visit_map<A: MapAccess<'text>>(mut self, mut fields: A) -> Result<(), A::Error> {
        self.check_depth()?;
        self.counts.objects += 1;
        while fields.next_key::<serde_core::de::IgnoredAny>()?.is_some() {
            fields.next_value_seed(self.inner())?;
            self.counts.fields += 1;
        }
        Ok(())
    }
}
