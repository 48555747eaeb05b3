/* The interpreter's fast paths. Each falls back on Lua's own code. The macros use the locals of `luaV_execute`. */

CAROM_INLINE const TValue *upvalue_or_globals(LClosure *closure, int index) {
  return index == CAROM_GLOBALS ? &closure->environment : closure->upvals[index]->v;
}

/* Where a key's value is, if that is quick to tell. */
CAROM_INLINE TValue *slot_of(Table *table, const TValue *key) {
  if (ttisshrstring(key)) return carom_field(table, rawtsvalue(key));
  if (!ttisnumber(key)) return NULL;
  unsigned index = (int)nvalue(key);
  return index - 1 < (unsigned)table->sizearray && (double)index == nvalue(key) ? &table->array[index - 1] : NULL;
}

CAROM_INLINE int try_get(lua_State *L, const TValue *owner, const TValue *key, TValue *result) {
  if (ttistable(owner)) {
    const TValue *slot = slot_of(hvalue(owner), key);
    if (slot && !ttisnil(slot)) {
      setobj2s(L, result, slot);
      return 1;
    }
    if (hvalue(owner)->metatable || !ttisshrstring(key)) return 0;
    setnilvalue(result);
    return 1;
  }
  const double *number = carom_is_numbers(L, owner) ? carom_number_at(owner, key) : NULL;
  if (number) setnvalue(result, *number);
  return number != NULL;
}

CAROM_INLINE int try_set(lua_State *L, const TValue *owner, const TValue *key, const TValue *value) {
  if (ttistable(owner)) {
    Table *table = hvalue(owner);
    TValue *slot = slot_of(table, key);
    if (!slot || (ttisnil(slot) && table->metatable)) return 0;
    setobj2t(L, slot, value);
    invalidateTMcache(table);
    luaC_barrierback(L, obj2gco(table), value);
    return 1;
  }
  double *number = carom_is_numbers(L, owner) ? carom_number_at(owner, key) : NULL;
  if (!number || !(ttisnumber(value) || ttisboolean(value))) return 0;
  *number = ttisnumber(value) ? nvalue(value) : bvalue(value);
  return 1;
}

#define get_field(owner, key) \
  if (!try_get(L, owner, key, ra)) Protect(luaV_gettable(L, owner, key, ra))
#define set_field(owner, key, value) \
  if (!try_set(L, owner, key, value)) Protect(luaV_settable(L, owner, key, value))

CAROM_INLINE int is_equal(lua_State *L, const TValue *a, const TValue *b) {
  if (ttisnumber(a)) return nvalue(a) == nvalue(b);
  if (rttype(a) != rttype(b)) return 0;
  return ttisshrstring(a) ? rawtsvalue(a) == rawtsvalue(b) : luaV_equalobj_(L, a, b);
}

CAROM_INLINE int is_less(lua_State *L, const TValue *a, const TValue *b) {
  return ttisnumber(a) && ttisnumber(b) ? nvalue(a) < nvalue(b) : luaV_lessthan(L, a, b);
}

CAROM_INLINE int is_less_or_equal(lua_State *L, const TValue *a, const TValue *b) {
  return ttisnumber(a) && ttisnumber(b) ? nvalue(a) <= nvalue(b) : luaV_lessequal(L, a, b);
}

/* Follows a jump. An error has the line from before it, where `savedpc` still is. */
#define use_fuel_in_loop() \
  if (__builtin_expect(--carom_fuel < 0, 0)) Protect(carom_check_limits(L))

/* `size` counts the function and its arguments, or is 0 if they reach the top of the stack. */
CAROM_INLINE int call_fast_path(lua_State *L, CallInfo *ci, TValue *function, int size, int wanted) {
  FastPath fast_path = ttisLclosure(function)   ? clLvalue(function)->p->fast_path
                      : ttisCclosure(function) ? clCvalue(function)->fast_path
                                               : NULL;
  /* With no fuel left, the usual call checks the limits. */
  if (!fast_path || --carom_fuel < 0) return 0;
  int count = fast_path(L, function, (size ? size : L->top - function) - 1);
  if (count == DECLINED) return 0;
  for (; count < wanted; count++) setnilvalue(function + count);
  L->top = wanted == LUA_MULTRET ? function + count : ci->top;
  return 1;
}

/* `luaD_precall` for a Lua function with no `...`, when there is room for it. */
CAROM_INLINE int enter_lua(lua_State *L, TValue *function, int wanted) {
  if (!ttisLclosure(function)) return 0;
  Proto *proto = clLvalue(function)->p;
  CallInfo *callee = L->ci->next;
  if (!callee || proto->is_vararg || L->stack_last - L->top <= proto->maxstacksize || G(L)->GCdebt > 0) return 0;
  for (TValue *missing = L->top; missing <= function + proto->numparams; missing++) setnilvalue(missing);
  callee->nresults = wanted;
  callee->func = function;
  callee->u.l.base = function + 1;
  callee->u.l.savedpc = proto->code;
  callee->callstatus = CIST_LUA;
  L->top = callee->top = function + 1 + proto->maxstacksize;
  L->ci = callee;
  return 1;
}

/* `luaD_poscall`. */
CAROM_INLINE int leave_lua(lua_State *L, CallInfo *ci, TValue *results) {
  if (ci->nresults > 1 || ci->nresults == LUA_MULTRET || (ci->nresults == 1 && results == L->top)) {
    return luaD_poscall(L, results);
  }
  if (ci->nresults == 1) setobjs2s(L, ci->func, results);
  L->top = ci->func + ci->nresults;
  L->ci = ci->previous;
  return 1;
}
