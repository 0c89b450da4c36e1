//! Collects the plugin's warnings separately for each thread, so that tests can run in parallel.

use std::cell::RefCell;

use log::{Level, LevelFilter, Log, Metadata, Record};

thread_local!(static WARNINGS: RefCell<Vec<String>> = RefCell::default());

struct Collector;

impl Log for Collector {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() == Level::Warn && metadata.target().starts_with("collision_predict")
    }

    fn log(&self, record: &Record) {
        if self.enabled(record.metadata()) {
            WARNINGS.with_borrow_mut(|warnings| warnings.push(record.args().to_string()));
        }
    }

    fn flush(&self) {}
}

/// Starts to collect warnings, and forgets any that this thread has collected.
pub fn capture() {
    if log::set_logger(&Collector).is_ok() {
        log::set_max_level(LevelFilter::Warn);
    }
    take();
}

pub fn take() -> Vec<String> {
    WARNINGS.take()
}

#[track_caller]
pub fn assert_one_warning_with(words: &[&str]) {
    let warnings = take();
    assert_eq!(warnings.len(), 1, "{warnings:?}");
    assert!(
        words.iter().all(|word| warnings[0].contains(word)),
        "{warnings:?} lacks {words:?}"
    );
}
