-- What the rest of Carom's Lua needs that only LuaJIT has.

-- Shapes come in many table layouts, and each takes traces of its own. With the defaults the cache keeps flushing.
jit.opt.start("maxtrace=16000", "maxmcode=65536", "maxside=400", "maxsnap=2000", "maxrecord=12000", "maxirconst=2000")
-- Each tail call in a trace counts against this, and the argument checks make many.
jit.opt.start "loopunroll=60"

return {
  -- What Lua itself raises when an allocation fails.
  ALLOCATION_FAILED = "not enough memory",
  -- A table with room for that many items and fields.
  new_table = require "table.new",
  -- An empty userdata, with a new metatable for `true` or else the given userdata's.
  new_userdata = newproxy,
  -- Drops compiled code, which has taken old functions and upvalues for constants.
  forget_traces = function() jit.flush() end,
}
