//! A game's files, appended to an executable: the main file's name, the default title, the limits and each file, then a
//! trailer with their length, their XXH3 hash, a version byte and `CAROMPAK`.

use std::io::{Cursor, Read, Seek, SeekFrom};

use xxhash_rust::xxh3::xxh3_64;

use super::{
    FileContents,
    bytes::{Reader, put_bytes, put_compressed, put_count, put_number},
    id::GameId,
};
use crate::core::util::limits::Limits;

const MAGIC: [u8; 8] = *b"CAROMPAK";
const VERSION: u8 = 2;
const TRAILER: usize = 25;

#[derive(PartialEq, Debug)]
pub struct Pack {
    pub main: String,
    pub title: String,
    pub limits: Limits,
    pub files: FileContents,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("the game packed in this program is damaged")]
pub struct DamagedPack;

impl Pack {
    pub fn append_to(&self, out: &mut Vec<u8>) {
        let start = out.len();
        put_bytes(out, self.main.as_bytes());
        put_bytes(out, self.title.as_bytes());
        put_limits(out, &self.limits);
        for (name, contents) in &self.files {
            put_bytes(out, name.as_bytes());
            put_compressed(out, contents.as_deref());
        }
        let length = (out.len() - start) as u64;
        let hash = xxh3_64(&out[start..]);
        out.extend([&length.to_le_bytes()[..], &hash.to_le_bytes(), &[VERSION], &MAGIC].concat());
    }

    /// A pack of the first version has no id, and goes by the text of its main file.
    pub fn id(&self) -> GameId {
        let file = self.files.get(&GameId::file_name(&self.main)).cloned().flatten();
        let id = file.and_then(|file| GameId::parse(&file).ok());
        id.unwrap_or_else(|| {
            GameId::from_hash_of(self.files.get(&self.main).and_then(Option::as_deref).unwrap_or_default())
        })
    }

    /// `None` if nothing is appended to the executable.
    pub fn read(mut file: impl Read + Seek) -> Result<Option<Pack>, DamagedPack> {
        let mut trailer = [0; TRAILER];
        let end =
            file.seek(SeekFrom::End(-(TRAILER as i64))).and_then(|end| file.read_exact(&mut trailer).map(|()| end));
        let (Ok(end), true) = (end, trailer.ends_with(&MAGIC)) else { return Ok(None) };
        let mut unpack = || {
            let mut trailer = Reader(&trailer);
            let length = u64::from_le_bytes(trailer.array()?);
            let hash = u64::from_le_bytes(trailer.array()?);
            file.seek(SeekFrom::Start(end.checked_sub(length)?)).ok()?;
            let mut body = vec![0; length as usize];
            file.read_exact(&mut body).ok().filter(|()| xxh3_64(&body) == hash)?;
            Pack::parse(&body, trailer.byte()?)
        };
        unpack().map(Some).ok_or(DamagedPack)
    }

    /// The last whole pack anywhere in an executable, for one that has had a signature added.
    pub fn find(bytes: &[u8]) -> Option<Pack> {
        let mut ends = memchr::memmem::rfind_iter(bytes, &MAGIC).map(|at| at + MAGIC.len());
        ends.find_map(|end| Pack::read(Cursor::new(&bytes[..end])).ok()?)
    }

    fn parse(body: &[u8], version: u8) -> Option<Pack> {
        let mut reader = Reader(body);
        let main = reader.text()?;
        let title = reader.text()?;
        let limits = match version {
            1 => Limits::default(),
            VERSION => read_limits(&mut reader)?,
            _ => return None,
        };
        let mut pack = Pack { main, title, limits, files: FileContents::new() };
        while !reader.0.is_empty() {
            pack.files.insert(reader.text()?, reader.compressed()?.map(Into::into));
        }
        Some(pack)
    }
}

fn put_limits(out: &mut Vec<u8>, limits: &Limits) {
    let Limits { max_seconds, max_memory, max_image_size, max_points, max_particles, max_file_size, max_depth } =
        *limits;
    put_number(out, max_seconds);
    for limit in [max_memory, max_image_size, max_points, max_particles, max_file_size, max_depth] {
        put_count(out, limit as u64);
    }
}

fn read_limits(reader: &mut Reader) -> Option<Limits> {
    let max_seconds = reader.number()?;
    let mut next = || usize::try_from(reader.count()?).ok();
    Some(Limits {
        max_seconds,
        max_memory: next()?,
        max_image_size: next()?,
        max_points: next()?,
        max_particles: next()?,
        max_file_size: next()?,
        max_depth: next()?,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::core::math::rng::Generator;

    #[test]
    fn a_pack_comes_back_whole_or_not_at_all() {
        let files =
            [("main.lua", &b"print(1) print(1) print(1) print(1)"[..]), ("art/é.png", &[0, 255]), ("empty", &[])];
        let files = files.map(|(name, bytes)| (name.to_owned(), Some(bytes.into()))).into();
        let limits = Limits { max_seconds: 0.5, max_points: 50_000, ..Limits::default() };
        let pack = Pack { main: "main.lua".into(), title: "Game".into(), limits, files };
        let mut program = b"program".to_vec();
        assert_eq!(Pack::read(Cursor::new(&program)), Ok(None));
        pack.append_to(&mut program);
        let mut random = Generator::sfc32(1);
        let mut parsed = 0;
        for _ in 0..50_000 {
            let mut damaged = program.clone();
            let index = random.int(0.0, program.len() as f64 - 1.0) as usize;
            damaged[index] ^= random.int(1.0, 255.0) as u8;
            match Pack::read(Cursor::new(&damaged)) {
                Ok(Some(read)) => assert!(index < 7 && read == pack),
                Ok(None) => assert!(index >= program.len() - MAGIC.len()),
                Err(_) => assert!(index >= 7),
            }
            parsed += usize::from(Pack::parse(&damaged[7..damaged.len() - TRAILER], VERSION).is_some());
        }
        assert!((1..50_000).contains(&parsed));
    }

    #[test]
    fn a_pack_of_the_first_version_opens() {
        let bytes = include_bytes!("../../../runtime-tests/fixtures/formats/version-1.pack");
        let pack = Pack::read(Cursor::new(bytes)).unwrap().unwrap();
        assert_eq!((pack.main.as_str(), pack.title.as_str(), pack.limits), ("main.lua", "old", Limits::default()));
        assert_eq!(pack.files["main.lua"].as_deref(), Some(&b"print 'from version 1'\n"[..]));
    }
}
