//! The sizes past which a script's request is refused. Each is a command-line flag.

const MEBIBYTE: usize = 1 << 20;

#[derive(clap::Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Limits")]
pub struct Limits {
    /// Real seconds that a frame, a load or a test may take
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULTS.max_seconds, value_parser = seconds)]
    pub max_seconds: f64,
    /// Memory for Lua, images, sounds, worlds and particles together
    #[arg(long, value_name = "MIB", default_value_t = DEFAULTS.max_memory, value_parser = within::<16, 1_000_000>)]
    pub max_memory: usize,
    /// Width or height of the screen, an image or a canvas
    #[arg(long, value_name = "PIXELS", default_value_t = DEFAULTS.max_image_size, value_parser = within::<1, 32_768>)]
    pub max_image_size: usize,
    /// Points in a polygon
    #[arg(long, value_name = "N", default_value_t = DEFAULTS.max_points, value_parser = within::<1, 100_000_000>)]
    pub max_points: usize,
    /// Live particles in an emitter
    #[arg(long, value_name = "N", default_value_t = DEFAULTS.max_particles, value_parser = within::<1, 1_000_000_000>)]
    pub max_particles: usize,
    /// Size of a file that a game reads, or of a save
    #[arg(long, value_name = "MIB", default_value_t = DEFAULTS.max_file_size, value_parser = within::<1, 2_000>)]
    pub max_file_size: usize,
    /// Tables within tables, in a target or a save
    #[arg(long, value_name = "N", default_value_t = DEFAULTS.max_depth, value_parser = within::<1, 2_000>)]
    pub max_depth: usize,
}

const DEFAULTS: Limits = Limits {
    max_seconds: 5.0,
    max_memory: 1024,
    max_image_size: 16_384,
    max_points: 20_000,
    max_particles: 4_000_000,
    max_file_size: 256,
    max_depth: 200,
};

impl Default for Limits {
    fn default() -> Limits {
        DEFAULTS
    }
}

pub fn within<const LOW: usize, const HIGH: usize>(text: &str) -> Result<usize, String> {
    let number = text.parse().ok().filter(|number| (LOW..=HIGH).contains(number));
    number.ok_or_else(|| format!("expected a whole number from {LOW} to {HIGH}"))
}

fn seconds(text: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|seconds| (0.01..=1e6).contains(seconds));
    number.ok_or_else(|| "expected seconds, from 0.01 to 1000000".into())
}

impl Limits {
    pub fn memory_bytes(&self) -> usize {
        self.max_memory.saturating_mul(MEBIBYTE)
    }

    pub fn file_bytes(&self) -> usize {
        self.max_file_size * MEBIBYTE
    }

    pub fn check_image(&self, width: usize, height: usize) -> Result<(), String> {
        if width.max(height) > self.max_image_size {
            let limit = self.max_image_size;
            return Err(format!("{width} by {height} is past the limit of {limit} pixels a side (--max-image-size)"));
        }
        Ok(())
    }

    pub fn out_of_memory(&self) -> String {
        format!("not enough memory: the limit is {} MiB (--max-memory)", self.max_memory)
    }
}
