//! The three forms of a BMFont file, each read as the records of its text form.

use quick_xml::{Reader, events::Event};

use crate::core::{raster::byte_reader::ByteReader, util::decode::DecodeError};

/// No size or offset may be larger.
const LARGEST: i32 = 1 << 16;

/// One line of the text form, such as `char id=65 x=0`.
pub struct Record {
    pub tag: String,
    fields: Vec<(String, String)>,
}

pub type Visit<'a> = &'a mut dyn FnMut(&Record) -> Result<(), DecodeError>;

impl Record {
    fn of_numbers(tag: &str, numbers: &[(&str, i32)]) -> Record {
        let fields = numbers.iter().map(|(name, number)| (name.to_string(), number.to_string())).collect();
        Record { tag: tag.into(), fields }
    }

    pub fn text(&self, name: &str) -> Result<&str, DecodeError> {
        let field = self.fields.iter().find(|(key, _)| key == name);
        field.map(|(_, value)| value.as_str()).ok_or_else(|| format!("it has no {name}").into())
    }

    pub fn number(&self, name: &str) -> Result<i32, DecodeError> {
        let text = self.text(name)?;
        let largest = if ["id", "first", "second"].contains(&name) { i32::MAX } else { LARGEST };
        let number = text.trim().parse().ok().filter(|number| (-LARGEST..=largest).contains(number));
        number.ok_or_else(|| format!("its {name} is {text:?}, which is no whole number up to {LARGEST}").into())
    }

    pub fn count(&self, name: &str) -> Result<usize, DecodeError> {
        self.number(name)?.try_into().map_err(|_| format!("its {name} is negative").into())
    }
}

pub fn read_text(text: &str, visit: Visit) -> Result<(), DecodeError> {
    for (line, number) in text.replace("\r\n", "\n").split(['\n', '\r']).zip(1..) {
        let (tag, mut rest) = line.trim().split_once([' ', '\t']).unwrap_or_default();
        let mut record = Record { tag: tag.into(), fields: Vec::new() };
        while let Some((key, after)) = rest.split_once('=') {
            // Some tools write `letter="""`, so a text ends only at a quote before a space.
            let quoted =
                after.strip_prefix('"').map(|it| it.split_once("\" ").unwrap_or((it.trim_end_matches('"'), "")));
            let value;
            (value, rest) = quoted.or(after.split_once([' ', '\t'])).unwrap_or((after, ""));
            record.fields.push((key.trim().into(), value.into()));
        }
        visit(&record).map_err(|error| error.map_message(|why| format!("line {number}: {why}")))?;
    }
    Ok(())
}

pub fn read_xml(text: &str, visit: Visit) -> Result<(), DecodeError> {
    let mut reader = Reader::from_str(text);
    let mut depth = 0;
    let mut read = || -> Result<(), DecodeError> {
        loop {
            let event = reader.read_event().map_err(|error| error.to_string())?;
            match event {
                Event::Start(_) => depth += 1,
                Event::End(_) => depth -= 1,
                _ => {}
            }
            match event {
                Event::Start(element) | Event::Empty(element) => {
                    let mut record = Record::of_numbers(&String::from_utf8_lossy(element.name().as_ref()), &[]);
                    // Some tools write `letter="&"`. What is needed and cannot be read is found missing later.
                    for attribute in element.attributes().with_checks(false).flatten() {
                        let name = String::from_utf8_lossy(attribute.key.as_ref()).into_owned();
                        record.fields.extend(attribute.unescape_value().ok().map(|value| (name, value.into())));
                    }
                    visit(&record)?;
                }
                Event::Eof if depth > 0 => return Err("it is cut short".into()),
                Event::Eof => return Ok(()),
                _ => {}
            }
        }
    };
    read().map_err(|error| {
        let before = &text.as_bytes()[..text.len().min(reader.buffer_position() as usize)];
        error.map_message(|why| format!("line {}: {why}", 1 + memchr::memchr_iter(b'\n', before).count()))
    })
}

fn read_character(block: &mut ByteReader) -> Result<Record, DecodeError> {
    let mut numbers = vec![("id", block.i32()?)];
    for name in ["x", "y", "width", "height"] {
        numbers.push((name, block.u16()?.into()));
    }
    for name in ["xoffset", "yoffset", "xadvance"] {
        numbers.push((name, block.i16()?.into()));
    }
    let [page, _channels] = block.array()?;
    numbers.push(("page", page.into()));
    Ok(Record::of_numbers("char", &numbers))
}

/// The format's description numbers a byte's bits from the highest, and some tools from the lowest. Either counts.
fn read_block(kind: u8, mut block: ByteReader, visit: Visit) -> Result<(), DecodeError> {
    match kind {
        1 => {
            let [_, _, flags, charset] = block.array()?;
            visit(&Record::of_numbers(
                "info",
                &[("unicode", (flags & 0x42 != 0).into()), ("charset", charset.into())],
            ))?;
        }
        2 => {
            let line_height = block.u16()?.into();
            block.take(8)?;
            let is_packed = block.u8()? & 0x81 != 0;
            visit(&Record::of_numbers("common", &[("lineHeight", line_height), ("packed", is_packed.into())]))?;
        }
        3 => {
            for (name, id) in block.0.split(|&byte| byte == 0).filter(|name| !name.is_empty()).zip(0..) {
                let mut record = Record::of_numbers("page", &[("id", id)]);
                record.fields.push(("file".into(), String::from_utf8_lossy(name).into()));
                visit(&record)?;
            }
        }
        4 => {
            while !block.0.is_empty() {
                visit(&read_character(&mut block)?)?;
            }
        }
        5 => {
            while !block.0.is_empty() {
                let numbers = [("first", block.i32()?), ("second", block.i32()?), ("amount", block.i16()?.into())];
                visit(&Record::of_numbers("kerning", &numbers))?;
            }
        }
        _ => {}
    }
    Ok(())
}

pub fn read_binary(bytes: &[u8], visit: Visit) -> Result<(), DecodeError> {
    let mut reader = ByteReader(bytes);
    let [.., version] = reader.array::<4>()?;
    if version != 3 {
        return Err(format!("it is in version {version} of BMFont's binary form, and only version 3 is read").into());
    }
    while !reader.0.is_empty() {
        let kind = reader.u8()?;
        let length = reader.u32()?;
        let block = ByteReader(reader.take(length as usize)?);
        read_block(kind, block, visit).map_err(|error| error.map_message(|why| format!("block {kind}: {why}")))?;
    }
    Ok(())
}
