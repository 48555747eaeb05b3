//! Compiles expressions, in the order in which GLSL evaluates them.

use super::{Compiler, Operand};
use crate::core::raster::shader::{
    builder::{TRUE, Value},
    error::ShaderResult,
    operations::Word,
    syntax::ast::{Expression, ExpressionKind, Literal},
    types::Scalar,
};

impl Compiler<'_> {
    pub(super) fn expression(&mut self, expression: &Expression) -> ShaderResult<Operand> {
        self.at_line(expression.line, |compiler| compiler.evaluate(expression))
    }

    fn evaluate(&mut self, expression: &Expression) -> ShaderResult<Operand> {
        match &expression.kind {
            ExpressionKind::Literal(literal) => Ok(self.literal(*literal)),
            ExpressionKind::Variable(_) | ExpressionKind::Field(..) | ExpressionKind::Index(..) => {
                let place = self.place(expression)?;
                self.load(&place)
            }
            ExpressionKind::Length(base) => {
                let ty = self.place(base)?.ty;
                let (_, length) = ty.elements().ok_or_else(|| self.error(format!("{ty} has no length()")))?;
                Ok(self.literal(Literal::Int(length as i32)))
            }
            ExpressionKind::Call(callee, arguments) => self.call(callee, arguments),
            ExpressionKind::Unary(operator, operand) => {
                let operand = self.expression(operand)?;
                self.unary(operator, operand)
            }
            ExpressionKind::Binary(operator @ ("&&" | "||"), left, right) => {
                self.logical(*operator == "&&", left, right)
            }
            ExpressionKind::Binary(operator, left, right) => {
                let left = self.expression(left)?;
                let right = self.expression(right)?;
                self.binary(operator, left, right)
            }
            ExpressionKind::Assign { target, operator, value, yields_old_value } => {
                let place = self.place(target)?;
                let value = self.expression(value)?;
                let Some(operator) = operator else { return self.store(&place, value) };
                let old = self.load(&place)?;
                let new = self.binary(operator, old.clone(), value)?;
                let new = self.store(&place, new)?;
                Ok(if *yields_old_value { old } else { new })
            }
            ExpressionKind::Conditional { condition, accept, reject } => self.conditional(condition, accept, reject),
            ExpressionKind::Sequence(first, rest) => {
                self.expression(first)?;
                self.expression(rest)
            }
        }
    }

    fn literal(&mut self, literal: Literal) -> Operand {
        let (scalar, word) = match literal {
            Literal::Bool(value) => (Scalar::Bool, value.to_word()),
            Literal::Int(value) => (Scalar::Int, value.to_word()),
            Literal::Uint(value) => (Scalar::Uint, value),
            Literal::Float(value) => (Scalar::Float, value.to_word()),
        };
        Operand::scalar(scalar, self.builder.constant(word))
    }

    /// The right side runs only for the pixels that the left leaves undecided.
    fn logical(&mut self, is_and: bool, left: &Expression, right: &Expression) -> ShaderResult<Operand> {
        let left = self.condition(left)?;
        let [if_true, if_false] = self.split_mask(left);
        let compile = |compiler: &mut Self| Ok(Operand::scalar(Scalar::Bool, compiler.condition(right)?));
        let right = self.branch(if is_and { if_true } else { if_false }, compile)?.0.values[0];
        let result = if is_and { self.builder.and(left, right) } else { self.builder.select(left, TRUE, right) };
        Ok(Operand::scalar(Scalar::Bool, result))
    }

    fn conditional(
        &mut self,
        condition: &Expression,
        accept: &Expression,
        reject: &Expression,
    ) -> ShaderResult<Operand> {
        let condition = self.condition(condition)?;
        let [if_true, if_false] = self.split_mask(condition);
        let accept = self.branch(if_true, |compiler| compiler.expression(accept))?.0;
        let reject = self.branch(if_false, |compiler| compiler.expression(reject))?.0;
        let ty = if accept.ty.converts_to(&reject.ty) { reject.ty.clone() } else { accept.ty.clone() };
        let accept = self.convert(accept, &ty)?.values;
        let reject = self.convert(reject, &ty)?.values;
        let choose = |(a, b): (Value, Value)| self.builder.select(condition, a, b);
        Ok(Operand { ty, values: accept.into_iter().zip(reject).map(choose).collect() })
    }
}
