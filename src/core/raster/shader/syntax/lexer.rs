//! Splits GLSL into tokens, and drops its comments.

use super::ast::Name;
use crate::core::raster::shader::error::{ShaderResult, fail};

#[derive(Clone, Copy, PartialEq)]
pub enum TokenKind {
    Word,
    Number,
    Symbol,
}

#[derive(Clone)]
pub struct Token {
    pub kind: TokenKind,
    pub text: Name,
    pub line: u32,
    pub starts_line: bool,
    pub follows_space: bool,
    /// False for a macro's name within its own expansion.
    pub may_expand: bool,
}

/// The longer ones come first.
const SYMBOLS: [&str; 22] = [
    "<<=", ">>=", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "^^", "+=", "-=", "*=", "/=", "%=", "&=",
    "|=", "^=", "##",
];

fn is_word_character(character: char) -> bool {
    character.is_ascii_alphanumeric() || character == '_'
}

fn number_length(text: &str) -> usize {
    let is_hexadecimal = text.starts_with("0x") || text.starts_with("0X");
    let mut previous = ' ';
    let ends_number = |character: char| {
        let is_exponent_sign = matches!((previous, character), ('e' | 'E', '+' | '-')) && !is_hexadecimal;
        previous = character;
        !(is_word_character(character) || character == '.' || is_exponent_sign)
    };
    text.find(ends_number).unwrap_or(text.len())
}

/// The kind and the length of the token that a text starts with.
fn first_token(text: &str, first: char) -> (TokenKind, usize) {
    if text.strip_prefix('.').unwrap_or(text).starts_with(|next: char| next.is_ascii_digit()) {
        return (TokenKind::Number, number_length(text));
    }
    if is_word_character(first) {
        return (TokenKind::Word, text.find(|next| !is_word_character(next)).unwrap_or(text.len()));
    }
    let symbol = SYMBOLS.iter().find(|symbol| text.starts_with(**symbol));
    (TokenKind::Symbol, symbol.map_or(first.len_utf8(), |symbol| symbol.len()))
}

pub fn tokenize(text: &str) -> ShaderResult<Vec<Token>> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut rest = text.as_str();
    let mut tokens = Vec::new();
    let mut line = 1;
    let mut starts_line = true;
    let mut follows_space = false;
    while let Some(first) = rest.chars().next() {
        let blank_length = if rest.starts_with("//") {
            rest.find('\n').unwrap_or(rest.len())
        } else if let Some(comment) = rest.strip_prefix("/*") {
            let Some(length) = comment.find("*/") else { return fail(line, "this comment has no end") };
            length + 4
        } else if rest.starts_with("\\\n") {
            2
        } else if first.is_whitespace() {
            starts_line |= first == '\n';
            first.len_utf8()
        } else {
            0
        };
        if blank_length > 0 {
            line += rest[..blank_length].matches('\n').count() as u32;
            rest = &rest[blank_length..];
            follows_space = true;
            continue;
        }
        let (kind, length) = first_token(rest, first);
        tokens.push(Token { kind, text: rest[..length].into(), line, starts_line, follows_space, may_expand: true });
        rest = &rest[length..];
        starts_line = false;
        follows_space = false;
    }
    Ok(tokens)
}
