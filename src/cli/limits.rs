//! The flags that move the limits.

use crate::core::util::limits::{DEFAULTS, Limits};

#[derive(clap::Args, Clone, Copy, Debug)]
#[command(next_help_heading = "Limits")]
pub struct LimitFlags {
    /// Real seconds that a frame, a load or a test may take
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULTS.max_seconds, value_parser = seconds)]
    max_seconds: f64,
    /// Memory for Lua, images, sounds, worlds and particles together
    #[arg(long, value_name = "MIB", default_value_t = DEFAULTS.max_memory, value_parser = within::<16, 1_000_000>)]
    max_memory: usize,
    /// Width or height of the screen, an image or a canvas
    #[arg(long, value_name = "PIXELS", default_value_t = DEFAULTS.max_image_size, value_parser = within::<1, 32_768>)]
    max_image_size: usize,
    /// Points in a polygon
    #[arg(long, value_name = "N", default_value_t = DEFAULTS.max_points, value_parser = within::<1, 100_000_000>)]
    max_points: usize,
    /// Live particles in an emitter
    #[arg(long, value_name = "N", default_value_t = DEFAULTS.max_particles, value_parser = within::<1, 1_000_000_000>)]
    max_particles: usize,
    /// Size of a file that a game reads, or of saved data
    #[arg(long, value_name = "MIB", default_value_t = DEFAULTS.max_file_size, value_parser = within::<1, 2_000>)]
    max_file_size: usize,
    /// Tables within tables, in a target or saved data
    #[arg(long, value_name = "N", default_value_t = DEFAULTS.max_depth, value_parser = within::<1, 2_000>)]
    max_depth: usize,
}

impl LimitFlags {
    pub fn limits(self) -> Limits {
        let LimitFlags { max_seconds, max_memory, max_image_size, max_points, max_particles, max_file_size, max_depth } =
            self;
        Limits { max_seconds, max_memory, max_image_size, max_points, max_particles, max_file_size, max_depth }
    }
}

/// Makes a packed game's limits the defaults of its flags.
pub fn with_defaults(mut command: clap::Command, limits: Limits) -> clap::Command {
    let defaults = [
        ("max_seconds", limits.max_seconds.to_string()),
        ("max_memory", limits.max_memory.to_string()),
        ("max_image_size", limits.max_image_size.to_string()),
        ("max_points", limits.max_points.to_string()),
        ("max_particles", limits.max_particles.to_string()),
        ("max_file_size", limits.max_file_size.to_string()),
        ("max_depth", limits.max_depth.to_string()),
    ];
    for (flag, value) in defaults {
        command = command.mut_arg(flag, |argument| argument.default_value(value));
    }
    command
}

pub fn within<const LOW: usize, const HIGH: usize>(text: &str) -> Result<usize, String> {
    let number = text.parse().ok().filter(|number| (LOW..=HIGH).contains(number));
    number.ok_or_else(|| format!("expected a whole number from {LOW} to {HIGH}"))
}

fn seconds(text: &str) -> Result<f64, String> {
    let number = text.parse().ok().filter(|seconds| (0.01..=1e6).contains(seconds));
    number.ok_or_else(|| "expected seconds, from 0.01 to 1000000".into())
}
