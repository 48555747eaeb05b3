//! Stops a script that runs too long or grows too large. The machine ticks it from another thread, which costs the
//! script nothing until it sets a hook. On the web, `fuel.rs` ticks it instead.

#[cfg(target_family = "wasm")]
mod fuel;

use std::{
    cell::RefCell,
    ffi::CStr,
    sync::{
        Arc, Mutex, MutexGuard, PoisonError,
        atomic::{AtomicBool, Ordering},
    },
};

use mlua::ffi;

use super::dialect;
use crate::core::machine::{Machine, Supervised};

/// The native stack that a thread running scripts needs. Lua code that calls itself through C functions fills
/// about a third of it before Lua's own stack overflows.
pub const STACK_BYTES: usize = 512 << 20;
/// A coroutine, which has a Lua stack of its own, is not resumed once this much is in use.
const MAX_STACK_IN_USE: usize = if cfg!(target_family = "wasm") { 4 << 20 } else { 64 << 20 };

/// An interrupt spares a script that has run for less, so that an edit never cuts an ordinary slow frame short.
const GRACE_SECONDS: f64 = 1.0;
/// A script that has not met its hook this long after its limit is inside a C function.
const STUCK_SECONDS: f64 = 3.0;
/// Time that a test spends in its games counts this much, since they have limits of their own.
const NESTED_TIME_SHARE: f64 = 0.05;

/// Asks, from any thread, that a long-running script be stopped.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<AtomicBool>);

impl Interrupt {
    pub fn set(&self, is_wanted: bool) {
        self.0.store(is_wanted, Ordering::Relaxed);
    }
}

/// Is called on the watchdog's thread, with a message, while a script is stuck in a C function.
pub type OnStuck = Arc<dyn Fn(String) + Send + Sync>;

#[derive(Clone, Copy, PartialEq)]
pub enum StopReason {
    TimedOut,
    Interrupted,
    OutOfMemory,
    Exited,
}

#[derive(Default)]
struct State {
    /// The VM's main thread, as an address. Set only while the VM runs script code, and so is alive.
    running: Option<usize>,
    seconds: f64,
    lua_byte_limit: usize,
    /// A shorter limit than the usual one. It outlasts arming.
    timeout_seconds: Option<f64>,
    is_running_nested: bool,
    stop: Option<StopReason>,
    /// Where the hook first caught the script.
    location: Option<String>,
}

struct Script {
    #[cfg_attr(not(target_family = "wasm"), allow(dead_code))]
    machine: &'static dyn Machine,
    state: Mutex<State>,
    name: String,
    limit: f64,
    interrupt: Interrupt,
    on_stuck: Option<OnStuck>,
}

#[derive(Clone)]
pub struct Watchdog {
    script: Arc<Script>,
    main_thread: usize,
    stack_top: usize,
}

thread_local! {
    /// The scripts that are armed on this thread. A test's game comes after the test.
    static ARMED: RefCell<Vec<Arc<Script>>> = const { RefCell::new(Vec::new()) };
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

fn stack_address() -> usize {
    std::hint::black_box(&std::hint::black_box(0_u8)) as *const u8 as usize
}

impl State {
    fn request_stop(&mut self, stop: StopReason) {
        self.stop.get_or_insert(stop);
        #[cfg(target_family = "wasm")]
        fuel::drain();
        #[cfg(not(target_family = "wasm"))]
        if let Some(main_thread) = self.running {
            // SAFETY: the VM is alive while `running` is set, and Lua allows this one call from another thread.
            unsafe { ffi::lua_sethook(main_thread as *mut _, Some(raise), ffi::LUA_MASKCOUNT, 1) };
        }
    }
}

impl Supervised for Script {
    fn tick(&self, seconds: f64) {
        let mut state = lock(&self.state);
        let Some(main_thread) = state.running else { return };
        // SAFETY: while `running` is set the VM is alive and running, so no checkpoint is being restored.
        let lua_bytes = unsafe { dialect::bytes_in_use(main_thread as *mut _) };
        state.seconds += if state.is_running_nested { seconds * NESTED_TIME_SHARE } else { seconds };
        let is_stuck = state.seconds > self.limit + STUCK_SECONDS && !state.is_running_nested;
        if let Some(on_stuck) = self.on_stuck.as_ref().filter(|_| is_stuck) {
            on_stuck(format!(
                "{}: one call, such as a string pattern, was still running {STUCK_SECONDS} seconds past the limit of \
                 {} (--max-seconds). It cannot be interrupted, so Carom has to exit",
                self.name, self.limit
            ));
        } else if state.seconds > state.timeout_seconds.unwrap_or(self.limit).min(self.limit) {
            state.request_stop(StopReason::TimedOut);
        } else if lua_bytes > state.lua_byte_limit {
            state.request_stop(StopReason::OutOfMemory);
        } else if state.seconds > GRACE_SECONDS && self.interrupt.0.load(Ordering::Relaxed) {
            state.request_stop(StopReason::Interrupted);
        }
    }
}

/// Ticks the scripts that are running, by the seconds that a function makes of the time. Returns whether the innermost
/// has to stop.
#[cfg(target_family = "wasm")]
pub(super) fn tick_armed(seconds_until: impl FnOnce(f64) -> f64) -> bool {
    ARMED.with_borrow(|armed| {
        let Some(innermost) = armed.last() else { return false };
        let seconds = seconds_until(innermost.machine.clock());
        for script in armed.iter() {
            script.tick(seconds);
        }
        lock(&innermost.state).stop.is_some()
    })
}

/// Raises an error at every instruction, so that no `pcall` gets to go on, until control is back in the main thread.
pub(super) unsafe extern "C-unwind" fn raise(thread: *mut ffi::lua_State, _: *mut ffi::lua_Debug) {
    let is_script = ARMED.with_borrow(|armed| {
        let Some(mut state) = armed.last().map(|script| lock(&script.state)) else { return false };
        if state.running == Some(thread as usize) || state.stop.is_none() {
            return false;
        }
        // SAFETY: Lua called this hook with a live thread.
        state.location.get_or_insert_with(|| unsafe { script_location(thread) });
        true
    });
    if is_script {
        // SAFETY: nothing in this frame has a destructor left to run, and a hook has room for one value.
        unsafe {
            ffi::lua_pushstring(thread, c"the script was stopped".as_ptr());
            ffi::lua_error(thread);
        }
    }
}

/// `file:line` of the innermost function that is not Carom's own.
unsafe fn script_location(thread: *mut ffi::lua_State) -> String {
    for level in 0..100 {
        // SAFETY: the record is plain data that Lua fills in, and `short_src` ends in a zero.
        unsafe {
            let mut frame: ffi::lua_Debug = std::mem::zeroed();
            if ffi::lua_getstack(thread, level, &mut frame) == 0
                || ffi::lua_getinfo(thread, c"Sl".as_ptr(), &mut frame) == 0
            {
                break;
            }
            let file = CStr::from_ptr(frame.short_src.as_ptr()).to_string_lossy();
            if frame.currentline > 0 && !file.starts_with("[carom") {
                return format!("{file}:{}: ", frame.currentline);
            }
        }
    }
    String::new()
}

impl Watchdog {
    pub fn new(
        main_thread: *mut ffi::lua_State,
        machine: &'static dyn Machine,
        name: String,
        limit: f64,
        interrupt: Interrupt,
        on_stuck: Option<OnStuck>,
    ) -> Watchdog {
        let script = Arc::new(Script { machine, state: Mutex::default(), name, limit, interrupt, on_stuck });
        machine.supervise(Arc::downgrade(&script) as _);
        Watchdog { script, main_thread: main_thread as usize, stack_top: stack_address() }
    }

    pub fn arm(&self, lua_byte_limit: usize) {
        self.disarm();
        #[cfg(target_family = "wasm")]
        fuel::begin(self.script.machine.clock());
        let mut state = lock(&self.script.state);
        *state = State {
            running: Some(self.main_thread),
            lua_byte_limit,
            timeout_seconds: state.timeout_seconds,
            ..State::default()
        };
        ARMED.with_borrow_mut(|armed| armed.push(self.script.clone()));
    }

    pub fn disarm(&self) {
        let mut state = lock(&self.script.state);
        let Some(main_thread) = state.running.take() else { return };
        ARMED.with_borrow_mut(|armed| armed.retain(|other| !Arc::ptr_eq(other, &self.script)));
        if state.stop.is_some() {
            // SAFETY: `running` was set, so the VM is alive.
            unsafe { ffi::lua_sethook(main_thread as *mut _, None, 0, 0) };
        }
    }

    /// Stops the script after that many seconds, if the limit is longer.
    pub fn set_timeout(&self, seconds: Option<f64>) {
        lock(&self.script.state).timeout_seconds = seconds;
    }

    /// Why and where the script was stopped since it was last armed.
    pub fn stopped(&self) -> Option<(StopReason, String)> {
        let state = lock(&self.script.state);
        state.stop.zip(state.location.clone())
    }

    /// For native code that may run for long. Once the function gives true, the script is stopped when that returns.
    pub fn stop_check(&self) -> impl Fn() -> bool + Sync + use<> {
        let script = self.script.clone();
        move || {
            #[cfg(target_family = "wasm")]
            fuel::tick();
            lock(&script.state).stop.is_some()
        }
    }

    /// Ends the running script at its next instruction.
    pub fn exit(&self) {
        lock(&self.script.state).request_stop(StopReason::Exited);
    }

    pub fn run_nested<R>(&self, work: impl FnOnce() -> R) -> R {
        lock(&self.script.state).is_running_nested = true;
        let result = work();
        lock(&self.script.state).is_running_nested = false;
        result
    }

    pub fn is_stack_deep(&self) -> bool {
        self.stack_top.saturating_sub(stack_address()) > MAX_STACK_IN_USE
    }
}
