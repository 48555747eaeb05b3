//! A recursive descent parser that makes the `Outline` of a script. It keeps no tree of expressions.
//!
//! It is meant for text that has compiled. On any other it neither fails nor hangs, but its result means little.

use std::{mem, ops::Range};

use super::{
    lexer::{is_string, is_word, whole_tokens},
    outline::{Call, Function, Local, Outline, Role},
};

/// Deeper than LuaJIT compiles.
const MAX_DEPTH: usize = 250;

/// Where the expression that is being read will go.
#[derive(Clone, Default)]
struct Destination {
    label: Vec<Range<usize>>,
    role: Role,
    is_in_table: bool,
}

#[derive(Default)]
struct Parser<'a> {
    outline: Outline<'a>,
    at: usize,
    depth: usize,
    /// The functions that are open, the outermost first.
    open_functions: Vec<usize>,
    scope: Option<usize>,
    destination: Destination,
    /// The functions that lie directly in the innermost open bracket.
    in_bracket: Vec<usize>,
}

pub fn parse(text: &[u8]) -> Outline<'_> {
    let tokens = whole_tokens(text);
    let file = Function { body: 0..tokens.len(), is_vararg: true, ..Function::default() };
    let outline = Outline { references: vec![None; tokens.len()], tokens, functions: vec![file], ..Outline::default() };
    let mut parser = Parser { outline, open_functions: vec![0], ..Parser::default() };
    while !parser.is_at_block_end() && parser.peek() != b"return" {
        parser.statement();
    }
    parser.outline.functions_before_return = parser.outline.functions.len();
    parser.statements();

    let Parser { mut outline, scope, .. } = parser;
    for local in outline.in_scope(scope).collect::<Vec<_>>() {
        outline.locals[local].is_exposed = outline.resolve(scope, outline.locals[local].name) == Some(local);
    }
    outline
}

fn is_binary_operator(token: &[u8]) -> bool {
    matches!(token, [b'+' | b'-' | b'*' | b'/' | b'%' | b'^' | b'<' | b'>'] | [b'=' | b'~' | b'<' | b'>', b'='])
        || matches!(token, b".." | b"and" | b"or")
}

impl<'a> Parser<'a> {
    fn token(&self, position: usize) -> &'a [u8] {
        self.outline.tokens.get(position).copied().unwrap_or_default()
    }

    fn peek(&self) -> &'a [u8] {
        self.token(self.at)
    }

    /// Passes a token, and returns its position.
    fn advance(&mut self) -> Range<usize> {
        let start = self.at;
        self.at = self.outline.tokens.len().min(start + 1);
        start..self.at
    }

    fn accept(&mut self, token: &[u8]) -> bool {
        let is_next = self.peek() == token;
        if is_next {
            self.advance();
        }
        is_next
    }

    fn function_index(&self) -> usize {
        self.open_functions[self.open_functions.len() - 1]
    }

    fn function(&mut self) -> &mut Function {
        let index = self.function_index();
        &mut self.outline.functions[index]
    }

    /// Runs a step that can recurse, unless the text is nested too deeply.
    fn nested<R: Default>(&mut self, step: impl FnOnce(&mut Self) -> R) -> R {
        if self.depth == MAX_DEPTH {
            self.at = self.outline.tokens.len();
            return R::default();
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    fn declare(&mut self, name: &'a [u8], loop_range: Range<usize>) {
        let function = self.function_index();
        let local = Local { name, function, previous: self.scope, is_exposed: false, is_captured: false, loop_range };
        self.scope = Some(self.outline.locals.len());
        self.outline.locals.push(local);
    }

    fn declare_token(&mut self, position: usize) {
        self.declare(self.token(position), 0..0);
        if let Some(reference) = self.outline.references.get_mut(position) {
            *reference = self.scope;
        }
    }

    /// Passes the name of a variable. A local of an outer function becomes an upvalue of each function in between.
    fn variable(&mut self) {
        if let Some(local) = self.outline.resolve(self.scope, self.peek()).filter(|_| !self.peek().is_empty()) {
            self.outline.references[self.at] = Some(local);
            let owner = self.outline.locals[local].function;
            for &function in self.open_functions.iter().filter(|&&function| function > owner) {
                self.outline.locals[local].is_captured = true;
                let upvalues = &mut self.outline.functions[function].upvalues;
                if !upvalues.contains(&local) {
                    upvalues.push(local);
                }
            }
        }
        self.advance();
    }

    fn is_at_block_end(&self) -> bool {
        matches!(self.peek(), b"" | b"end" | b"else" | b"elseif" | b"until")
    }

    fn begin_statement(&mut self) {
        let start = self.at;
        self.function().statements.push(start);
        self.destination = Destination::default();
    }

    /// Reads up to the word that ends a block, which it counts as the start of a statement.
    fn statements(&mut self) {
        while !self.is_at_block_end() {
            self.nested(Self::statement);
        }
        self.begin_statement();
    }

    fn block(&mut self) {
        let outer_scope = self.scope;
        self.statements();
        self.scope = outer_scope;
    }

    fn statement(&mut self) {
        self.begin_statement();
        let first = self.peek();
        match first {
            b";" | b"break" => _ = self.advance(),
            b"goto" | b"::" => {
                self.advance();
                self.advance();
                if first == b"::" {
                    self.advance();
                }
            }
            b"do" | b"while" => {
                if self.accept(b"while") {
                    self.expression();
                }
                self.accept(b"do");
                self.block();
                self.accept(b"end");
            }
            b"repeat" => {
                let outer_scope = self.scope;
                self.advance();
                self.statements();
                self.accept(b"until");
                self.expression();
                self.scope = outer_scope;
            }
            b"if" => self.if_statement(),
            b"for" => self.for_statement(),
            b"function" => self.function_statement(),
            b"local" => self.local_statement(),
            b"return" => self.return_statement(),
            _ => self.assignment_or_call(),
        }
    }

    fn if_statement(&mut self) {
        while self.accept(b"if") || self.accept(b"elseif") {
            self.expression();
            self.accept(b"then");
            self.block();
        }
        if self.accept(b"else") {
            self.block();
        }
        self.accept(b"end");
    }

    /// The positions of the names in a list such as `a, b, c`.
    fn names(&mut self) -> Vec<Range<usize>> {
        let mut names = vec![self.advance()];
        while self.accept(b",") {
            names.push(self.advance());
        }
        names
    }

    fn for_statement(&mut self) {
        let outer_scope = self.scope;
        let statement = self.function().statements.len() - 1;
        let keyword = self.advance();
        let names = self.names();
        let has_iterator = self.peek() == b"in";
        let range_start = self.advance().end;
        self.expressions(&[]);
        // Both VMs keep a loop's state in three slots.
        let hidden: &[u8] = if has_iterator { b"(for in)" } else { b"(for)" };
        for _ in 0..3 {
            self.declare(hidden, range_start..self.at);
        }
        let iterator_call = Call { statement, callee: keyword, scope: self.scope, is_in_table: false };
        for name in names {
            self.declare_token(name.start);
        }
        self.accept(b"do");
        self.statements();
        self.accept(b"end");
        if has_iterator {
            self.function().calls.push(iterator_call);
        }
        self.scope = outer_scope;
    }

    fn function_statement(&mut self) {
        let start = self.advance().end;
        let mut is_method = false;
        self.variable();
        while matches!(self.peek(), b"." | b":") {
            is_method = self.peek() == b":";
            self.advance();
            self.advance();
        }
        self.destination = self.destination_below(start..self.at, Role::Named);
        self.function_body(is_method);
    }

    fn local_statement(&mut self) {
        self.advance();
        if self.accept(b"function") {
            let name = self.advance();
            self.declare_token(name.start);
            self.destination = self.destination_below(name, Role::Named);
            return self.function_body(false);
        }
        let names = self.names();
        if self.accept(b"=") {
            self.expressions(&names);
        }
        for name in names {
            self.declare_token(name.start);
        }
    }

    fn return_statement(&mut self) {
        self.advance();
        if self.is_at_block_end() || self.peek() == b";" {
            return;
        }
        let is_call = self.expression();
        if self.accept(b",") {
            self.expressions(&[]);
        } else if is_call {
            self.function().calls.pop();
        }
    }

    fn assignment_or_call(&mut self) {
        let mut targets = Vec::new();
        loop {
            let start = self.at;
            self.suffixed_expression();
            targets.push(start..self.at);
            if !self.accept(b",") {
                break;
            }
        }
        if self.accept(b"=") {
            self.expressions(&targets);
        }
    }

    fn destination_below(&self, part: Range<usize>, role: Role) -> Destination {
        let mut destination = Destination { role, ..self.destination.clone() };
        destination.label.push(part);
        destination
    }

    /// Reads an expression whose value goes to a variable or a field.
    fn value_of(&mut self, target: Range<usize>) {
        // `list[#list + 1]` and its like are no names.
        let is_computed =
            target.end > 1 && self.token(target.end - 1) == b"]" && !is_string(self.token(target.end - 2));
        let inner = self.destination_below(target, if is_computed { Role::Other } else { Role::Named });
        let outer = mem::replace(&mut self.destination, inner);
        self.expression();
        self.destination = outer;
    }

    fn expressions(&mut self, targets: &[Range<usize>]) {
        for index in 0.. {
            match targets.get(index) {
                Some(target) => self.value_of(target.clone()),
                None => _ = self.expression(),
            }
            if !self.accept(b",") {
                break;
            }
        }
    }

    /// Returns whether it is a call and nothing more. Precedence makes no difference to an outline.
    fn expression(&mut self) -> bool {
        let mut has_operator = false;
        loop {
            while matches!(self.peek(), b"not" | b"-" | b"#") {
                has_operator = true;
                self.advance();
            }
            let is_call = self.nested(Self::operand);
            if !is_binary_operator(self.peek()) {
                return is_call && !has_operator;
            }
            has_operator = true;
            self.advance();
        }
    }

    /// Returns whether it is a call.
    fn operand(&mut self) -> bool {
        match self.peek() {
            b"function" => {
                self.advance();
                self.function_body(false);
            }
            b"{" => self.table(),
            b"nil" | b"true" | b"false" => _ = self.advance(),
            [b'(', ..] => return self.suffixed_expression(),
            [first, ..] if is_word(first) && !first.is_ascii_digit() => return self.suffixed_expression(),
            _ => _ = self.advance(),
        }
        false
    }

    /// Returns whether it ends in a call.
    fn suffixed_expression(&mut self) -> bool {
        let start = self.at;
        if self.accept(b"(") {
            self.expression();
            self.accept(b")");
        } else {
            self.variable();
        }
        let mut is_call = false;
        loop {
            let token = self.peek();
            if matches!(token, b"(" | b"{") || is_string(token) {
                self.call(start..self.at);
            } else if self.accept(b".") || self.accept(b":") {
                self.advance();
            } else if self.accept(b"[") {
                self.expression();
                self.accept(b"]");
            } else {
                return is_call;
            }
            is_call = !matches!(token, b"." | b":" | b"[");
        }
    }

    fn call(&mut self, callee: Range<usize>) {
        let inner = self.destination_below(callee.clone(), Role::Argument);
        let outer = mem::replace(&mut self.destination, inner);
        match self.peek() {
            b"{" => self.table(),
            b"(" => self.bracket(b")", |parser| _ = parser.expression()),
            _ => _ = self.advance(),
        }
        self.destination = outer;
        let statement = self.function().statements.len() - 1;
        let call = Call { statement, callee, scope: self.scope, is_in_table: self.destination.is_in_table };
        self.function().calls.push(call);
    }

    /// Reads a bracket and its items, and makes it the context of the functions that lie directly in it.
    fn bracket(&mut self, close: &[u8], item: fn(&mut Self)) {
        let start = self.advance().start;
        let in_outer_bracket = mem::take(&mut self.in_bracket);
        while !self.accept(close) && !self.peek().is_empty() {
            item(self);
            if matches!(self.peek(), b"," | b";") {
                self.advance();
            }
        }
        for function in mem::replace(&mut self.in_bracket, in_outer_bracket) {
            self.outline.functions[function].context = start..self.at;
        }
    }

    fn table(&mut self) {
        let inner = Destination { role: Role::Other, is_in_table: true, ..self.destination.clone() };
        let outer = mem::replace(&mut self.destination, inner);
        self.bracket(b"}", Self::field);
        self.destination = outer;
    }

    fn field(&mut self) {
        let start = self.at;
        if self.accept(b"[") {
            self.expression();
            self.accept(b"]");
        } else if self.token(start + 1) == b"=" {
            self.advance();
        } else {
            self.expression();
            return;
        }
        let key = start..self.at;
        self.accept(b"=");
        self.value_of(key);
    }

    /// Reads from the opening parenthesis to the `end`.
    fn function_body(&mut self, is_method: bool) {
        let index = self.outline.functions.len();
        let destination = self.destination.clone();
        let parent = self.function_index();
        let function =
            Function { parent, label: destination.label.clone(), role: destination.role, ..Function::default() };
        self.function().children.push(index);
        self.outline.functions.push(function);
        self.in_bracket.push(index);
        let in_outer_bracket = mem::take(&mut self.in_bracket);
        let outer_scope = self.scope;
        self.open_functions.push(index);

        let start = self.advance().end;
        let first_local = self.outline.locals.len();
        if is_method {
            self.declare(b"self", 0..0);
        }
        while !self.accept(b")") && !self.peek().is_empty() {
            match self.peek() {
                b"..." => self.function().is_vararg = true,
                b"," => {}
                _ => self.declare_token(self.at),
            }
            self.advance();
        }
        self.function().parameter_count = self.outline.locals.len() - first_local;
        self.statements();
        self.accept(b"end");
        self.function().body = start..self.at;

        self.open_functions.pop();
        self.scope = outer_scope;
        self.in_bracket = in_outer_bracket;
        self.destination = destination;
    }
}
