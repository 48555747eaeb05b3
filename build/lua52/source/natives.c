/* Calls Rust's natives, as LuaJIT's FFI does. `src/script/vm/native.rs` describes each with a letter for its reply, one
   for whether it can fail, and one for each argument. */

#define LUA_CORE

#include <stdint.h>

#include "carom.h"
#include "lauxlib.h"

#define MOST_ARGUMENTS 14

/* An argument, as the type that Rust takes it for. */
typedef union Slot {
  double number;
  uint32_t whole;
  unsigned char flag;
  const void *pointer;
} Slot;

typedef double (*Entry)(void *host, const Slot *arguments);

enum Upvalue { ENTRY, HOST, SIGNATURE, RAISE };

/* Set by a native that has failed, until Lua takes its message. */
extern unsigned char carom_has_failed;

CAROM_INLINE int fill(lua_State *L, Slot *slot, char type, const TValue *value) {
  if (type == 'p' || type == 's') {
    slot->pointer = ttisstring(value) ? (const void *)svalue(value) : carom_numbers_of(value);
    return type == 's' ? ttisstring(value) : carom_is_numbers(L, value);
  }
  if (!ttisnumber(value) && !ttisboolean(value)) return 0;
  double number = ttisnumber(value) ? nvalue(value) : bvalue(value);
  if (type == 'd') {
    slot->number = number;
  } else if (type == 'u') {
    slot->whole = (uint32_t)(int64_t)number;
  } else {
    slot->flag = number != 0;
  }
  return 1;
}

/* The fast path. After a failure it declines, and so leaves the raising to `raise`. */
static int call(lua_State *L, TValue *function, int count) {
  const TValue *upvalues = clCvalue(function)->upvalue;
  const char *signature = svalue(&upvalues[SIGNATURE]);
  const TValue *value = function + 1 + (signature[1] == '!');
  Slot slots[MOST_ARGUMENTS], *slot = slots;
  for (const char *type = signature + 2; *type; type++, value++) {
    if (value > function + count || !fill(L, slot++, *type, value)) return DECLINED;
  }
  double result = ((Entry)pvalue(&upvalues[ENTRY]))(pvalue(&upvalues[HOST]), slots);
  if (result != result && carom_has_failed) return DECLINED;
  if (signature[0] == 'b') {
    setbvalue(function, result == 1);
  } else {
    setnvalue(function, result);
  }
  return signature[0] != '-';
}

static int call_or_raise(lua_State *L) {
  int count = lua_gettop(L);
  TValue *function = L->ci->func, kept = *function;
  int results = carom_has_failed ? DECLINED : call(L, function, count);
  if (results != DECLINED) {
    setobj2s(L, L->top++, function);
    *function = kept;
    return results;
  }
  if (!carom_has_failed) return luaL_error(L, "internal error: a native call was given a wrong argument");
  lua_pushvalue(L, lua_upvalueindex(RAISE + 1));
  if (lua_tostring(L, lua_upvalueindex(SIGNATURE + 1))[1] == '!') {
    lua_pushvalue(L, 1);
  } else {
    lua_pushliteral(L, "carom");
  }
  lua_call(L, 1, 0);
  return 0;
}

/* Takes the upvalues, and returns the function. */
int carom_bind(lua_State *L) {
  lua_settop(L, RAISE + 1);
  lua_pushcclosure(L, call_or_raise, RAISE + 1);
  clCvalue(L->top - 1)->fast_path = call;
  return 1;
}
