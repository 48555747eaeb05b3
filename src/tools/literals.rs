//! The numbers that a script's top level gives to variables and fields, and the same file with one of them changed.

use std::ops::Range;

use crate::script::syntax::lexer::{is_word, tokens};

#[derive(Clone, PartialEq, Debug)]
pub struct Literal {
    pub name: String,
    /// As it is written, with any minus sign.
    pub text: String,
    /// Among the file's code units.
    range: Range<usize>,
}

/// Gives an ASCII character as the bytes that a file has it in.
type Encoder = fn(u8) -> Vec<u8>;

/// A byte for each code unit of a file, which is right where that is ASCII. Nothing is decoded, so nothing else can
/// change.
fn units_of(file: &[u8]) -> (Vec<u8>, Encoder) {
    let ascii = |read: fn([u8; 2]) -> u16| file.as_chunks().0.iter().map(move |&unit| read(unit).min(0x80) as u8);
    let (mut units, bom_length, encode): (Vec<u8>, _, Encoder) = match file {
        [0xff, 0xfe, ..] => (ascii(u16::from_le_bytes).collect(), 1, |letter| vec![letter, 0]),
        [0xfe, 0xff, ..] => (ascii(u16::from_be_bytes).collect(), 1, |letter| vec![0, letter]),
        _ => (file.into(), if file.starts_with("\u{feff}".as_bytes()) { 3 } else { 0 }, |letter| vec![letter]),
    };
    let is_shebang = units.get(bom_length) == Some(&b'#');
    let first_line = units[bom_length..].iter().take_while(|unit| is_shebang && !b"\r\n".contains(unit)).count();
    units[..bom_length + first_line].fill(b' ');
    (units, encode)
}

type Token<'a> = (usize, &'a [u8]);

/// How a token changes the depth of blocks and brackets.
fn nesting(token: &[u8]) -> i32 {
    match token {
        b"function" | b"if" | b"do" | b"repeat" | b"(" | b"[" | b"{" => 1,
        b"end" | b"until" | b")" | b"]" | b"}" => -1,
        _ => 0,
    }
}

/// How many tokens the expression at the start takes. It ends at a comma, or where a word starts the next statement.
fn expression_length(tokens: &[Token]) -> usize {
    let mut depth = 0;
    let mut is_whole = false;
    for (index, &(_, token)) in tokens.iter().enumerate() {
        let is_operator = matches!(token, b"and" | b"or" | b"not");
        let starts_label = token == b":" && tokens.get(index + 1).is_some_and(|next| next.1 == b":");
        if depth == 0
            && (matches!(token, b"," | b";" | b"}") || starts_label || is_whole && is_word(&token[0]) && !is_operator)
        {
            return index;
        }
        depth += nesting(token);
        let ends_numeral = token == b"." && index > 0 && tokens[index - 1].1[0].is_ascii_digit();
        let has_digits_next =
            tokens.get(index + 1).is_some_and(|next| next.0 == tokens[index].0 + 1 && is_word(&next.1[0]));
        let is_text = token.len() > 1 && b"\"'[".contains(&token[0]);
        is_whole =
            is_word(&token[0]) && !is_operator || is_text || nesting(token) < 0 || ends_numeral && !has_digits_next;
    }
    tokens.len()
}

/// The literal that an expression is, if it is one decimal number.
fn literal_of(name: &str, expression: &[Token], units: &[u8]) -> Option<Literal> {
    let range = expression.first()?.0..expression.last().map(|(offset, token)| offset + token.len())?;
    let text = str::from_utf8(&units[range.clone()]).ok()?;
    let is_number = text.contains(|it: char| it.is_ascii_digit()) && text.parse().is_ok_and(f64::is_finite);
    is_number.then(|| Literal { name: name.into(), text: text.into(), range })
}

/// Collects the literals of one file.
struct Finder<'a> {
    units: &'a [u8],
    found: Vec<Literal>,
}

/// How many tokens a name such as `Boat.engine.power` takes at the start.
fn name_length(tokens: &[Token]) -> usize {
    let is_name = |token: Option<&Token>| token.is_some_and(|it| is_word(&it.1[0]) && !it.1[0].is_ascii_digit());
    let mut length = usize::from(is_name(tokens.first()));
    while length > 0 && tokens.get(length).is_some_and(|it| it.1 == b".") && is_name(tokens.get(length + 1)) {
        length += 2;
    }
    length
}

fn text_of(tokens: &[Token]) -> String {
    tokens.iter().map(|(_, token)| String::from_utf8_lossy(token)).collect()
}

/// What follows a token at the start, if that is there.
fn after<'a, 'b>(tokens: &'a [Token<'b>], wanted: &[u8]) -> Option<&'a [Token<'b>]> {
    tokens.split_first().filter(|(first, _)| first.1 == wanted).map(|(_, rest)| rest)
}

impl Finder<'_> {
    /// Takes a number, or the numbers in a table. The table may be given to a function, as in `class { speed = 3 }`.
    fn value(&mut self, name: &str, expression: &[Token], depth: usize) {
        const MAX_DEPTH: usize = 8;
        self.found.extend(literal_of(name, expression, self.units));
        let arguments = &expression[name_length(expression)..];
        let table = after(arguments, b"(").unwrap_or(arguments);
        if let Some(fields) = after(table, b"{").filter(|_| depth < MAX_DEPTH) {
            self.fields(name, fields, depth + 1);
        }
    }

    fn fields(&mut self, table: &str, mut rest: &[Token], depth: usize) {
        /// A longer list of numbers is data, such as a level, and not something to tune.
        const MAX_LISTED_NUMBERS: usize = 4;
        let mut listed = Vec::new();
        let mut position = 0;
        loop {
            let field;
            (field, rest) = rest.split_at(expression_length(rest));
            let key_length = if after(field, b"[").is_some() { 3 } else { 1 };
            if let Some(value) = field.get(key_length..).and_then(|it| after(it, b"=")) {
                let dot = if key_length == 1 && !table.is_empty() { "." } else { "" };
                self.value(&format!("{table}{dot}{}", text_of(&field[..key_length])), value, depth);
            } else {
                position += 1;
                let name = format!("{table}[{position}]");
                match literal_of(&name, field, self.units) {
                    Some(literal) => listed.push(literal),
                    None => self.value(&name, field, depth),
                }
            }
            let Some(next) = after(rest, b",").or(after(rest, b";")) else { break };
            rest = next;
        }
        if listed.len() <= MAX_LISTED_NUMBERS {
            self.found.append(&mut listed);
        }
    }

    /// Takes an assignment such as `W, Boat.speed = 16, -0.5`, if the tokens start with one. Returns how many it takes.
    fn assignment(&mut self, tokens: &[Token]) -> usize {
        let mut names = Vec::new();
        let mut rest = tokens;
        loop {
            let name;
            (name, rest) = rest.split_at(name_length(rest));
            names.push(text_of(name));
            let Some(next) = after(rest, b",") else { break };
            rest = next;
        }
        for (name, before) in names.iter().zip(std::iter::once(b"=").chain(std::iter::repeat(b","))) {
            let Some(values) = after(rest, before).filter(|it| !name.is_empty() && after(it, b"=").is_none()) else {
                return if before == b"=" { 0 } else { tokens.len() - rest.len() };
            };
            let expression;
            (expression, rest) = values.split_at(expression_length(values));
            self.value(name, expression, 0);
        }
        tokens.len() - rest.len()
    }
}

/// Each that is like `local GRAVITY = 800`, `Boat.speed = 3` or `cards = { { cost = 2 } }`, outside any block.
pub fn literals_in(file: &[u8]) -> Vec<Literal> {
    let (units, _) = units_of(file);
    let tokens: Vec<Token> = tokens(&units).collect();
    let mut finder = Finder { units: &units, found: Vec::new() };
    let mut depth = 0;
    let mut index = 0;
    while let Some((_, token)) = tokens.get(index) {
        let is_inside_statement = index > 0 && matches!(tokens[index - 1].1, b"." | b"," | b"for");
        let mut length = 0;
        if depth == 0 && *token == b"return" {
            finder.value("", &tokens[index + 1..], 0);
        } else if depth == 0 && !is_inside_statement {
            length = finder.assignment(&tokens[index..]);
        }
        if length == 0 {
            depth += nesting(token);
        }
        index += length.max(1);
    }
    finder.found.sort_by_key(|literal| literal.range.start);
    finder.found
}

impl Literal {
    /// The file that it was found in, with this text in its place.
    pub fn replaced_in(&self, file: &[u8], text: &str) -> Vec<u8> {
        let (_, encode) = units_of(file);
        let unit_bytes = encode(0).len();
        let before = &file[..self.range.start * unit_bytes];
        let after = &file[self.range.end * unit_bytes..];
        [before, &text.bytes().flat_map(encode).collect::<Vec<_>>(), after].concat()
    }

    /// Its text after a drag. 200 pixels add as much as the number is, or 20 steps of its last digit if that is more.
    /// A whole number stays whole.
    pub fn dragged(&self, pixels: f64) -> String {
        let value: f64 = self.text.parse().unwrap_or_default();
        let magnitude = if value == 0.0 { 0 } else { value.abs().log10().floor() as i32 };
        let written = self.text.split_once('.').map(|(_, rest)| rest.bytes().take_while(u8::is_ascii_digit).count());
        let is_whole = written.is_none() && value.fract() == 0.0;
        let decimals = if is_whole { (2 - magnitude).min(0) } else { (1 - magnitude).max(written.unwrap_or(0) as i32) };
        let step = 10_f64.powi(-decimals.clamp(-300, 300));
        let steps = (pixels / 200.0 * (value.abs() / step).max(20.0)).round();
        let result = value + steps * step + 0.0;
        if steps == 0.0 || !result.is_finite() {
            return self.text.clone();
        }
        let text = format!("{result:.*}", decimals.max(0) as usize);
        if text.parse() == Ok(0.0) { text.replace('-', "") } else { text }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::math::rng::Generator;

    const SCRIPT: &str = "#!/usr/bin/carom's\r\nlocal A, B, C = 800, f(1, 2), -0.5 -- local X = 1\r\n\
        local D = 1e-3 local E, F = 2 * 3, .5; local G = 0x10 local H, I = 7\r\n\
        local function f() local J = 1 end local K = 4 and 5 local L = 6. print 'é' local M, N = {8, 9}, 10\r\n\
        local O = [[ local P = 1 ]] local Q, R = function() return 1, 2 end, 11 local S = 12 .. 'x' local T = 13";

    fn listed(file: &[u8]) -> String {
        literals_in(file).iter().map(|it| format!("{}={} ", it.name, it.text)).collect()
    }

    #[test]
    fn only_plain_numbers_at_file_level_are_found() {
        assert_eq!(listed(SCRIPT.as_bytes()), "A=800 C=-0.5 D=1e-3 F=.5 H=7 L=6. M[1]=8 M[2]=9 N=10 R=11 T=13 ");
    }

    #[test]
    fn numbers_in_top_level_tables_and_fields_are_found() {
        let script = "local Boat = class { speed = 3, hull = { w = 1; h = -2 }, turn = function() x = 4 end }
            Boat.drag, LIVES = 0.5, 6 cards = { { name = 'mill', cost = 7 }, ['a b'] = 8 } level = { 1, 0, 0, 0, 1 }
            for i = 1, 9 do n = 9 end if a == 1 then b = 2 end return { volume = 10 }";
        assert_eq!(
            listed(script.as_bytes()),
            "Boat.speed=3 Boat.hull.w=1 Boat.hull.h=-2 Boat.drag=0.5 LIVES=6 cards[1].cost=7 cards['a b']=8 volume=10 "
        );
    }

    #[test]
    fn only_the_literal_changes_in_every_encoding() {
        let encodings: [fn(&str) -> Vec<u8>; 5] = [
            |text| text.into(),
            |text| format!("\u{feff}{text}").into(),
            |text| text.replace("\r\n", "\r").chars().map(|letter| letter as u8).collect(),
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
            |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_be_bytes).collect(),
        ];
        for encode in encodings {
            let file = encode(SCRIPT);
            let literal = literals_in(&file).into_iter().find(|it| it.name == "N").unwrap();
            assert_eq!(literal.replaced_in(&file, "-2.25"), encode(&SCRIPT.replace("}, 10", "}, -2.25")));
        }
    }

    #[test]
    fn a_drag_takes_steps_that_suit_the_number() {
        let cases =
            [("270", 50.0, "338"), ("3", 10.0, "4"), ("3", 2.0, "3"), ("0.08", -50.0, "0.060"), ("0", -30.0, "-3")];
        let more = [("1.0", 20.0, "1.2"), ("-0.5", 200.0, "0.00"), ("12000", 10.0, "12600"), ("1e-3", 20.0, "0.0012")];
        for (text, pixels, expected) in cases.into_iter().chain(more) {
            assert_eq!(literals_in(format!("local a = {text}").as_bytes())[0].dragged(pixels), expected);
        }
    }

    #[test]
    fn in_a_damaged_file_each_literal_is_still_where_it_is_said_to_be() {
        let mut random = Generator::sfc32(1);
        let mut count = 0;
        for _ in 0..5000 {
            let mut file = SCRIPT.as_bytes().to_vec();
            for _ in 0..6 {
                let [to, from] = [(); 2].map(|()| random.int(0.0, file.len() as f64 - 1.0) as usize);
                file[to] = file[from];
            }
            file.truncate(random.int(0.0, 400.0) as usize);
            for literal in literals_in(&file) {
                assert_eq!(literal.replaced_in(&file, &literal.text), file);
                count += 1;
            }
        }
        assert!(count > 1000);
    }
}
