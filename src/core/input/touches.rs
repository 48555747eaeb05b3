//! The fingers on the picture. The one that comes down while there is no other is also the mouse.

use glam::DVec2;

use super::Event;

/// More fingers than this are ignored.
const MAX_TOUCHES: usize = 16;

#[derive(Clone, Copy)]
pub struct Touch {
    pub id: u32,
    pub position: DVec2,
    pub is_pressed: bool,
    /// It is then listed for this frame only.
    pub is_released: bool,
    pub is_mouse: bool,
}

/// The oldest first.
#[derive(Clone, Default)]
pub struct Touches(pub Vec<Touch>);

impl Touches {
    pub fn begin_frame(&mut self) {
        self.0.retain(|touch| !touch.is_released);
        for touch in &mut self.0 {
            touch.is_pressed = false;
        }
    }

    fn down(&self) -> impl Iterator<Item = &Touch> {
        self.0.iter().filter(|touch| !touch.is_released)
    }

    fn find_mut(&mut self, id: u32) -> Option<&mut Touch> {
        self.0.iter_mut().find(|touch| touch.id == id && !touch.is_released)
    }

    /// Puts a finger down or moves it, and returns it.
    pub fn place(&mut self, id: u32, position: DVec2) -> Option<Touch> {
        if self.find_mut(id).is_none() && self.0.len() < MAX_TOUCHES {
            let is_mouse = self.down().next().is_none();
            self.0.push(Touch { id, position, is_pressed: true, is_released: false, is_mouse });
        }
        let touch = self.find_mut(id)?;
        touch.position = position;
        Some(*touch)
    }

    pub fn lift(&mut self, id: u32) -> Option<Touch> {
        let touch = self.find_mut(id)?;
        touch.is_released = true;
        Some(*touch)
    }

    /// The events that bring these fingers to where the others are.
    pub fn events_toward(&self, other: &Touches) -> Vec<Event> {
        let is_gone = |touch: &&Touch| other.down().all(|kept| kept.id != touch.id);
        let is_new = |touch: &&Touch| self.down().all(|own| own.id != touch.id || own.position != touch.position);
        let lifts = self.down().filter(is_gone).map(|touch| Event::TouchEnd(touch.id));
        let moves = other.down().filter(is_new).map(|touch| Event::Touch(touch.id, touch.position.x, touch.position.y));
        lifts.chain(moves).collect()
    }
}
