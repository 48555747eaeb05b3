/* What LuaJIT's patched source calls of Carom's. */

#ifndef LJ_CAROM_H
#define LJ_CAROM_H

#include "lj_obj.h"

/* What stands for a value's address in its text. */
const void *carom_object_number(lua_State *L, cTValue *value);

#endif
