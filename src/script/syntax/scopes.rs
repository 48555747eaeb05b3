//! Reads from a script's text which value a line indexes, and which locals it has. Once a coroutine has failed, LuaJIT
//! no longer knows the names of the locals in its last frame, but they are still in the slots that the text gives them.

use super::lexer::{is_word, tokens};

/// The names before a field, as `hero` and `body` in `hero.body.speed`.
#[derive(PartialEq, Debug)]
pub struct Owner<'a> {
    pub names: Vec<&'a [u8]>,
    /// The slot, from 1, of the first name, if that is a local of the function that it is used in.
    pub slot: Option<usize>,
}

/// The locals that are in scope, by slot.
#[derive(Default)]
struct Scopes<'a> {
    locals: Vec<&'a [u8]>,
    /// For each open block, how many locals came before it, and whether it is a function.
    blocks: Vec<(usize, bool)>,
    /// A `for` opens its block before its `do`.
    is_loop_open: bool,
}

/// The names of a list such as `a, b, c` that starts at the first word.
fn listed<'a>(words: &[&'a [u8]]) -> Vec<&'a [u8]> {
    let commas = words.iter().skip(1).step_by(2).take_while(|word| **word == b",").count();
    words.iter().step_by(2).take(commas + 1).copied().filter(|word| is_word(&word[0])).collect()
}

impl<'a> Scopes<'a> {
    fn open(&mut self, is_function: bool) {
        self.blocks.push((self.locals.len(), is_function));
    }

    fn close(&mut self) {
        let (count, _) = self.blocks.pop().unwrap_or_default();
        self.locals.truncate(count);
    }

    fn pass(&mut self, word: &[u8], rest: &[&'a [u8]]) {
        match word {
            b"local" => self.locals.extend(listed(rest.strip_prefix(&[&b"function"[..]]).unwrap_or(rest))),
            b"function" => {
                let (name, parameters) = rest.split_at(rest.iter().position(|word| *word == b"(").unwrap_or(0));
                self.open(true);
                if name.contains(&&b":"[..]) {
                    self.locals.push(b"self");
                }
                self.locals.extend(listed(parameters.get(1..).unwrap_or_default()));
            }
            b"for" => {
                self.open(false);
                self.locals.extend([&b"(for)"[..]; 3].into_iter().chain(listed(rest)));
                self.is_loop_open = true;
            }
            b"do" if self.is_loop_open => self.is_loop_open = false,
            b"do" | b"if" | b"repeat" => self.open(false),
            b"else" | b"elseif" => {
                self.close();
                self.open(false);
            }
            b"end" | b"until" => self.close(),
            _ => {}
        }
    }

    fn slot_of(&self, name: &[u8]) -> Option<usize> {
        let first = self.blocks.iter().rfind(|(_, is_function)| *is_function).map_or(0, |(count, _)| *count);
        Some(self.locals[first..].iter().rposition(|local| *local == name)? + 1)
    }
}

/// The owner of each use of a field on a line, where that is spelt as a chain of names.
pub fn owners<'a>(text: &'a [u8], line: usize, field: &[u8]) -> Vec<Owner<'a>> {
    let mut lines = text.split_inclusive(|&byte| byte == b'\n');
    let start: usize = lines.by_ref().take(line.saturating_sub(1)).map(<[u8]>::len).sum();
    let end = start + lines.next().map_or(0, <[u8]>::len);
    let (offsets, words): (Vec<usize>, Vec<&[u8]>) = tokens(text).unzip();
    let mut scopes = Scopes::default();
    let mut found = Vec::new();
    for (index, word) in words.iter().enumerate().take_while(|(index, _)| offsets[*index] < end) {
        scopes.pass(word, &words[index + 1..]);
        if offsets[index] < start || *word != field {
            continue;
        }
        let mut names = Vec::new();
        let mut before = &words[..index];
        while let [earlier @ .., name, b"." | b":"] = before
            && is_word(&name[0])
        {
            names.insert(0, *name);
            before = earlier;
        }
        let has_other_start = matches!(before, [.., b")" | b"]", b"." | b":"]);
        if let Some(first) = names.first().filter(|_| !has_other_start) {
            found.push(Owner { slot: scopes.slot_of(first), names });
        }
    }
    found
}

/// The locals that a function has as a line begins, by slot. The function is known by the line that it starts on.
pub fn locals_at(text: &[u8], line: usize, function_line: usize) -> Vec<&[u8]> {
    let start_of =
        |line: usize| text.split_inclusive(|&byte| byte == b'\n').take(line.saturating_sub(1)).map(<[u8]>::len).sum();
    let function_starts: std::ops::Range<usize> = start_of(function_line)..start_of(function_line + 1);
    let end: usize = start_of(line);
    let (offsets, words): (Vec<usize>, Vec<&[u8]>) = tokens(text).unzip();
    // The file itself is a function that starts on line 1.
    let mut scopes = Scopes::default();
    let mut depth = 0;
    for (index, word) in words.iter().enumerate().take_while(|(index, _)| offsets[*index] < end) {
        scopes.pass(word, &words[index + 1..]);
        if depth > scopes.blocks.len() {
            depth = 0;
        }
        if *word == b"function" && function_starts.contains(&offsets[index]) {
            depth = scopes.blocks.len();
        }
    }
    if depth == 0 && function_line > 1 {
        return Vec::new();
    }
    let first = depth.checked_sub(1).map_or(0, |block| scopes.blocks[block].0);
    let inner = scopes.blocks[depth..].iter().find(|(_, is_function)| *is_function);
    scopes.locals[first..inner.map_or(scopes.locals.len(), |(count, _)| *count)].into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_function_has_its_own_locals_as_a_line_begins() {
        let text = b"local top\nfunction a:b(c) do local gone end\nfor d in e do f(function(g)\nend, h) end end\ni()";
        let at = |line, function_line| String::from_utf8(locals_at(text, line, function_line).join(&b' ')).unwrap();
        assert_eq!([at(4, 2), at(4, 3), at(5, 1), at(2, 2)], ["self c (for) (for) (for) d", "g", "top", ""]);
    }

    #[test]
    fn a_local_is_found_in_its_slot_of_its_own_function() {
        let text = b"local top function a:b(c, ...) do local gone end
            for _, d in e do if f then local g else local h, i = 1
            print(i.j.x, self:x(), top.x, f().k.x, 'd.x' .. d.x) end end end";
        let found = owners(text, 3, b"x").into_iter().map(|owner| (owner.names.join(&b' '), owner.slot));
        let expected = [("i j", Some(9)), ("self", Some(1)), ("top", None), ("d", Some(7))];
        assert_eq!(found.collect::<Vec<_>>(), expected.map(|(names, slot)| (names.into(), slot)));
    }
}
