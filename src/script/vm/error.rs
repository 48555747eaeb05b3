//! Why a native call failed.

use crate::core::{
    input::names::UnknownName,
    raster::ColorError,
    storage::SaveError,
    util::{decode::DecodeError, limits::ImageTooLarge},
};

#[derive(Debug, thiserror::Error)]
pub enum NativeError {
    /// Collecting garbage may make room.
    #[error("{0}")]
    OutOfMemory(String),
    #[error("{0}")]
    Other(String),
}

pub type NativeResult<T = ()> = Result<T, NativeError>;

impl From<String> for NativeError {
    fn from(message: String) -> NativeError {
        NativeError::Other(message)
    }
}

impl From<&str> for NativeError {
    fn from(message: &str) -> NativeError {
        NativeError::Other(message.into())
    }
}

impl From<DecodeError> for NativeError {
    fn from(error: DecodeError) -> NativeError {
        match error {
            DecodeError::OutOfMemory(message) => NativeError::OutOfMemory(message),
            DecodeError::Invalid(message) => NativeError::Other(message),
        }
    }
}

/// A script sees only an error's message, so these errors become that.
macro_rules! from_errors {
    ($($error:ty),*) => {
        $(impl From<$error> for NativeError {
            fn from(error: $error) -> NativeError {
                NativeError::Other(error.to_string())
            }
        })*
    };
}

from_errors!(mlua::Error, ColorError, ImageTooLarge, SaveError, UnknownName);
#[cfg(feature = "physics")]
from_errors!(crate::core::physics::PhysicsError);
