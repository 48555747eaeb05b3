//! A game as one web page: the prebuilt player, Carom's own Lua and the game, each gzipped and in base 64.

use std::{
    fs::File,
    io::{self, Read, Write},
    path::Path,
};

use base64::{Engine, engine::general_purpose::STANDARD};
use flate2::{
    Compression,
    read::DeflateDecoder,
    write::{DeflateEncoder, GzEncoder},
};
use rawzip::{CompressionMethod, ZipArchiveWriter};

use crate::{
    core::{
        storage::{FileContents, Files, pack::Pack},
        util::xml::escaped,
    },
    script::{own_sources, syntax::source::first_cdata_literal},
};

macro_rules! page_scripts {
    ($($name:literal)*) => { concat!($(include_str!(concat!("../../../web/page/", $name, ".js"))),*) };
}

const START: &str = include_str!("../../../web/page/page.html");
const SCRIPTS: &str = page_scripts!("loading" "player" "screen" "records" "database" "storage" "leaving" "speaker" "keyboard" "pointer" "touch" "pads" "pacer" "guest" "main");
const GLUE: &str = include_str!("../../../web/player/glue.js");
const WASM: &[u8] = include_bytes!("../../../web/player/player.wasm.gz");

/// The progress bar moves after each part of this size.
const PART_BYTES: usize = 128 << 10;
const ZIPPED_NAME: &str = "index.html";

fn gzipped(bytes: &[u8]) -> io::Result<Vec<u8>> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
    encoder.write_all(bytes)?;
    encoder.finish()
}

/// The first thing in a script that the web's Lua cannot read, with its file and line.
pub fn syntax_problem(packed: &FileContents, main: &str, files: &Files) -> Option<String> {
    let mut scripts = packed.iter().filter(|(name, _)| name.ends_with(".lua") || *name == main);
    scripts.find_map(|(name, text)| {
        let (line, numeral) = first_cdata_literal(text.as_ref()?)?;
        let why = "the web has no 64-bit integers and no imaginary numbers; write a plain number";
        Some(format!("{}:{line}: cannot pack {numeral} into a page: {why}", files.path_of(name).display()))
    })
}

/// One of Carom's own modules, with no indentation, and its lines of comment left empty.
fn without_comments(module: &str) -> String {
    let is_comment = |line: &str| line.trim_start().strip_prefix("--").is_some_and(|rest| !rest.starts_with('['));
    module.lines().map(|line| if is_comment(line) { "" } else { line.trim_start() }).collect::<Vec<_>>().join("\n")
}

/// `title` is shown until the game has started.
pub fn html(pack: &Pack, title: &str) -> io::Result<Vec<u8>> {
    page_in_mode("solo", pack, title)
}

/// A page that joins the shared game at its own address.
pub fn guest_page(pack: &Pack, title: &str) -> io::Result<Vec<u8>> {
    page_in_mode("guest", pack, title)
}

fn page_in_mode(mode: &str, pack: &Pack, title: &str) -> io::Result<Vec<u8>> {
    let modules: serde_json::Map<_, _> =
        own_sources().map(|(name, text)| (name.to_string(), without_comments(text).into())).collect();
    let mut game = Vec::new();
    pack.append_to(&mut game);
    let data = [("wasm", WASM), ("lua", &gzipped(&serde_json::to_vec(&modules)?)?), ("game", &gzipped(&game)?)];
    let parts: Vec<_> =
        data.iter().flat_map(|(name, it)| it.chunks(PART_BYTES).map(move |part| (name, part))).collect();

    let start = START.replace("{mode}", mode).replace("{id}", &pack.id().to_string());
    let mut page = start.replace("{title}", &escaped(title)).into_bytes();
    writeln!(page, "<script>{GLUE}</script>\n<script>\"use strict\";\n{SCRIPTS}</script>")?;
    for (index, (name, part)) in parts.iter().enumerate() {
        let done = index + 1;
        let all = parts.len();
        writeln!(page, r#"<script>loading.add("{name}", {done} / {all}, "{}")</script>"#, STANDARD.encode(part))?;
    }
    Ok(page)
}

/// The page as itch.io takes it.
pub fn zipped(page: &[u8]) -> io::Result<Vec<u8>> {
    let write = || -> Result<Vec<u8>, rawzip::Error> {
        let mut archive = ZipArchiveWriter::new(Vec::new());
        let (mut entry, config) =
            archive.new_file(ZIPPED_NAME).compression_method(CompressionMethod::Deflate).start()?;
        let mut writer = config.wrap(DeflateEncoder::new(&mut entry, Compression::default()));
        writer.write_all(page)?;
        let (encoder, summary) = writer.finish()?;
        encoder.finish()?;
        entry.finish(summary)?;
        archive.finish()
    };
    write().map_err(io::Error::other)
}

/// Whether `html` or `zipped` wrote this file.
pub fn is_page(path: &Path) -> bool {
    let mark = START.lines().next().unwrap_or_default().as_bytes();
    let has_mark = |page: &mut dyn Read| {
        let mut start = vec![0; mark.len()];
        page.read_exact(&mut start).is_ok() && start == mark
    };
    let mut start = Vec::new();
    _ = File::open(path).and_then(|file| file.take(4096).read_to_end(&mut start));
    let after_name = start.strip_prefix(b"PK").and_then(|zip| zip.get(28..)?.strip_prefix(ZIPPED_NAME.as_bytes()));
    has_mark(&mut &start[..]) || after_name.is_some_and(|deflated| has_mark(&mut DeflateDecoder::new(deflated)))
}
