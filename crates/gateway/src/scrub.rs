//! Takes an upstream's credential out of what it answers. With it, an agent could call the tool round the gateway.

use std::{borrow::Cow, cmp::Reverse};

use axum::body::Bytes;
use base64::{
    Engine,
    prelude::{BASE64_STANDARD, BASE64_STANDARD_NO_PAD},
};
use regex::bytes::{NoExpand, Regex};
use url::Url;

const REMOVED: &[u8] = b"[credential removed]";
/// Anything shorter is no secret, and would turn up in ordinary answers.
const MIN_SECRET_BYTES: usize = 5;
/// A run of base64 that is shorter turns up in any image.
const MIN_ENCODED_BYTES: usize = 8;
/// A password that is a shorter word, such as `postgres`, is also a word of ordinary answers.
const MIN_WORD_BYTES: usize = 12;

pub struct Scrubber {
    /// The longest first.
    secrets: Vec<String>,
    encoded: Vec<String>,
}

impl Scrubber {
    pub fn new(credential: &str) -> Self {
        let mut secrets = secrets_in(credential);
        secrets.retain(|secret| secret.len() >= MIN_SECRET_BYTES);
        secrets.sort_by_key(|secret| Reverse(secret.len()));
        secrets.dedup();
        Self { encoded: secrets.iter().flat_map(|secret| in_base64(secret)).collect(), secrets }
    }

    pub fn scrub(&self, bytes: Bytes) -> Bytes {
        // A pattern takes far longer to build than these searches, and nearly no answer needs one.
        let has = |text: &str| memchr::memmem::find(&bytes, longest_plain_run(text).as_bytes()).is_some();
        let has_a_half = |text: &&String| {
            <[&str; 2]>::from(text.split_at(text.len() / 2)).into_iter().any(|half| has(&half[..half.len().min(32)]))
        };
        let plain = self.secrets.iter().filter(|secret| has(secret)).map(|secret| pattern_of(secret));
        let encoded = self.encoded.iter().filter(has_a_half).map(|text| base64_pattern_of(text));
        let patterns: Vec<String> = plain.chain(encoded).collect();
        if patterns.is_empty() {
            return bytes;
        }
        let Ok(pattern) = Regex::new(&patterns.join("|")) else { return Bytes::from_static(REMOVED) };
        match pattern.replace_all(&bytes, NoExpand(REMOVED)) {
            Cow::Owned(scrubbed) => scrubbed.into(),
            Cow::Borrowed(_) => bytes,
        }
    }
}

/// The credential, and those parts of it that work alone.
fn secrets_in(credential: &str) -> Vec<String> {
    let token = credential.split_once(' ').map(|(_scheme, token)| token.trim().to_owned());
    let is_basic = credential.to_ascii_lowercase().starts_with("basic ");
    let pair = token
        .as_ref()
        .filter(|_| is_basic)
        .and_then(|token| String::from_utf8(BASE64_STANDARD.decode(token).ok()?).ok());
    // Some services take their key as the user's name, with no password.
    let of_pair = pair.as_deref().and_then(|pair| pair.split_once(':')).map(|(user, password)| match password {
        "" => user.to_owned(),
        password => password.to_owned(),
    });
    let of_url = Url::parse(credential).ok().and_then(|url| {
        let field = url.password()?.replace('+', "%2B").replace('&', "%26");
        url::form_urlencoded::parse(format!("password={field}").as_bytes()).next().map(|(_, text)| text.into_owned())
    });
    let fields = credential.split([' ', ';', '&', '?']).filter_map(|field| field.split_once('='));
    let of_fields = fields.filter(|(name, _)| name.eq_ignore_ascii_case("password")).map(|(_, text)| text.to_owned());
    let is_a_word = |text: &String| text.len() < MIN_WORD_BYTES && text.bytes().all(|byte| byte.is_ascii_lowercase());
    let passwords = of_pair.into_iter().chain(of_url).chain(of_fields).filter(|password| !is_a_word(password));
    [credential.to_owned()].into_iter().chain(token).chain(passwords).collect()
}

/// How it reads inside a longer text in base64, at each of the three places where it can start in a group.
fn in_base64(secret: &str) -> Vec<String> {
    let own_signs = |before: usize| {
        let encoded = BASE64_STANDARD_NO_PAD.encode([&[0; 2][..before], secret.as_bytes()].concat());
        encoded[(before * 8).div_ceil(6)..(before + secret.len()) * 8 / 6].to_owned()
    };
    (0..3).map(own_signs).filter(|form| form.len() >= MIN_ENCODED_BYTES).collect()
}

/// Matches it in either alphabet, and broken into lines.
fn base64_pattern_of(encoded: &str) -> String {
    let pattern = |sign: char| match sign {
        '+' => format!("(?:-|{})", pattern_of("+")),
        '/' => format!("(?:_|{})", pattern_of("/")),
        sign => sign.to_string(),
    };
    encoded.chars().map(pattern).collect::<Vec<_>>().join(r"(?:[\r\n]|\\+[rn])*")
}

/// No encoder escapes letters and digits.
fn longest_plain_run(form: &str) -> &str {
    form.split(|sign: char| !sign.is_ascii_alphanumeric()).max_by_key(|run| run.len()).unwrap_or_default()
}

/// Matches it also as JSON writes it, at any depth, and as a URL does.
fn pattern_of(form: &str) -> String {
    let pattern = |sign: char| {
        let text = sign.to_string();
        if sign.is_ascii_alphanumeric() {
            return text;
        }
        let in_json: String = text.encode_utf16().map(|unit| format!(r"\\+u{unit:04x}")).collect();
        let in_url: String = text.bytes().map(|byte| format!("%{byte:02x}")).collect();
        format!(r"(?i:{in_json}|{in_url}|\\*{})", regex::escape(&text))
    };
    form.chars().map(pattern).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    fn scrubbed(credential: &str, answer: &str) -> String {
        String::from_utf8(Scrubber::new(credential).scrub(answer.to_owned().into()).into()).unwrap()
    }

    #[test]
    fn a_credential_is_removed_however_it_is_written() {
        for (credential, answer) in [
            ("Bearer k-123", "<Bearer k-123>"),
            ("Bearer k-123", "<k-123>"),
            ("a/b+c=d&e", r"<a\/b\u002Bc=d\u0026e>"),
            ("a/b+c=d&e", "<a%2Fb%2bc%3Dd%26e>"),
            ("Basic YWRhOm9wZW4gc2VzYW1l", "<open sesame>"),
            ("postgres://ada:p%40ssw0rd@db/crm", "<p@ssw0rd>"),
            ("host=db password=hunter2x user=ada", "<hunter2x>"),
        ] {
            assert_eq!(scrubbed(credential, answer), "<[credential removed]>", "{answer}");
        }
        assert_eq!(scrubbed("Bearer k-123", "Bearer k-124 and 123"), "Bearer k-124 and 123");
        assert_eq!(scrubbed("postgres://postgres:postgres@db", "postgres_stats"), "postgres_stats");
    }

    #[test]
    fn json_inside_json_stays_json() {
        let credential = r#"pa"ss\wörd"#;
        let answer = json!({"text": json!({"KEY": credential}).to_string()}).to_string();
        let answer: Value = serde_json::from_str(&scrubbed(credential, &answer)).unwrap();
        assert_eq!(answer["text"], r#"{"KEY":"[credential removed]"}"#);
    }

    #[test]
    fn a_credential_is_found_inside_base64() {
        for (secret, before) in ["hunter22", "0123456789abcdef>>>???0123456789"]
            .iter()
            .flat_map(|secret| (0..80).map(move |before| (secret, before)))
        {
            let encoded = BASE64_STANDARD.encode(format!("{}{secret}", "=".repeat(before)));
            let lines: Vec<_> = encoded.as_bytes().chunks(76).map(String::from_utf8_lossy).collect();
            for answer in [lines.join(r"\n"), encoded.replace('+', "-").replace('/', "_")] {
                assert!(scrubbed(secret, &answer).contains("[credential removed]"), "{answer}");
            }
        }
    }
}
