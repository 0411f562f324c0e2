//! Showing what long work is doing.

use std::{
    sync::atomic::{AtomicU64, Ordering},
    time::{Duration, Instant},
};

use indicatif::ProgressBar;

use crate::terminal::Terminal;

/// Work that ends sooner shows no progress.
const QUIET_TIME: Duration = Duration::from_secs(1);

/// A spinner, until it is dropped. Where there is no terminal, a line a second.
pub(super) struct Progress {
    spinner: ProgressBar,
    terminal: Terminal,
}

impl Progress {
    pub(super) fn new(terminal: &Terminal) -> Self {
        Self {
            spinner: ProgressBar::new_spinner(),
            terminal: *terminal,
        }
    }

    pub(super) fn reporter(&self) -> impl Fn(&str) + Send + Sync + use<> {
        let (spinner, terminal, started, reported) = (
            self.spinner.downgrade(),
            self.terminal,
            Instant::now(),
            AtomicU64::new(0),
        );
        move |message| match spinner.upgrade() {
            Some(spinner) if !spinner.is_hidden() => {
                spinner.set_message(message.to_owned());
                spinner.enable_steady_tick(Duration::from_millis(100));
            }
            _ => {
                let ticks = started.elapsed().div_duration_f32(QUIET_TIME) as u64;
                if reported.fetch_max(ticks, Ordering::Relaxed) < ticks {
                    terminal.note(message);
                }
            }
        }
    }
}
