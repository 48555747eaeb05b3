//! Finds the values that stay the same down a column or along a row, so that they are not computed for each pixel.
//!
//! In an upright draw, `uv.x` depends only on the column and `uv.y` only on the row. So does whatever is computed from
//! one of them and from uniforms, such as the `sin(uv.y * 40.0 + time)` of a ripple.

use super::builder::{Builder, Function, Node, Step, Value};

/// How often a value has to be computed.
#[derive(Clone, Copy, PartialEq)]
pub enum Stage {
    Draw,
    Column,
    Row,
    Pixel,
}

impl Stage {
    /// The stage of a value that is computed from these two.
    fn combined(self, other: Stage) -> Stage {
        match (self, other) {
            (Stage::Draw, stage) | (stage, Stage::Draw) => stage,
            _ if self == other => self,
            _ => Stage::Pixel,
        }
    }
}

/// Each node's stage, for a draw of any shape.
pub fn for_any_draw(builder: &Builder) -> Vec<Stage> {
    builder.is_varying.iter().map(|&is_varying| if is_varying { Stage::Pixel } else { Stage::Draw }).collect()
}

/// Each node's stage, for a draw that is not turned. The coordinates are two pairs of x and y.
pub fn for_upright_draw(builder: &Builder, coordinates: [Value; 4]) -> Vec<Stage> {
    let mut stages = for_any_draw(builder);
    for (value, stage) in coordinates.iter().zip([Stage::Column, Stage::Row, Stage::Column, Stage::Row]) {
        stages[value.0] = stage;
    }
    // The result of a branch is written in two places, so it has to stay where it is.
    let mut is_overwritten = vec![false; builder.nodes.len()];
    for step in &builder.steps {
        if let Step::Copy { to, .. } = step {
            is_overwritten[to.0] = true;
        }
    }
    for (index, node) in builder.nodes.iter().enumerate() {
        if let Node::Computed(function, operands) = node
            && !matches!(function, Function::Derivative(_))
            && !is_overwritten[index]
        {
            stages[index] = operands.iter().map(|operand| stages[operand.0]).fold(Stage::Draw, Stage::combined);
        }
    }
    stages
}
