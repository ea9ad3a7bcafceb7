//! The HTTP headers that carry credentials: `Authorization` and cookies.

use std::ops::Range;

use super::judge::{is_expression, is_literal, is_unusual};
use crate::lazy::{Pattern, Words, payload};

/// The scheme is the first group. The second is a list of parameters, and the third a single credential.
static AUTHORIZATION: Pattern = Pattern::new(
    r#"(?i-u: authorization ) ["']? \]? \ * (?: [:=,]|=> )? \ * [fb]? ["'`]? (?: ([A-Za-z][\w-]*) \ + )?
       (?: ( \w+= (?: "[^"\s]*"|[^\s"',\x5c=]+ ) (?: ,\ ? \w+= (?: "[^"\n]*"|[^\s"',\x5c]+ ) )+ )
         | ( [^\s"'`\x5c,;)&|<>]+ ) )"#,
);

static SCHEMES: Words = Words::new("bearer basic token apikey api-key key bot negotiate ntlm dpop ssws splunk");

/// Up to the first cookie of a header, or of an assignment in code.
static COOKIE: Pattern = Pattern::new(r#"(?i-u: cookie ) (?: ["']?\]?\ *:\ *["']? | ["']?\]?\ *[=,]\ *["'] )"#);
static COOKIE_PAIR: Pattern = Pattern::new(r#"^ (?: ;\ ? )? ([\w.%-]+) = ( [^\s"'`\x5c;,]* )"#);
static COOKIE_ATTRIBUTES: Words = Words::new("path domain expires max-age samesite priority");

pub(super) fn authorizations(text: &str) -> Vec<Range<usize>> {
    let credential = |groups: regex::Captures<'_>| {
        let value = groups.get(2).or(groups.get(3))?;
        let head = &text[groups.get_match().start()..groups.get(1).unwrap_or(value).start()];
        let scheme = groups.get(1).map(|scheme| scheme.as_str());
        let is_header = head.contains([':', '=', ',']);
        let word = value.as_str().trim_end_matches('.');
        let is_credential = match scheme {
            Some(scheme) if SCHEMES.has(scheme) && is_header => !is_metavariable(word),
            // Without a known scheme, the value's own looks must tell it from prose and code.
            _ => {
                (is_header || scheme.is_some_and(|scheme| SCHEMES.has(scheme)))
                    && (groups.get(2).is_some() || is_opaque(word))
            }
        };
        (is_credential && is_literal(word)).then(|| value.start()..value.start() + word.len())
    };
    // A credential without a scheme reads as a scheme if a word follows it.
    let bare = |groups: &regex::Captures<'_>| {
        let has_colon = |scheme: &regex::Match<'_>| text[groups.get_match().start()..scheme.start()].contains(':');
        groups
            .get(1)
            .filter(|scheme| has_colon(scheme) && is_opaque(scheme.as_str()) && !scheme.as_str().contains('-'))
            .map(|_| payload(groups))
    };
    AUTHORIZATION
        .regex()
        .captures_iter(text)
        .filter_map(|groups| bare(&groups).or_else(|| credential(groups)))
        .collect()
}

pub(super) fn cookies(text: &str) -> Vec<Range<usize>> {
    let mut found = Vec::new();
    let mut from = 0;
    while let Some(header) = COOKIE.regex().find_at(text, from) {
        from = cookie_values(text, header.end(), &mut found);
    }
    found
}

/// Adds the values of the cookies at `at`, whose names and semicolons stay. Returns where they end.
fn cookie_values(text: &str, mut at: usize, found: &mut Vec<Range<usize>>) -> usize {
    while let Some(pair) = COOKIE_PAIR.regex().captures(&text[at..]) {
        let end = at + pair.get_match().end();
        if !COOKIE_ATTRIBUTES.has(&pair[1]) && is_literal(&pair[2]) {
            found.push(end - pair[2].len()..end);
        }
        at = end;
    }
    at
}

fn is_opaque(word: &str) -> bool {
    is_unusual(word) && !word.contains(['(', '[', '{']) && !is_expression(word)
}

/// As in `Bearer YOUR_TOKEN` or `Basic authentication`.
fn is_metavariable(word: &str) -> bool {
    let is_name = word.bytes().all(|byte| byte.is_ascii_alphabetic() || b"_-".contains(&byte));
    word.starts_with('[')
        || is_name && (super::labels::mentions_secret(word) || ["authentication", "header", "scheme"].contains(&word))
}
