//! Fonts and text.

use std::rc::Rc;

use glam::DVec2;
use mlua::{BString, IntoLua};
use serde_json::json;

use super::{
    data::to_lua,
    gfx::color,
    records::{Run, TextStyle, Vector},
};
use crate::{
    core::{
        raster::{
            DrawnFont, Font, Image, bmfont,
            text::{Inks, Style},
        },
        storage::plain_text,
    },
    script::{
        host::{
            Host, Natives,
            assets::{self, LinkedImages},
        },
        vm::{
            arguments::{Numbers, Optional, Pointer, Record, Text},
            error::NativeResult,
            values::ValueFactory,
        },
    },
};

pub fn register(natives: &mut Natives) {
    natives.fallible("load_font", |host, _, (path, size): (BString, f64)| {
        let (font, weight) = assets::load(host, &path.to_string(), |bytes, budget| {
            if !Font::has_outlines(&bytes) && bmfont::is_bmfont(&String::from_utf8_lossy(&plain_text(&bytes))) {
                return Err("a BMFont has its own height; draw it with the option scale".into());
            }
            let weight = 2 * bytes.len() + 64 * (size * size) as usize;
            budget.reserve(weight)?;
            Ok((Font::decode(bytes.to_vec(), size)?, weight))
        })?;
        Ok(host.state.objects.add(Rc::new(font), weight))
    });
    natives.fallible("load_bmfont", load_bmfont);
    natives.ffi("grid_font", |host: &mut Host, id: u32, w: u32, h: u32, characters: Text, length: u32| {
        let image = host.state.objects.get::<Image>(id)?;
        let weight = 4 * image.size().element_product() as usize;
        host.check_memory(weight)?;
        let font = DrawnFont::of_grid(image, [w as usize, h as usize], &characters.get(length))?;
        NativeResult::Ok(host.state.objects.add(Rc::new(Font::from(font)), weight))
    });
    natives.ffi("font_with_fallbacks", |host: &mut Host, ids: Numbers| -> NativeResult<usize> {
        let font_of = |id: &f64| host.state.objects.get::<Rc<Font>>(*id as u32).cloned();
        let fonts: Vec<Rc<Font>> = ids.get().iter().map(font_of).collect::<NativeResult<_>>()?;
        Ok(host.state.objects.add(Rc::new(Font::with_fallbacks(&fonts)), size_of::<Font>()))
    });
    natives.ffi("text", text);
    natives.ffi(
        "text_size",
        |host: &mut Host, out: Pointer<Vector>, bytes: Text, length: u32, style: Pointer<TextStyle>| {
            let TextStyle { font, scale, wrap, .. } = style.get();
            let font =
                host.state.objects.optional::<Rc<Font>>(Optional(font))?.map_or(&host.scratch.pixel_font, |font| font);
            out.put(Style { font, scale, align: 0.0, wrap: Optional(wrap).get() }.measure(&bytes.get(length)));
            NativeResult::Ok(())
        },
    );
}

fn load_bmfont(host: &mut Host, lua: ValueFactory, path: BString) -> NativeResult<impl IntoLua + use<>> {
    let name = path.to_string();
    let mut pages = LinkedImages::new(host, &name);
    let (font, file_bytes) = assets::load(host, &name, |bytes, budget| {
        if Font::has_outlines(&bytes) {
            return Err("a TTF or OTF font needs a height, as in gfx.font(path, 16)".into());
        }
        let text = plain_text(&bytes);
        let font = bmfont::decode(&bytes, &String::from_utf8_lossy(&text), &mut |page| pages.load(page, budget))?;
        Ok((font, bytes.len()))
    })?;
    let files = pages.files;
    let weight = pages.bytes + 4 * file_bytes;
    let id = host.state.objects.add(Rc::new(Font::from(font)), weight);
    Ok(to_lua(lua, &json!({ "id": id, "files": files }))?)
}

/// `runs` gives colours to the start of the text. The rest has `ink`.
fn text(
    host: &mut Host,
    bytes: Text,
    length: u32,
    x: f64,
    y: f64,
    ink: f64,
    style: Pointer<TextStyle>,
    runs: Numbers,
) -> NativeResult {
    let TextStyle { font, scale, align, valign, wrap, reveal, shadow, outline } = style.get();
    let font = host.state.objects.optional::<Rc<Font>>(Optional(font))?.map_or(&host.scratch.pixel_font, |font| font);
    let style = Style { font, scale, align, wrap: Optional(wrap).get() };
    let text = bytes.get(length);
    let y = if valign > 0.0 && scale > 0.0 { y - (valign * style.measure(&text).y / scale).floor() * scale } else { y };
    // Where bytes are not UTF-8, the text is longer than they are.
    let end_of = |run: &Run| match text.len() == length as usize {
        true => run.length as usize,
        false => bytes.get(run.length as u32).len(),
    };
    let runs: Vec<_> = Run::all_in(runs.get()).iter().map(|run| (end_of(run), color(run.color))).collect();
    let hidden = Optional(reveal).get().and_then(|count| text.char_indices().nth(count as usize));
    let [shadow, outline] = [shadow, outline].map(|number| Optional(number).get().map(color));
    let inks =
        Inks { runs: &runs, rest: color(ink), shown: hidden.map_or(usize::MAX, |(offset, _)| offset), shadow, outline };
    host.state.graphics.paint(|painter| painter.styled_text(&text, DVec2::new(x, y), &inks, &style));
    Ok(())
}
