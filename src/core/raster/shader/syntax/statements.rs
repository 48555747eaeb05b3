//! Parses declarations, functions and statements.

use super::{
    ast::{
        Case, Declarator, Expression, ExpressionKind, Function, Loop, Parameter, Statement, StatementKind, Storage,
        StructDefinition, TypeName, Unit,
    },
    expressions::Parser,
    lexer::Token,
};
use crate::core::raster::shader::error::{ShaderResult, fail};

/// All arithmetic has 32 bits, so these mean nothing.
const PRECISIONS: [&str; 6] = ["lowp", "mediump", "highp", "precise", "invariant", "LOVE_HIGHP_OR_MEDIUMP"];
/// These pass values between the stages of a GPU.
const STAGE_QUALIFIERS: [&str; 5] = ["varying", "attribute", "layout", "in", "out"];

pub fn parse_unit(tokens: &[Token]) -> ShaderResult<Unit> {
    let mut parser = Parser::new(tokens);
    let mut statements = Vec::new();
    let mut functions = Vec::new();
    while !parser.is_done() {
        parser.skip_precisions();
        if STAGE_QUALIFIERS.contains(&parser.peek(0)) {
            return fail(parser.line(), format!("\"{}\" is not supported; pass values as uniforms", parser.peek(0)));
        }
        if parser.is_word(parser.end_of_type_name()) && parser.peek(parser.end_of_type_name() + 1) == "(" {
            functions.extend(parser.function()?);
        } else if parser.is_declaration() || [";", "precision"].contains(&parser.peek(0)) {
            statements.push(parser.statement()?);
        } else {
            return parser.unexpected("a declaration or a function");
        }
    }
    Ok(Unit { statements, functions, assigned: parser.assigned.into_iter().collect() })
}

impl Parser<'_> {
    fn skip_precisions(&mut self) {
        while PRECISIONS.contains(&self.peek(0)) {
            self.advance();
        }
    }

    fn is_declaration(&self) -> bool {
        self.is_word(0) && (self.is_word(self.end_of_type_name()) || self.peek(0) == "struct")
    }

    /// A prototype gives nothing, since a call may come before the definition anyway.
    fn function(&mut self) -> ShaderResult<Option<Function>> {
        let line = self.line();
        let result = self.type_name()?;
        let name = self.word()?;
        self.expect("(")?;
        self.accept("void");
        let mut parameters = Vec::new();
        while self.peek(0) != ")" && (parameters.is_empty() || self.accept(",")) {
            parameters.push(self.parameter()?);
        }
        self.expect(")")?;
        if parameters.iter().any(|parameter| parameter.is_output) {
            self.assigning_functions.insert(name.clone());
        }
        if self.accept(";") {
            return Ok(None);
        }
        Ok(Some(Function { line, name, result, parameters, body: self.block()? }))
    }

    fn parameter(&mut self) -> ShaderResult<Parameter> {
        let mut direction = "in";
        loop {
            self.skip_precisions();
            match self.peek(0) {
                qualifier @ ("in" | "out" | "inout") => direction = qualifier,
                "const" => {}
                _ => break,
            }
            self.advance();
        }
        let type_name = self.type_name()?;
        let variable = if self.is_word(0) {
            self.declarator(&type_name)?
        } else {
            Declarator { name: "".into(), type_name, initializer: None }
        };
        Ok(Parameter { variable, is_input: direction != "out", is_output: direction != "in" })
    }

    fn declarator(&mut self, base: &TypeName) -> ShaderResult<Declarator> {
        let name = self.word()?;
        let mut dimensions = self.dimensions()?;
        dimensions.extend(base.dimensions.iter().cloned());
        let type_name = TypeName { name: base.name.clone(), dimensions };
        let initializer = if self.accept("=") { Some(self.initializer(&type_name)?) } else { None };
        Ok(Declarator { name, type_name, initializer })
    }

    /// A list in braces stands for the type's constructor.
    fn initializer(&mut self, type_name: &TypeName) -> ShaderResult<Expression> {
        let line = self.line();
        if !self.accept("{") {
            return self.assignment();
        }
        let mut values = Vec::new();
        while self.peek(0) != "}" {
            values.push(self.assignment()?);
            if !self.accept(",") {
                break;
            }
        }
        self.expect("}")?;
        Ok(Expression { line, kind: ExpressionKind::Call(type_name.clone(), values) })
    }

    /// Takes the semicolon too.
    fn declarators(&mut self, type_name: &TypeName) -> ShaderResult<Vec<Declarator>> {
        let mut variables = Vec::new();
        while self.peek(0) != ";" && (variables.is_empty() || self.accept(",")) {
            variables.push(self.declarator(type_name)?);
        }
        self.expect(";")?;
        Ok(variables)
    }

    fn struct_definition(&mut self) -> ShaderResult<StructDefinition> {
        let name = if self.is_word(0) { self.word()? } else { "struct".into() };
        self.expect("{")?;
        let mut fields = Vec::new();
        while !self.accept("}") {
            self.skip_precisions();
            let type_name = self.type_name()?;
            fields.extend(self.declarators(&type_name)?);
        }
        Ok(StructDefinition { name, fields })
    }

    fn declaration(&mut self) -> ShaderResult<StatementKind> {
        let mut storage = Storage::Variable;
        loop {
            self.skip_precisions();
            match self.peek(0) {
                "const" => storage = Storage::Const,
                "uniform" | "extern" => storage = Storage::Uniform,
                _ => break,
            }
            self.advance();
        }
        if storage == Storage::Uniform && self.peek(0) != "struct" && self.peek(1) == "{" {
            return fail(self.line(), "a uniform block is not supported; declare each uniform by itself");
        }
        let new_struct = if self.accept("struct") { Some(self.struct_definition()?) } else { None };
        let type_name = match &new_struct {
            Some(definition) => TypeName { name: definition.name.clone(), dimensions: self.dimensions()? },
            None => self.type_name()?,
        };
        Ok(StatementKind::Declaration { storage, new_struct, variables: self.declarators(&type_name)? })
    }

    fn block(&mut self) -> ShaderResult<Vec<Statement>> {
        self.expect("{")?;
        let statements = self.statements_until(&["}"])?;
        self.expect("}")?;
        Ok(statements)
    }

    fn statements_until(&mut self, ends: &[&str]) -> ShaderResult<Vec<Statement>> {
        let mut statements = Vec::new();
        while !self.is_done() && !ends.contains(&self.peek(0)) {
            statements.push(self.statement()?);
        }
        Ok(statements)
    }

    fn in_brackets(&mut self) -> ShaderResult<Expression> {
        self.expect("(")?;
        let expression = self.expression()?;
        self.expect(")")?;
        Ok(expression)
    }

    /// Takes the end too.
    fn optional_expression(&mut self, end: &str) -> ShaderResult<Option<Expression>> {
        let expression = if self.peek(0) == end { None } else { Some(self.expression()?) };
        self.expect(end)?;
        Ok(expression)
    }

    fn statement(&mut self) -> ShaderResult<Statement> {
        Ok(Statement { line: self.line(), kind: self.nested(Parser::statement_kind)? })
    }

    fn statement_kind(&mut self) -> ShaderResult<StatementKind> {
        let keyword = self.peek(0);
        match keyword {
            "{" => Ok(StatementKind::Block(self.block()?)),
            "if" => {
                self.advance();
                let condition = self.in_brackets()?;
                let accept = self.statement()?.into();
                let reject = if self.accept("else") { Some(self.statement()?.into()) } else { None };
                Ok(StatementKind::If { condition, accept, reject })
            }
            "for" | "while" | "do" => Ok(StatementKind::Loop(self.any_loop()?.into())),
            "switch" => self.switch(),
            "break" | "continue" | "discard" => {
                self.advance();
                self.expect(";")?;
                self.exit_count += usize::from(keyword != "continue");
                Ok(match keyword {
                    "break" => StatementKind::Break,
                    "continue" => StatementKind::Continue,
                    _ => StatementKind::Discard,
                })
            }
            "return" => {
                self.advance();
                self.exit_count += 1;
                Ok(StatementKind::Return(self.optional_expression(";")?))
            }
            "precision" => {
                self.advance();
                self.declaration().map(|_| StatementKind::Block(Vec::new()))
            }
            _ if self.is_declaration() => self.declaration(),
            _ => Ok(self.optional_expression(";")?.map_or(StatementKind::Block(Vec::new()), StatementKind::Expression)),
        }
    }

    fn any_loop(&mut self) -> ShaderResult<Loop> {
        let keyword = self.word()?;
        let first_assignment = self.assigned.len();
        let exit_count = self.exit_count;
        let mut start = None;
        let mut condition = None;
        let mut step = None;
        if &*keyword == "for" {
            self.expect("(")?;
            start = Some(self.statement()?);
            condition = self.optional_expression(";")?;
            step = self.optional_expression(")")?;
        } else if &*keyword == "while" {
            condition = Some(self.in_brackets()?);
        }
        let body = self.statement()?;
        let is_do_while = &*keyword == "do";
        if is_do_while {
            self.expect("while")?;
            condition = Some(self.in_brackets()?);
            self.expect(";")?;
        }
        let assigned = self.assigned[first_assignment..].iter().cloned().collect();
        Ok(Loop { start, condition, step, body, is_do_while, assigned, has_exit: self.exit_count > exit_count })
    }

    fn switch(&mut self) -> ShaderResult<StatementKind> {
        self.advance();
        let selector = self.in_brackets()?;
        self.expect("{")?;
        let mut cases = Vec::new();
        while !self.accept("}") {
            let mut label = None;
            if self.accept("case") {
                label = Some(self.expression()?);
            } else if !self.accept("default") {
                return self.unexpected("\"case\" or \"default\"");
            }
            self.expect(":")?;
            cases.push(Case { label, body: self.statements_until(&["case", "default", "}"])? });
        }
        Ok(StatementKind::Switch { selector, cases })
    }
}
