-- The kinds of value that the API takes and gives.

---A number `0xRRGGBB`, a CSS name, `"#rgb"`, `"#rrggbb"`, `"#rrggbbaa"`, or what `gfx.rgb` and its kin return.
---@alias Color number|string

---Any table with `x` and `y`.
---@alias Point table

---Any table with `x`, `y` and `z`.
---@alias Point3 table

---A vector of any length, or an angle.
---@alias Facing Point|number

---Any table with the fields of a point, circle, rect, segment, capsule or polygon, or with a `hitbox`.
---@alias Shape table

---A shape, a list of targets, a world, a map or a physics world.
---@alias Target table|World|Map|PhysicsWorld

---Returns true for the items that count.
---@alias Filter fun(item: any): any

---A number, or `{ min, max }` to pick from.
---@alias Range number|number[]

---An upright rect, by its top-left corner.
---@class Rect
---@field x number
---@field y number
---@field w number
---@field h number

---What a query found, with the fields that apply to it.
---@class Hit
---@field item any
---@field point Vec2
---@field normal Vec2 Of length 1, pointing away from the item.
---@field t number? How far along the move or the ray's range, from 0 to 1. With no range, in lengths of the direction.
---@field distance number?
---@field depth number?

---The hits of a move, in order, and the solid that the body hit or touches on each side.
---@class Hits
---@field [integer] Hit
---@field ground any
---@field ceiling any
---@field left any
---@field right any
---@field crushed boolean? True if the body started inside solids with no way out.

---What a ray found in three dimensions.
---@class Hit3
---@field item any
---@field point Vec3
---@field normal Vec3
---@field t number
---@field distance number

return {}
