//! A record's facts as its row holds them: with one byte in the place of each of the commonest phrases.
//!
//! Half of the facts' text is the names of their members. JSON never holds these control bytes, so the facts that the
//! first release stored in full read as they are.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use whosent_evidence::SALT_BYTES;

/// Databases hold these bytes, so none may change its meaning. JSON may have the bytes 9, 10 and 13.
const PHRASES: [(u8, &str); 22] = [
    (1, r#"{"attribution":""#),
    (2, r#"{"attribution":"asserted""#),
    (3, r#","authorisation":""#),
    (4, r#","authorisation":"unknown""#),
    (5, r#","source":""#),
    (6, r#"","route":""#),
    (7, r#"","id":""#),
    (8, r#"","call_id":""#),
    (11, r#"","session":""#),
    (12, r#"","agents":[""#),
    (14, r#""],"tool":""#),
    (15, r#"","upstream":""#),
    (16, r#"","resource":""#),
    (17, r#"","outcome":""#),
    (18, r#"","outcome":"success"#),
    (19, r#","model":""#),
    (20, r#","refs":["#),
    (21, r#","reports":""#),
    (22, r#","masked":[""#),
    (23, r#","hole":{"gap":""#),
    (24, r#","approximate":[""#),
    (25, r#","kept":["#),
];

/// `part` is the salt, followed by JSON.
pub(super) fn abbreviated(part: Vec<u8>) -> Vec<u8> {
    static SEARCH: LazyLock<Option<AhoCorasick>> = LazyLock::new(|| {
        AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(PHRASES.map(|(_, phrase)| phrase)).ok()
    });
    let (Some(search), Some((salt, text))) = (&*SEARCH, part.split_at_checked(SALT_BYTES)) else { return part };
    let mut short = Vec::with_capacity(part.len());
    short.extend_from_slice(salt);
    search.replace_all_with_bytes(text, &mut short, |found, _, short| {
        short.push(PHRASES[found.pattern()].0);
        true
    });
    short
}

pub(super) fn in_full(stored: Vec<u8>) -> Vec<u8> {
    let Some((salt, text)) = stored.split_at_checked(SALT_BYTES) else { return stored };
    let mut full = Vec::with_capacity(2 * stored.len());
    full.extend_from_slice(salt);
    for piece in text.split_inclusive(|&byte| byte < b' ') {
        full.extend_from_slice(piece);
        if let Some((_, phrase)) = PHRASES.iter().find(|(byte, _)| Some(byte) == piece.last()) {
            full.pop();
            full.extend_from_slice(phrase.as_bytes());
        }
    }
    full
}

#[cfg(test)]
mod tests {
    use serde_json::json;
    use whosent_evidence::Facts;

    use super::*;

    /// Its bytes would be phrases anywhere else.
    const SALT: [u8; SALT_BYTES] = [7; SALT_BYTES];

    fn part(facts: serde_json::Value) -> Vec<u8> {
        [&SALT[..], &serde_json::to_vec(&serde_json::from_value::<Facts>(facts).unwrap()).unwrap()].concat()
    }

    #[test]
    fn the_short_form_stays_as_databases_hold_it() {
        let full = part(json!({"attribution": "asserted", "source": "app", "id": "e", "agents": ["a"], "tool": "t"}));
        let short = [&SALT[..], b"\x02\x05app\x07e\x0ca\x0et\"}"].concat();
        assert_eq!(abbreviated(full.clone()), short);
        assert_eq!(in_full(short), full);
    }

    #[test]
    fn facts_come_back_whole_whatever_a_source_wrote_and_whether_or_not_they_were_shortened() {
        let controls = String::from_iter((0..b' ').map(char::from));
        let phrases = String::from_iter(PHRASES.map(|(_, phrase)| phrase));
        let full = part(json!({"attribution": "none", "session": controls, "resource": phrases, "tool": "é\\"}));
        assert_eq!(in_full(abbreviated(full.clone())), full);
        assert_eq!(in_full(full.clone()), full);
    }
}
