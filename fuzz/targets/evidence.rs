//! A bundle or a pack, as a stranger hands it to the verifier.
#![no_main]

use std::io::Cursor;

use libfuzzer_sys::fuzz_target;
use whosent_analysis::pack;
use whosent_evidence::verify::{Expected, verify};

fuzz_target!(|bytes: &[u8]| {
    verify(bytes, Expected::default());
    pack::verify(Cursor::new(bytes), Expected::default(), |bundle, verifier| {
        let mut whole = Vec::new();
        bundle.read_to_end(&mut whole).map(|_| verifier.feed(&whole))
    });
});
