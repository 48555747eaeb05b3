//! What the decoders of images, fonts, sounds and maps share: their error, and a way to ask for memory.

use std::fmt::Display;

/// Why a file could not be decoded. The text is a clause such as "it is cut short".
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum DecodeError {
    /// The file may be fine, and collecting garbage may make room for it.
    #[error("{0}")]
    OutOfMemory(String),
    /// The file is damaged, unsupported, or past another limit.
    #[error("{0}")]
    Invalid(String),
}

impl DecodeError {
    /// Rewrites the message, as to say where in the file the error is.
    pub fn map_message(self, rewrite: impl FnOnce(&dyn Display) -> String) -> DecodeError {
        match self {
            DecodeError::OutOfMemory(message) => DecodeError::OutOfMemory(rewrite(&message)),
            DecodeError::Invalid(message) => DecodeError::Invalid(rewrite(&message)),
        }
    }
}

impl From<String> for DecodeError {
    fn from(message: String) -> DecodeError {
        DecodeError::Invalid(message)
    }
}

impl From<&str> for DecodeError {
    fn from(message: &str) -> DecodeError {
        DecodeError::Invalid(message.into())
    }
}

impl From<super::limits::ImageTooLarge> for DecodeError {
    fn from(error: super::limits::ImageTooLarge) -> DecodeError {
        DecodeError::Invalid(error.to_string())
    }
}

/// Lets a decoder ask, before it allocates, whether the limits allow that.
pub trait Budget {
    fn reserve(&self, bytes: usize) -> Result<(), DecodeError>;

    fn reserve_image(&self, width: usize, height: usize) -> Result<(), DecodeError>;
}
