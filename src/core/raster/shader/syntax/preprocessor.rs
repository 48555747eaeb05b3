//! GLSL's preprocessor: macros and conditional sections. Every token that it handles counts toward a limit, since a
//! few macros can expand to more than any memory holds.

use std::{collections::HashMap, rc::Rc};

use super::{
    ast::Name,
    condition,
    lexer::{Token, TokenKind, tokenize},
};
use crate::core::raster::shader::error::{ShaderResult, fail};

const MAX_TOKENS: usize = 500_000;
const MAX_MACRO_DEPTH: usize = 64;
const PREDEFINED: &str = "#define PIXEL PIXEL\n#define __VERSION__ 330\n#define HW_PERFORMANCE 0\n";

struct Macro {
    parameters: Option<Vec<Name>>,
    body: Vec<Token>,
}

/// An `#if` whose `#endif` has not come yet.
struct Conditional {
    line: u32,
    is_active: bool,
    /// Whether no later branch may be taken.
    is_settled: bool,
}

/// What is left to scan.
enum Pending {
    Token(Token),
    EndOfMacro,
}

#[derive(Default)]
struct Preprocessor {
    macros: HashMap<Name, Rc<Macro>>,
    conditionals: Vec<Conditional>,
    /// The macros whose expansions are being scanned.
    expanding: Vec<Name>,
    argument_depth: usize,
    token_count: usize,
}

pub fn preprocess(tokens: &[Token]) -> ShaderResult<Vec<Token>> {
    let mut preprocessor = Preprocessor::default();
    preprocessor.run(&tokenize(PREDEFINED)?)?;
    preprocessor.run(tokens)
}

fn number_token(value: u32, place: &Token) -> Token {
    Token { kind: TokenKind::Number, text: value.to_string().into(), ..place.clone() }
}

impl Preprocessor {
    fn run(&mut self, tokens: &[Token]) -> ShaderResult<Vec<Token>> {
        let mut output = Vec::new();
        // The call of a macro may go over several lines.
        let mut unexpanded = Vec::new();
        for line in tokens.chunk_by(|_, next| !next.starts_line) {
            if &*line[0].text == "#" {
                output.extend(self.expand(std::mem::take(&mut unexpanded))?);
                self.directive(&line[1..])?;
            } else if self.is_active() {
                unexpanded.extend_from_slice(line);
            }
        }
        if let Some(open) = self.conditionals.last() {
            return fail(open.line, "this #if has no #endif");
        }
        output.extend(self.expand(unexpanded)?);
        Ok(output)
    }

    fn is_active(&self) -> bool {
        self.conditionals.last().is_none_or(|conditional| conditional.is_active)
    }

    fn directive(&mut self, tokens: &[Token]) -> ShaderResult {
        let Some((first, rest)) = tokens.split_first() else { return Ok(()) };
        let line = first.line;
        match &*first.text {
            "if" | "ifdef" | "ifndef" => {
                let is_skipped = !self.is_active();
                let is_active = !is_skipped && self.is_true(first, rest)?;
                self.conditionals.push(Conditional { line, is_active, is_settled: is_active || is_skipped });
            }
            name @ ("elif" | "else" | "endif") => {
                let Some(mut open) = self.conditionals.pop() else { return fail(line, format!("#{name} has no #if")) };
                if name != "endif" {
                    open.is_active = !open.is_settled && (name == "else" || self.is_true(first, rest)?);
                    open.is_settled |= open.is_active;
                    self.conditionals.push(open);
                }
            }
            _ if !self.is_active() => {}
            "define" => self.define(line, rest)?,
            "undef" => _ = self.macros.remove(&macro_name(line, rest)?),
            "version" | "pragma" | "extension" | "line" => {}
            "error" => return fail(line, tokens.iter().map(|it| &*it.text).collect::<Vec<_>>().join(" ")),
            name => return fail(line, format!("#{name} is not supported")),
        }
        Ok(())
    }

    fn define(&mut self, line: u32, tokens: &[Token]) -> ShaderResult {
        let name = macro_name(line, tokens)?;
        let mut body = &tokens[1..];
        let mut parameters = None;
        if body.first().is_some_and(|next| &*next.text == "(" && !next.follows_space) {
            let Some(end) = body.iter().position(|token| &*token.text == ")") else {
                return fail(line, format!("the parameters of the macro {name} have no \")\""));
            };
            let words = body[..end].iter().filter(|token| token.kind == TokenKind::Word);
            parameters = Some(words.map(|word| word.text.clone()).collect());
            body = &body[end + 1..];
        }
        self.macros.insert(name, Rc::new(Macro { parameters, body: body.to_vec() }));
        Ok(())
    }

    fn is_true(&mut self, directive: &Token, mut tokens: &[Token]) -> ShaderResult<bool> {
        let line = directive.line;
        if directive.text.ends_with("def") {
            let is_defined = self.macros.contains_key(&macro_name(line, tokens)?);
            return Ok(is_defined == (&*directive.text == "ifdef"));
        }
        let mut resolved = Vec::new();
        while let Some(token) = tokens.split_off_first() {
            if &*token.text != "defined" {
                resolved.push(token.clone());
                continue;
            }
            let has_brackets = tokens.first().is_some_and(|next| &*next.text == "(");
            let name = macro_name(line, &tokens[usize::from(has_brackets)..])?;
            resolved.push(number_token(self.macros.contains_key(&name).into(), token));
            tokens = tokens.get(if has_brackets { 3 } else { 1 }..).unwrap_or_default();
        }
        condition::is_true(line, &self.expand(resolved)?)
    }

    fn count(&mut self, tokens: usize, line: u32) -> ShaderResult {
        self.token_count += tokens;
        if self.token_count > MAX_TOKENS {
            return fail(line, format!("the shader is too large: its macros expand to over {MAX_TOKENS} tokens"));
        }
        if self.expanding.len() + self.argument_depth > MAX_MACRO_DEPTH {
            return fail(line, format!("macros are nested more than {MAX_MACRO_DEPTH} deep"));
        }
        Ok(())
    }

    /// The next token of a stack, if it passes the test.
    fn pop_token_if(&mut self, pending: &mut Vec<Pending>, test: fn(&Token) -> bool) -> Option<Token> {
        loop {
            match pending.pop_if(|next| !matches!(next, Pending::Token(token) if !test(token)))? {
                Pending::Token(token) => return Some(token),
                Pending::EndOfMacro => _ = self.expanding.pop(),
            }
        }
    }

    fn expand(&mut self, tokens: Vec<Token>) -> ShaderResult<Vec<Token>> {
        let mut pending: Vec<Pending> = tokens.into_iter().rev().map(Pending::Token).collect();
        let mut output = Vec::new();
        while let Some(mut token) = self.pop_token_if(&mut pending, |_| true) {
            self.count(1, token.line)?;
            token.may_expand &= !self.expanding.contains(&token.text);
            let Some(definition) = self.macros.get(&token.text).filter(|_| token.may_expand).cloned() else {
                output.push(if &*token.text == "__LINE__" { number_token(token.line, &token) } else { token });
                continue;
            };
            let mut arguments = Vec::new();
            if let Some(parameters) = &definition.parameters {
                if self.pop_token_if(&mut pending, |next| &*next.text == "(").is_none() {
                    output.push(token);
                    continue;
                }
                arguments = self.take_arguments(&mut pending, &token, parameters.len())?;
            }
            let expansion = self.substitute(&definition, &arguments, token.line)?;
            self.expanding.push(token.text);
            pending.push(Pending::EndOfMacro);
            pending.extend(expansion.into_iter().rev().map(Pending::Token));
        }
        Ok(output)
    }

    fn take_arguments(
        &mut self,
        pending: &mut Vec<Pending>,
        name: &Token,
        expected: usize,
    ) -> ShaderResult<Vec<Vec<Token>>> {
        let mut arguments = Vec::new();
        let mut current = Vec::new();
        let mut depth = 0;
        loop {
            let Some(token) = self.pop_token_if(pending, |_| true) else {
                return fail(name.line, format!("the arguments of the macro {} have no \")\"", name.text));
            };
            self.count(1, name.line)?;
            match &*token.text {
                ")" if depth == 0 => break,
                "," if depth == 0 => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(token);
        }
        if expected > 0 || !current.is_empty() {
            arguments.push(current);
        }
        if arguments.len() != expected {
            return fail(
                name.line,
                format!("the macro {} takes {expected} arguments, not {}", name.text, arguments.len()),
            );
        }
        Ok(arguments)
    }

    /// The macro's body, with its arguments in place and each `##` applied. All of it is on the line of the call.
    fn substitute(&mut self, definition: &Macro, arguments: &[Vec<Token>], line: u32) -> ShaderResult<Vec<Token>> {
        let is_paste = |index: usize| definition.body.get(index).is_some_and(|token| &*token.text == "##");
        let mut expansion: Vec<Token> = Vec::new();
        for (index, token) in definition.body.iter().enumerate().filter(|(index, _)| !is_paste(*index)) {
            let follows_paste = index > 0 && is_paste(index - 1);
            let parameter = definition.parameters.iter().flatten().position(|name| *name == token.text);
            let mut part = parameter.map_or_else(|| vec![token.clone()], |parameter| arguments[parameter].clone());
            self.count(part.len() + arguments.len(), line)?;
            if parameter.is_some() && !follows_paste && !is_paste(index + 1) {
                self.argument_depth += 1;
                part = self.expand(part)?;
                self.argument_depth -= 1;
            }
            if let Some(left) = expansion.pop_if(|_| follows_paste && !part.is_empty()) {
                let pasted = format!("{}{}", left.text, part[0].text);
                self.count(pasted.len(), line)?;
                part.splice(..1, tokenize(&pasted)?);
            }
            expansion.extend(part.into_iter().map(|token| Token { line, ..token }));
        }
        Ok(expansion)
    }
}

fn macro_name(line: u32, tokens: &[Token]) -> ShaderResult<Name> {
    match tokens.first() {
        Some(token) if token.kind == TokenKind::Word => Ok(token.text.clone()),
        _ => fail(line, "expected the name of a macro"),
    }
}
