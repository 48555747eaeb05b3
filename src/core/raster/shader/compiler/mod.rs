//! Checks a shader's types and turns it into scalar operations, in one walk over its syntax tree.
//!
//! Every call is inlined, and every vector, matrix, array and struct is split into scalars. So a variable is only a run
//! of *slots* here, each of which knows the `Value` that it holds at this point of the walk.

mod calls;
mod constructors;
mod control;
mod declarations;
mod expressions;
mod operators;
mod places;

use std::collections::{BTreeSet, HashMap};

use super::{
    builder::{Builder, FALSE, TRUE, Value, ZERO},
    error::{ShaderError, ShaderResult, fail},
    program::Interface,
    syntax::{
        self,
        ast::{Function, Name, Unit},
    },
    types::{Scalar, Type},
    uniforms::Uniforms,
};

const BUILT_INS: &str = include_str!("built_ins.glsl");

/// The most operations that a shader may have once its calls are inlined.
const MAX_OPERATIONS: usize = 100_000;
/// Bounds the time that compiling takes. It counts each scalar of each expression that is visited.
const MAX_WORK: usize = 5_000_000;
/// Of statements and expressions, through all the calls that lead there.
const MAX_DEPTH: usize = 400;

/// The result of an expression.
#[derive(Clone)]
struct Operand {
    ty: Type,
    values: Vec<Value>,
}

#[derive(Clone, Copy)]
struct Slot {
    value: Value,
    /// The mask that it was declared under. No other pixel will read it.
    mask: Value,
}

#[derive(Clone)]
struct Variable {
    ty: Type,
    first_slot: usize,
    is_writable: bool,
}

#[derive(Default)]
struct Scope {
    variables: HashMap<Name, Variable>,
    structs: HashMap<Name, Type>,
}

/// A call that is being inlined, or the top level.
#[derive(Default)]
struct Frame {
    scopes: Vec<Scope>,
    /// Built-in code sees only built-in names, and its errors are given the line of the call.
    is_built_in: bool,
    result: Option<Variable>,
    /// The slot with the mask of the pixels that have returned.
    returned: usize,
    /// The same for `continue` in the innermost loop.
    continued: Option<usize>,
    may_break: bool,
}

/// The names that one text declares at its top level.
#[derive(Default)]
struct Globals<'a> {
    scope: Scope,
    functions: HashMap<Name, Vec<calls::Overload<'a>>>,
}

struct Compiler<'a> {
    builder: Builder,
    uniforms: Uniforms,
    built_ins: Globals<'a>,
    globals: Globals<'a>,
    /// The global variables that some code assigns to.
    assigned_globals: Vec<Variable>,
    frame: Frame,
    /// The functions that are being inlined, and all that have been.
    call_stack: Vec<*const Function>,
    called: BTreeSet<*const Function>,
    slots: Vec<Slot>,
    /// Each assignment so far: its slot, and the value that was there.
    undo_log: Vec<(usize, Value)>,
    /// The pixels that the code at this point runs for.
    mask: Value,
    line: u32,
    depth: usize,
    work: usize,
    struct_count: usize,
}

/// The slot with the mask of the pixels that have been discarded.
const DISCARDED: usize = 0;

pub fn compile(text: &str) -> ShaderResult<(Builder, Interface<Value>, Uniforms)> {
    let unit = syntax::parse(text)?;
    let find = |name: &str| unit.functions.iter().find(|function| &*function.name == name);
    let Some(entry) = find("effect").or(find("mainImage")) else {
        return fail(
            1,
            "a shader needs the function vec4 effect(vec4 color, Image tex, vec2 uv, vec2 screen), or mainImage",
        );
    };
    let mut defines = String::new();
    if find("mainImage").is_some() {
        defines += "#define SHADERTOY_UNIFORMS\n";
    }
    if &*entry.name == "mainImage" {
        defines += "#define SHADERTOY_ENTRY\n";
    }
    let built_ins = syntax::parse(&(defines + BUILT_INS))?;
    let mut compiler = Compiler::new();
    let interface = compiler.compile_units(&built_ins, &unit, entry)?;
    Ok((compiler.builder, interface, compiler.uniforms))
}

impl<'a> Compiler<'a> {
    fn new() -> Self {
        Compiler {
            builder: Builder::new(),
            uniforms: Uniforms::default(),
            built_ins: Globals::default(),
            globals: Globals::default(),
            assigned_globals: Vec::new(),
            frame: Frame::default(),
            call_stack: Vec::new(),
            called: BTreeSet::new(),
            slots: vec![Slot { value: FALSE, mask: TRUE }],
            undo_log: Vec::new(),
            mask: TRUE,
            line: 1,
            depth: 0,
            work: 0,
            struct_count: 0,
        }
    }

    fn compile_units(
        &mut self,
        built_ins: &'a Unit,
        unit: &'a Unit,
        entry: &Function,
    ) -> ShaderResult<Interface<Value>> {
        self.frame.is_built_in = true;
        let coordinates = [(); 4].map(|()| self.builder.input());
        let input = Operand { ty: Type::Vector(Scalar::Float, 4), values: coordinates.to_vec() };
        let variable = self.allocate(input, false)?;
        self.declare(&"carom_coordinates".into(), variable)?;
        self.top_level(built_ins)?;
        self.frame.is_built_in = false;
        self.top_level(unit)?;

        self.line = entry.line;
        let color = self.call_entry(&entry.name)?;
        let results = [color[0], color[1], color[2], color[3], self.slots[DISCARDED].value];
        self.check_uncalled_functions()?;
        Ok(Interface { coordinates, results })
    }

    /// Returns the colour.
    fn call_entry(&mut self, name: &str) -> ShaderResult<Vec<Value>> {
        let color = Type::Vector(Scalar::Float, 4);
        let names: &[&str] = if name == "effect" {
            &["VaryingColor", "MainTex", "carom_uv", "love_PixelCoord"]
        } else {
            &["VaryingColor", "carom_frag_coord"]
        };
        let variables: Vec<Variable> = names.iter().map(|name| self.built_ins.scope.variables[*name].clone()).collect();
        let arguments: Vec<Operand> = variables.iter().map(|variable| self.read(variable)).collect();
        let (result, outputs) = self.call_function(name, arguments)?;
        let result = match outputs.into_iter().next().filter(|_| name == "mainImage") {
            Some((_, output)) => self.call_function("carom_shadertoy_color", vec![output])?.0,
            None => result,
        };
        if result.ty != color {
            return self.fail(format!("{name} must give a vec4, not {}", result.ty));
        }
        Ok(result.values)
    }

    fn error(&self, message: impl Into<String>) -> ShaderError {
        ShaderError { line: self.line, message: message.into() }
    }

    fn fail<T>(&self, message: impl Into<String>) -> ShaderResult<T> {
        Err(self.error(message))
    }

    fn count_work(&mut self, amount: usize) -> ShaderResult {
        self.work += amount + 1;
        if self.work > MAX_WORK || self.builder.nodes.len() > MAX_OPERATIONS {
            return self.fail("the shader is too large once its functions are inlined");
        }
        Ok(())
    }

    /// Compiles a statement or an expression that is on this line.
    fn at_line<T>(&mut self, line: u32, compile: impl FnOnce(&mut Self) -> ShaderResult<T>) -> ShaderResult<T> {
        let outer_line = self.line;
        if !self.frame.is_built_in {
            self.line = line;
        }
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return self.fail(format!("the code and its calls are nested more than {MAX_DEPTH} deep"));
        }
        self.count_work(0)?;
        let result = compile(self)?;
        self.depth -= 1;
        self.line = outer_line;
        Ok(result)
    }

    fn in_scope<T>(&mut self, compile: impl FnOnce(&mut Self) -> ShaderResult<T>) -> ShaderResult<T> {
        let slot_count = self.slots.len();
        self.frame.scopes.push(Scope::default());
        let result = compile(self);
        self.frame.scopes.pop();
        self.slots.truncate(slot_count);
        result
    }

    /// From the innermost.
    fn visible_scopes(&self) -> impl Iterator<Item = &Scope> {
        let globals = (!self.frame.is_built_in).then_some(&self.globals.scope);
        self.frame.scopes.iter().rev().chain(globals).chain([&self.built_ins.scope])
    }

    fn find_variable(&self, name: &str) -> Option<&Variable> {
        self.visible_scopes().find_map(|scope| scope.variables.get(name))
    }

    fn allocate(&mut self, operand: Operand, is_writable: bool) -> ShaderResult<Variable> {
        self.count_work(operand.values.len())?;
        let first_slot = self.slots.len();
        self.slots.extend(operand.values.iter().map(|&value| Slot { value, mask: self.mask }));
        Ok(Variable { ty: operand.ty, first_slot, is_writable })
    }

    /// A slot for a mask that no pixel is in yet.
    fn allocate_flag(&mut self) -> usize {
        self.slots.push(Slot { value: FALSE, mask: self.mask });
        self.slots.len() - 1
    }

    fn read(&self, variable: &Variable) -> Operand {
        Operand { ty: variable.ty.clone(), values: variable.slots().map(|slot| self.slots[slot].value).collect() }
    }

    /// For all pixels.
    fn overwrite(&mut self, slot: usize, value: Value) {
        let old = std::mem::replace(&mut self.slots[slot].value, value);
        self.undo_log.push((slot, old));
    }

    /// For the pixels of a mask.
    fn write(&mut self, slot: usize, value: Value, mask: Value) {
        let old = self.slots[slot];
        let value = if old.mask == mask { value } else { self.builder.select(mask, value, old.value) };
        self.overwrite(slot, value);
    }
}

impl Operand {
    fn scalar(scalar: Scalar, value: Value) -> Operand {
        Operand { ty: Type::Vector(scalar, 1), values: vec![value] }
    }

    fn zero(ty: Type) -> Operand {
        Operand { values: vec![ZERO; ty.size()], ty }
    }

    /// A scalar stands for every component.
    fn component(&self, index: usize) -> Value {
        self.values[index % self.values.len()]
    }
}

impl Variable {
    fn slots(&self) -> std::ops::Range<usize> {
        self.first_slot..self.first_slot + self.ty.size()
    }
}
