//! The parser's cursor, and expressions by precedence climbing.

use std::{collections::HashSet, rc::Rc};

use super::{
    ast::{Expression, ExpressionKind, Literal, Name, Operator, TypeName},
    lexer::{Token, TokenKind},
};
use crate::core::raster::shader::error::{ShaderResult, fail};

/// The deepest that a syntax tree may be. Each term of a long sum is one level.
const MAX_DEPTH: usize = 256;

/// From the loosest to the tightest.
const BINARY_OPERATORS: [&[Operator]; 11] = [
    &["||"],
    &["^^"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];
const COMPOUND_OPERATORS: [Operator; 10] = ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^"];

pub struct Parser<'a> {
    tokens: &'a [Token],
    position: usize,
    depth: usize,
    /// The variable of each assignment so far.
    pub assigned: Vec<Name>,
    /// The functions that have `out` parameters.
    pub assigning_functions: HashSet<Name>,
    /// Counts `break`, `return` and `discard`.
    pub exit_count: usize,
}

fn parse_number(text: &str) -> Option<Literal> {
    let text = text.to_ascii_lowercase();
    if !text.starts_with("0x") && text.contains(['.', 'e', 'f']) {
        return text.strip_suffix('f').unwrap_or(&text).parse().ok().map(Literal::Float);
    }
    let digits = text.strip_suffix('u').unwrap_or(&text);
    let value = match digits.strip_prefix("0x") {
        Some(digits) => u32::from_str_radix(digits, 16),
        None => u32::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    value.ok().map(|value| if text.ends_with('u') { Literal::Uint(value) } else { Literal::Int(value as i32) })
}

impl<'a> Parser<'a> {
    pub fn new(tokens: &'a [Token]) -> Parser<'a> {
        let assigning_functions = HashSet::from(["modf".into()]);
        Parser { tokens, position: 0, depth: 0, assigned: Vec::new(), assigning_functions, exit_count: 0 }
    }

    pub fn is_done(&self) -> bool {
        self.position == self.tokens.len()
    }

    pub fn line(&self) -> u32 {
        self.tokens.get(self.position).or(self.tokens.last()).map_or(1, |token| token.line)
    }

    /// The text of the token that lies so far ahead. It is empty past the end.
    pub fn peek(&self, ahead: usize) -> &'a str {
        self.tokens.get(self.position + ahead).map_or("", |token| &token.text)
    }

    pub fn is_word(&self, ahead: usize) -> bool {
        self.tokens.get(self.position + ahead).is_some_and(|token| token.kind == TokenKind::Word)
    }

    pub fn advance(&mut self) {
        self.position += 1;
    }

    pub fn accept(&mut self, text: &str) -> bool {
        let is_next = self.peek(0) == text;
        self.position += usize::from(is_next);
        is_next
    }

    pub fn unexpected<T>(&self, expected: &str) -> ShaderResult<T> {
        let found = if self.is_done() { "the end of the shader".into() } else { format!("{:?}", self.peek(0)) };
        fail(self.line(), format!("expected {expected}, not {found}"))
    }

    pub fn expect(&mut self, text: &str) -> ShaderResult {
        if self.accept(text) {
            return Ok(());
        }
        // What is missing belongs after the last token, which may be on an earlier line.
        let line = self.tokens.get(self.position.wrapping_sub(1)).map_or(1, |token| token.line);
        self.unexpected(&format!("{text:?}")).or_else(|error| fail(line, error.message))
    }

    pub fn word(&mut self) -> ShaderResult<Name> {
        if !self.is_word(0) {
            return self.unexpected("a name");
        }
        self.advance();
        Ok(self.tokens[self.position - 1].text.clone())
    }

    fn descend(&mut self) -> ShaderResult {
        self.depth += 1;
        if self.depth > MAX_DEPTH {
            return fail(self.line(), format!("the code is nested more than {MAX_DEPTH} deep"));
        }
        Ok(())
    }

    /// Parses one level further down.
    pub fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> ShaderResult<T>) -> ShaderResult<T> {
        let depth = self.depth;
        self.descend()?;
        let result = parse(self);
        self.depth = depth;
        result
    }

    /// How far ahead the token is that follows the next one and any `[...]` after that.
    pub fn end_of_type_name(&self) -> usize {
        /// No length of an array takes more tokens.
        const MAX_AHEAD: usize = 64;
        let mut open_brackets = 0;
        for ahead in 1..MAX_AHEAD {
            match self.peek(ahead) {
                "[" => open_brackets += 1,
                "]" if open_brackets > 0 => open_brackets -= 1,
                _ if open_brackets == 0 => return ahead,
                _ => {}
            }
        }
        1
    }

    pub fn dimensions(&mut self) -> ShaderResult<Vec<Option<Rc<Expression>>>> {
        /// Arrays of arrays go no deeper.
        const MAX_DIMENSIONS: usize = 4;
        let mut dimensions = Vec::new();
        while dimensions.len() < MAX_DIMENSIONS && self.accept("[") {
            dimensions.push(if self.peek(0) == "]" { None } else { Some(Rc::new(self.expression()?)) });
            self.expect("]")?;
        }
        Ok(dimensions)
    }

    pub fn type_name(&mut self) -> ShaderResult<TypeName> {
        Ok(TypeName { name: self.word()?, dimensions: self.dimensions()? })
    }

    pub fn expression(&mut self) -> ShaderResult<Expression> {
        let first = self.assignment()?;
        if !self.accept(",") {
            return Ok(first);
        }
        let rest = self.nested(Parser::expression)?;
        Ok(Expression { line: first.line, kind: ExpressionKind::Sequence(first.into(), rest.into()) })
    }

    /// An expression with no comma operator.
    pub fn assignment(&mut self) -> ShaderResult<Expression> {
        let left = self.binary(0)?;
        let line = self.line();
        if self.accept("?") {
            let accept = self.nested(Parser::expression)?.into();
            self.expect(":")?;
            let reject = self.nested(Parser::assignment)?.into();
            return Ok(Expression {
                line,
                kind: ExpressionKind::Conditional { condition: left.into(), accept, reject },
            });
        }
        let Some(prefix) = self.peek(0).strip_suffix('=') else { return Ok(left) };
        let operator = COMPOUND_OPERATORS.into_iter().find(|operator| *operator == prefix);
        self.advance();
        let value = self.nested(Parser::assignment)?;
        Ok(self.assign(left, operator, value, false))
    }

    fn assign(
        &mut self,
        target: Expression,
        operator: Option<Operator>,
        value: Expression,
        yields_old_value: bool,
    ) -> Expression {
        self.assigned.extend(target.root().cloned());
        let line = target.line;
        let kind = ExpressionKind::Assign { target: target.into(), operator, value: value.into(), yields_old_value };
        Expression { line, kind }
    }

    fn increment(&mut self, target: Expression, symbol: &str, is_postfix: bool) -> Expression {
        let one = Expression { line: target.line, kind: ExpressionKind::Literal(Literal::Int(1)) };
        self.assign(target, Some(if symbol == "++" { "+" } else { "-" }), one, is_postfix)
    }

    /// The operator that comes next, with its precedence.
    fn binary_operator(&self) -> Option<(Operator, usize)> {
        let next = self.peek(0);
        let find = |(precedence, operators): (usize, &&[Operator])| {
            operators.iter().find(|operator| **operator == next).map(|operator| (*operator, precedence))
        };
        BINARY_OPERATORS.iter().enumerate().find_map(find)
    }

    fn binary(&mut self, lowest_precedence: usize) -> ShaderResult<Expression> {
        self.nested(|parser| {
            let mut left = parser.unary()?;
            while let Some((operator, precedence)) = parser.binary_operator().filter(|it| it.1 >= lowest_precedence) {
                let line = parser.line();
                parser.advance();
                parser.descend()?;
                let right = parser.binary(precedence + 1)?;
                left = Expression { line, kind: ExpressionKind::Binary(operator, left.into(), right.into()) };
            }
            Ok(left)
        })
    }

    fn unary(&mut self) -> ShaderResult<Expression> {
        let line = self.line();
        let Some(operator) = ["++", "--", "+", "-", "!", "~"].into_iter().find(|it| *it == self.peek(0)) else {
            return self.nested(Parser::postfix);
        };
        self.advance();
        let operand = self.nested(Parser::unary)?;
        if operator.len() == 2 {
            return Ok(self.increment(operand, operator, false));
        }
        Ok(Expression { line, kind: ExpressionKind::Unary(operator, operand.into()) })
    }

    fn postfix(&mut self) -> ShaderResult<Expression> {
        let mut base = self.primary()?;
        while let symbol @ ("." | "[" | "++" | "--") = self.peek(0) {
            let line = self.line();
            self.advance();
            self.descend()?;
            let kind = match symbol {
                "." if self.peek(0) == "length" && self.peek(1) == "(" => {
                    self.position += 2;
                    self.expect(")")?;
                    ExpressionKind::Length(base.into())
                }
                "." => ExpressionKind::Field(base.into(), self.word()?),
                "[" => {
                    let index = self.expression()?;
                    self.expect("]")?;
                    ExpressionKind::Index(base.into(), index.into())
                }
                _ => self.increment(base, symbol, true).kind,
            };
            base = Expression { line, kind };
        }
        Ok(base)
    }

    fn primary(&mut self) -> ShaderResult<Expression> {
        let line = self.line();
        let text = self.peek(0);
        if self.accept("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            return Ok(inner);
        }
        let kind = if self.accept("true") || self.accept("false") {
            ExpressionKind::Literal(Literal::Bool(text == "true"))
        } else if self.is_word(0) && self.peek(self.end_of_type_name()) == "(" {
            self.call()?
        } else if self.is_word(0) {
            ExpressionKind::Variable(self.word()?)
        } else if self.tokens.get(self.position).is_some_and(|token| token.kind == TokenKind::Number) {
            let Some(literal) = parse_number(text) else {
                return fail(line, format!("{text} is not a number of 32 bits"));
            };
            self.advance();
            ExpressionKind::Literal(literal)
        } else {
            return self.unexpected("a value");
        };
        Ok(Expression { line, kind })
    }

    fn call(&mut self) -> ShaderResult<ExpressionKind> {
        let callee = self.type_name()?;
        self.expect("(")?;
        self.accept("void");
        let mut arguments = Vec::new();
        while self.peek(0) != ")" && (arguments.is_empty() || self.accept(",")) {
            arguments.push(self.assignment()?);
        }
        self.expect(")")?;
        if self.assigning_functions.contains(&callee.name) {
            self.assigned.extend(arguments.iter().filter_map(Expression::root).cloned());
        }
        Ok(ExpressionKind::Call(callee, arguments))
    }
}
