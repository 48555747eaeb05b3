//! Why a world refused a body or a step.

/// The solver works in f32, where anything larger has no precision left or overflows when squared.
pub const MAX_MAGNITUDE: f64 = 1e9;

/// A message about a body has no subject, so that the caller can name the body.
#[derive(Debug, thiserror::Error)]
pub enum PhysicsError {
    #[error("the body is not in this world")]
    NoSuchBody,
    #[error("has a place, size or speed past {MAX_MAGNITUDE:e}")]
    OutOfRange,
    #[error("has no area, so it cannot be dynamic; give it a size, or make it static")]
    NoArea,
    #[error("more than {limit} pairs of bodies overlap")]
    Crowded { limit: usize },
}
