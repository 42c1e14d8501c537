//! A build's progress: a bar on a terminal, and a plain line now and then anywhere else.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use indicatif::{HumanBytes, HumanCount, HumanDuration, ProgressBar, ProgressStyle};
use sensemill_build::{Observer, Progress, Stage};

use crate::output;

const BAR: &str = "{prefix:9} {wide_bar} {bytes}/{total_bytes}, {msg} citations, {eta} left";
const SPINNER: &str = "{prefix:9} {spinner} {msg} citations, {elapsed}";
const BETWEEN_LINES: Duration = Duration::from_secs(10);

pub struct Display {
    bar: ProgressBar,
    last_line: Mutex<Instant>,
}

impl Display {
    pub fn new() -> Self {
        Self { bar: ProgressBar::new(0), last_line: Mutex::new(Instant::now()) }
    }
}

impl Observer for Display {
    fn progress(&self, Progress { stage, bytes, total_bytes, citations }: Progress) {
        let doing = match stage {
            Stage::Survey => "checking",
            Stage::Count => "counting",
            Stage::Merge => "merging",
            Stage::Train => "training",
            Stage::Write => "writing",
            Stage::Publish => "storing",
        };
        let has_end = stage == Stage::Count && total_bytes > 0 && bytes <= total_bytes;
        if let Ok(style) = ProgressStyle::with_template(if has_end { BAR } else { SPINNER }) {
            self.bar.set_style(style);
        }
        self.bar.set_prefix(doing);
        self.bar.set_message(HumanCount(citations).to_string());
        self.bar.set_length(total_bytes);
        self.bar.set_position(bytes);
        if let Ok(mut last_line) = self.last_line.lock()
            && self.bar.is_hidden()
            && last_line.elapsed() >= BETWEEN_LINES
        {
            *last_line = Instant::now();
            let left = format!(" of {}, {} left", HumanBytes(total_bytes), HumanDuration(self.bar.eta()));
            let left = if has_end { &left } else { "" };
            output::message(format_args!(
                "{doing}: {} citations, {}{left}",
                HumanCount(citations),
                HumanBytes(bytes)
            ));
        }
    }

    fn message(&self, message: &str) {
        self.bar.suspend(|| output::message(message));
    }
}

impl Drop for Display {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
