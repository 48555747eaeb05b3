//! What differs between window systems: the monitor's size, fullscreen, and where keys and clicks come from.

#[cfg(not(target_os = "linux"))]
mod portable;
mod reports;
#[cfg(target_os = "linux")]
mod x11;

#[cfg(not(target_os = "linux"))]
pub use portable::{Listener, monitor, toggle_fullscreen};
pub use reports::Action;
#[cfg(target_os = "linux")]
pub use x11::{Listener, monitor, prepare, toggle_fullscreen};
