//! What the tools ask of a script: the native half of `picking.lua` and `completion.lua`.

use glam::DVec2;
use mlua::BString;

use super::Instance;
use crate::core::collide::Aabb;

const PICKING: &str = "script.inspect.picking";

/// A picked table, named in a way that outlasts going back in time.
#[derive(Clone, PartialEq)]
pub struct Pick {
    /// A VM that has been told this number knows the very table.
    pub number: u32,
    /// An expression such as `enemies[3]`, by which any other finds it.
    pub route: Option<String>,
}

/// A picked table as it is now.
pub struct Look {
    pub bounds: Aabb,
    /// Each is `name = value`.
    pub fields: Vec<String>,
}

fn texts(lines: Vec<BString>) -> Vec<String> {
    lines.iter().map(ToString::to_string).collect()
}

impl Instance {
    /// Picks the smallest table at a point of the world, among the shapes of the last frame that was probed.
    pub fn pick(&self, number: u32, point: DVec2) -> Option<Pick> {
        let (is_found, route): (bool, Option<BString>) = self.ask(PICKING, "pick", (number, point.x, point.y)).ok()?;
        is_found.then(|| Pick { number, route: route.map(|route| route.to_string()) })
    }

    /// The same pick, with the route that now leads to it.
    pub fn rerouted(&self, pick: &Pick) -> Pick {
        let route: Option<BString> = self.ask(PICKING, "route", (pick.number, pick.route.as_deref())).ok().flatten();
        Pick { number: pick.number, route: route.map(|route| route.to_string()) }
    }

    /// There is nothing to see if the table is gone, or is no longer a shape.
    pub fn look_at(&self, pick: &Pick, with_fields: bool) -> Option<Look> {
        let ([left, top, right, bottom], fields): ([f64; 4], Vec<BString>) =
            self.ask(PICKING, "look", (pick.number, pick.route.as_deref(), with_fields)).ok()?;
        Some(Look {
            bounds: Aabb { min: DVec2::new(left, top), max: DVec2::new(right, bottom) },
            fields: texts(fields),
        })
    }

    /// Adds the centre of each shape of the last frame to that shape's trail.
    pub fn extend_trails(&self) {
        _ = self.ask::<()>(PICKING, "extend_trails", ());
    }

    /// The trail of the shape whose centre is now at this point.
    pub fn trail_to(&self, center: DVec2) -> Vec<DVec2> {
        let numbers: Vec<f64> = self.ask(PICKING, "trail_to", (center.x, center.y)).unwrap_or_default();
        numbers.chunks_exact(2).map(DVec2::from_slice).collect()
    }

    /// The names that could end a text such as `hero.v`, in order.
    pub fn completions(&self, text: &str) -> Vec<String> {
        texts(self.ask("script.inspect.completion", "names", text).unwrap_or_default())
    }
}
