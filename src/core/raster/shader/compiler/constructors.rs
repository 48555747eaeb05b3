//! Constructors, such as `vec3(uv, 1)`, `mat2(1.0)` and `float[](1.0, 2.0)`.

use super::{Compiler, Operand};
use crate::core::raster::shader::{
    builder::{Value, ZERO},
    error::ShaderResult,
    types::{Scalar, Type},
};

impl Compiler<'_> {
    pub(super) fn construct(&mut self, ty: Type, arguments: Vec<Operand>) -> ShaderResult<Operand> {
        let values = match &ty {
            Type::Array(element, length) => self.join_parts(&ty, &vec![&**element; *length], arguments)?,
            Type::Struct(definition) => {
                let fields: Vec<&Type> = definition.fields.iter().map(|(_, field)| field).collect();
                self.join_parts(&ty, &fields, arguments)?
            }
            Type::Matrix { columns, rows } => self.matrix_values(&ty, [*columns, *rows], &arguments)?,
            Type::Vector(scalar, size) => match self.flatten(&ty, *scalar, &arguments)?[..] {
                [value] => vec![value; *size],
                ref values => self.first_values(&ty, values, &arguments)?,
            },
            Type::Void | Type::Image => return self.fail(format!("{ty} has no constructor")),
        };
        Ok(Operand { ty, values })
    }

    fn join_parts(&mut self, ty: &Type, parts: &[&Type], arguments: Vec<Operand>) -> ShaderResult<Vec<Value>> {
        if arguments.len() != parts.len() {
            return self.fail(format!("{ty} takes {} values, not {}", parts.len(), arguments.len()));
        }
        let mut values = Vec::new();
        for (argument, part) in arguments.into_iter().zip(parts) {
            values.extend(self.convert(argument, part)?.values);
        }
        Ok(values)
    }

    fn flatten(&mut self, ty: &Type, scalar: Scalar, arguments: &[Operand]) -> ShaderResult<Vec<Value>> {
        let mut values = Vec::new();
        for argument in arguments {
            let from =
                argument.ty.scalar().ok_or_else(|| self.error(format!("{ty} cannot be made from {}", argument.ty)))?;
            values.extend(argument.values.iter().map(|&value| self.cast_scalar(value, from, scalar)));
        }
        Ok(values)
    }

    /// Only the last argument may have components to spare.
    fn first_values(&self, ty: &Type, values: &[Value], arguments: &[Operand]) -> ShaderResult<Vec<Value>> {
        let before_last = values.len() - arguments.last().map_or(0, |last| last.values.len());
        if values.len() < ty.size() || before_last >= ty.size() {
            return self.fail(format!("{ty} takes {} numbers, not {}", ty.size(), values.len()));
        }
        Ok(values[..ty.size()].to_vec())
    }

    /// One number fills the diagonal. One matrix is cut to size, or padded from the identity.
    fn matrix_values(
        &mut self,
        ty: &Type,
        [columns, rows]: [usize; 2],
        arguments: &[Operand],
    ) -> ShaderResult<Vec<Value>> {
        let values = self.flatten(ty, Scalar::Float, arguments)?;
        let (diagonal, given_columns, given_rows) = match arguments {
            [Operand { ty: Type::Vector(_, 1), .. }] => (values[0], 0, 0),
            [Operand { ty: Type::Matrix { columns, rows }, .. }] => {
                (self.builder.constant(1_f32.to_bits()), *columns, *rows)
            }
            _ => return self.first_values(ty, &values, arguments),
        };
        let value_at = |index: usize| match (index / rows, index % rows) {
            (column, row) if column < given_columns && row < given_rows => values[column * given_rows + row],
            (column, row) if column == row => diagonal,
            _ => ZERO,
        };
        Ok((0..columns * rows).map(value_at).collect())
    }
}
