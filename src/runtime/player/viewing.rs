//! Builds the `View` that a front end shows: the game's picture, its status line, and any notice or error.

use std::sync::Arc;

use super::{ErrorScreen, Player, View, mode::Mode};
use crate::{core::raster::Bitmap, runtime::Game};

impl Player {
    /// Offers the view to `show` if it may have changed. `show` returns whether it took it.
    pub fn present(&mut self, show: impl FnOnce(&Game, View) -> bool) {
        if !self.has_new_view {
            return;
        }
        let view = View { fullscreen_request: self.fullscreen_request, ..self.view() };
        if !self.is_rewinding() && self.debugger_view.is_none() {
            self.picture = view.picture.clone();
        }
        if show(&self.game, view) {
            self.has_new_view = false;
            self.fullscreen_request = None;
        }
    }

    /// For a tool that has something new to show.
    pub fn invalidate_view(&mut self) {
        self.has_new_view = true;
    }

    fn status(&self) -> Option<String> {
        if let Some((_, status)) = &self.debugger_view {
            return Some(status.clone());
        }
        let steps = self.game.steps();
        match self.mode {
            Mode::Rewinding { step, .. } => Some(format!("rewinding: frame {step}")),
            Mode::Rewound { .. } => Some(format!("back at frame {steps}; F6 or a game key goes on")),
            Mode::Paused => Some(format!("paused at frame {steps}; F8 steps, F6 goes on")),
            Mode::Playing if self.is_slow => Some("slow motion".into()),
            Mode::Playing => self.game.is_replaying().then(|| "replay".into()),
        }
    }

    /// Whether the game's screen holds half a frame, and there is a whole one to show in its place.
    fn keeps_picture(&self) -> bool {
        let has_same_size = self.game.size() == (self.picture.width, self.picture.height);
        self.game.settings().has_tools() && self.game.fault().is_some() && has_same_size
    }

    fn error_screen(&self) -> Option<ErrorScreen> {
        let stopping = self.game.fault().filter(|_| !self.is_rewinding() && self.debugger_view.is_none());
        let fault = self.failed_reload.as_ref().or(stopping)?;
        let hint = match (self.game.settings().has_tools(), stopping) {
            (false, _) => format!("The game has stopped. {}", self.error_recording.as_deref().unwrap_or_default()),
            (true, Some(_)) if self.game.has_failed_frame() => {
                "Save a fix to go on. F6 tries again, F7 goes back, and F5 restarts.".into()
            }
            (true, Some(_)) if self.game.steps() == 0 => "Save a fix to go on, or press F5 to restart.".into(),
            (true, Some(_)) => "Save a fix to go on, hold F7 to go back, or press F5 to restart.".into(),
            (true, None) => "This save was not taken. The game plays on as it was.".into(),
        };
        Some(ErrorScreen {
            message: fault.message.clone(),
            line: fault.line().zip(fault.source_line().map(String::from)),
            locals: fault.locals.clone(),
            stack: fault.stack.clone(),
            note: fault.note,
            hint,
            is_stopped: stopping.is_some(),
            keeps_picture: self.keeps_picture(),
        })
    }

    /// An unchanged picture is the same one, which costs nothing to compare or to show.
    fn picture(&self) -> Arc<Bitmap> {
        if let Some((picture, _)) = &self.debugger_view {
            return picture.clone();
        }
        let of_screen = |screen: &Bitmap| {
            if self.keeps_picture() || *screen == *self.picture { self.picture.clone() } else { screen.clone().into() }
        };
        self.past_pictures.picture().unwrap_or_else(|| self.game.with_screen(of_screen))
    }

    pub fn view(&self) -> View {
        let error = self.error_screen();
        let memory = self.game.lua_bytes() as f64 / f64::from(1 << 20);
        let timings =
            |[update, draw]: [f64; 2]| format!("update {update:6.2} ms\ndraw   {draw:6.2} ms\nLua    {memory:6.1} MiB");
        View {
            picture: self.picture(),
            title: self.game.config().title.clone(),
            scale: self.options.scale.or(self.game.config().scale),
            fit: self.game.config().fit,
            icon: self.game.config().icon.clone(),
            hides_cursor: !self.game.shows_cursor() && !error.as_ref().is_some_and(|error| error.is_stopped),
            fullscreen_request: None,
            debug_shapes: if self.is_rewinding() { Vec::new() } else { self.game.inspector().debug_shapes() },
            timings: self.timings.map(timings),
            status: self.status().or_else(|| self.guest_list.clone()),
            notice: self.notice.as_ref().map(|(text, _)| text.clone()),
            error,
        }
    }
}
