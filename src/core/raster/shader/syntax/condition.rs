//! The condition of an `#if`, once its macros are expanded.

use super::{
    ast::{Expression, ExpressionKind, Literal},
    expressions::Parser,
    lexer::Token,
};
use crate::core::raster::shader::error::{ShaderResult, fail};

pub fn is_true(line: u32, tokens: &[Token]) -> ShaderResult<bool> {
    let mut parser = Parser::new(tokens);
    let value = parser.expression().ok().filter(|_| parser.is_done()).as_ref().and_then(evaluate);
    value.map_or_else(|| fail(line, "the condition of this #if is not a whole number"), |value| Ok(value != 0))
}

fn evaluate(expression: &Expression) -> Option<i64> {
    match &expression.kind {
        ExpressionKind::Literal(Literal::Int(value)) => Some((*value).into()),
        ExpressionKind::Literal(Literal::Uint(value)) => Some((*value).into()),
        ExpressionKind::Literal(Literal::Bool(value)) => Some((*value).into()),
        // This is a name that no macro has.
        ExpressionKind::Variable(_) => Some(0),
        ExpressionKind::Unary(operator, operand) => {
            let value = evaluate(operand)?;
            Some(match *operator {
                "-" => value.wrapping_neg(),
                "!" => (value == 0).into(),
                "~" => !value,
                _ => value,
            })
        }
        ExpressionKind::Binary(operator, left, right) => apply(operator, evaluate(left)?, evaluate(right)?),
        _ => None,
    }
}

fn apply(operator: &str, a: i64, b: i64) -> Option<i64> {
    Some(match operator {
        "+" => a.wrapping_add(b),
        "-" => a.wrapping_sub(b),
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "<<" => a.wrapping_shl(b as u32),
        ">>" => a.wrapping_shr(b as u32),
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<" => (a < b).into(),
        ">" => (a > b).into(),
        "<=" => (a <= b).into(),
        ">=" => (a >= b).into(),
        "==" => (a == b).into(),
        "!=" => (a != b).into(),
        "&&" => (a != 0 && b != 0).into(),
        "||" => (a != 0 || b != 0).into(),
        _ => return None,
    })
}
