//! A hash of all that a script can reach, which depends neither on addresses nor on the order of a table's fields.
//!
//! How it works:
//! 1. A breadth-first walk numbers each table, function and object, and lists their fields.
//! 2. Each gets a hash of its fields, in which a reference counts only by its type. The fields' hashes are added up, so
//!    their order does not matter.
//! 3. That is repeated with each reference counting by its last hash, as in the Weisfeiler-Leman test for graphs. So
//!    the order of a list of entities shows too.
//!
//! A weak table counts as empty, since what it holds depends on the collector.

use std::{
    collections::HashMap,
    ffi::{CStr, c_int, c_void},
};

use mlua::ffi::{self, lua_State};
use xxhash_rust::xxh3::xxh3_64;

const ROUNDS: usize = 3;
/// The stack has the two arguments, and then a list of the nodes so far and the node being walked.
const HIDDEN_FIELDS: c_int = 2;
const NODES: c_int = 3;
const NODE: c_int = 4;
/// Stands for the key that a metatable is under.
const METATABLE: u64 = u64::MAX;

#[derive(Clone, Copy)]
enum Field {
    Plain(u64),
    Node(usize),
}

struct Graph {
    state: *mut lua_State,
    /// By type as well as address, since an empty userdata has the address of whatever follows it.
    numbers: HashMap<(c_int, *const c_void), usize>,
    /// For each node, the hash of its type and of its fields that hold no reference.
    plain_hashes: Vec<u64>,
    /// The other fields, each with its node.
    edges: Vec<(usize, Field, Field)>,
}

/// The finalizer of SplitMix64, over two numbers.
fn mix(first: u64, second: u64) -> u64 {
    let mut bits =
        first.wrapping_mul(0x9e37_79b9_7f4a_7c15).rotate_left(32) ^ second.wrapping_add(0x6a09_e667_f3bc_c909);
    bits = (bits ^ bits >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    bits = (bits ^ bits >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    bits ^ bits >> 31
}

/// The methods are safe because a `Graph` exists only within `hash_state`, whose stack is as the constants say. They
/// use only raw access, and so run no script code.
impl Graph {
    /// Pops a value. A reference that is new joins the list of nodes.
    fn pop(&mut self) -> Field {
        let state = self.state;
        // SAFETY: the caller has pushed a value, and each read is for that value's type.
        unsafe {
            let kind = ffi::lua_type(state, -1);
            let plain = |bits: u64| Field::Plain(mix(kind as u64, bits));
            let term = match kind {
                ffi::LUA_TBOOLEAN => plain(ffi::lua_toboolean(state, -1) as u64),
                ffi::LUA_TNUMBER => {
                    let number = ffi::lua_tonumber(state, -1);
                    plain(if number.is_nan() { f64::NAN.to_bits() } else { number.to_bits() })
                }
                ffi::LUA_TSTRING => {
                    let mut length = 0;
                    let start = ffi::lua_tolstring(state, -1, &mut length);
                    plain(xxh3_64(std::slice::from_raw_parts(start.cast(), length)))
                }
                ffi::LUA_TTABLE | ffi::LUA_TFUNCTION | ffi::LUA_TUSERDATA | ffi::LUA_TTHREAD => {
                    let count = self.plain_hashes.len();
                    let number = *self.numbers.entry((kind, ffi::lua_topointer(state, -1))).or_insert(count);
                    if number == count {
                        self.plain_hashes.push(kind as u64);
                        ffi::lua_pushvalue(state, -1);
                        ffi::lua_rawseti(state, NODES, (number + 1) as ffi::lua_Integer);
                    }
                    Field::Node(number)
                }
                _ => plain(0),
            };
            ffi::lua_pop(state, 1);
            term
        }
    }

    fn add_field(&mut self, node: usize, key: Field, value: Field) {
        match (key, value) {
            (Field::Plain(key), Field::Plain(value)) => {
                self.plain_hashes[node] = self.plain_hashes[node].wrapping_add(mix(key, value));
            }
            _ => self.edges.push((node, key, value)),
        }
    }

    /// Adds the fields of the table at an index of the stack.
    fn add_fields(&mut self, node: usize, table: c_int) {
        // SAFETY: there is a table there. The key stays on the stack, and a copy of it is popped.
        unsafe {
            ffi::lua_pushnil(self.state);
            while ffi::lua_next(self.state, table) != 0 {
                let value = self.pop();
                ffi::lua_pushvalue(self.state, -1);
                let key = self.pop();
                self.add_field(node, key, value);
            }
        }
    }

    fn add_table(&mut self, node: usize) {
        // SAFETY: the node is a table.
        unsafe {
            if ffi::lua_getmetatable(self.state, NODE) != 0 {
                ffi::lua_pushstring(self.state, c"__mode".as_ptr());
                if ffi::lua_rawget(self.state, -2) != ffi::LUA_TNIL {
                    return;
                }
                ffi::lua_pop(self.state, 1);
                let metatable = self.pop();
                self.add_field(node, Field::Plain(METATABLE), metatable);
            }
        }
        self.add_fields(node, NODE);
    }

    /// The upvalues of Carom's own functions lead to caches, which are no part of the game.
    fn add_function(&mut self, node: usize) {
        // SAFETY: the node is a function, and the record is plain data that Lua fills in.
        unsafe {
            let mut info: ffi::lua_Debug = std::mem::zeroed();
            ffi::lua_pushvalue(self.state, NODE);
            ffi::lua_getinfo(self.state, c">S".as_ptr(), &mut info);
            if ffi::lua_iscfunction(self.state, NODE) != 0
                || CStr::from_ptr(info.source).to_bytes().starts_with(b"=[carom")
            {
                return;
            }
            self.add_field(node, Field::Plain(0), Field::Plain(info.linedefined as u64));
            let mut index = 1;
            while !ffi::lua_getupvalue(self.state, NODE, index).is_null() {
                let value = self.pop();
                self.add_field(node, Field::Plain(index as u64), value);
                index += 1;
            }
        }
    }

    fn walk(&mut self) {
        let mut node = 0;
        while node < self.plain_hashes.len() {
            // SAFETY: the list has that node.
            unsafe {
                ffi::lua_settop(self.state, NODES);
                match ffi::lua_rawgeti(self.state, NODES, (node + 1) as ffi::lua_Integer) {
                    ffi::LUA_TTABLE => self.add_table(node),
                    kind => {
                        if kind == ffi::LUA_TFUNCTION {
                            self.add_function(node);
                        }
                        ffi::lua_pushvalue(self.state, NODE);
                        if ffi::lua_rawget(self.state, HIDDEN_FIELDS) == ffi::LUA_TTABLE {
                            self.add_fields(node, NODE + 1);
                        }
                    }
                }
            }
            node += 1;
        }
    }

    fn hash(&self) -> u64 {
        let mut hashes = self.plain_hashes.clone();
        for _ in 0..ROUNDS {
            let hash_of = |term| match term {
                Field::Plain(hash) => hash,
                Field::Node(node) => hashes[node],
            };
            let mut next = self.plain_hashes.clone();
            for &(node, key, value) in &self.edges {
                next[node] = next[node].wrapping_add(mix(hash_of(key), hash_of(value)));
            }
            hashes = next;
        }
        hashes.iter().fold(0, |sum, &hash| sum.wrapping_add(mix(hash, 0)))
    }
}

/// Takes a table of the roots, and a table that gives a table of fields for each object or coroutine. Returns 53 bits.
///
/// # Safety
/// It must be called by Lua, with those two tables and no limit on memory.
pub unsafe extern "C-unwind" fn hash_state(state: *mut lua_State) -> c_int {
    let mut graph = Graph { state, numbers: HashMap::new(), plain_hashes: Vec::new(), edges: Vec::new() };
    // SAFETY: a C function has room for twenty values.
    unsafe {
        ffi::lua_settop(state, HIDDEN_FIELDS);
        ffi::lua_newtable(state);
        ffi::lua_pushvalue(state, 1);
        graph.pop();
        graph.walk();
        ffi::lua_pushnumber(state, (graph.hash() >> 11) as f64);
    }
    1
}
