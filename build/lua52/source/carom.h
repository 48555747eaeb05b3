/* What Carom adds to Lua 5.2, as its changed source sees it. */

#ifndef CAROM_H
#define CAROM_H

#include <math.h>

#include "llex.h"
#include "lparser.h"
#include "lstate.h"
#include "ltable.h"

#define CAROM_INLINE static inline __attribute__((always_inline))

/* The upvalue that stands for a function's environment. LuaJIT allows 60 real ones. */
#define CAROM_GLOBALS 255

/* Pops a table, and makes it the environment of the Lua function at the index. */
void carom_set_environment(lua_State *L, int index);

/* With no threads, a script has to look at the clock itself. When its fuel runs out it calls `fuel.rs`, which
   gives it more or raises an error. */
extern int carom_fuel;
void carom_check_limits(lua_State *L);

CAROM_INLINE void carom_use_fuel(lua_State *L) {
  if (__builtin_expect(--carom_fuel < 0, 0)) carom_check_limits(L);
}

/* A fast path does a function's common case with no call frame. It is given the function's place on the stack, with
   `count` arguments after it. It writes its results from that place on and returns how many there are, or else changes
   nothing and returns DECLINED, and the function itself runs. It may not call Lua, raise an error or move the stack. */
#define CAROM_FAST_PATH(name) static int name(lua_State *L, TValue *f, int count)
#define DECLINED (-1)

typedef struct NamedFastPath {
  const char *name;
  FastPath fast_path;
} NamedFastPath;

/* A userdata of numbers, as LuaJIT's `double[?]`. A record's fields are named by its user value. */
CAROM_INLINE int carom_is_numbers(lua_State *L, const TValue *value) {
  return ttisuserdata(value) && uvalue(value)->metatable == G(L)->numbers_metatable && G(L)->numbers_metatable;
}

CAROM_INLINE double *carom_numbers_of(const TValue *value) { return (double *)(rawuvalue(value) + 1); }

/* The value of a short string's key, or NULL. It may be nil. */
CAROM_INLINE TValue *carom_field(const Table *table, const TString *key) {
  for (Node *node = gnode(table, lmod(key->tsv.hash, sizenode(table))); node; node = gnext(node)) {
    if (ttisshrstring(gkey(node)) && rawtsvalue(gkey(node)) == key) return gval(node);
  }
  return NULL;
}

/* The number that an index or a field's name stands for, or NULL. */
CAROM_INLINE double *carom_number_at(const TValue *numbers, const TValue *key) {
  if (ttisshrstring(key) && uvalue(numbers)->env) key = luaH_getstr(uvalue(numbers)->env, rawtsvalue(key));
  if (!ttisnumber(key) || !(nvalue(key) >= 0 && nvalue(key) < uvalue(numbers)->len / sizeof(double))) return NULL;
  return carom_numbers_of(numbers) + (int)nvalue(key);
}

/* How many values LuaJIT lets a C function have on its stack. */
#define CAROM_MAX_C_SLOTS 8000u

/* Pushes the text that stands for the address of the value at the index. */
void carom_push_object_number(lua_State *L, int index);
/* Passes over a byte order mark, and a first line that starts with `#`. */
void carom_skip_header(LexState *ls);
/* Reads `u{20AC}` up to its last character. Returns the count of its UTF-8 bytes, or 0 if it is malformed. */
int carom_read_code_point(LexState *ls, char bytes[4]);
int carom_read_binary(const char *text, size_t length, double *number);
/* These return the length of what they wrote. */
int carom_write_number(char *out, double number);
int carom_pad_text(char *out, const char *layout, const char *text, size_t length);

#endif
