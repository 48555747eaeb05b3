/* Gives closures and waiting coroutines new code. `src/script/vm/dialect.lua` describes each function, and
   `build/lua52/source/live.c` has the same ones for the web. */

#define LUA_CORE

#include "lj_carom.h"

#include "lj_bc.h"
#include "lj_debug.h"
#include "lj_dispatch.h"
#include "lj_frame.h"
#include "lj_func.h"
#include "lj_gc.h"
#include "lj_jit.h"
#include "lj_lib.h"
#include "lj_state.h"

static GCfunc *check_lua_function(lua_State *L, int index) {
  GCfunc *function = lj_lib_checkfunc(L, index);
  luaL_argcheck(L, isluafunc(function), index, "not a Lua function");
  return function;
}

static int prototype_id(lua_State *L) {
  GCfunc *function = lj_lib_checkfunc(L, 1);
  if (!isluafunc(function)) return 0;
  lua_pushnumber(L, (lua_Number)(uintptr_t)funcproto(function));
  return 1;
}

static int has_run(lua_State *L) {
  lua_pushboolean(L, funcproto(check_lua_function(L, 1))->has_run);
  return 1;
}

static int watch_calls(lua_State *L) {
  G(L)->watches_calls = lua_toboolean(L, 1);
  lj_dispatch_update(G(L), 0);
  return 0;
}

static int nested_functions(lua_State *L) {
  GCfunc *outer = check_lua_function(L, 1);
  GCproto *proto = funcproto(outer);
  int count = 0;
  MSize index;
  lua_newtable(L);
  for (index = 1; index <= proto->sizekgc; index++) {
    GCobj *constant = proto_kgc(proto, -(ptrdiff_t)index);
    if (constant->gch.gct == ~LJ_TPROTO) {
      /* The flags count a prototype's closures for the JIT, and this one will never run. */
      uint8_t flags = gco2pt(constant)->flags;
      GCfunc *closure = lj_func_newL_empty(L, gco2pt(constant), tabref(outer->l.env));
      gco2pt(constant)->flags = flags;
      setfuncV(L, L->top++, closure);
      lua_rawseti(L, -2, ++count);
    }
  }
  return 1;
}

static int new_closure(lua_State *L) {
  GCproto *proto = funcproto(check_lua_function(L, 1));
  GCfunc *original = check_lua_function(L, 2);
  GCfunc *closure;
  int index;
  luaL_checktype(L, 3, LUA_TTABLE);
  closure = lj_func_newL_empty(L, proto, tabref(original->l.env));
  setfuncV(L, L->top++, closure);
#if LJ_GC64
  closure->l.serial = original->l.serial;
#endif
  /* The collector does not run in this loop, so the new closure needs no barrier. */
  for (index = 0; index < proto->sizeuv; index++) {
    GCupval *upvalue;
    lua_rawgeti(L, 3, index + 1);
    if (tvisfunc(L->top - 1)) {
      GCfunc *holder = funcV(L->top - 1);
      luaL_argcheck(L, isluafunc(holder) && holder->l.nupvalues > 0, 3, "no such upvalue");
      upvalue = gco2uv(gcref(holder->l.uvptr[0]));
    } else {
      lua_Integer position = lua_tointeger(L, -1);
      luaL_argcheck(L, position >= 1 && position <= original->l.nupvalues, 3, "no such upvalue");
      upvalue = gco2uv(gcref(original->l.uvptr[position - 1]));
      /* What the JIT knew of this variable came from the old code. */
      upvalue->immutable = 0;
      upvalue->dhash = 0;
    }
    setgcref(closure->l.uvptr[index], obj2gco(upvalue));
    L->top--;
  }
  return 1;
}

static int set_body(lua_State *L) {
  lua_State *thread = lua_tothread(L, 1);
  GCfunc *body = lj_lib_checkfunc(L, 2);
  int is_new = thread && thread->status == LUA_OK && thread->base == tvref(thread->stack) + 1 + LJ_FR2;
  luaL_argcheck(L, is_new && thread->top == thread->base + 1, 1, "not a new coroutine");
  setfuncV(thread, thread->base, body);
  return 0;
}

/* The JIT overwrites the instruction that a trace starts at. */
static BCOp original_op(lua_State *L, BCIns instruction) {
  BCOp op = bc_op(instruction);
  return op == BC_JLOOP ? bc_op(traceref(L2J(L), bc_d(instruction))->startins) : op;
}

static int is_call(lua_State *L, BCIns instruction) {
  BCOp op = original_op(L, instruction);
  return op == BC_CALL || op == BC_CALLM || op == BC_ITERC || op == BC_ITERN;
}

/* The position of a function's nth call, from 1, or 0 if it has fewer. */
static BCPos position_of_call(lua_State *L, GCproto *proto, int number) {
  BCPos position;
  for (position = 1; position < proto->sizebc; position++) {
    if (is_call(L, proto_bc(proto)[position]) && --number == 0) return position;
  }
  return 0;
}

/* A Lua function's frame in a suspended coroutine. */
typedef struct WaitingFrame {
  TValue *frame;
  /* The slot that holds the address at which it goes on. */
  TValue *link;
  /* Whether compiled code made the call, and will try to go on in compiled code. */
  int is_stitched;
} WaitingFrame;

/* Takes a thread and a level from the arguments. Returns 0 unless there is such a frame, and it has made a call. */
static int find_frame(lua_State *L, WaitingFrame *found) {
  lua_State *thread = lua_tothread(L, 1);
  int size = 0;
  TValue *callee;
  if (!thread || thread->status != LUA_YIELD) return 0;
  found->frame = (TValue *)lj_debug_frame(thread, luaL_checkint(L, 2), &size);
  if (!found->frame || size == 0 || !isluafunc(frame_func(found->frame))) return 0;
  callee = found->frame + size;
  found->is_stitched = frame_iscont(callee);
  if (!frame_islua(callee) && !found->is_stitched) return 0;
  found->link = found->is_stitched ? callee - 1 - LJ_FR2 : callee;
  return is_call(L, frame_pc(found->link)[-1]);
}

static int waiting_call(lua_State *L) {
  WaitingFrame waiting;
  const BCIns *instruction;
  int number = 0;
  if (!find_frame(L, &waiting)) return 0;
  instruction = proto_bc(funcproto(frame_func(waiting.frame)));
  for (; instruction < frame_pc(waiting.link); instruction++) number += is_call(L, *instruction);
  lua_pushinteger(L, number);
  return 1;
}

/* A loop over `pairs` starts out specialised for LuaJIT's own `next`, and checks that only as it is entered. A frame
   that moves into the loop skips that check. */
static void despecialize_loops(GCproto *proto) {
  BCPos position;
  for (position = 1; position < proto->sizebc; position++) {
    BCIns *start = proto_bc(proto) + position;
    if (bc_op(*start) == BC_ISNEXT && bc_op(start[1 + bc_j(*start)]) == BC_ITERN) {
      setbc_op(start + 1 + bc_j(*start), BC_ITERC);
      setbc_op(start, BC_JMP);
    }
  }
}

static void close_upvalue(lua_State *thread, TValue *slot) {
  GCRef *link = &thread->openupval;
  GCobj *upvalue;
  GCRef others;
  while (gcref(*link) && uvval(gco2uv(gcref(*link))) != slot) link = &gcref(*link)->gch.nextgc;
  upvalue = gcref(*link);
  if (!upvalue) return;
  /* LuaJIT closes upvalues only from the start of the list, so it is shown a list of this one. */
  setgcrefr(*link, upvalue->gch.nextgc);
  setgcrefr(others, thread->openupval);
  setgcrefnull(upvalue->gch.nextgc);
  setgcref(thread->openupval, upvalue);
  lj_func_closeuv(thread, slot);
  setgcrefr(thread->openupval, others);
}

static int move_frame(lua_State *L) {
  lua_State *thread = lua_tothread(L, 1);
  GCfunc *function = check_lua_function(L, 3);
  GCproto *proto = funcproto(function);
  BCPos position = position_of_call(L, proto, luaL_checkint(L, 4));
  WaitingFrame waiting;
  int index;
  luaL_checktype(L, 5, LUA_TTABLE);
  /* Growing the stack moves it, so that comes first. */
  if (!thread || !position || !lua_checkstack(thread, proto->framesize + LUA_MINSTACK)) return 0;
  if (!find_frame(L, &waiting)) return 0;
  if (bc_a(frame_pc(waiting.link)[-1]) != bc_a(proto_bc(proto)[position])) return 0;
  if (frame_isvarg(waiting.frame) != ((proto->flags & PROTO_VARARG) != 0)) return 0;

  despecialize_loops(proto);
  for (index = 1; index <= (int)lua_objlen(L, 5); index++) {
    lua_rawgeti(L, 5, index);
    close_upvalue(thread, waiting.frame + lua_tointeger(L, -1));
    lua_pop(L, 1);
  }
  setframe_pc(waiting.link, proto_bc(proto) + position + 1);
  setframe_gc(waiting.frame - LJ_FR2, obj2gco(function), LJ_TFUNC);
  /* A function with `...` has a second frame below its arguments. */
  if (frame_isvarg(waiting.frame)) setframe_gc(frame_prevd(waiting.frame) - LJ_FR2, obj2gco(function), LJ_TFUNC);
  proto->has_run = 1;
  lua_pushboolean(L, 1);
  lua_pushboolean(L, waiting.is_stitched);
  return 2;
}

const luaL_Reg carom_live_functions[] = {
    {"prototype_id", prototype_id}, {"has_run", has_run},
    {"watch_calls", watch_calls},   {"nested_functions", nested_functions},
    {"new_closure", new_closure},   {"set_body", set_body},
    {"waiting_call", waiting_call}, {"move_frame", move_frame},
    {NULL, NULL}};
