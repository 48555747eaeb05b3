//! The functions, locals and calls of a script, as `parser.rs` finds them. Positions count tokens.

use std::ops::Range;

#[derive(Default)]
pub struct Outline<'a> {
    pub tokens: Vec<&'a [u8]>,
    /// In the order in which they begin. The first is the file itself.
    pub functions: Vec<Function>,
    pub locals: Vec<Local<'a>>,
    /// For each token, the local that it names.
    pub references: Vec<Option<usize>>,
    /// How many functions begin before the `return` that ends the file.
    pub functions_before_return: usize,
}

#[derive(Default)]
pub struct Function {
    /// The file is its own parent.
    pub parent: usize,
    pub children: Vec<usize>,
    /// From its first parameter to its `end`.
    pub body: Range<usize>,
    /// The variables, fields and calls that it is given to, from the outside in.
    pub label: Vec<Range<usize>>,
    pub role: Role,
    /// The innermost table constructor or list of arguments that it lies in.
    pub context: Range<usize>,
    pub parameter_count: usize,
    pub is_vararg: bool,
    /// The locals of other functions that it uses.
    pub upvalues: Vec<usize>,
    /// Where each statement starts. So does each `elseif`, `else`, `until` and `end`, which makes the list flat.
    pub statements: Vec<usize>,
    /// In the order of their instructions, without tail calls.
    pub calls: Vec<Call>,
}

/// What the last part of a function's label is.
#[derive(Clone, Copy, Default, PartialEq)]
pub enum Role {
    /// A variable or a field that the function is assigned to.
    Named,
    /// A function that it is passed to.
    Argument,
    #[default]
    Other,
}

pub struct Local<'a> {
    pub name: &'a [u8],
    pub function: usize,
    /// The local that was innermost where this one was declared.
    pub previous: Option<usize>,
    /// Whether it is in scope at the end of the file, where `exposing_locals` hands it over.
    pub is_exposed: bool,
    /// Whether it is an upvalue of some function.
    pub is_captured: bool,
    /// For the hidden state of a `for` loop, what the loop runs over.
    pub loop_range: Range<usize>,
}

pub struct Call {
    pub statement: usize,
    /// What is called. For the iterator of a `for` loop, it is the word `for`.
    pub callee: Range<usize>,
    /// The innermost local that is in scope.
    pub scope: Option<usize>,
    pub is_in_table: bool,
}

impl<'a> Outline<'a> {
    /// The locals that are in scope, from the innermost outward.
    pub fn in_scope(&self, innermost: Option<usize>) -> impl Iterator<Item = usize> {
        std::iter::successors(innermost, |&local| self.locals[local].previous)
    }

    pub fn resolve(&self, innermost: Option<usize>, name: &[u8]) -> Option<usize> {
        self.in_scope(innermost).find(|&local| self.locals[local].name == name)
    }

    /// The locals that a function has at a call, by slot.
    pub fn slots(&self, function: usize, call: &Call) -> Vec<&Local<'a>> {
        let locals = self.in_scope(call.scope).map(|local| &self.locals[local]);
        let mut slots: Vec<_> = locals.take_while(|local| local.function == function).collect();
        slots.reverse();
        slots
    }

    /// How many locals of the same function and name this one hides.
    pub fn shadow_count(&self, local: &Local) -> usize {
        let earlier = self.in_scope(local.previous).map(|other| &self.locals[other]);
        earlier.filter(|other| other.function == local.function && other.name == local.name).count()
    }

    pub fn statement(&self, function: usize, index: usize) -> Range<usize> {
        let Function { statements, body, .. } = &self.functions[function];
        statements[index]..statements.get(index + 1).copied().unwrap_or(body.end)
    }

    /// How a message names a function.
    pub fn describe(&self, function: usize) -> String {
        const MAX_NAME_TOKENS: usize = 9;
        let Function { label, role, parent, .. } = &self.functions[function];
        let last = label.last().filter(|part| part.len() <= MAX_NAME_TOKENS);
        let name = last.map(|part| String::from_utf8_lossy(&self.tokens[part.clone()].concat()).into_owned());
        match (role, name) {
            _ if function == 0 => "the top level".into(),
            (Role::Named, Some(name)) => name,
            (Role::Argument, Some(name)) => format!("the function given to {name}"),
            _ if *parent == 0 => "a function".into(),
            _ => format!("a function in {}", self.describe(*parent)),
        }
    }
}
