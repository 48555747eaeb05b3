//! What can cross the FFI. Each type gives its own C declaration and its own annotation.
//!
//! Only Carom's own Lua makes these calls. Ids are checked here; the length of a buffer or a string is trusted, and
//! only `buffers.lua` writes a buffer's.

use super::error::NativeResult;

/// A struct of numbers, made by `record!`. Lua gets its C type, and the offset of each field for runs of them.
pub trait Record: bytemuck::Pod {
    const NAME: &str;
    const FIELDS: &[&str];

    /// The whole records in a run of numbers.
    fn all_in(numbers: &[f64]) -> &[Self] {
        bytemuck::cast_slice(&numbers[..numbers.len() - numbers.len() % Self::FIELDS.len()])
    }
}

macro_rules! records {
    ($($(#[$doc:meta])* $name:ident { $($field:ident),* })*) => {
        $($(#[$doc])*
        #[repr(C)]
        #[derive(Clone, Copy, Default)]
        pub struct $name { $(pub $field: f64),* }

        // SAFETY: the struct has only `f64`s, so it has no padding and any bytes are a value.
        unsafe impl bytemuck::Zeroable for $name {}
        unsafe impl bytemuck::Pod for $name {}

        impl Record for $name {
            const NAME: &str = stringify!($name);
            const FIELDS: &[&str] = &[$(stringify!($field)),*];
        })*

        pub fn register(natives: &mut Natives) {
            $(natives.record::<$name>();)*
        }
    };
}
pub(crate) use records;

/// An enum that scripts choose from by name. Lua is given the number of each name, and passes that back.
pub trait Choice: Copy + 'static {
    const NAME: &str;
    const OPTIONS: &[(&str, Self)];

    #[inline]
    fn of(number: f64) -> Self {
        Self::OPTIONS[number as usize].1
    }
}

/// A number that may be left out. Lua passes `native.NONE`, which is NaN.
#[repr(transparent)]
#[derive(Clone, Copy)]
pub struct Optional(pub f64);

impl Optional {
    #[inline]
    pub fn get(self) -> Option<f64> {
        (!self.0.is_nan()).then_some(self.0)
    }
}

/// A record of Lua's, for a call to read or to fill in.
#[repr(transparent)]
pub struct Pointer<R>(*mut R);

impl<R: Record> Pointer<R> {
    #[inline]
    pub fn get(&self) -> R {
        // SAFETY: the FFI has checked the record's type, and no Lua code runs during the call.
        unsafe { *self.0 }
    }

    #[inline]
    pub fn put(&self, record: impl Into<R>) {
        // SAFETY: as in `get`.
        unsafe { *self.0 = record.into() };
    }
}

/// A buffer whose first number counts the numbers after it.
#[repr(transparent)]
pub struct Numbers(*mut f64);

/// The bytes of a Lua string.
#[repr(transparent)]
pub struct Text(*const u8);

impl Text {
    pub fn bytes(&self, length: u32) -> &[u8] {
        // SAFETY: Lua passes the string's own length, and holds the string during the call.
        unsafe { std::slice::from_raw_parts(self.0, length as usize) }
    }

    /// Invalid UTF-8 becomes the replacement character.
    pub fn get(&self, length: u32) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(self.bytes(length))
    }
}

impl Numbers {
    pub fn get(&self) -> &[f64] {
        // SAFETY: `buffers.lua` sets the count, within the buffer's size, and no Lua code runs during the call.
        unsafe { std::slice::from_raw_parts(self.0.add(1), *self.0 as usize) }
    }

    pub fn get_mut(&mut self) -> &mut [f64] {
        // SAFETY: as in `get`.
        unsafe { std::slice::from_raw_parts_mut(self.0.add(1), *self.0 as usize) }
    }
}

pub trait Argument {
    /// Its type in C, and for the Lua language server.
    fn types() -> [String; 2];
}

macro_rules! arguments {
    ($($rust:ty => $c:literal, $lua:literal;)*) => {
        $(impl Argument for $rust {
            fn types() -> [String; 2] {
                [$c.into(), $lua.into()]
            }
        })*
    };
}

arguments! {
    f64 => "double", "number";
    Optional => "double", "number";
    u32 => "uint32_t", "number";
    bool => "bool", "boolean";
    Numbers => "double *", "Numbers";
    Text => "const char *", "string";
}

impl<R: Record> Argument for Pointer<R> {
    fn types() -> [String; 2] {
        [format!("struct carom_{} *", R::NAME), format!("native.{}", R::NAME)]
    }
}

/// What a call returns. It crosses as one number.
pub trait NativeReturn {
    /// Its type in Lua, and the Lua expression that makes it from the number, `result`.
    const IN_LUA: [&str; 2];
    const CAN_FAIL: bool = false;

    fn number(self) -> NativeResult<f64>;
}

macro_rules! replies {
    ($($rust:ty => $in_lua:expr, $convert:expr;)*) => {
        $(impl NativeReturn for $rust {
            const IN_LUA: [&str; 2] = $in_lua;

            #[inline]
            fn number(self) -> NativeResult<f64> {
                Ok($convert(self))
            }
        })*
    };
}

replies! {
    () => ["nil", ""], |()| 0.0;
    f64 => ["number", "result"], |number| number;
    usize => ["integer", "result"], |count| count as f64;
    bool => ["boolean", "result == 1"], f64::from;
}

impl<R: NativeReturn> NativeReturn for NativeResult<R> {
    const IN_LUA: [&str; 2] = R::IN_LUA;
    const CAN_FAIL: bool = true;

    #[inline]
    fn number(self) -> NativeResult<f64> {
        self?.number()
    }
}
