//! The last stage of compiling: drops what the result does not need, and gives each value a register by linear scan.

use super::{
    builder::{Builder, Function, Node, Step, Value},
    operations::{Chunk, Operation, Register},
    stages::Stage,
};

/// The chunks in a register that varies from pixel to pixel. The usual shader's registers then fit the fastest cache.
pub const CHUNKS: usize = 8;

pub enum Instruction {
    Scalar { operation: Operation, out: Register, operands: [Register; 3] },
    Sample { image: usize, out: Register, u: Register, v: Register },
    Index { out: Register, index: Register, table: Box<[Register]> },
    Derivative { distance: usize, out: Register, operand: Register },
    Skip { mask: Register, target: usize },
    Repeat { mask: Register, target: usize },
}

/// What a shader takes and gives for each pixel.
#[derive(Clone, Copy)]
pub struct Interface<T> {
    /// The pixel's centre in the target, and then in the pixels of the image that is drawn.
    pub coordinates: [T; 4],
    /// Red, green, blue, alpha, and whether the pixel is discarded.
    pub results: [T; 5],
}

pub struct Program {
    pub constants: Vec<(Register, u32)>,
    /// Each with its index among the uniforms' scalars.
    pub uniforms: Vec<(Register, usize)>,
    pub prologue: Vec<Instruction>,
    pub per_column: Vec<Instruction>,
    pub per_row: Vec<Instruction>,
    pub body: Vec<Instruction>,
    pub interface: Interface<Register>,
    pub chunk_count: usize,
    pub has_derivatives: bool,
}

/// Whether each node is needed. Every loop is kept, so that an endless one meets the time limit.
fn find_needed(builder: &Builder, interface: &Interface<Value>) -> Vec<bool> {
    let mut pending = [&interface.coordinates[..], &interface.results].concat();
    for step in &builder.steps {
        if let Step::Skip { mask, .. } | Step::Repeat { mask, .. } = step {
            pending.push(*mask);
        }
    }
    let mut copied_from = vec![Vec::new(); builder.nodes.len()];
    for step in &builder.steps {
        if let Step::Copy { to, from } = step {
            copied_from[to.0].push(*from);
        }
    }
    let mut is_needed = vec![false; builder.nodes.len()];
    while let Some(value) = pending.pop() {
        if !std::mem::replace(&mut is_needed[value.0], true) {
            pending.extend(builder.nodes[value.0].operands());
            pending.extend(&copied_from[value.0]);
        }
    }
    is_needed
}

/// The values that a step reads, and the one that it writes.
fn values_of<'a>(builder: &'a Builder, step: &'a Step) -> (&'a [Value], Option<Value>) {
    match step {
        Step::Compute(value) => (builder.nodes[value.0].operands(), Some(*value)),
        Step::Copy { to, from } => (std::slice::from_ref(from), Some(*to)),
        Step::Skip { mask, .. } | Step::Repeat { mask, .. } => (std::slice::from_ref(mask), None),
        Step::Label(_) => (&[], None),
    }
}

fn stage_of(step: &Step, stages: &[Stage]) -> Stage {
    if let Step::Compute(value) = step { stages[value.0] } else { Stage::Pixel }
}

/// For each node, the last step that needs its register. A value from before a loop is needed to that loop's end.
fn find_last_uses(builder: &Builder, steps: &[&Step]) -> Vec<usize> {
    let mut loop_ends = vec![None; builder.label_count];
    for (position, step) in steps.iter().enumerate() {
        if let Step::Repeat { label, .. } = step {
            loop_ends[*label] = Some(position);
        }
    }
    let mut first_writes = vec![None; builder.nodes.len()];
    let mut last_uses = vec![0; builder.nodes.len()];
    // The start and the end of each loop around the step, from the outermost.
    let mut loops: Vec<(usize, usize)> = Vec::new();
    for (position, step) in steps.iter().enumerate() {
        loops.pop_if(|(_, end)| *end < position);
        if let Step::Label(label) = step {
            loops.extend(loop_ends[*label].map(|end| (position, end)));
        }
        let (read, written) = values_of(builder, step);
        if let Some(value) = written {
            first_writes[value.0].get_or_insert(position);
        }
        for value in read.iter().chain(&written) {
            let later_loop = loops.iter().find(|(start, _)| first_writes[value.0] < Some(*start));
            last_uses[value.0] = last_uses[value.0].max(later_loop.map_or(position, |(_, end)| *end));
        }
    }
    last_uses
}

/// Returns each node's register, and the number of chunks that they take.
fn allocate(
    builder: &Builder,
    steps: &[&Step],
    interface: &Interface<Value>,
    needed: &[bool],
    stages: &[Stage],
) -> (Vec<Register>, usize) {
    let mut registers = vec![None; builder.nodes.len()];
    let mut chunk_count = 0;
    let mut new_register = |is_varying: bool| {
        let register = Register { start: chunk_count as u32, stride: is_varying.into() };
        chunk_count += if is_varying { CHUNKS } else { 1 };
        register
    };
    for (index, node) in builder.nodes.iter().enumerate() {
        let is_varying = matches!(stages[index], Stage::Column | Stage::Pixel);
        if needed[index] && (!is_varying || *node == Node::Input) {
            registers[index] = Some(new_register(is_varying));
        }
    }
    let mut last_uses = find_last_uses(builder, steps);
    for value in interface.results.iter().chain(&interface.coordinates) {
        last_uses[value.0] = steps.len();
    }
    // What a column's steps leave for the others has to last for all the rows.
    for step in steps.iter().filter(|step| stage_of(step, stages) != Stage::Column) {
        for value in values_of(builder, step).0.iter().filter(|value| stages[value.0] == Stage::Column) {
            last_uses[value.0] = steps.len();
        }
    }
    let mut freed_after = vec![Vec::new(); steps.len() + 1];
    let mut free = Vec::new();
    for (position, step) in steps.iter().enumerate() {
        if let Some(value) = values_of(builder, step).1.filter(|value| registers[value.0].is_none()) {
            let register = free.pop().unwrap_or_else(|| new_register(true));
            registers[value.0] = Some(register);
            freed_after[last_uses[value.0]].push(register);
        }
        free.append(&mut freed_after[position]);
    }
    (registers.into_iter().map(Option::unwrap_or_default).collect(), chunk_count)
}

fn instructions(builder: &Builder, steps: &[&Step], registers: &[Register]) -> Vec<Instruction> {
    let mut targets = vec![0; builder.label_count];
    let mut count = 0;
    for step in steps {
        match step {
            Step::Label(label) => targets[*label] = count,
            _ => count += 1,
        }
    }
    let instruction = |step: &&Step| {
        let (read, written) = values_of(builder, step);
        let operand = |index: usize| read.get(index).map_or(Register::default(), |value| registers[value.0]);
        let out = written.map_or(Register::default(), |value| registers[value.0]);
        let function = match step {
            Step::Label(_) => return None,
            Step::Skip { label, .. } => return Some(Instruction::Skip { mask: operand(0), target: targets[*label] }),
            Step::Repeat { label, .. } => {
                return Some(Instruction::Repeat { mask: operand(0), target: targets[*label] });
            }
            Step::Compute(value) => match builder.nodes[value.0] {
                Node::Computed(function, _) => function,
                _ => return None,
            },
            Step::Copy { .. } => Function::Scalar(Operation::Copy),
        };
        Some(match function {
            Function::Scalar(operation) => Instruction::Scalar { operation, out, operands: [0, 1, 2].map(operand) },
            Function::Sample(image) => Instruction::Sample { image, out, u: operand(0), v: operand(1) },
            Function::Index => {
                Instruction::Index { out, index: operand(0), table: (1..read.len()).map(operand).collect() }
            }
            Function::Derivative(distance) => Instruction::Derivative { distance, out, operand: operand(0) },
        })
    };
    steps.iter().filter_map(instruction).collect()
}

impl Program {
    pub fn new(builder: &Builder, interface: &Interface<Value>, stages: &[Stage]) -> Program {
        let is_needed = find_needed(builder, interface);
        let is_kept = |step: &&Step| values_of(builder, step).1.is_none_or(|value| is_needed[value.0]);
        let prologue: Vec<&Step> = builder.prologue.iter().filter(is_kept).collect();
        let [per_column, per_row, per_pixel] = [Stage::Column, Stage::Row, Stage::Pixel].map(|stage| {
            builder.steps.iter().filter(is_kept).filter(|step| stage_of(step, stages) == stage).collect::<Vec<_>>()
        });
        let steps = [&per_column[..], &per_row, &per_pixel].concat();
        let (registers, chunk_count) = allocate(builder, &steps, interface, &is_needed, stages);
        let mut constants = Vec::new();
        let mut uniforms = Vec::new();
        for (index, node) in builder.nodes.iter().enumerate().filter(|(index, _)| is_needed[*index]) {
            match *node {
                Node::Constant(word) => constants.push((registers[index], word)),
                Node::Uniform(scalar) => uniforms.push((registers[index], scalar)),
                _ => {}
            }
        }
        let body = instructions(builder, &per_pixel, &registers);
        Program {
            constants,
            uniforms,
            prologue: instructions(builder, &prologue, &registers),
            per_column: instructions(builder, &per_column, &registers),
            per_row: instructions(builder, &per_row, &registers),
            has_derivatives: body.iter().any(|instruction| matches!(instruction, Instruction::Derivative { .. })),
            body,
            interface: Interface {
                coordinates: interface.coordinates.map(|value| registers[value.0]),
                results: interface.results.map(|value| registers[value.0]),
            },
            chunk_count,
        }
    }

    /// Roughly what it takes, with the registers that running it needs.
    pub fn bytes(&self) -> usize {
        let instruction_count = self.prologue.len() + self.per_column.len() + self.per_row.len() + self.body.len();
        instruction_count * size_of::<Instruction>() + self.chunk_count * size_of::<Chunk>()
    }
}
