//! A shader's uniforms, as one list of scalars, and the values that one draw gives them.

use serde_json::{Value, json};

use super::{
    operations::Word,
    types::{Scalar, Type},
};
use crate::core::raster::Image;

/// What one scalar of the list is.
#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number(Scalar),
    /// By its index among the shader's images. Its width and its height follow.
    Image(usize),
}

struct Uniform {
    name: String,
    ty: Type,
    first: usize,
    is_built_in: bool,
}

#[derive(Default)]
pub struct Uniforms {
    declared: Vec<Uniform>,
    kinds: Vec<Kind>,
    defaults: Vec<u32>,
    image_count: usize,
}

/// The values of a shader's uniforms.
pub struct Arguments<'a> {
    uniforms: &'a Uniforms,
    pub(super) words: Vec<u32>,
    pub(super) images: Vec<Option<Image>>,
}

fn describe_type(ty: &Type) -> Value {
    let mut description = match ty {
        Type::Vector(scalar, _) => json!({ "kind": "vector", "scalar": scalar.name() }),
        Type::Matrix { columns, rows } => json!({ "kind": "matrix", "columns": columns, "rows": rows }),
        Type::Array(element, length) => json!({ "kind": "array", "element": describe_type(element), "length": length }),
        Type::Struct(definition) => {
            let mut fields = serde_json::Map::new();
            let mut first = 0;
            for (name, field) in &definition.fields {
                fields.insert(name.to_string(), json!({ "first": first, "type": describe_type(field) }));
                first += field.size();
            }
            json!({ "kind": "struct", "fields": fields })
        }
        Type::Image | Type::Void => json!({ "kind": "image" }),
    };
    description["size"] = ty.size().into();
    description
}

impl Uniforms {
    /// Returns the index of its first scalar.
    pub(super) fn add(&mut self, name: &str, ty: &Type, defaults: &[u32], is_built_in: bool) -> usize {
        let first = self.kinds.len();
        self.defaults.extend(defaults);
        for leaf in ty.leaves() {
            let Some(scalar) = leaf.scalar() else {
                self.defaults[self.kinds.len() + 1..][..2].fill(1_f32.to_word());
                self.kinds.extend([
                    Kind::Image(self.image_count),
                    Kind::Number(Scalar::Float),
                    Kind::Number(Scalar::Float),
                ]);
                self.image_count += 1;
                continue;
            };
            self.kinds.extend(std::iter::repeat_n(Kind::Number(scalar), leaf.size()));
        }
        self.declared.push(Uniform { name: name.into(), ty: ty.clone(), first, is_built_in });
        first
    }

    pub fn image_index(&self, scalar: usize) -> Option<usize> {
        if let Some(Kind::Image(index)) = self.kinds.get(scalar) { Some(*index) } else { None }
    }

    /// Those that a script may set, by name: each with the index of its first scalar, and its type. Of the built-in
    /// ones, these are Shadertoy's.
    pub fn describe(&self) -> Value {
        let settable = self.declared.iter().filter(|uniform| !uniform.is_built_in || uniform.name.starts_with('i'));
        settable.map(|it| (it.name.clone(), json!({ "first": it.first, "type": describe_type(&it.ty) }))).collect()
    }

    pub fn defaults(&self) -> Arguments<'_> {
        Arguments { uniforms: self, words: self.defaults.clone(), images: vec![None; self.image_count] }
    }
}

impl Arguments<'_> {
    pub fn set_number(&mut self, scalar: usize, number: f64) {
        let Some(Kind::Number(kind)) = self.uniforms.kinds.get(scalar) else { return };
        self.words[scalar] = match kind {
            Scalar::Bool => (number != 0.0).to_word(),
            Scalar::Int | Scalar::Uint => number as i64 as u32,
            Scalar::Float => (number as f32).to_word(),
        };
    }

    pub fn set_image(&mut self, scalar: usize, image: &Image) {
        let Some(index) = self.uniforms.image_index(scalar) else { return };
        self.set_number(scalar + 1, image.size().x);
        self.set_number(scalar + 2, image.size().y);
        self.images[index] = Some(image.clone());
    }

    /// Sets the uniforms of that name, if there are any, as far as they have room.
    pub fn set_named_numbers(&mut self, name: &str, numbers: &[f64]) {
        for uniform in self.uniforms.declared.iter().filter(|uniform| uniform.name == name) {
            for (offset, &number) in numbers.iter().take(uniform.ty.size()).enumerate() {
                self.set_number(uniform.first + offset, number);
            }
        }
    }

    pub fn set_named_image(&mut self, name: &str, image: &Image) {
        for uniform in self.uniforms.declared.iter().filter(|uniform| uniform.name == name) {
            self.set_image(uniform.first, image);
        }
    }
}
