//! What differs between window systems: the monitor's size, fullscreen, and where keys and clicks come from. minifb's
//! own input loses keys and quick clicks, differently on each, so a `Listener` reads the system's events itself.

#[cfg(any(test, not(target_os = "linux")))]
mod key_codes;
#[cfg(target_os = "macos")]
mod macos;
mod reports;
#[cfg(windows)]
mod windows;
#[cfg(target_os = "linux")]
mod x11;

#[cfg(target_os = "macos")]
pub use macos::{Listener, alert, join_terminal, monitor, prepare};
pub use reports::Action;
#[cfg(windows)]
pub use windows::{Listener, alert, join_terminal, monitor, prepare};
#[cfg(target_os = "linux")]
pub use x11::{Listener, alert, join_terminal, monitor, prepare};
