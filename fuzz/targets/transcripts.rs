//! A file of any format that `whosent import` reads.
#![no_main]

use libfuzzer_sys::fuzz_target;
use whosent_transcripts::{Options, Plan};

fuzz_target!(|bytes: &[u8]| {
    let Ok(file) = tempfile::NamedTempFile::with_suffix(".jsonl") else { return };
    assert!(std::fs::write(&file, bytes).is_ok());
    if let Ok(plan) = Plan::find(&[file.path().into()]) {
        drop(plan.read(&Options::default(), &|_| (), |_| true));
    }
});
