//! Compiles the declarations of variables, uniforms and structs.

use std::rc::Rc;

use super::{Compiler, Operand, Scope, Variable};
use crate::core::{
    raster::shader::{
        builder::Value,
        error::ShaderResult,
        syntax::ast::{Declarator, Expression, Name, Storage, StructDefinition, TypeName, Unit},
        types::{Struct, Type},
    },
    util::suggest::did_you_mean,
};

/// The most scalars in one array or struct.
const MAX_TYPE_SIZE: usize = 4096;
/// The most scalars in all the uniforms.
const MAX_UNIFORM_SIZE: usize = 16_384;
const MAX_STRUCTS: usize = 256;

/// What the names of GLSL's and LÖVE's other types start with.
const UNSUPPORTED_TYPES: [&str; 11] = [
    "double",
    "dvec",
    "dmat",
    "sampler",
    "isampler",
    "usampler",
    "image",
    "ArrayImage",
    "CubeImage",
    "VolumeImage",
    "Depth",
];

impl<'a> Compiler<'a> {
    /// Declares all that a text has outside its functions, and those, in the order of their lines.
    pub(super) fn top_level(&mut self, unit: &'a Unit) -> ShaderResult {
        let mut functions = unit.functions.iter().peekable();
        for statement in &unit.statements {
            while let Some(function) = functions.next_if(|function| function.line < statement.line) {
                self.declare_function(function)?;
            }
            self.statement(statement)?;
        }
        functions.try_for_each(|function| self.declare_function(function))?;
        let assigned = unit.assigned.iter().filter_map(|name| self.globals.scope.variables.get(name));
        self.assigned_globals = assigned.filter(|variable| variable.is_writable).cloned().collect();
        Ok(())
    }

    fn innermost_scope(&mut self) -> &mut Scope {
        let globals = if self.frame.is_built_in { &mut self.built_ins } else { &mut self.globals };
        self.frame.scopes.last_mut().unwrap_or(&mut globals.scope)
    }

    pub(super) fn declare(&mut self, name: &Name, variable: Variable) -> ShaderResult {
        if self.innermost_scope().variables.insert(name.clone(), variable).is_some() && !name.is_empty() {
            return self.fail(format!("\"{name}\" is declared twice"));
        }
        Ok(())
    }

    pub(super) fn find_type(&self, name: &str) -> Option<Type> {
        self.visible_scopes().find_map(|scope| scope.structs.get(name).cloned()).or_else(|| Type::named(name))
    }

    pub(super) fn constant_integer(&mut self, expression: &Expression, role: &str) -> ShaderResult<i32> {
        let operand = self.expression(expression)?;
        let is_integer = matches!(operand.ty, Type::Vector(scalar, 1) if scalar.is_integer());
        let word = operand.values.first().and_then(|value| self.builder.as_constant(*value)).filter(|_| is_integer);
        word.map(u32::cast_signed).ok_or_else(|| self.error(format!("{role} must be a constant integer")))
    }

    /// An array that is written with `[]` gets the length that is given.
    pub(super) fn resolve_type(&mut self, type_name: &TypeName, open_length: Option<usize>) -> ShaderResult<Type> {
        let name = &type_name.name;
        let Some(mut ty) = self.find_type(name) else {
            if UNSUPPORTED_TYPES.iter().any(|prefix| name.starts_with(prefix)) {
                return self.fail(format!("the type {name} is not supported"));
            }
            let structs = self.visible_scopes().flat_map(|scope| scope.structs.keys().map(|name| &**name));
            let hint = did_you_mean(name, structs.chain(["float", "int", "bool", "vec2", "vec3", "vec4", "Image"]));
            return self.fail(format!("no type is named \"{name}\"{hint}"));
        };
        for dimension in type_name.dimensions.iter().rev() {
            let length = match dimension {
                Some(length) => self.constant_integer(length, "the length of an array")?.max(0) as usize,
                None => open_length.unwrap_or(0),
            };
            ty = Type::Array(Rc::new(ty), length);
            self.check_size(&ty)?;
        }
        Ok(ty)
    }

    fn check_size(&self, ty: &Type) -> ShaderResult {
        match ty.size() {
            0 => self.fail(format!("{ty} is empty, or has no length")),
            1..=MAX_TYPE_SIZE => Ok(()),
            _ => self.fail(format!("{ty} holds more than {MAX_TYPE_SIZE} numbers")),
        }
    }

    pub(super) fn declare_struct(&mut self, definition: &StructDefinition) -> ShaderResult {
        self.struct_count += 1;
        if self.struct_count > MAX_STRUCTS {
            return self.fail(format!("the shader declares more than {MAX_STRUCTS} structs"));
        }
        let mut fields = Vec::new();
        for field in &definition.fields {
            let ty = self.resolve_type(&field.type_name, None)?;
            self.check_size(&ty)?;
            fields.push((field.name.clone(), ty));
        }
        let size = fields.iter().map(|(_, ty)| ty.size()).sum();
        let ty = Type::Struct(Rc::new(Struct { name: definition.name.clone(), fields, size }));
        self.check_size(&ty)?;
        self.innermost_scope().structs.insert(definition.name.clone(), ty);
        Ok(())
    }

    /// A variable with no initializer starts at zero.
    pub(super) fn declare_variable(&mut self, declarator: &Declarator, storage: Storage) -> ShaderResult {
        let initial = declarator.initializer.as_ref().map(|initializer| self.expression(initializer)).transpose()?;
        let length = initial.as_ref().and_then(|operand| operand.ty.elements()).map(|(_, length)| length);
        let ty = self.resolve_type(&declarator.type_name, length)?;
        self.check_size(&ty)?;
        let mut operand = match initial {
            Some(operand) => self.convert(operand, &ty)?,
            None => Operand::zero(ty),
        };
        if storage == Storage::Uniform {
            operand.values = self.declare_uniform(&declarator.name, &operand)?;
        } else if operand.ty.leaves().contains(&&Type::Image) {
            return self.fail("an Image must be a uniform or a parameter");
        }
        let variable = self.allocate(operand, storage == Storage::Variable)?;
        self.declare(&declarator.name, variable)
    }

    fn declare_uniform(&mut self, name: &Name, default: &Operand) -> ShaderResult<Vec<Value>> {
        if !self.frame.scopes.is_empty() {
            return self.fail("a uniform must be declared outside all functions");
        }
        let words: Option<Vec<u32>> = default.values.iter().map(|value| self.builder.as_constant(*value)).collect();
        let words = words.ok_or_else(|| self.error(format!("the default of the uniform {name} must be a constant")))?;
        let first = self.uniforms.add(name, &default.ty, &words, self.frame.is_built_in);
        if first + words.len() > MAX_UNIFORM_SIZE {
            return self.fail(format!("the uniforms hold more than {MAX_UNIFORM_SIZE} numbers"));
        }
        let value_of = |scalar: usize| match self.uniforms.image_index(scalar) {
            Some(index) => self.builder.constant(index as u32),
            None => self.builder.uniform(scalar),
        };
        Ok((first..first + words.len()).map(value_of).collect())
    }
}
