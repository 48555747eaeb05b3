//! Why a native call failed.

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

impl From<mlua::Error> for NativeError {
    fn from(error: mlua::Error) -> NativeError {
        NativeError::Other(error.to_string())
    }
}
