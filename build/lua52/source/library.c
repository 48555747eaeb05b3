/* What `src/script/vm/lua52/dialect.lua` builds on: the parts of LuaJIT that cannot be written in Lua. */

#define LUA_CORE

#include <stdint.h>
#include <string.h>

#include "carom.h"
#include "lauxlib.h"
#include "lgc.h"

int carom_fuel;
extern const luaL_Reg carom_live_functions[];

int carom_bind(lua_State *L);
int carom_add_fast_path(lua_State *L);
int carom_attach_rules(lua_State *L);
int carom_describe_shapes(lua_State *L);
void carom_name_types(lua_State *L);
void carom_make_words(lua_State *L);
void carom_push_ipairs(lua_State *L);

static TValue *argument(lua_State *L, int index) { return L->ci->func + lua_absindex(L, index); }

void carom_set_environment(lua_State *L, int index) {
  LClosure *closure = clLvalue(argument(L, index));
  L->top--;
  setobj(L, &closure->environment, L->top);
  luaC_barrier(L, closure, L->top);
}

static int is_lua_function(lua_State *L, int index) { return lua_isfunction(L, index) && !lua_iscfunction(L, index); }

static int getfenv(lua_State *L) {
  lua_settop(L, 1);
  if (is_lua_function(L, 1)) {
    setobj2s(L, argument(L, 1), &clLvalue(argument(L, 1))->environment);
  } else if (lua_type(L, 1) == LUA_TUSERDATA) {
    lua_getuservalue(L, 1);
  } else {
    lua_pushglobaltable(L);
  }
  return 1;
}

static int setfenv(lua_State *L) {
  luaL_checktype(L, 2, LUA_TTABLE);
  lua_settop(L, 2);
  if (is_lua_function(L, 1)) carom_set_environment(L, 1);
  if (lua_type(L, 1) == LUA_TUSERDATA) lua_setuservalue(L, 1);
  lua_settop(L, 1);
  return 1;
}

/* Takes a count, and for a record a table of each field's index. */
static int new_numbers(lua_State *L) {
  double count = luaL_checknumber(L, 1);
  if (!(count >= 0 && count < 1 << 28)) return luaL_error(L, "not enough memory");
  size_t size = sizeof(double) * (size_t)count;
  lua_settop(L, 2);
  memset(lua_newuserdata(L, size), 0, size);
  lua_pushvalue(L, lua_upvalueindex(1));
  lua_setmetatable(L, -2);
  lua_pushvalue(L, 2);
  lua_setuservalue(L, -2);
  return 1;
}

static int copy_numbers(lua_State *L) {
  size_t size = sizeof(double) * (size_t)luaL_checkint(L, 3);
  luaL_argcheck(L, size <= lua_rawlen(L, 1) && size <= lua_rawlen(L, 2), 3, "past the end");
  memcpy(lua_touserdata(L, 1), lua_touserdata(L, 2), size);
  return 0;
}

static int number_to_bytes(lua_State *L) {
  double number = luaL_checknumber(L, 1);
  lua_pushlstring(L, (const char *)&number, sizeof number);
  return 1;
}

static int number_from_bytes(lua_State *L) {
  double number;
  luaL_argcheck(L, lua_type(L, 1) == LUA_TSTRING && lua_rawlen(L, 1) == sizeof number, 1, "not eight bytes");
  memcpy(&number, lua_tostring(L, 1), sizeof number);
  lua_pushnumber(L, number == number ? number : NAN);
  return 1;
}

/* Takes its metatable. */
static int new_userdata(lua_State *L) {
  lua_newuserdata(L, 0);
  lua_pushvalue(L, 1);
  lua_setmetatable(L, -2);
  return 1;
}

static int new_table(lua_State *L) {
  int items = luaL_checkint(L, 1), fields = luaL_checkint(L, 2);
  lua_createtable(L, items > 0 ? items : 0, fields > 0 ? fields : 0);
  return 1;
}

static int serial_number(lua_State *L) {
  const TValue *value = argument(L, 1);
  lua_pushunsigned(L, ttistable(value) ? hvalue(value)->serial : ttisLclosure(value) ? clLvalue(value)->serial : 0);
  return 1;
}

static int is_result_used(lua_State *L) {
  const CallInfo *asker = L->ci->previous;
  lua_pushboolean(L, !isLua(asker->previous) || asker->nresults != 0);
  return 1;
}

static int is_yieldable(lua_State *L) {
  lua_pushboolean(L, L->nny == 0);
  return 1;
}

static void add_code(luaL_Buffer *out, const Proto *proto) {
  int counts[] = {proto->numparams, proto->is_vararg, proto->sizecode, proto->sizek, proto->sizeupvalues, proto->sizep};
  luaL_addlstring(out, (const char *)counts, sizeof counts);
  luaL_addlstring(out, (const char *)proto->code, sizeof(Instruction) * proto->sizecode);
  for (const TValue *constant = proto->k; constant < proto->k + proto->sizek; constant++) {
    double summary[] = {ttypenv(constant), ttisnumber(constant) ? nvalue(constant) : !l_isfalse(constant)};
    if (ttisstring(constant)) summary[1] = tsvalue(constant)->len;
    luaL_addlstring(out, (const char *)summary, sizeof summary);
    if (ttisstring(constant)) luaL_addlstring(out, svalue(constant), tsvalue(constant)->len);
  }
  for (int i = 0; i < proto->sizep; i++) {
    const Proto *inner = proto->p[i];
    for (int j = 0; j < inner->sizeupvalues; j++) {
      luaL_addchar(out, (char)inner->upvalues[j].instack);
      luaL_addchar(out, (char)inner->upvalues[j].idx);
    }
    add_code(out, inner);
  }
}

static int code_of(lua_State *L) {
  luaL_argcheck(L, is_lua_function(L, 1), 1, "not a Lua function");
  luaL_Buffer out;
  luaL_buffinit(L, &out);
  add_code(&out, clLvalue(argument(L, 1))->p);
  luaL_pushresult(&out);
  return 1;
}

/* Adding 2^52 + 2^51 rounds a number, and leaves its low bits at the bottom of the sum. */
static uint32_t bits_at(lua_State *L, int index) {
  double sum = luaL_checknumber(L, index) + 0x1.8p52;
  uint32_t bits;
  memcpy(&bits, &sum, sizeof bits);
  return bits;
}

#define BIT_FUNCTION(name, statement)         \
  static int name(lua_State *L) {             \
    uint32_t bits = bits_at(L, 1);            \
    statement;                                \
    lua_pushnumber(L, (double)(int32_t)bits); \
    return 1;                                 \
  }
#define FOLD(name, operator) BIT_FUNCTION(name, for (int i = lua_gettop(L); i > 1; i--) bits operator bits_at(L, i))
#define SHIFT(name, result) BIT_FUNCTION(name, uint32_t count = bits_at(L, 2) & 31; bits = (result))

BIT_FUNCTION(tobit, )
BIT_FUNCTION(bnot, bits = ~bits)
BIT_FUNCTION(bswap, bits = __builtin_bswap32(bits))
FOLD(band, &=)
FOLD(bor, |=)
FOLD(bxor, ^=)
SHIFT(lshift, bits << count)
SHIFT(rshift, bits >> count)
SHIFT(arshift, (uint32_t)((int32_t)bits >> count))
SHIFT(rol, __builtin_rotateleft32(bits, count))
SHIFT(ror, __builtin_rotateright32(bits, count))

#define ENTRY(name) {#name, name}

int carom_open_library(lua_State *L) {
  static const luaL_Reg functions[] = {
      ENTRY(getfenv),      ENTRY(setfenv),           ENTRY(copy_numbers), ENTRY(number_to_bytes),
      ENTRY(new_userdata), ENTRY(number_from_bytes), ENTRY(new_table),    ENTRY(is_yieldable),
      ENTRY(code_of),      ENTRY(serial_number),     {"bind", carom_bind}, {"add_fast_path", carom_add_fast_path},
      {"attach_rules", carom_attach_rules}, {"describe_shapes", carom_describe_shapes}, ENTRY(is_result_used),
      {NULL, NULL}};
  static const luaL_Reg bit[] = {ENTRY(tobit),  ENTRY(bnot),   ENTRY(bswap),   ENTRY(band), ENTRY(bor), ENTRY(bxor),
                                 ENTRY(lshift), ENTRY(rshift), ENTRY(arshift), ENTRY(rol),  ENTRY(ror), {NULL, NULL}};
  carom_name_types(L);
  carom_make_words(L);
  luaL_newlib(L, functions);
  luaL_setfuncs(L, carom_live_functions, 0);
  luaL_newlib(L, bit);
  lua_setfield(L, -2, "bit");
  carom_push_ipairs(L);
  lua_setfield(L, -2, "ipairs");
  luaL_newmetatable(L, "numbers");
  G(L)->numbers_metatable = hvalue(L->top - 1);
  lua_pushcclosure(L, new_numbers, 1);
  lua_setfield(L, -2, "new_numbers");
  return 1;
}
