//! The values that a script has given to `carom.watch`.

use std::collections::VecDeque;

/// Further names are ignored.
const MAX_WATCHES: usize = 32;
/// How many frames a number's graph spans.
pub const GRAPH_FRAMES: usize = 240;

#[derive(Clone, PartialEq, Debug)]
pub struct Watch {
    pub name: String,
    pub text: String,
    /// For a number, what it was in each of the last frames.
    pub history: VecDeque<f64>,
    number: Option<f64>,
    /// Whether it has not been set since a reload, which may have taken its line out.
    is_stale: bool,
}

/// In the order in which they were first set.
#[derive(Clone, Default)]
pub struct Watches(pub Vec<Watch>);

impl Watches {
    pub fn set(&mut self, name: String, text: String, number: Option<f64>) {
        let index = self.0.iter().position(|watch| watch.name == name);
        let history = index.filter(|_| number.is_some()).map(|index| std::mem::take(&mut self.0[index].history));
        let watch = Watch { name, text, history: history.unwrap_or_default(), number, is_stale: false };
        match index {
            Some(index) => self.0[index] = watch,
            None if self.0.len() < MAX_WATCHES => self.0.push(watch),
            None => {}
        }
    }

    /// Follows a reload, whose top level has set these.
    pub fn reload(&mut self, declared: &Watches) {
        for watch in &mut self.0 {
            watch.is_stale = true;
        }
        for watch in &declared.0 {
            self.set(watch.name.clone(), watch.text.clone(), watch.number);
        }
    }

    pub fn end_frame(&mut self) {
        self.0.retain(|watch| !watch.is_stale);
        for watch in &mut self.0 {
            if let Some(number) = watch.number {
                watch.history.push_back(number);
            }
            watch.history.drain(..watch.history.len().saturating_sub(GRAPH_FRAMES));
        }
    }
}
