//! Reads Lua source text without running it. Everything here works on the tokens of `lexer`, and accepts broken code.

pub mod edit;
pub mod lexer;
mod outline;
mod parser;
#[cfg(not(target_family = "wasm"))]
pub mod references;
pub mod scopes;
pub mod source;
