//! Compiles calls: picks the overload, and inlines its body. The built-in functions are in `built_ins.glsl`, where one
//! whose parameters are all scalars also stands for its versions on vectors.

use std::rc::Rc;

use super::{Compiler, DISCARDED, Frame, Operand, Scope};
use crate::core::{
    raster::shader::{
        builder::{FALSE, Function as Computed},
        error::ShaderResult,
        operations::Operation,
        syntax::ast::{Expression, Function, Parameter, TypeName},
        types::{Scalar, Type},
    },
    util::suggest::did_you_mean,
};

/// The most functions that may share a name.
const MAX_OVERLOADS: usize = 64;

/// What `built_ins.glsl` is written in. Each takes scalars, and leaves their types unchecked.
const INTRINSICS: [(&str, Computed, Scalar); 19] = [
    ("__abs", Computed::Scalar(Operation::Abs), Scalar::Float),
    ("__min", Computed::Scalar(Operation::Min), Scalar::Float),
    ("__max", Computed::Scalar(Operation::Max), Scalar::Float),
    ("__floor", Computed::Scalar(Operation::Floor), Scalar::Float),
    ("__round", Computed::Scalar(Operation::Round), Scalar::Float),
    ("__sqrt", Computed::Scalar(Operation::Sqrt), Scalar::Float),
    ("__reduce_for_sine", Computed::Scalar(Operation::ReduceForSine), Scalar::Float),
    ("__reduce_for_cosine", Computed::Scalar(Operation::ReduceForCosine), Scalar::Float),
    ("__sine_of_reduced", Computed::Scalar(Operation::SineOfReduced), Scalar::Float),
    ("__exp2", Computed::Scalar(Operation::Exp2), Scalar::Float),
    ("__log2", Computed::Scalar(Operation::Log2), Scalar::Float),
    ("__count_ones", Computed::Scalar(Operation::CountOnes), Scalar::Int),
    ("__leading_zeros", Computed::Scalar(Operation::LeadingZeros), Scalar::Int),
    ("__reverse_bits", Computed::Scalar(Operation::ReverseBits), Scalar::Uint),
    ("__bits", Computed::Scalar(Operation::FloatBits), Scalar::Uint),
    ("__from_bits", Computed::Scalar(Operation::Copy), Scalar::Float),
    ("__channel", Computed::Scalar(Operation::Channel), Scalar::Float),
    ("__dx", Computed::Derivative(1), Scalar::Float),
    ("__dy", Computed::Derivative(2), Scalar::Float),
];

#[derive(Clone)]
pub struct Overload<'a> {
    function: &'a Function,
    parameters: Rc<[Type]>,
    result: Type,
    is_built_in: bool,
}

/// The result of a call, and the value of each `out` parameter by its index.
type Outcome = (Operand, Vec<(usize, Operand)>);

impl Overload<'_> {
    /// How far its parameters are from these types, if it can take them.
    fn distance(&self, types: &[Type]) -> Option<usize> {
        let step = |(given, wanted): (&Type, &Type)| {
            let rank = |ty: &Type| ty.scalar().map_or(0, |scalar| scalar as usize);
            // An integer goes to a float sooner than to an unsigned integer.
            given
                .converts_to(wanted)
                .then(|| if given == wanted { 0 } else { 1 + Scalar::Float as usize - rank(wanted) })
        };
        if types.len() == self.parameters.len() { types.iter().zip(&*self.parameters).map(step).sum() } else { None }
    }
}

fn listed(types: &[Type]) -> String {
    types.iter().map(Type::to_string).collect::<Vec<_>>().join(", ")
}

/// If the types are vectors of one size, and scalars: that size, and the type of each one's components.
fn component_types(types: &[Type]) -> Option<(usize, Vec<Type>)> {
    let size = types.iter().map(Type::size).max()?;
    let component = |ty: &Type| match ty {
        Type::Vector(scalar, own_size) if *own_size == 1 || *own_size == size => Some(Type::Vector(*scalar, 1)),
        _ => None,
    };
    Some((size, types.iter().map(component).collect::<Option<_>>()?))
}

impl<'a> Compiler<'a> {
    pub(super) fn declare_function(&mut self, function: &'a Function) -> ShaderResult {
        self.at_line(function.line, |compiler| {
            let resolve = |parameter: &Parameter| compiler.resolve_type(&parameter.variable.type_name, None);
            let parameters: Rc<[Type]> = function.parameters.iter().map(resolve).collect::<ShaderResult<_>>()?;
            let result = compiler.resolve_type(&function.result, None)?;
            let is_built_in = compiler.frame.is_built_in;
            let globals = if is_built_in { &mut compiler.built_ins } else { &mut compiler.globals };
            let overloads = globals.functions.entry(function.name.clone()).or_default();
            if overloads.iter().any(|other| other.parameters == parameters) {
                return compiler.fail(format!("{}({}) is defined twice", function.name, listed(&parameters)));
            }
            if overloads.len() == MAX_OVERLOADS {
                return compiler.fail(format!("more than {MAX_OVERLOADS} functions are named {}", function.name));
            }
            overloads.push(Overload { function, parameters, result, is_built_in });
            Ok(())
        })
    }

    /// Finds the errors in the functions that nothing calls, and keeps none of their code.
    pub(super) fn check_uncalled_functions(&mut self) -> ShaderResult {
        let mut overloads: Vec<Overload> = self.globals.functions.values().flatten().cloned().collect();
        // Later functions tend to call earlier ones.
        overloads.sort_by_key(|overload| std::cmp::Reverse(std::ptr::from_ref(overload.function)));
        let step_count = self.builder.steps.len();
        self.mask = FALSE;
        for overload in overloads {
            if !self.called.contains(&std::ptr::from_ref(overload.function)) {
                self.inline(&overload, overload.parameters.iter().cloned().map(Operand::zero).collect())?;
            }
        }
        self.builder.steps.truncate(step_count);
        Ok(())
    }

    pub(super) fn call(&mut self, callee: &TypeName, expressions: &[Expression]) -> ShaderResult<Operand> {
        let mut places = Vec::new();
        let mut arguments = Vec::new();
        for expression in expressions {
            let place = self.place(expression)?;
            arguments.push(self.load(&place)?);
            places.push(place);
        }
        let name = &*callee.name;
        let is_function = !self.frame.is_built_in && self.globals.functions.contains_key(name);
        if !is_function && (self.find_type(name).is_some() || !callee.dimensions.is_empty()) {
            let ty = self.resolve_type(callee, Some(arguments.len()))?;
            return self.construct(ty, arguments);
        }
        if self.frame.is_built_in && name.starts_with("__") {
            return self.intrinsic(name, &arguments);
        }
        let (result, outputs) = self.call_function(name, arguments)?;
        for (index, output) in outputs {
            self.store(&places[index], output)?;
        }
        Ok(result)
    }

    fn intrinsic(&mut self, name: &str, arguments: &[Operand]) -> ShaderResult<Operand> {
        let values: Vec<_> = arguments.iter().flat_map(|argument| argument.values.iter().copied()).collect();
        if name == "__size" {
            return Ok(Operand { ty: Type::Vector(Scalar::Float, 2), values: values[1..].to_vec() });
        }
        if name == "__sample" {
            let image = self.builder.as_constant(values[0]);
            let image = image.ok_or_else(|| self.error("choosing an Image while the shader runs is not supported"))?;
            return Ok(Operand::scalar(
                Scalar::Uint,
                self.builder.compute(Computed::Sample(image as usize), &values[3..]),
            ));
        }
        let found = INTRINSICS.into_iter().find(|(known, ..)| *known == name);
        let (_, function, scalar) = found.ok_or_else(|| self.error(format!("internal error: there is no {name}")))?;
        let value = match function {
            Computed::Scalar(operation) => self.builder.apply(operation, &values),
            _ => self.builder.compute(function, &values),
        };
        Ok(Operand::scalar(scalar, value))
    }

    /// The shader's own come first.
    fn overloads(&self, name: &str) -> impl Iterator<Item = &Overload<'a>> {
        let own = self.globals.functions.get(name).filter(|_| !self.frame.is_built_in);
        own.into_iter().chain(self.built_ins.functions.get(name)).flatten()
    }

    pub(super) fn call_function(&mut self, name: &str, arguments: Vec<Operand>) -> ShaderResult<Outcome> {
        let types: Vec<Type> = arguments.iter().map(|argument| argument.ty.clone()).collect();
        let nearest = |types: &[Type], only_built_in: bool| {
            let candidates = self.overloads(name).filter(|overload| overload.is_built_in || !only_built_in);
            let measured = candidates.filter_map(|overload| Some((overload.distance(types)?, overload)));
            measured.min_by_key(|(distance, _)| *distance).map(|(_, overload)| overload.clone())
        };
        if let Some(overload) = nearest(&types, false) {
            return self.inline(&overload, arguments);
        }
        if let Some((size, components)) = component_types(&types)
            && let Some(overload) = nearest(&components, true).filter(|overload| overload.result.size() == 1)
        {
            return self.inline_for_each_component(&overload, &arguments, &components, size);
        }
        if self.overloads(name).next().is_some() {
            return self.fail(format!("no function {name} takes ({})", listed(&types)));
        }
        let hint = did_you_mean(name, self.globals.functions.keys().chain(self.built_ins.functions.keys()));
        self.fail(format!("the function \"{name}\" is not defined, or is not supported{hint}"))
    }

    fn inline_for_each_component(
        &mut self,
        overload: &Overload<'a>,
        arguments: &[Operand],
        types: &[Type],
        size: usize,
    ) -> ShaderResult<Outcome> {
        let append = |vector: &mut Operand, component: Operand| {
            vector.values.extend(component.values);
            vector.ty = Type::Vector(component.ty.scalar().unwrap_or(Scalar::Float), vector.values.len());
        };
        let mut outcome: Option<Outcome> = None;
        for index in 0..size {
            let component =
                |(argument, ty): (&Operand, &Type)| Operand { ty: ty.clone(), values: vec![argument.component(index)] };
            let (result, outputs) = self.inline(overload, arguments.iter().zip(types).map(component).collect())?;
            let Some((all_results, all_outputs)) = &mut outcome else {
                outcome = Some((result, outputs));
                continue;
            };
            append(all_results, result);
            for ((_, vector), (_, output)) in all_outputs.iter_mut().zip(outputs) {
                append(vector, output);
            }
        }
        outcome.ok_or_else(|| self.error("internal error: a vector has no components"))
    }

    fn inline(&mut self, overload: &Overload<'a>, arguments: Vec<Operand>) -> ShaderResult<Outcome> {
        let function = overload.function;
        if self.call_stack.contains(&std::ptr::from_ref(function)) {
            return self.fail(format!("{} calls itself, and recursion is not supported", function.name));
        }
        self.call_stack.push(function);
        self.called.insert(function);
        let slot_count = self.slots.len();
        let result = self.allocate(Operand::zero(overload.result.clone()), true)?;
        let frame = Frame {
            scopes: vec![Scope::default()],
            is_built_in: overload.is_built_in,
            result: Some(result.clone()),
            returned: self.allocate_flag(),
            ..Frame::default()
        };
        let caller = std::mem::replace(&mut self.frame, frame);
        let mut outputs = Vec::new();
        for (index, argument) in arguments.into_iter().enumerate() {
            let parameter = &function.parameters[index];
            let ty = &overload.parameters[index];
            let value = if parameter.is_input { self.convert(argument, ty)? } else { Operand::zero(ty.clone()) };
            let variable = self.allocate(value, *ty != Type::Image)?;
            self.declare(&parameter.variable.name, variable.clone())?;
            if parameter.is_output {
                outputs.push((index, variable));
            }
        }
        self.rejoining(&[DISCARDED], |compiler| compiler.in_scope(|compiler| compiler.statements(&function.body)))?;
        let outputs = outputs.into_iter().map(|(index, variable)| (index, self.read(&variable))).collect();
        let result = self.read(&result);
        self.frame = caller;
        self.slots.truncate(slot_count);
        self.call_stack.pop();
        Ok((result, outputs))
    }
}
