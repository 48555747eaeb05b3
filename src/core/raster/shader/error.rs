//! Why a shader does not compile.

/// What is wrong, and the line of the shader's text where it is.
#[derive(Debug, thiserror::Error)]
#[error("{line}: {message}")]
pub struct ShaderError {
    pub line: u32,
    pub message: String,
}

pub type ShaderResult<T = ()> = Result<T, ShaderError>;

pub fn fail<T>(line: u32, message: impl Into<String>) -> ShaderResult<T> {
    Err(ShaderError { line, message: message.into() })
}
