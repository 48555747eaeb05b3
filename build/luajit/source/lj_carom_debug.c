/* What `src/script/vm` needs to know about a script's values, and cannot find out through Lua's API. */

#define LUA_CORE

#include <string.h>

#include "lauxlib.h"
#include "lj_carom.h"
#include "lj_bc.h"
#include "lj_dispatch.h"
#include "lj_frame.h"
#include "lj_gc.h"
#include "lj_lib.h"
#include "lj_str.h"
#include "lj_tab.h"
#include "lj_trace.h"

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

/* Where a thread is, for a line hook. This is `Location` in `src/script/vm/line_hook.rs`. */
typedef struct {
  const char *file; /* NULL unless the code is from one of the game's files. */
  uint32_t file_length, function_line, instruction, depth;
  int is_top_level;
} Location;

void carom_locate(lua_State *L, int line, Location *location) {
  GCproto *proto = funcproto(curr_func(L));
  GCstr *name = proto_chunkname(proto);
  int is_top_level = proto->firstline <= 1 && proto->numparams == 0 && (proto->flags & PROTO_VARARG);
  /* `exposing_locals` puts a chunk around a file, and adds a last line to it. Those are not the game's own code. */
  const uint8_t *names = proto->firstline == 0 ? proto_varinfo(proto) : proto->sizeuv ? proto_uvinfo(proto) : NULL;
  int is_added = is_top_level && names && strcmp((const char *)names, "__locals") == 0 &&
                 (proto->firstline == 0 || line == proto->firstline + proto->numline);
  location->file = strdata(name)[0] == '@' && !is_added ? strdata(name) + 1 : NULL;
  location->file_length = name->len - 1;
  location->function_line = (uint32_t)proto->firstline;
  location->instruction = proto_bcpos(proto, cframe_pc(cframe_raw(L->cframe))) - 1;
  location->is_top_level = is_top_level;
  location->depth = (uint32_t)(L->base - tvref(L->stack));
}

/* Compiled code calls no line hook, so turning the JIT off here also drops that. Returns whether it was on. */
int carom_set_jit(lua_State *L, int is_on) {
  int was_on = (L2J(L)->flags & JIT_F_ON) != 0;
  lj_trace_abort(G(L));
  if (!is_on) lj_trace_flushall(L);
  L2J(L)->flags = is_on ? L2J(L)->flags | JIT_F_ON : L2J(L)->flags & ~(uint32_t)JIT_F_ON;
  lj_dispatch_update(G(L), 0);
  return was_on;
}

/* As `lua_pcall`, from within a hook, but hooks stay on, so that the time limit holds. */
int carom_call_from_hook(lua_State *L, int argument_count, int result_count) {
  int status;
  hook_leave(G(L));
  status = lua_pcall(L, argument_count, result_count, 0);
  hook_enter(G(L));
  return status;
}

int carom_is_result_used(lua_State *L) {
  cTValue *frame = frame_prev(L->base - 1);
  /* A call's operand B is one more than the number of results that it takes. */
  return !frame_islua(frame) || bc_b(frame_pc(frame)[-1]) != 1;
}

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
