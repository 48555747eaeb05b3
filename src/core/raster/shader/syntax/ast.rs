//! The syntax tree of a shader.

use std::{collections::BTreeSet, rc::Rc};

pub type Name = Rc<str>;
/// As it is written, such as `"+"`.
pub type Operator = &'static str;

/// A whole text.
pub struct Unit {
    /// Those outside any function.
    pub statements: Vec<Statement>,
    pub functions: Vec<Function>,
    /// The names of the variables that any code may assign to.
    pub assigned: BTreeSet<Name>,
}

pub struct Function {
    pub line: u32,
    pub name: Name,
    pub result: TypeName,
    pub parameters: Vec<Parameter>,
    pub body: Vec<Statement>,
}

pub struct Parameter {
    pub variable: Declarator,
    pub is_input: bool,
    pub is_output: bool,
}

#[derive(Clone)]
pub struct TypeName {
    pub name: Name,
    /// The lengths of an array, from the outermost. `[]` has none.
    pub dimensions: Vec<Option<Rc<Expression>>>,
}

/// One variable, parameter or field.
pub struct Declarator {
    pub name: Name,
    pub type_name: TypeName,
    pub initializer: Option<Expression>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    Variable,
    Const,
    Uniform,
}

pub struct Statement {
    pub line: u32,
    pub kind: StatementKind,
}

pub enum StatementKind {
    Declaration { storage: Storage, new_struct: Option<StructDefinition>, variables: Vec<Declarator> },
    Expression(Expression),
    Block(Vec<Statement>),
    If { condition: Expression, accept: Box<Statement>, reject: Option<Box<Statement>> },
    Loop(Box<Loop>),
    Switch { selector: Expression, cases: Vec<Case> },
    Break,
    Continue,
    Discard,
    Return(Option<Expression>),
}

pub struct StructDefinition {
    pub name: Name,
    pub fields: Vec<Declarator>,
}

/// A `for`, a `while` or a `do`.
pub struct Loop {
    pub start: Option<Statement>,
    pub condition: Option<Expression>,
    pub step: Option<Expression>,
    pub body: Statement,
    pub is_do_while: bool,
    /// The names of the variables that it may assign to.
    pub assigned: BTreeSet<Name>,
    /// Whether it holds a `break`, a `return` or a `discard`.
    pub has_exit: bool,
}

pub struct Case {
    /// `default` has none.
    pub label: Option<Expression>,
    pub body: Vec<Statement>,
}

#[derive(Clone, Copy)]
pub enum Literal {
    Bool(bool),
    Int(i32),
    Uint(u32),
    Float(f32),
}

pub struct Expression {
    pub line: u32,
    pub kind: ExpressionKind,
}

pub enum ExpressionKind {
    Literal(Literal),
    Variable(Name),
    /// A struct's field, or a swizzle.
    Field(Box<Expression>, Name),
    Index(Box<Expression>, Box<Expression>),
    /// `array.length()`.
    Length(Box<Expression>),
    /// Of a function or a constructor.
    Call(TypeName, Vec<Expression>),
    Unary(Operator, Box<Expression>),
    Binary(Operator, Box<Expression>, Box<Expression>),
    /// `a += b` has the operator `"+"`. `a++` is `a += 1` that yields the old value.
    Assign {
        target: Box<Expression>,
        operator: Option<Operator>,
        value: Box<Expression>,
        yields_old_value: bool,
    },
    Conditional {
        condition: Box<Expression>,
        accept: Box<Expression>,
        reject: Box<Expression>,
    },
    /// The comma operator.
    Sequence(Box<Expression>, Box<Expression>),
}

impl Expression {
    /// The variable that this is a part of.
    pub fn root(&self) -> Option<&Name> {
        match &self.kind {
            ExpressionKind::Variable(name) => Some(name),
            ExpressionKind::Field(base, _) | ExpressionKind::Index(base, _) => base.root(),
            _ => None,
        }
    }
}
