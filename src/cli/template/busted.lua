-- What a test has besides `sim`.

---@type fun(name: string, body: function?)
describe, it, pending = nil, nil, nil

---@type fun(fn: function)
before_each, after_each, setup, teardown, finally = nil, nil, nil, nil, nil

---@type any
assert, spy, stub, match = nil, nil, nil, nil
