//! Compiles statements. A branch or a loop narrows the mask, and `break`, `continue`, `return` and `discard` empty it.

use std::collections::BTreeMap;

use super::{Compiler, DISCARDED, Operand, Variable};
use crate::core::raster::shader::{
    builder::{FALSE, TRUE, Value, ZERO},
    error::ShaderResult,
    operations::Operation,
    syntax::ast::{Case, Expression, Loop, Statement, StatementKind},
    types::Type,
};

/// A loop with a constant count is unrolled for up to this many rounds, so that its counter is a constant too.
const MAX_UNROLLED_ROUNDS: usize = 64;
/// Loops are unrolled only while the shader has fewer operations, and has taken less work.
const MAX_UNROLLED_OPERATIONS: usize = 8000;
const MAX_UNROLLED_WORK: usize = 200_000;

impl Compiler<'_> {
    pub(super) fn statements(&mut self, statements: &[Statement]) -> ShaderResult {
        statements.iter().try_for_each(|statement| self.statement(statement))
    }

    pub(super) fn statement(&mut self, statement: &Statement) -> ShaderResult {
        self.at_line(statement.line, |compiler| compiler.statement_kind(&statement.kind))
    }

    fn statement_kind(&mut self, kind: &StatementKind) -> ShaderResult {
        match kind {
            StatementKind::Declaration { storage, new_struct, variables } => {
                if let Some(definition) = new_struct {
                    self.declare_struct(definition)?;
                }
                variables.iter().try_for_each(|variable| self.declare_variable(variable, *storage))
            }
            StatementKind::Expression(expression) => self.expression(expression).map(drop),
            StatementKind::Block(statements) => self.in_scope(|compiler| compiler.statements(statements)),
            StatementKind::If { condition, accept, reject } => self.if_statement(condition, accept, reject.as_deref()),
            StatementKind::Loop(definition) => self.in_scope(|compiler| compiler.any_loop(definition)),
            StatementKind::Switch { selector, cases } => self.switch(selector, cases),
            StatementKind::Break if self.frame.may_break => {
                self.mask = FALSE;
                Ok(())
            }
            StatementKind::Break => self.fail("break is not in a loop or a switch"),
            StatementKind::Continue => {
                let continued = self.frame.continued.ok_or_else(|| self.error("continue is not in a loop"))?;
                self.leave(continued);
                Ok(())
            }
            StatementKind::Discard => {
                self.leave(DISCARDED);
                Ok(())
            }
            StatementKind::Return(value) => self.return_statement(value.as_ref()),
        }
    }

    /// Moves the mask's pixels to the mask in a slot.
    fn leave(&mut self, flag: usize) {
        let pixels = self.builder.or(self.slots[flag].value, self.mask);
        self.overwrite(flag, pixels);
        self.mask = FALSE;
    }

    /// Compiles code that pixels may leave early. They all come back after it, unless they have joined one of `flags`.
    pub(super) fn rejoining(
        &mut self,
        flags: &[usize],
        compile: impl FnOnce(&mut Self) -> ShaderResult,
    ) -> ShaderResult {
        let mut mask = self.mask;
        let before: Vec<Value> = flags.iter().map(|&flag| self.slots[flag].value).collect();
        compile(self)?;
        for (&flag, before) in flags.iter().zip(before) {
            if self.slots[flag].value != before {
                let remaining = self.builder.not(self.slots[flag].value);
                mask = self.builder.and(mask, remaining);
            }
        }
        self.mask = mask;
        Ok(())
    }

    /// Compiles code for fewer pixels. Returns its result, and the mask that it ends with.
    pub(super) fn branch(
        &mut self,
        mask: Value,
        compile: impl FnOnce(&mut Self) -> ShaderResult<Operand>,
    ) -> ShaderResult<(Operand, Value)> {
        let outer_mask = std::mem::replace(&mut self.mask, mask);
        let branch = self.builder.begin_branch(mask);
        let first_change = self.undo_log.len();
        let slot_count = self.slots.len();
        let result = self.in_scope(compile)?;
        let end_mask = std::mem::replace(&mut self.mask, outer_mask);
        self.count_work(self.undo_log.len() - first_change)?;
        // Going backward leaves each slot with the value from before its first change.
        let changes: BTreeMap<usize, Value> =
            self.undo_log.drain(first_change..).rev().filter(|(slot, _)| *slot < slot_count).collect();
        let mut results: Vec<(Value, Value)> = result.values.iter().map(|&value| (value, ZERO)).collect();
        results.push((end_mask, FALSE));
        results.extend(changes.iter().map(|(&slot, &old)| (self.slots[slot].value, old)));
        self.undo_log.extend(changes);
        if mask != outer_mask {
            self.builder.end_branch(branch, &results);
        }
        Ok((result, end_mask))
    }

    /// As `branch`, for statements.
    fn branch_of(&mut self, mask: Value, statements: &[Statement]) -> ShaderResult<Value> {
        let compile = |compiler: &mut Self| compiler.statements(statements).map(|()| Operand::zero(Type::Void));
        Ok(self.branch(mask, compile)?.1)
    }

    pub(super) fn condition(&mut self, expression: &Expression) -> ShaderResult<Value> {
        let operand = self.expression(expression)?;
        if operand.ty != Type::BOOL {
            return self.fail(format!("a condition must be a bool, not {}", operand.ty));
        }
        Ok(operand.values[0])
    }

    /// The pixels of the mask for which a condition is true, and those for which it is false.
    pub(super) fn split_mask(&mut self, condition: Value) -> [Value; 2] {
        let opposite = self.builder.not(condition);
        [condition, opposite].map(|side| self.builder.and(self.mask, side))
    }

    fn if_statement(&mut self, condition: &Expression, accept: &Statement, reject: Option<&Statement>) -> ShaderResult {
        let condition = self.condition(condition)?;
        let masks = self.split_mask(condition);
        let after_accept = self.branch_of(masks[0], std::slice::from_ref(accept))?;
        let after_reject = self.branch_of(masks[1], reject.map(std::slice::from_ref).unwrap_or_default())?;
        if [after_accept, after_reject] != masks {
            self.mask = self.builder.or(after_accept, after_reject);
        }
        Ok(())
    }

    fn return_statement(&mut self, value: Option<&Expression>) -> ShaderResult {
        let result = self.frame.result.clone().ok_or_else(|| self.error("return is not in a function"))?;
        let operand = value.map_or(Ok(Operand::zero(Type::Void)), |value| self.expression(value))?;
        for (slot, value) in result.slots().zip(self.convert(operand, &result.ty)?.values) {
            self.write(slot, value, self.mask);
        }
        self.leave(self.frame.returned);
        Ok(())
    }

    fn switch(&mut self, selector: &Expression, cases: &[Case]) -> ShaderResult {
        let selector = self.expression(selector)?;
        if !matches!(selector.ty, Type::Vector(scalar, 1) if scalar.is_integer()) {
            return self.fail(format!("switch takes an integer, not {}", selector.ty));
        }
        let mut matches = Vec::new();
        for case in cases {
            let label = case.label.as_ref().map(|label| self.constant_integer(label, "a case")).transpose()?;
            let label = label.map(|label| self.builder.constant(label.cast_unsigned()));
            matches.push(label.map(|label| self.builder.apply(Operation::EqualInt, &[selector.values[0], label])));
        }
        let any_match = matches.iter().flatten().fold(FALSE, |any, &next| self.builder.or(any, next));
        let no_match = self.builder.not(any_match);
        let flags: Vec<usize> = [DISCARDED, self.frame.returned].into_iter().chain(self.frame.continued).collect();
        let may_break = std::mem::replace(&mut self.frame.may_break, true);
        self.rejoining(&flags, |compiler| {
            let mut falling_through = FALSE;
            for (case, matched) in cases.iter().zip(matches) {
                let entering = compiler.builder.and(compiler.mask, matched.unwrap_or(no_match));
                let mask = compiler.builder.or(falling_through, entering);
                falling_through = compiler.branch_of(mask, &case.body)?;
            }
            Ok(())
        })?;
        self.frame.may_break = may_break;
        Ok(())
    }

    fn any_loop(&mut self, definition: &Loop) -> ShaderResult {
        if let Some(start) = &definition.start {
            self.statement(start)?;
        }
        self.rejoining(&[DISCARDED, self.frame.returned], |compiler| {
            let mut goes_on = if definition.is_do_while { TRUE } else { compiler.loop_condition(definition)? };
            let mut rounds = 0;
            while goes_on == TRUE && compiler.may_unroll(definition, rounds) {
                goes_on = compiler.round(definition)?;
                rounds += 1;
            }
            // A body that never runs is still checked.
            if goes_on == FALSE && rounds > 0 { Ok(()) } else { compiler.repeat(definition, goes_on) }
        })
    }

    fn may_unroll(&self, definition: &Loop, rounds: usize) -> bool {
        let has_room = self.builder.nodes.len() < MAX_UNROLLED_OPERATIONS && self.work < MAX_UNROLLED_WORK;
        !definition.has_exit && rounds < MAX_UNROLLED_ROUNDS && has_room
    }

    fn loop_condition(&mut self, definition: &Loop) -> ShaderResult<Value> {
        definition.condition.as_ref().map_or(Ok(TRUE), |condition| self.condition(condition))
    }

    /// Compiles a loop's body, its step and its condition, and returns that.
    fn round(&mut self, definition: &Loop) -> ShaderResult<Value> {
        let first_mask = self.mask;
        let first_discarded = self.slots[DISCARDED].value;
        self.in_scope(|compiler| {
            let continued = compiler.allocate_flag();
            let outer_continued = compiler.frame.continued.replace(continued);
            let may_break = std::mem::replace(&mut compiler.frame.may_break, true);
            compiler.statement(&definition.body)?;
            compiler.frame.continued = outer_continued;
            compiler.frame.may_break = may_break;
            let may_have_left = definition.has_exit || compiler.slots[DISCARDED].value != first_discarded;
            compiler.mask = if may_have_left {
                compiler.builder.or(compiler.mask, compiler.slots[continued].value)
            } else {
                first_mask
            };
            Ok(())
        })?;
        if let Some(step) = &definition.step {
            self.expression(step)?;
        }
        self.loop_condition(definition)
    }

    /// The slots that a loop may change.
    fn changed_slots(&self, definition: &Loop) -> Vec<usize> {
        let named = definition.assigned.iter().filter_map(|name| self.find_variable(name));
        let result = self.frame.result.iter().filter(|_| definition.has_exit);
        let variables = named.chain(&self.assigned_globals).chain(result).filter(|variable| variable.is_writable);
        let mut slots: Vec<usize> = variables.flat_map(Variable::slots).collect();
        slots.extend([DISCARDED, self.frame.returned]);
        slots.sort_unstable();
        slots.dedup();
        slots
    }

    /// Compiles a loop that goes round until no pixel is left in it.
    fn repeat(&mut self, definition: &Loop, first_condition: Value) -> ShaderResult {
        let first_mask = self.builder.and(self.mask, first_condition);
        let mask = self.builder.phi(first_mask);
        let mut variables = Vec::new();
        for slot in self.changed_slots(definition) {
            self.count_work(0)?;
            let first = self.slots[slot].value;
            let phi = self.builder.phi(first);
            self.overwrite(slot, phi);
            variables.push((slot, first, phi));
        }
        let label = self.builder.begin_loop();
        self.mask = mask;
        let goes_on = self.round(definition)?;
        let mut updates = vec![(mask, self.builder.and(self.mask, goes_on))];
        for (slot, first, phi) in variables {
            let next = self.slots[slot].value;
            updates.push((phi, next));
            self.overwrite(slot, if next == phi { first } else { phi });
        }
        self.builder.end_loop(label, mask, &updates);
        Ok(())
    }
}
