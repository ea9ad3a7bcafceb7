//! The body of `POST /v1/events`, and the payloads of a hook, one on each line.
#![no_main]

use libfuzzer_sys::fuzz_target;
use whosent_evidence::Timestamp;
use whosent_transcripts::hook::{Memory, Payload};

fuzz_target!(|bytes: &[u8]| {
    drop(whosent_log::parse_events(bytes));
    let Ok(now) = "2026-01-01T00:00:00Z".parse::<Timestamp>() else { return };
    let mut memory = Memory::default();
    for payload in bytes.split(|&byte| byte == b'\n').filter_map(Payload::read) {
        payload.events(now, &mut memory);
    }
});
