//! Finds the lines that changed a value, going back in time. It first finds the frames after which the value differs, a
//! checkpoint at a time. Only those frames are then played with a line hook.

use mlua::BString;

use super::scan::{Breakpoints, Change, MODULE, Reason, Scan};
use crate::{
    runtime::{Game, Progress, ReplayOptions},
    script::Fault,
};

/// Calls a function of `inspect/debugger.lua` between two frames.
pub fn call_between_frames(game: &Game, function: &str, argument: &str) -> Result<Vec<String>, Fault> {
    let texts: Vec<BString> = game.inspector().call_tool(&MODULE.to_string_lossy(), function, argument)?;
    Ok(texts.iter().map(ToString::to_string).collect())
}

/// The changes in a step, newest first. `whole` is the one from before it to after it.
fn changes_in_step(game: &mut Game, step: u64, whole: Change, progress: Progress) -> Result<Vec<Change>, Fault> {
    let breakpoints = Breakpoints { lines: Vec::new(), data: vec![whole.expression.clone()] };
    let scan = Scan::new(breakpoints).run(game, step..=step, &mut None, progress, |_| true)?;
    let change_of = |reason| if let Reason::Data(change) = reason { Some(change) } else { None };
    let mut changes: Vec<Change> = scan.stops.into_iter().filter_map(|stop| change_of(stop.reason)).collect();
    let old = changes.last().map_or(whole.old.clone(), |last| last.new.clone());
    if old != whole.new {
        changes.push(Change { old, ..whole });
    }
    changes.reverse();
    Ok(changes)
}

/// Gives `found` each change up to a step with the step that it was in, newest first, for as long as it returns true.
pub fn find_changes(
    game: &mut Game,
    expression: &str,
    last_step: u64,
    progress: Progress,
    found: &mut dyn FnMut(u64, Change) -> bool,
) -> Result<(), Fault> {
    let mut last = last_step;
    loop {
        let first = game.range_start(last.saturating_sub(1));
        let progress = &mut |_, _| progress(last_step - last, last_step);
        let mut values = Vec::new();
        let options = ReplayOptions { steps: first..=last, observer: None, paints: false, cached_start: &mut None };
        game.replay_steps(options, progress, &mut |past| {
            values.push((past.steps(), call_between_frames(past, "values", expression).unwrap_or_default().concat()));
            true
        })?;
        if first == 0 {
            values.insert(0, (0, "nil".into()));
        }
        for pair in values.windows(2).rev().filter(|pair| pair[0].1 != pair[1].1) {
            let (step, new) = pair[1].clone();
            let whole = Change { expression: expression.into(), old: pair[0].1.clone(), new, cause: None };
            for change in changes_in_step(game, step, whole, progress)? {
                if !found(step, change) {
                    return Ok(());
                }
            }
        }
        if first == 0 {
            return Ok(());
        }
        last = first;
    }
}
