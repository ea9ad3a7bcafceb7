//! A name on the first line, and a text after it. What masking finds, an erasure's word filter must not rule out.
#![no_main]

use std::collections::HashSet;

use libfuzzer_sys::fuzz_target;
use whosent_redact::{Names, Redactor, Vocabulary};

fuzz_target!(|input: &str| {
    let Some((name, text)) = input.split_once('\n') else { return };
    let mut names = Names::default();
    names.insert(name);
    let redactor = Redactor::default();
    redactor.masked(text, &[&names]);
    redactor.masked_identifier(text, &[&names]);
    if names.is_in(text) {
        let mut vocabulary = Vocabulary::default();
        vocabulary.add(text);
        let terms: HashSet<u64> = vocabulary.terms().collect();
        assert!(Vocabulary::is_sought(name));
        assert!(Vocabulary::spellings(name).iter().any(|spelling| spelling.iter().all(|term| terms.contains(term))));
    }
});
