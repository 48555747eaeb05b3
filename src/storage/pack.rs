//! A game's files, appended to an executable: the main file's name, the default title and each file, then a
//! trailer with their length, their XXH3 hash, a version byte and `CAROMPAK`.

use std::{
    fs::File,
    io::{Read, Seek, SeekFrom},
    path::Path,
};

use xxhash_rust::xxh3::xxh3_64;

use super::{
    Versions,
    bytes::{Reader, put_bytes, put_compressed},
};

const MAGIC: [u8; 8] = *b"CAROMPAK";
const VERSION: u8 = 1;
const TRAILER: usize = 25;

#[derive(PartialEq, Debug)]
pub struct Pack {
    pub main: String,
    pub title: String,
    pub files: Versions,
}

impl Pack {
    pub fn append_to(&self, out: &mut Vec<u8>) {
        let start = out.len();
        put_bytes(out, self.main.as_bytes());
        put_bytes(out, self.title.as_bytes());
        for (name, contents) in &self.files {
            put_bytes(out, name.as_bytes());
            put_compressed(out, contents.as_deref());
        }
        let (length, hash) = ((out.len() - start) as u64, xxh3_64(&out[start..]));
        out.extend([&length.to_le_bytes()[..], &hash.to_le_bytes(), &[VERSION], &MAGIC].concat());
    }

    /// `None` if nothing is appended to the executable.
    pub fn inside(executable: &Path) -> Result<Option<Pack>, String> {
        File::open(executable).map_or(Ok(None), Pack::read)
    }

    pub fn read(mut file: impl Read + Seek) -> Result<Option<Pack>, String> {
        let mut trailer = [0; TRAILER];
        let end =
            file.seek(SeekFrom::End(-(TRAILER as i64))).and_then(|end| file.read_exact(&mut trailer).map(|()| end));
        let (Ok(end), true) = (end, trailer.ends_with(&MAGIC)) else { return Ok(None) };
        let mut unpack = || {
            let mut trailer = Reader(&trailer);
            let (length, hash) = (u64::from_le_bytes(trailer.array()?), u64::from_le_bytes(trailer.array()?));
            file.seek(SeekFrom::Start(end.checked_sub(length)?)).ok()?;
            let mut body = vec![0; length as usize];
            file.read_exact(&mut body).ok().filter(|()| xxh3_64(&body) == hash && trailer.byte() == Some(VERSION))?;
            Pack::parse(&body)
        };
        unpack().map(Some).ok_or_else(|| "the game packed in this program is damaged".into())
    }

    pub fn parse(body: &[u8]) -> Option<Pack> {
        let mut reader = Reader(body);
        let mut pack = Pack { main: reader.text()?, title: reader.text()?, files: Versions::new() };
        while !reader.0.is_empty() {
            pack.files.insert(reader.text()?, reader.compressed()?.map(Into::into));
        }
        Some(pack)
    }
}
