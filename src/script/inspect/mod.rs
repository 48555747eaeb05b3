//! `Inspector`: what the window's tools and the bot may read of a running game. Nothing here changes how the game
//! plays. The Lua files in this folder do the parts that need a script's values.

#[cfg(not(target_family = "wasm"))]
pub mod code_lines;

use std::cell::{Ref, RefCell};

use glam::{DAffine2, DVec2};
use mlua::{BString, FromLuaMulti, IntoLuaMulti, Lua, MultiValue};

use super::host::{
    Host,
    debug_draw::DebugShape,
    fault::{Fault, from_mlua},
    watches::Watch,
};
use crate::core::{collide::Aabb, input::UsedControls};

const PICKING: &str = "script.inspect.picking";

/// Calls a function of one of Carom's own Lua modules, under the limits.
pub trait ToolCaller {
    fn lua(&self) -> &Lua;

    fn call_tool(&self, module: &str, name: &str, arguments: MultiValue) -> Result<MultiValue, Fault>;
}

#[derive(Clone, Copy)]
pub struct Inspector<'a> {
    host: &'a RefCell<Host>,
    caller: &'a dyn ToolCaller,
}

/// A table that the user has clicked on, identified in a way that survives a rewind.
#[derive(Clone, PartialEq)]
pub struct Pick {
    /// A VM that has seen this id remembers the table itself.
    pub id: u32,
    /// An expression such as `enemies[3]`, by which any other VM finds the table.
    pub path: Option<String>,
}

/// A picked table as it is now.
pub struct Inspection {
    pub bounds: Aabb,
    /// Each is `name = value`.
    pub fields: Vec<String>,
}

fn to_strings(lines: Vec<BString>) -> Vec<String> {
    lines.iter().map(ToString::to_string).collect()
}

impl<'a> Inspector<'a> {
    pub(super) fn new(host: &'a RefCell<Host>, caller: &'a dyn ToolCaller) -> Inspector<'a> {
        Inspector { host, caller }
    }

    fn host(self) -> Ref<'a, Host> {
        self.host.borrow()
    }

    pub fn call_tool<R: FromLuaMulti>(
        self,
        module: &str,
        name: &str,
        arguments: impl IntoLuaMulti,
    ) -> Result<R, Fault> {
        let lua = self.caller.lua();
        let arguments = lua.pack_multi(arguments).map_err(from_mlua)?;
        let results = self.caller.call_tool(module, name, arguments)?;
        lua.unpack_multi(results).map_err(from_mlua)
    }

    /// From the world to the screen, by the last camera.
    pub fn camera(self) -> DAffine2 {
        self.host().state.graphics.camera
    }

    /// As `camera`, but in a split screen for the part that a point of the screen is in.
    pub fn camera_at(self, point: DVec2) -> DAffine2 {
        let viewports = self.host().state.graphics.viewports();
        let found = viewports.iter().rfind(|viewport| viewport.area.contains(&Aabb::point(point)));
        found.map_or_else(|| self.camera(), |viewport| viewport.camera)
    }

    /// What `carom.frame` gives.
    pub fn frame(self) -> u64 {
        self.host().state.frame
    }

    pub fn watches(self) -> Vec<Watch> {
        self.host().state.watches.0.clone()
    }

    pub fn used_controls(self) -> UsedControls {
        self.host().used_controls
    }

    /// The shapes of the last frame's collision queries, in the screen's pixels.
    pub fn debug_shapes(self) -> Vec<DebugShape> {
        let host = self.host();
        let viewports = host.state.graphics.viewports();
        if !host.debug_draw.is_on {
            return Vec::new();
        } else if viewports.is_empty() {
            return host.debug_draw.shapes_on_screen(&self.camera());
        }
        let mut shapes = Vec::new();
        for viewport in viewports {
            let is_inside = |shape: &DebugShape| viewport.area.contains(&Aabb::point(shape.bounds().center()));
            shapes.extend(host.debug_draw.shapes_on_screen(&viewport.camera).into_iter().filter(is_inside));
        }
        shapes
    }

    /// The calls that the script has made whose results differ from run to run, each on a new line.
    pub fn unrepeatable_calls(self) -> String {
        self.host().unrepeatable_calls.iter().map(|line| format!("\n{line}")).collect()
    }

    /// Picks the smallest table at a point of the screen, among the shapes of the last frame with debug drawing on.
    pub fn pick(self, id: u32, point: DVec2) -> Option<Pick> {
        let to_world = self.camera_at(point).inverse();
        let click = to_world.transform_point2(point);
        let mouse = self.host().state.controls.mouse;
        let pointers = [mouse.to_array(), self.camera().inverse().transform_point2(mouse).to_array()];
        let (is_found, path): (bool, Option<BString>) =
            self.call_tool(PICKING, "pick", (id, click.x, click.y, pointers)).ok()?;
        is_found.then(|| Pick { id, path: path.map(|path| path.to_string()) })
    }

    /// Notes the path of every table, for `with_noted_path` at a later frame of the same simulation.
    pub fn note_paths(self) {
        _ = self.call_tool::<()>(PICKING, "note_paths", ());
    }

    /// The same pick, with the path that led to it at `note_paths`. It has none if it did not exist then.
    pub fn with_noted_path(self, pick: &Pick) -> Pick {
        let path: Option<BString> =
            self.call_tool(PICKING, "noted_path", (pick.id, pick.path.as_deref())).ok().flatten();
        Pick { id: pick.id, path: path.map(|path| path.to_string()) }
    }

    /// The same pick, with the path that now leads to it.
    pub fn with_current_path(self, pick: &Pick) -> Pick {
        let path: Option<BString> = self.call_tool(PICKING, "path", (pick.id, pick.path.as_deref())).ok().flatten();
        Pick { id: pick.id, path: path.map(|path| path.to_string()) }
    }

    /// Returns `None` if the table is gone, or is no longer a shape.
    pub fn inspect(self, pick: &Pick, with_fields: bool) -> Option<Inspection> {
        let ([left, top, right, bottom], fields): ([f64; 4], Vec<BString>) =
            self.call_tool(PICKING, "inspect", (pick.id, pick.path.as_deref(), with_fields)).ok()?;
        let bounds = Aabb { min: DVec2::new(left, top), max: DVec2::new(right, bottom) };
        Some(Inspection { bounds, fields: to_strings(fields) })
    }

    /// Adds the centre of each shape of the last frame to that shape's trail.
    pub fn extend_trails(self) {
        _ = self.call_tool::<()>(PICKING, "extend_trails", ());
    }

    /// The trail of the shape whose centre is now at this point.
    pub fn trail_to(self, center: DVec2) -> Vec<DVec2> {
        let numbers: Vec<f64> = self.call_tool(PICKING, "trail_to", (center.x, center.y)).unwrap_or_default();
        numbers.chunks_exact(2).map(DVec2::from_slice).collect()
    }

    /// The label and the centre of each widget of `carom.ui` that the pointer can reach.
    pub fn widgets(self) -> Vec<(String, DVec2)> {
        let (labels, centers): (Vec<BString>, Vec<f64>) =
            self.call_tool("script.api.ui_state", "list_widgets", ()).unwrap_or_default();
        to_strings(labels).into_iter().zip(centers.chunks_exact(2).map(DVec2::from_slice)).collect()
    }

    /// The controls that a touch screen should show for what the game has asked about since the last call, as JSON.
    #[cfg(target_family = "wasm")]
    pub fn touch_controls(self, pad: Option<usize>) -> String {
        let text: Option<BString> = self.call_tool("script.api.touch_controls", "describe_as_json", pad).ok();
        text.map_or_else(|| "null".into(), |text| text.to_string())
    }

    /// The names that could end a text such as `hero.v`, in order.
    pub fn completions(self, text: &str) -> Vec<String> {
        to_strings(self.call_tool("script.inspect.completion", "names", text).unwrap_or_default())
    }
}
