//! From the text of a shader to its syntax tree: the lexer, the preprocessor, and a recursive descent parser.

pub mod ast;
mod condition;
mod expressions;
mod lexer;
mod preprocessor;
mod statements;

use super::error::{ShaderResult, fail};
use lexer::Token;

/// In bytes.
const MAX_TEXT_LENGTH: usize = 256 << 10;

pub fn parse(text: &str) -> ShaderResult<ast::Unit> {
    if text.len() > MAX_TEXT_LENGTH {
        return fail(1, format!("the shader is longer than {} KB", MAX_TEXT_LENGTH >> 10));
    }
    let tokens = lexer::tokenize(text)?;
    refuse_vertex_shader(&tokens)?;
    statements::parse_unit(&preprocessor::preprocess(&tokens)?)
}

/// LÖVE's `position` is often behind `#ifdef VERTEX`. Leaving it out is right only if it is the usual
/// `{ return matrix * vertex; }`.
fn refuse_vertex_shader(tokens: &[Token]) -> ShaderResult {
    let is_position = |window: &[Token]| window.iter().map(|it| &*it.text).eq(["vec4", "position", "(", "mat4"]);
    let Some(start) = tokens.windows(4).position(is_position) else { return Ok(()) };
    let body: Vec<&str> = tokens[start..].iter().map(|it| &*it.text).skip_while(|text| *text != "{").take(7).collect();
    if matches!(body[..], ["{", "return", _, "*", _, ";", "}"]) {
        return Ok(());
    }
    fail(tokens[start].line, "a vertex shader (the function position) is not supported")
}
