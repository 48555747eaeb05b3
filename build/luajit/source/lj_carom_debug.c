/* What `src/script/vm` needs to know about a script's values, and cannot find out through Lua's API. */

#define LUA_CORE

#include <string.h>

#include "lauxlib.h"
#include "lj_bc.h"
#include "lj_carom.h"
#include "lj_debug.h"
#include "lj_dispatch.h"
#include "lj_frame.h"
#include "lj_gc.h"
#include "lj_jit.h"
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

/* The JIT overwrites the instruction that a trace starts at. */
static BCIns original_instruction(lua_State *L, BCIns instruction) {
  BCOp op = bc_op(instruction);
  if (op == BC_JFORL || op == BC_JITERL || op == BC_JLOOP) return traceref(L2J(L), bc_d(instruction))->startins;
  return instruction;
}

static int is_numeric_loop(BCOp op) { return op >= BC_FORI && op <= BC_JFORL; }

static int is_generic_loop(BCOp op) { return op >= BC_ITERL && op <= BC_JITERL; }

/* Calls and concatenations read only temporary slots, so they are left out. */
static int reads(BCIns instruction, BCReg slot) {
  BCOp op = bc_op(instruction);
  BCReg a = bc_a(instruction);
  if (op == BC_RET || op == BC_RET1) return slot >= a && slot < a + bc_d(instruction) - 1;
  if (op == BC_ITERC || op == BC_ITERN) return slot + 3 >= a && slot < a;
  if (is_numeric_loop(op)) return slot >= a && slot < a + FORL_EXT;
  if (bcmode_a(op) == BCMvar && a == slot) return 1;
  if (bcmode_b(op) == BCMvar && bc_b(instruction) == slot) return 1;
  return bcmode_c(op) == BCMvar && (bcmode_hasd(op) ? bc_d(instruction) : bc_c(instruction)) == slot;
}

static int overwrites(BCIns instruction, BCReg slot) {
  BCOp op = bc_op(instruction);
  BCReg a = bc_a(instruction);
  if (op == BC_KNIL) return slot >= a && slot <= bc_d(instruction);
  if (bcmode_a(op) == BCMbase) return slot >= a;
  return bcmode_a(op) == BCMdst && slot == a;
}

/* Liveness analysis for one slot: a depth-first search for a path on which it is read before it is overwritten. */
static int is_read_later(lua_State *L, GCproto *proto, BCPos start, BCReg slot) {
  /* Each instruction is expanded once, and has at most two successors. */
  size_t stack_bytes = (2 * (size_t)proto->sizebc + 1) * sizeof(BCPos);
  BCPos *pending = (BCPos *)lua_newuserdata(L, stack_bytes + proto->sizebc);
  char *is_visited = (char *)pending + stack_bytes;
  size_t count = 0;
  memset(is_visited, 0, proto->sizebc);
  pending[count++] = start;
  while (count > 0) {
    BCPos position = pending[--count];
    BCIns instruction;
    BCOp op;
    int always_jumps;
    if (position >= proto->sizebc || is_visited[position]) continue;
    is_visited[position] = 1;
    instruction = original_instruction(L, proto_bc(proto)[position]);
    op = bc_op(instruction);
    if (reads(instruction, slot)) return 1;
    if (overwrites(instruction, slot) || bc_isret_or_tail(op)) continue;
    always_jumps = op == BC_JMP || op == BC_UCLO || op == BC_ISNEXT;
    if (always_jumps || is_numeric_loop(op) || is_generic_loop(op)) {
      pending[count++] = (BCPos)(position + 1 + bc_j(instruction));
    }
    if (!always_jumps) pending[count++] = position + 1;
    /* A test skips the jump that follows it. */
    if (op <= BC_ISF) pending[count++] = position + 2;
  }
  return 0;
}

/* Takes a suspended coroutine, a level and the index of a local. */
static int is_local_live(lua_State *L) {
  lua_State *thread = lua_tothread(L, 1);
  int level = luaL_checkint(L, 2);
  BCReg slot = (BCReg)luaL_checkint(L, 3) - 1;
  int size = 0;
  cTValue *frame = thread ? lj_debug_frame(thread, level, &size) : NULL;
  GCfunc *function = frame ? frame_func(frame) : NULL;
  BCPos position = function ? debug_framepc(thread, function, size ? frame + size : NULL) : ~(BCPos)0;
  lua_pushboolean(L, position != ~(BCPos)0 && is_read_later(L, funcproto(function), position + 1, slot));
  return 1;
}

int carom_open_library(lua_State *L) {
  static const luaL_Reg functions[] = {{"serial_number", serial_number}, {"is_local_live", is_local_live}, {NULL, NULL}};
  lua_newtable(L);
  luaL_register(L, NULL, functions);
  return 1;
}
