/* Gives closures and waiting coroutines new code. `src/script/vm/dialect.lua` describes each function, and
   `build/luajit/source/lj_carom_live.c` has the same ones for the desktop. */

#define LUA_CORE

#include <stdint.h>

#include "carom.h"
#include "lauxlib.h"
#include "lfunc.h"
#include "lgc.h"
#include "lopcodes.h"

static LClosure *check_lua_function(lua_State *L, int index) {
  luaL_argcheck(L, index <= lua_gettop(L) && ttisLclosure(L->ci->func + index), index, "not a Lua function");
  return clLvalue(L->ci->func + index);
}

static int prototype_id(lua_State *L) {
  luaL_checktype(L, 1, LUA_TFUNCTION);
  if (lua_iscfunction(L, 1)) return 0;
  lua_pushnumber(L, (uintptr_t)check_lua_function(L, 1)->p);
  return 1;
}

static int has_run(lua_State *L) {
  lua_pushboolean(L, check_lua_function(L, 1)->p->has_run);
  return 1;
}

/* Pushes a closure whose upvalues are yet to be set. */
static LClosure *push_closure(lua_State *L, Proto *proto, const LClosure *like) {
  Closure *closure = luaF_newLclosure(L, proto->sizeupvalues);
  closure->l.p = proto;
  closure->l.serial = like->serial;
  setobj(L, &closure->l.environment, &like->environment);
  setclLvalue(L, L->top++, closure);
  return &closure->l;
}

static int nested_functions(lua_State *L) {
  LClosure *outer = check_lua_function(L, 1);
  lua_createtable(L, outer->p->sizep, 0);
  for (int index = 0; index < outer->p->sizep; index++) {
    LClosure *closure = push_closure(L, outer->p->p[index], outer);
    for (int upvalue = 0; upvalue < closure->nupvalues; upvalue++) {
      closure->upvals[upvalue] = luaF_newupval(L);
      luaC_objbarrier(L, closure, closure->upvals[upvalue]);
    }
    lua_rawseti(L, -2, index + 1);
  }
  return 1;
}

static int new_closure(lua_State *L) {
  Proto *proto = check_lua_function(L, 1)->p;
  LClosure *original = check_lua_function(L, 2);
  luaL_checktype(L, 3, LUA_TTABLE);
  LClosure *closure = push_closure(L, proto, original);
  /* The collector does not run in this loop, so the new closure needs no barrier. */
  for (int index = 0; index < closure->nupvalues; index++) {
    lua_rawgeti(L, 3, index + 1);
    int is_holder = ttisLclosure(L->top - 1);
    LClosure *holder = is_holder ? clLvalue(L->top - 1) : original;
    int position = is_holder ? 1 : lua_tointeger(L, -1);
    luaL_argcheck(L, position >= 1 && position <= holder->nupvalues, 3, "no such upvalue");
    closure->upvals[index] = holder->upvals[position - 1];
    L->top--;
  }
  return 1;
}

static int set_body(lua_State *L) {
  lua_State *thread = lua_tothread(L, 1);
  luaL_checktype(L, 2, LUA_TFUNCTION);
  int is_new = thread && thread->status == LUA_OK && thread->ci == &thread->base_ci;
  luaL_argcheck(L, is_new && lua_gettop(thread) == 1, 1, "not a new coroutine");
  setobj2s(thread, thread->top - 1, L->ci->func + 2);
  return 0;
}

static int is_call(Instruction instruction) {
  return GET_OPCODE(instruction) == OP_CALL || GET_OPCODE(instruction) == OP_TFORCALL;
}

/* A function's nth call, from 1, or NULL if it has fewer. */
static const Instruction *find_call(const Proto *proto, int number) {
  for (int position = 0; position < proto->sizecode; position++) {
    if (is_call(proto->code[position]) && --number == 0) return proto->code + position;
  }
  return NULL;
}

/* Takes a thread and a level from the arguments. Returns NULL unless there is such a frame, and it has made a call. */
static CallInfo *find_frame(lua_State *L) {
  lua_State *thread = lua_tothread(L, 1);
  lua_Debug record;
  if (!thread || thread->status != LUA_YIELD || !lua_getstack(thread, luaL_checkint(L, 2), &record)) return NULL;
  CallInfo *frame = record.i_ci;
  return isLua(frame) && frame != thread->ci && is_call(frame->u.l.savedpc[-1]) ? frame : NULL;
}

static int waiting_call(lua_State *L) {
  CallInfo *frame = find_frame(L);
  if (!frame) return 0;
  int number = 0;
  for (const Instruction *at = clLvalue(frame->func)->p->code; at < frame->u.l.savedpc; at++) number += is_call(*at);
  lua_pushinteger(L, number);
  return 1;
}

static void close_upvalue(lua_State *thread, TValue *slot) {
  GCObject **link = &thread->openupval;
  while (*link && gco2uv(*link)->v != slot) link = &gch(*link)->next;
  GCObject *upvalue = *link;
  if (!upvalue) return;
  /* Lua closes upvalues only from the start of the list, so it is shown a list of this one. */
  *link = gch(upvalue)->next;
  GCObject *others = thread->openupval;
  gch(upvalue)->next = NULL;
  thread->openupval = upvalue;
  luaF_close(thread, slot);
  thread->openupval = others;
}

static int move_frame(lua_State *L) {
  lua_State *thread = lua_tothread(L, 1);
  Proto *proto = check_lua_function(L, 3)->p;
  const Instruction *call = find_call(proto, luaL_checkint(L, 4));
  CallInfo *frame = find_frame(L);
  luaL_checktype(L, 5, LUA_TTABLE);
  if (!call || !frame || !lua_checkstack(thread, proto->maxstacksize + LUA_MINSTACK)) return 0;
  Instruction old_call = frame->u.l.savedpc[-1];
  if (GET_OPCODE(old_call) != GET_OPCODE(*call) || GETARG_A(old_call) != GETARG_A(*call)) return 0;
  if (clLvalue(frame->func)->p->is_vararg != proto->is_vararg) return 0;

  for (int index = 1; index <= (int)lua_rawlen(L, 5); index++) {
    lua_rawgeti(L, 5, index);
    close_upvalue(thread, frame->u.l.base + lua_tointeger(L, -1) - 1);
    lua_pop(L, 1);
  }
  setobj2s(thread, frame->func, L->ci->func + 3);
  frame->top = frame->u.l.base + proto->maxstacksize;
  frame->u.l.savedpc = call + 1;
  /* The callee knows how many results it is to leave. */
  frame->next->nresults = GET_OPCODE(*call) == OP_CALL ? GETARG_C(*call) - 1 : GETARG_C(*call);
  proto->has_run = 1;
  lua_pushboolean(L, 1);
  return 1;
}

const luaL_Reg carom_live_functions[] = {
    {"prototype_id", prototype_id}, {"has_run", has_run},   {"nested_functions", nested_functions},
    {"new_closure", new_closure},   {"set_body", set_body}, {"waiting_call", waiting_call},
    {"move_frame", move_frame},     {NULL, NULL}};
