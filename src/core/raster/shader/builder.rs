//! A shader as scalar operations in static single assignment form. As each is added, the builder folds constants,
//! reuses an equal operation, and moves what is the same for all pixels to a prologue that runs once.
//!
//! Many pixels run together, so code is never left out for only some of them. A *mask* says which pixels a branch or a
//! loop is for, and a `Select` keeps the old value of a variable for the others. A jump is taken only if no pixel is
//! left in a mask.

use std::collections::HashMap;

use super::operations::Operation;

/// The result of a node.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Value(pub usize);

/// Zero of any type.
pub const ZERO: Value = Value(0);
pub const FALSE: Value = ZERO;
pub const TRUE: Value = Value(1);

/// A branch with fewer steps is cheaper to run than to test.
const MIN_SKIPPED_STEPS: usize = 12;

/// What is computed from other values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Function {
    Scalar(Operation),
    /// The pixel at `u, v` of the image with this index.
    Sample(usize),
    /// The first operand says which of the others to take.
    Index,
    /// The difference between two pixels of a square of four, whose lanes are this far apart.
    Derivative(usize),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Node {
    Constant(u32),
    /// By its index among the uniforms' scalars.
    Uniform(usize),
    /// One of a pixel's coordinates.
    Input,
    Computed(Function, Vec<Value>),
    /// A variable of a loop: its first value, and then the one that each round leaves.
    Phi(Vec<Value>),
}

pub enum Step {
    Compute(Value),
    Copy {
        to: Value,
        from: Value,
    },
    /// Goes to the label if no pixel is in the mask.
    Skip {
        mask: Value,
        label: usize,
    },
    /// Goes back to the label if any pixel is in the mask.
    Repeat {
        mask: Value,
        label: usize,
    },
    Label(usize),
}

/// Where a branch began.
pub struct Branch {
    mask: Value,
    first_step: usize,
    first_value: usize,
}

#[derive(Default)]
pub struct Builder {
    pub nodes: Vec<Node>,
    /// For each node, whether it may differ from pixel to pixel.
    pub is_varying: Vec<bool>,
    pub prologue: Vec<Step>,
    pub steps: Vec<Step>,
    known: HashMap<Node, Value>,
    pub label_count: usize,
}

impl Node {
    pub fn operands(&self) -> &[Value] {
        match self {
            Node::Computed(_, operands) | Node::Phi(operands) => operands,
            _ => &[],
        }
    }
}

impl Builder {
    pub fn new() -> Builder {
        let mut builder = Builder::default();
        builder.constant(0);
        builder.constant(u32::MAX);
        builder
    }

    fn add(&mut self, node: Node, is_varying: bool) -> Value {
        self.nodes.push(node);
        self.is_varying.push(is_varying);
        Value(self.nodes.len() - 1)
    }

    fn find_or_add(&mut self, node: Node) -> Value {
        if let Some(&value) = self.known.get(&node) {
            return value;
        }
        let is_varying = node.operands().iter().any(|operand| self.is_varying[operand.0]);
        let value = self.add(node.clone(), is_varying);
        if let Node::Computed(..) = node {
            let steps = if is_varying { &mut self.steps } else { &mut self.prologue };
            steps.push(Step::Compute(value));
        }
        self.known.insert(node, value);
        value
    }

    pub fn constant(&mut self, word: u32) -> Value {
        self.find_or_add(Node::Constant(word))
    }

    pub fn as_constant(&self, value: Value) -> Option<u32> {
        if let Node::Constant(word) = self.nodes[value.0] { Some(word) } else { None }
    }

    pub fn uniform(&mut self, index: usize) -> Value {
        self.find_or_add(Node::Uniform(index))
    }

    pub fn input(&mut self) -> Value {
        self.add(Node::Input, true)
    }

    pub fn compute(&mut self, function: Function, operands: &[Value]) -> Value {
        self.find_or_add(Node::Computed(function, operands.to_vec()))
    }

    pub fn apply(&mut self, operation: Operation, operands: &[Value]) -> Value {
        let word = |index: usize| operands.get(index).map_or(Some(0), |operand| self.as_constant(*operand));
        if let [Some(a), Some(b), Some(c)] = [0, 1, 2].map(word) {
            return self.constant(operation.apply([a, b, c]));
        }
        let is_one = |value: Value| self.as_constant(value) == Some(1_f32.to_bits());
        match (operation, operands) {
            (Operation::Select, &[TRUE, value, _] | &[FALSE, _, value] | &[value, TRUE, FALSE]) => value,
            (Operation::Select, &[_, a, b]) if a == b => a,
            (Operation::And, &[TRUE, value] | &[value, TRUE]) => value,
            (Operation::And, &[FALSE, _] | &[_, FALSE]) => FALSE,
            (Operation::Or | Operation::AddInt, &[ZERO, value] | &[value, ZERO]) => value,
            (Operation::Multiply, &[one, value] | &[value, one]) if is_one(one) => value,
            _ => self.compute(Function::Scalar(operation), operands),
        }
    }

    pub fn and(&mut self, a: Value, b: Value) -> Value {
        self.apply(Operation::And, &[a, b])
    }

    pub fn or(&mut self, a: Value, b: Value) -> Value {
        self.apply(Operation::Or, &[a, b])
    }

    pub fn not(&mut self, a: Value) -> Value {
        self.apply(Operation::Xor, &[a, TRUE])
    }

    pub fn select(&mut self, mask: Value, a: Value, b: Value) -> Value {
        self.apply(Operation::Select, &[mask, a, b])
    }

    fn new_label(&mut self) -> usize {
        self.label_count += 1;
        self.label_count - 1
    }

    pub fn begin_branch(&self, mask: Value) -> Branch {
        Branch { mask, first_step: self.steps.len(), first_value: self.nodes.len() }
    }

    /// Has the branch skipped if no pixel takes it. `results` has each value that later code may use, with what it is to
    /// be in that case.
    pub fn end_branch(&mut self, branch: Branch, results: &[(Value, Value)]) {
        if self.steps.len() - branch.first_step < MIN_SKIPPED_STEPS {
            return;
        }
        let skipped = self.new_label();
        let end = self.new_label();
        self.steps.insert(branch.first_step, Step::Skip { mask: branch.mask, label: skipped });
        self.steps.push(Step::Skip { mask: FALSE, label: end });
        self.steps.push(Step::Label(skipped));
        for &(to, from) in results.iter().filter(|(to, _)| to.0 >= branch.first_value && self.is_varying[to.0]) {
            self.steps.push(Step::Copy { to, from });
        }
        self.steps.push(Step::Label(end));
        for index in (branch.first_value..self.nodes.len()).filter(|&index| self.is_varying[index]) {
            self.known.remove(&self.nodes[index]);
        }
    }

    /// A variable of the loop that is about to begin.
    pub fn phi(&mut self, first: Value) -> Value {
        let phi = self.add(Node::Phi(vec![first]), true);
        self.steps.push(Step::Copy { to: phi, from: first });
        phi
    }

    /// Returns the label for `end_loop`.
    pub fn begin_loop(&mut self) -> usize {
        let label = self.new_label();
        self.steps.push(Step::Label(label));
        label
    }

    /// `updates` has each variable of the loop with its next value. `mask` is one of those variables.
    pub fn end_loop(&mut self, label: usize, mask: Value, updates: &[(Value, Value)]) {
        let mut copies = Vec::new();
        for &(phi, mut next) in updates.iter().filter(|(phi, next)| phi != next) {
            // That variable may be overwritten first.
            if let Node::Phi(_) = self.nodes[next.0] {
                next = self.add(Node::Computed(Function::Scalar(Operation::Copy), vec![next]), true);
                self.steps.push(Step::Compute(next));
            }
            if let Node::Phi(values) = &mut self.nodes[phi.0] {
                values.push(next);
            }
            copies.push(Step::Copy { to: phi, from: next });
        }
        self.steps.extend(copies);
        self.steps.push(Step::Repeat { mask, label });
        // What was computed from the variables is from before their last change.
        let first_value = updates.iter().map(|(phi, _)| phi.0).min().unwrap_or(self.nodes.len());
        for index in (first_value..self.nodes.len()).filter(|&index| self.is_varying[index]) {
            self.known.remove(&self.nodes[index]);
        }
    }
}
