/* What `src/script/vm` needs to know about a script's values, and cannot find out through Lua's API. */

#define LUA_CORE

#include "lauxlib.h"
#include "lj_carom.h"
#include "lj_gc.h"
#include "lj_lib.h"
#include "lj_str.h"
#include "lj_tab.h"

/* The registry has a weak table of each value's number, with the last number at 0. A VM that lacks it shows addresses. */
const void *carom_object_number(lua_State *L, cTValue *value) {
  cTValue *entry = lj_tab_getstr(tabV(registry(L)), lj_str_newlit(L, "carom.object_numbers"));
  GCtab *numbers;
  if (!entry || !tvistab(entry) || !tvisgcv(value)) return lj_obj_ptr(G(L), value);
  numbers = tabV(entry);
  if (tvisnil(lj_tab_get(L, numbers, value))) {
    lua_Number next = numberVnum(lj_tab_getint(numbers, 0)) + 1;
    setnumV(lj_tab_setint(L, numbers, 0), next);
    setnumV(lj_tab_set(L, numbers, value), next);
    lj_gc_anybarriert(L, numbers);
  }
  return (const void *)(uintptr_t)numberVnum(lj_tab_get(L, numbers, value));
}

const size_t *carom_shared_total(lua_State *L) { return &G(L)->shared_total; }

static int serial_number(lua_State *L) {
  lua_Number serial = 0;
#if LJ_GC64
  cTValue *value = lj_lib_checkany(L, 1);
  if (tvistab(value)) serial = tabV(value)->serial;
  if (tvisfunc(value) && isluafunc(funcV(value))) serial = funcV(value)->l.serial;
#endif
  lua_pushnumber(L, serial);
  return 1;
}

int carom_open_library(lua_State *L) {
  static const luaL_Reg functions[] = {{"serial_number", serial_number}, {NULL, NULL}};
  lua_newtable(L);
  luaL_register(L, NULL, functions);
  luaL_register(L, NULL, carom_live_functions);
  return 1;
}
