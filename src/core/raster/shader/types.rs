//! GLSL's types. A value of any type is a flat list of scalars, and a matrix goes column by column.

use std::{fmt, rc::Rc};

use super::syntax::ast::Name;

/// In the order of the implicit conversions, which start at `Int`.
#[derive(Clone, Copy, PartialEq, PartialOrd, Debug)]
pub enum Scalar {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    Void,
    /// A scalar is a vector of one.
    Vector(Scalar, usize),
    Matrix {
        columns: usize,
        rows: usize,
    },
    Array(Rc<Type>, usize),
    Struct(Rc<Struct>),
    /// Its scalars are its index among the shader's images, its width and its height.
    Image,
}

#[derive(PartialEq)]
pub struct Struct {
    pub name: Name,
    pub fields: Vec<(Name, Type)>,
    pub size: usize,
}

/// Each scalar's name, and what the names of its vectors start with.
const SCALARS: [(Scalar, &str, &str); 4] = [
    (Scalar::Bool, "bool", "bvec"),
    (Scalar::Int, "int", "ivec"),
    (Scalar::Uint, "uint", "uvec"),
    (Scalar::Float, "float", "vec"),
];

impl Scalar {
    pub fn name(self) -> &'static str {
        SCALARS[self as usize].1
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Scalar::Int | Scalar::Uint)
    }
}

impl Type {
    pub const BOOL: Type = Type::Vector(Scalar::Bool, 1);
    pub const FLOAT: Type = Type::Vector(Scalar::Float, 1);

    /// The built-in type of that name.
    pub fn named(name: &str) -> Option<Type> {
        let side = |digit: &str| ["2", "3", "4"].iter().position(|it| *it == digit).map(|index| index + 2);
        if let Some(sides) = name.strip_prefix("mat") {
            let (columns, rows) = sides.split_once('x').unwrap_or((sides, sides));
            return Some(Type::Matrix { columns: side(columns)?, rows: side(rows)? });
        }
        match name {
            "void" => Some(Type::Void),
            "number" => Some(Type::FLOAT),
            "Image" | "sampler2D" => Some(Type::Image),
            _ => SCALARS.into_iter().find_map(|(scalar, own_name, prefix)| {
                let size = if name == own_name { 1 } else { side(name.strip_prefix(prefix)?)? };
                Some(Type::Vector(scalar, size))
            }),
        }
    }

    /// The number of its scalars.
    pub fn size(&self) -> usize {
        match self {
            Type::Void => 0,
            Type::Vector(_, size) => *size,
            Type::Matrix { columns, rows } => columns * rows,
            Type::Array(element, length) => element.size().saturating_mul(*length),
            Type::Struct(definition) => definition.size,
            Type::Image => 3,
        }
    }

    /// The kind of all its scalars, for a vector or a matrix.
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Type::Vector(scalar, _) => Some(*scalar),
            Type::Matrix { .. } => Some(Scalar::Float),
            _ => None,
        }
    }

    /// What an index into it gives, and how many of those it has.
    pub fn elements(&self) -> Option<(Type, usize)> {
        match self {
            Type::Vector(scalar, size) if *size > 1 => Some((Type::Vector(*scalar, 1), *size)),
            Type::Matrix { columns, rows } => Some((Type::Vector(Scalar::Float, *rows), *columns)),
            Type::Array(element, length) => Some((Type::clone(element), *length)),
            _ => None,
        }
    }

    /// The vectors, matrices and images that it consists of, in order.
    pub fn leaves(&self) -> Vec<&Type> {
        match self {
            Type::Array(element, length) => element.leaves().repeat(*length),
            Type::Struct(definition) => definition.fields.iter().flat_map(|(_, field)| field.leaves()).collect(),
            _ => vec![self],
        }
    }

    pub fn converts_to(&self, other: &Type) -> bool {
        match (self, other) {
            (Type::Vector(from, size), Type::Vector(to, other_size)) if from != to => {
                size == other_size && *from != Scalar::Bool && from < to
            }
            _ => self == other,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Type::Void => write!(out, "void"),
            Type::Vector(scalar, 1) => write!(out, "{}", scalar.name()),
            Type::Vector(scalar, size) => write!(out, "{}{size}", SCALARS[*scalar as usize].2),
            Type::Matrix { columns, rows } if columns == rows => write!(out, "mat{columns}"),
            Type::Matrix { columns, rows } => write!(out, "mat{columns}x{rows}"),
            Type::Array(element, length) => write!(out, "{element}[{length}]"),
            Type::Struct(definition) => write!(out, "{}", definition.name),
            Type::Image => write!(out, "Image"),
        }
    }
}
