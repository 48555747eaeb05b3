//! Gamepads, plugged in at any time. Each takes the lowest free number. Linux reads evdev, since gilrs would need
//! libudev's headers there.

#[cfg(target_os = "linux")]
mod linux;
#[cfg(not(target_os = "linux"))]
mod other;

#[cfg(target_os = "linux")]
pub use linux::listen;
#[cfg(not(target_os = "linux"))]
pub use other::listen;
