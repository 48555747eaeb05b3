//! A game's files, appended to an executable: the main file's name, the default title and each file, then a
//! trailer with their length, their XXH3 hash, a version byte and `CAROMPAK`.

use std::io::{Cursor, Read, Seek, SeekFrom};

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

    /// The last whole pack anywhere in an executable, for one that has had a signature added.
    pub fn find(bytes: &[u8]) -> Option<Pack> {
        let mut ends = memchr::memmem::rfind_iter(bytes, &MAGIC).map(|at| at + MAGIC.len());
        ends.find_map(|end| Pack::read(Cursor::new(&bytes[..end])).ok()?)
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::rng::Generator;

    #[test]
    fn a_pack_comes_back_whole_or_not_at_all() {
        let files =
            [("main.lua", &b"print(1) print(1) print(1) print(1)"[..]), ("art/é.png", &[0, 255]), ("empty", &[])];
        let files = files.map(|(name, bytes)| (name.to_owned(), Some(bytes.into()))).into();
        let (pack, mut program) = (Pack { main: "main.lua".into(), title: "Game".into(), files }, b"program".to_vec());
        assert_eq!(Pack::read(Cursor::new(&program)), Ok(None));
        pack.append_to(&mut program);
        let (mut random, mut parsed) = (Generator::sfc32(1), 0);
        for _ in 0..50_000 {
            let (mut damaged, index) = (program.clone(), random.int(0.0, program.len() as f64 - 1.0) as usize);
            damaged[index] ^= random.int(1.0, 255.0) as u8;
            match Pack::read(Cursor::new(&damaged)) {
                Ok(Some(read)) => assert!(index < 7 && read == pack),
                Ok(None) => assert!(index >= program.len() - MAGIC.len()),
                Err(_) => assert!(index >= 7),
            }
            parsed += usize::from(Pack::parse(&damaged[7..damaged.len() - TRAILER]).is_some());
        }
        assert!((1..50_000).contains(&parsed));
    }
}
