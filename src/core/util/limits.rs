//! The sizes past which a script's request is refused. Each is a command-line flag.

const MEBIBYTE: usize = 1 << 20;

/// `cli/limits.rs` says what each one is.
#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Limits {
    pub max_seconds: f64,
    pub max_memory: usize,
    pub max_image_size: usize,
    pub max_points: usize,
    pub max_particles: usize,
    pub max_file_size: usize,
    pub max_depth: usize,
}

pub const DEFAULTS: Limits = Limits {
    max_seconds: 5.0,
    max_memory: 1024,
    max_image_size: 16_384,
    max_points: 20_000,
    max_particles: 4_000_000,
    max_file_size: 256,
    max_depth: 200,
};

#[derive(Debug, thiserror::Error)]
#[error("{width} by {height} is past the limit of {limit} pixels a side (--max-image-size)")]
pub struct ImageTooLarge {
    width: usize,
    height: usize,
    limit: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        DEFAULTS
    }
}

impl Limits {
    pub fn memory_bytes(&self) -> usize {
        self.max_memory.saturating_mul(MEBIBYTE)
    }

    pub fn file_bytes(&self) -> usize {
        self.max_file_size * MEBIBYTE
    }

    pub fn check_image(&self, width: usize, height: usize) -> Result<(), ImageTooLarge> {
        if width.max(height) > self.max_image_size {
            return Err(ImageTooLarge { width, height, limit: self.max_image_size });
        }
        Ok(())
    }

    pub fn out_of_memory(&self) -> String {
        format!("not enough memory: the limit is {} MiB (--max-memory)", self.max_memory)
    }
}
