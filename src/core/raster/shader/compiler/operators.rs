//! GLSL's operators and conversions, as scalar operations.

use super::{Compiler, Operand};
use crate::core::raster::shader::{
    builder::{TRUE, Value, ZERO},
    error::ShaderResult,
    operations::Operation,
    types::{Scalar, Type},
};

/// For an operator that works on each component.
fn operation_for(operator: &str, scalar: Scalar) -> Option<Operation> {
    use Scalar::{Bool, Float, Int, Uint};
    Some(match (operator, scalar) {
        ("+", Float) => Operation::Add,
        ("-", Float) => Operation::Subtract,
        ("*", Float) => Operation::Multiply,
        ("/", Float) => Operation::Divide,
        ("+", Int | Uint) => Operation::AddInt,
        ("-", Int | Uint) => Operation::SubtractInt,
        ("*", Int | Uint) => Operation::MultiplyInt,
        ("/", Int) => Operation::DivideInt,
        ("/", Uint) => Operation::DivideUint,
        ("%", Int) => Operation::RemainderInt,
        ("%", Uint) => Operation::RemainderUint,
        ("&", Int | Uint) => Operation::And,
        ("|", Int | Uint) => Operation::Or,
        ("^", Int | Uint) | ("^^", Bool) => Operation::Xor,
        ("<<", Int | Uint) => Operation::ShiftLeft,
        (">>", Int) => Operation::ShiftRightInt,
        (">>", Uint) => Operation::ShiftRightUint,
        _ => return None,
    })
}

impl Compiler<'_> {
    pub(super) fn cast_scalar(&mut self, value: Value, from: Scalar, to: Scalar) -> Value {
        let builder = &mut self.builder;
        match (from, to) {
            (Scalar::Bool, Scalar::Int | Scalar::Uint | Scalar::Float) => {
                let one = builder.constant(if to == Scalar::Float { 1_f32.to_bits() } else { 1 });
                builder.and(value, one)
            }
            (Scalar::Int | Scalar::Uint | Scalar::Float, Scalar::Bool) => {
                let is_zero = self.equal(from, value, ZERO);
                self.builder.not(is_zero)
            }
            (Scalar::Int, Scalar::Float) => builder.apply(Operation::IntToFloat, &[value]),
            (Scalar::Uint, Scalar::Float) => builder.apply(Operation::UintToFloat, &[value]),
            (Scalar::Float, Scalar::Int) => builder.apply(Operation::FloatToInt, &[value]),
            (Scalar::Float, Scalar::Uint) => builder.apply(Operation::FloatToUint, &[value]),
            _ => value,
        }
    }

    /// Changes a vector's kind of scalar. Any other type stays as it is.
    fn cast(&mut self, operand: Operand, to: Scalar) -> Operand {
        let Type::Vector(from, size) = operand.ty else { return operand };
        let values = operand.values.into_iter().map(|value| self.cast_scalar(value, from, to)).collect();
        Operand { ty: Type::Vector(to, size), values }
    }

    /// The implicit conversion, as in an assignment.
    pub(super) fn convert(&mut self, operand: Operand, ty: &Type) -> ShaderResult<Operand> {
        if !operand.ty.converts_to(ty) {
            return self.fail(format!("expected {ty}, not {}", operand.ty));
        }
        Ok(match ty.scalar() {
            Some(scalar) => self.cast(operand, scalar),
            None => operand,
        })
    }

    pub(super) fn unary(&mut self, operator: &str, operand: Operand) -> ShaderResult<Operand> {
        let mut values = Vec::new();
        for &value in &operand.values {
            values.push(match (operator, operand.ty.scalar()) {
                ("+", Some(Scalar::Int | Scalar::Uint | Scalar::Float)) => value,
                ("-", Some(Scalar::Float)) => self.builder.apply(Operation::Negate, &[value]),
                ("-", Some(Scalar::Int | Scalar::Uint)) => self.builder.apply(Operation::SubtractInt, &[ZERO, value]),
                ("~", Some(Scalar::Int | Scalar::Uint)) | ("!", Some(Scalar::Bool)) => self.builder.not(value),
                _ => return self.fail(format!("\"{operator}\" does not take {}", operand.ty)),
            });
        }
        Ok(Operand { values, ..operand })
    }

    pub(super) fn binary(&mut self, operator: &str, mut left: Operand, mut right: Operand) -> ShaderResult<Operand> {
        let types = [left.ty.clone(), right.ty.clone()];
        if let (Some(a), Some(b)) = (left.ty.scalar(), right.ty.scalar()) {
            let is_shift = matches!(operator, "<<" | ">>") && b.is_integer();
            let common = if a < b && !is_shift { b } else { a };
            if a != Scalar::Bool && b != Scalar::Bool {
                left = self.cast(left, common);
                right = self.cast(right, common);
            }
        }
        let is_product = matches!(left.ty, Type::Matrix { .. }) || matches!(right.ty, Type::Matrix { .. });
        let result = match operator {
            "==" | "!=" => self.equality(operator, &left, &right),
            "<" | ">" | "<=" | ">=" => self.comparison(operator, &left, &right),
            "*" if is_product && left.values.len() > 1 && right.values.len() > 1 => self.product(&left, &right),
            _ => self.each_component(operator, &left, &right),
        };
        result.ok_or_else(|| self.error(format!("\"{operator}\" does not take {} and {}", types[0], types[1])))
    }

    fn each_component(&mut self, operator: &str, left: &Operand, right: &Operand) -> Option<Operand> {
        let scalar = left.ty.scalar().filter(|scalar| right.ty.scalar() == Some(*scalar))?;
        let operation = operation_for(operator, scalar)?;
        let ty = if left.values.len() == 1 { &right.ty } else { &left.ty };
        if right.values.len() > 1 && right.ty != *ty {
            return None;
        }
        let apply = |index| self.builder.apply(operation, &[left.component(index), right.component(index)]);
        Some(Operand { ty: ty.clone(), values: (0..ty.size()).map(apply).collect() })
    }

    fn equal(&mut self, scalar: Scalar, a: Value, b: Value) -> Value {
        self.builder.apply(if scalar == Scalar::Float { Operation::Equal } else { Operation::EqualInt }, &[a, b])
    }

    fn equality(&mut self, operator: &str, left: &Operand, right: &Operand) -> Option<Operand> {
        if left.ty != right.ty {
            return None;
        }
        let mut pairs = left.values.iter().zip(&right.values);
        let mut result = TRUE;
        for leaf in left.ty.leaves() {
            let scalar = leaf.scalar()?;
            for (&a, &b) in pairs.by_ref().take(leaf.size()) {
                let is_equal = self.equal(scalar, a, b);
                result = self.builder.and(result, is_equal);
            }
        }
        Some(Operand::scalar(Scalar::Bool, if operator == "==" { result } else { self.builder.not(result) }))
    }

    fn comparison(&mut self, operator: &str, left: &Operand, right: &Operand) -> Option<Operand> {
        let Type::Vector(scalar, 1) = left.ty else { return None };
        if left.ty != right.ty || scalar == Scalar::Bool {
            return None;
        }
        let [low, high] = if operator.starts_with('<') { [left, right] } else { [right, left] }.map(|it| it.values[0]);
        let less = match scalar {
            Scalar::Float => Operation::Less,
            Scalar::Int => Operation::LessInt,
            _ => Operation::LessUint,
        };
        let result = if !operator.ends_with('=') {
            self.builder.apply(less, &[low, high])
        } else if scalar == Scalar::Float {
            self.builder.apply(Operation::LessOrEqual, &[low, high])
        } else {
            let is_greater = self.builder.apply(less, &[high, low]);
            self.builder.not(is_greater)
        };
        Some(Operand::scalar(Scalar::Bool, result))
    }

    /// The product of linear algebra. A vector is a row on the left, and a column on the right.
    fn product(&mut self, left: &Operand, right: &Operand) -> Option<Operand> {
        let (inner, rows) = match left.ty {
            Type::Matrix { columns, rows } => (columns, rows),
            Type::Vector(Scalar::Float, size) => (size, 1),
            _ => return None,
        };
        let columns = match right.ty {
            Type::Matrix { columns, rows } if rows == inner => columns,
            Type::Vector(Scalar::Float, size) if size == inner => 1,
            _ => return None,
        };
        let mut values = Vec::new();
        for column in right.values.chunks(inner) {
            for row in 0..rows {
                let mut sum = self.builder.apply(Operation::Multiply, &[left.values[row], column[0]]);
                for (index, &factor) in column.iter().enumerate().skip(1) {
                    let term = self.builder.apply(Operation::Multiply, &[left.values[index * rows + row], factor]);
                    sum = self.builder.apply(Operation::Add, &[sum, term]);
                }
                values.push(sum);
            }
        }
        let is_vector = rows == 1 || columns == 1;
        let ty = if is_vector { Type::Vector(Scalar::Float, values.len()) } else { Type::Matrix { columns, rows } };
        Some(Operand { ty, values })
    }
}
