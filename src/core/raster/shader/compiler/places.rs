//! Variables and their parts: fields, swizzles and indices, to read or to assign to.

use super::{Compiler, Operand, Variable};
use crate::core::{
    raster::shader::{
        builder::{Function, Value, ZERO},
        error::ShaderResult,
        operations::Operation,
        syntax::ast::{Expression, ExpressionKind},
        types::{Scalar, Type},
    },
    util::suggest::did_you_mean,
};

const SWIZZLE_SETS: [&str; 3] = ["xyzw", "rgba", "stpq"];

/// The slots that an expression stands for. With an index that is not a constant there are several candidates.
pub struct Place {
    pub ty: Type,
    candidates: Vec<Vec<usize>>,
    /// Which of the candidates it is.
    selector: Value,
    is_writable: bool,
}

impl From<Variable> for Place {
    fn from(variable: Variable) -> Place {
        let candidates = vec![variable.slots().collect()];
        Place { ty: variable.ty, candidates, selector: ZERO, is_writable: variable.is_writable }
    }
}

impl Place {
    /// The part that has the scalars at these offsets.
    fn part(self, ty: Type, offsets: &[usize]) -> Place {
        let pick = |slots: &Vec<usize>| offsets.iter().map(|&offset| slots[offset]).collect();
        Place { ty, candidates: self.candidates.iter().map(pick).collect(), ..self }
    }

    fn slice(self, ty: Type, first: usize) -> Place {
        let offsets: Vec<usize> = (first..first + ty.size()).collect();
        self.part(ty, &offsets)
    }
}

fn swizzle_offsets(letters: &str, size: usize) -> Option<Vec<usize>> {
    let in_set = |set: &str| letters.chars().map(|letter| set[..size].find(letter)).collect::<Option<Vec<usize>>>();
    SWIZZLE_SETS.into_iter().find_map(in_set).filter(|offsets| offsets.len() <= 4)
}

impl Compiler<'_> {
    /// The value of any other expression is put in slots of its own.
    pub(super) fn place(&mut self, expression: &Expression) -> ShaderResult<Place> {
        self.at_line(expression.line, |compiler| {
            let place = match &expression.kind {
                ExpressionKind::Variable(name) => compiler.variable(name)?.into(),
                ExpressionKind::Field(base, name) => {
                    let base = compiler.place(base)?;
                    compiler.field(base, name)?
                }
                ExpressionKind::Index(base, index) => {
                    let base = compiler.place(base)?;
                    let index = compiler.expression(index)?;
                    compiler.element(base, &index)?
                }
                _ => {
                    let operand = compiler.expression(expression)?;
                    compiler.allocate(operand, false)?.into()
                }
            };
            compiler.count_work(place.candidates.len() * place.ty.size() / 8)?;
            Ok(place)
        })
    }

    fn variable(&self, name: &str) -> ShaderResult<Variable> {
        self.find_variable(name).cloned().ok_or_else(|| {
            let names = self.visible_scopes().flat_map(|scope| scope.variables.keys());
            self.error(format!("no variable is named \"{name}\"{}", did_you_mean(name, names)))
        })
    }

    fn field(&self, base: Place, name: &str) -> ShaderResult<Place> {
        let mut hint = String::new();
        match base.ty.clone() {
            Type::Vector(scalar, size) => {
                if let Some(offsets) = swizzle_offsets(name, size) {
                    return Ok(base.part(Type::Vector(scalar, offsets.len()), &offsets));
                }
            }
            Type::Struct(definition) => {
                let mut first = 0;
                for (field, ty) in &definition.fields {
                    if &**field == name {
                        return Ok(base.slice(ty.clone(), first));
                    }
                    first += ty.size();
                }
                hint = did_you_mean(name, definition.fields.iter().map(|(field, _)| field));
            }
            _ => {}
        }
        self.fail(format!("{} has no field \"{name}\"{hint}", base.ty))
    }

    /// An index that is out of range stands for the nearest end.
    fn element(&mut self, base: Place, index: &Operand) -> ShaderResult<Place> {
        let Some((ty, length)) = base.ty.elements() else { return self.fail(format!("{} cannot be indexed", base.ty)) };
        if !matches!(index.ty, Type::Vector(Scalar::Int | Scalar::Uint, 1)) {
            return self.fail(format!("an index must be an integer, not {}", index.ty));
        }
        let builder = &mut self.builder;
        let last = builder.constant(length as u32 - 1);
        let is_negative = builder.apply(Operation::LessInt, &[index.values[0], ZERO]);
        let is_beyond = builder.apply(Operation::LessInt, &[last, index.values[0]]);
        let index = builder.select(is_beyond, last, index.values[0]);
        let index = builder.select(is_negative, ZERO, index);
        let size = ty.size();
        if let Some(index) = builder.as_constant(index) {
            return Ok(base.slice(ty, index as usize * size));
        }
        let length = builder.constant(length as u32);
        let first = builder.apply(Operation::MultiplyInt, &[base.selector, length]);
        let selector = builder.apply(Operation::AddInt, &[first, index]);
        let candidates = base.candidates.iter().flat_map(|slots| slots.chunks(size)).map(<[usize]>::to_vec).collect();
        Ok(Place { ty, candidates, selector, ..base })
    }

    pub(super) fn load(&mut self, place: &Place) -> ShaderResult<Operand> {
        self.count_work(place.candidates.len() * place.ty.size())?;
        let scalar_at = |offset: usize| {
            if let [slots] = &place.candidates[..] {
                return self.slots[slots[offset]].value;
            }
            let mut operands = vec![place.selector];
            operands.extend(place.candidates.iter().map(|slots| self.slots[slots[offset]].value));
            self.builder.compute(Function::Index, &operands)
        };
        Ok(Operand { ty: place.ty.clone(), values: (0..place.ty.size()).map(scalar_at).collect() })
    }

    /// Returns the value, in the place's type.
    pub(super) fn store(&mut self, place: &Place, operand: Operand) -> ShaderResult<Operand> {
        if !place.is_writable {
            return self.fail("this cannot be assigned to: it is a constant, a uniform or a result");
        }
        self.count_work(place.candidates.len() * place.ty.size())?;
        let operand = self.convert(operand, &place.ty)?;
        for (candidate, slots) in place.candidates.iter().enumerate() {
            let candidate = self.builder.constant(candidate as u32);
            let is_chosen = self.builder.apply(Operation::EqualInt, &[place.selector, candidate]);
            let mask = self.builder.and(self.mask, is_chosen);
            for (&slot, &value) in slots.iter().zip(&operand.values) {
                self.write(slot, value, mask);
            }
        }
        Ok(operand)
    }
}
