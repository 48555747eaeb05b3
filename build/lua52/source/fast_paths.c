/* Fast paths for the standard functions that a frame calls most. Each must do just what its function does. */

#define LUA_CORE

#include <string.h>

#include "carom.h"
#include "lauxlib.h"
#include "lgc.h"
#include "lstring.h"
#include "ltm.h"
#include "lvm.h"

extern const NamedFastPath carom_api_fast_paths[];

void carom_name_types(lua_State *L) {
  for (int type = 0; type < LUA_NUMTAGS; type++) {
    G(L)->type_names[type] = luaS_new(L, ttypename(type));
    luaS_fix(G(L)->type_names[type]);
  }
}

CAROM_FAST_PATH(type) {
  if (count < 1) return DECLINED;
  setsvalue2s(L, f, G(L)->type_names[ttypenv(f + 1)]);
  return 1;
}

#define OF_ONE_NUMBER(name, result)                      \
  CAROM_FAST_PATH(name) {                                       \
    if (count < 1 || !ttisnumber(f + 1)) return DECLINED; \
    double x = nvalue(f + 1);                            \
    setnvalue(f, result);                                \
    return 1;                                            \
  }
#define OF_TWO_NUMBERS(name, result)                                            \
  CAROM_FAST_PATH(name) {                                                              \
    if (count != 2 || !ttisnumber(f + 1) || !ttisnumber(f + 2)) return DECLINED; \
    double x = nvalue(f + 1), y = nvalue(f + 2);                                \
    setnvalue(f, result);                                                       \
    return 1;                                                                   \
  }

OF_ONE_NUMBER(math_abs, fabs(x))
OF_ONE_NUMBER(math_floor, floor(x))
OF_ONE_NUMBER(math_ceil, ceil(x))
OF_ONE_NUMBER(math_sqrt, sqrt(x))
OF_ONE_NUMBER(math_sin, sin(x))
OF_ONE_NUMBER(math_cos, cos(x))
OF_TWO_NUMBERS(math_min, x < y ? x : y)
OF_TWO_NUMBERS(math_max, x > y ? x : y)

CAROM_FAST_PATH(rawequal) {
  if (count < 2) return DECLINED;
  int is_equal = luaV_rawequalobj(f + 1, f + 2);
  setbvalue(f, is_equal);
  return 1;
}

CAROM_FAST_PATH(rawget) {
  if (count < 2 || !ttistable(f + 1)) return DECLINED;
  setobj2s(L, f, luaH_get(hvalue(f + 1), f + 2));
  return 1;
}

CAROM_FAST_PATH(setmetatable) {
  if (count != 2 || !ttistable(f + 1) || !ttistable(f + 2) || hvalue(f + 1)->metatable) return DECLINED;
  hvalue(f + 1)->metatable = hvalue(f + 2);
  luaC_objbarrierback(L, gcvalue(f + 1), hvalue(f + 2));
  setobjs2s(L, f, f + 1);
  return 1;
}

/* The function that `ipairs` returns. */
CAROM_FAST_PATH(next_item) {
  if (count < 2 || !ttistable(f + 1) || !ttisnumber(f + 2)) return DECLINED;
  int index = (int)nvalue(f + 2) + 1;
  const TValue *item = luaH_getint(hvalue(f + 1), index);
  if (ttisnil(item)) return 0;
  setnvalue(f, index);
  setobj2s(L, f + 1, item);
  return 2;
}

static const NamedFastPath STANDARD[] = {
    {"type", type},
    {"rawequal", rawequal},
    {"rawget", rawget},
    {"setmetatable", setmetatable},
    {"math.abs", math_abs},
    {"math.ceil", math_ceil},
    {"math.cos", math_cos},
    {"math.floor", math_floor},
    {"math.max", math_max},
    {"math.min", math_min},
    {"math.sin", math_sin},
    {"math.sqrt", math_sqrt},
    {NULL, NULL},
};

/* `ipairs`, with an iterator that has a fast path. The upvalues are Lua's own `ipairs` and that iterator. */
static int ipairs(lua_State *L) {
  if (!lua_istable(L, 1) || luaL_getmetafield(L, 1, "__ipairs")) return lua_tocfunction(L, lua_upvalueindex(1))(L);
  lua_pushvalue(L, lua_upvalueindex(2));
  lua_pushvalue(L, 1);
  lua_pushnumber(L, 0);
  return 3;
}

/* Gives the C function on the top a fast path. With no upvalue it would be a bare pointer, with no room for one. */
static void wrap(lua_State *L, FastPath fast_path) {
  lua_pushcclosure(L, lua_tocfunction(L, -1), 1);
  clCvalue(L->top - 1)->fast_path = fast_path;
}

void carom_push_ipairs(lua_State *L) {
  lua_getglobal(L, "ipairs");
  lua_pushvalue(L, -1);
  lua_newtable(L);
  lua_call(L, 1, 1);
  wrap(L, next_item);
  lua_pushcclosure(L, ipairs, 2);
}

/* Takes a fast path's name and its function, and returns the function to use. */
int carom_add_fast_path(lua_State *L) {
  const char *name = luaL_checkstring(L, 1);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  lua_settop(L, 2);
  int is_standard = lua_iscfunction(L, 2);
  const NamedFastPath *found = is_standard ? STANDARD : carom_api_fast_paths;
  while (found->name && strcmp(name, found->name) != 0) found++;
  if (!found->name) return luaL_error(L, "there is no fast path %s", name);
  if (is_standard) {
    wrap(L, found->fast_path);
  } else {
    clLvalue(L->top - 1)->p->fast_path = found->fast_path;
  }
  return 1;
}
