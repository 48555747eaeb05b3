/* What LuaJIT's patched source calls of Carom's. */

#ifndef LJ_CAROM_H
#define LJ_CAROM_H

#include "lauxlib.h"
#include "lj_obj.h"

/* What stands for a value's address in its text. */
const void *carom_object_number(lua_State *L, cTValue *value);

/* For a C function: whether the function that called it has a caller that takes its results. */
int carom_is_result_used(lua_State *L);

/* Those of `lj_carom_live.c`. */
extern const luaL_Reg carom_live_functions[];

#endif
