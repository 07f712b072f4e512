//! The progress bar, which shows on a terminal once a command has been reading for a second.

use std::{
    io::{self, IsTerminal},
    sync::{Mutex, PoisonError},
    time::{Duration, Instant},
};

use blr_table::read::Progress;
use indicatif::{ProgressBar, ProgressStyle};

static BAR: Mutex<Option<ProgressBar>> = Mutex::new(None);

/// Returns what a table reports its progress to, or `None` if nobody is watching.
pub(crate) fn reporter() -> Option<Progress> {
    let started = Instant::now();
    let report = move |done, total| {
        if started.elapsed() >= Duration::from_secs(1) {
            let mut bar = BAR.lock().unwrap_or_else(PoisonError::into_inner);
            bar.get_or_insert_with(|| new_bar(total)).set_position(done);
        }
    };
    io::stderr().is_terminal().then(|| Progress::new(report))
}

/// Takes the bar off the screen, so that something else can be printed.
pub(crate) fn clear() {
    if let Some(bar) = BAR.lock().unwrap_or_else(PoisonError::into_inner).take() {
        bar.finish_and_clear();
    }
}

fn new_bar(total: Option<u64>) -> ProgressBar {
    let (bar, template) = match total {
        Some(total) => (ProgressBar::new(total), "reading {wide_bar} {bytes} of {total_bytes}"),
        None => (ProgressBar::no_length(), "reading {bytes}"),
    };
    bar.with_style(ProgressStyle::with_template(template).expect("the templates are well formed"))
}
