//! Removes secrets of known shapes, before anything is stored or cut to size.

use std::{borrow::Cow, sync::LazyLock};

use regex::{Captures, Regex};

/// What stands in the place of a secret.
pub const REMOVED: &str = "[secret removed]";

/// How the name of a variable, header, flag or JSON member that holds a secret ends.
const SECRET_NAME: &str =
    r"(?i-u:pass(?:word|wd|phrase)|secret|(?:api|access|secret|private|signing|account)[_-]?key|token|credentials?)";

/// Each pattern's first group that takes part in a match is removed.
static SECRETS: LazyLock<Vec<Regex>> = LazyLock::new(|| {
    let provider_keys = [
        r"whosent_[a-z]+_[\w-]{43}",
        r"sk-[\w-]{20,}",
        r"[sr]k_(?:live|test)_\w{16,}|whsec_\w{24,}",
        r"gh[pousr]_\w{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}",
        r"xox[abeprs]-[\w-]{10,}|xapp-[\w-]{10,}",
        r"(?:AKIA|ASIA)[A-Z0-9]{16}",
        r"AIza[\w-]{35}|ya29\.[\w.-]{20,}|GOCSPX-[\w-]{20,}",
        r"(?:hf|npm|gsk)_[A-Za-z0-9]{30,}|pypi-[\w-]{50,}",
        r"SG\.[\w-]{16,}\.[\w-]{16,}|AGE-SECRET-KEY-1\w{50,}",
        r"eyJ[\w-]{8,}\.[\w-]{2,}\.[\w-]*",
    ];
    [
        // A key that was cut short has no end line.
        r"(?s)(-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----.*?(?:-----END [A-Z ]*-----|\z))".to_owned(),
        // Text that holds JSON can have an escaped line break just before a key.
        format!(r"(?-u:(?:\b|\\[nrt])({}))", provider_keys.join("|")),
        r"hooks\.slack\.com/services/([A-Za-z0-9/]{20,})".to_owned(),
        r#"://[^\s/:@"'\[]*:([^\s/"']+|[0-9]*[^\s/"'0-9$\{][^\s"'@]*)@"#.to_owned(),
        // Outside a URL, an ampersand or a comma is part of the value.
        format!(r#"(?:^|\s)\w*{SECRET_NAME}=([^\s"'=\\][^\s"'\\]*[^\s"'\\,;)])"#),
        // The name may be a quoted key or have a type.
        format!(
            r#"(?:{SECRET_NAME}\\?["']?\]?[ \t]*(?::[ \t]*[&\w<>\[\].]+[ \t]+=|:=|=>|[:=])[ \t]*|--[a-z-]*{SECRET_NAME} +)(?:"((?:[^"\\\n]|\\.)+)"|\\"([^"\\\n]+)|'([^'\n]+)'|["']?([^\s"'&,;=:\\][^\s"'&,;\\]*))"#
        ),
        r#"(?i-u:authorization)\\?["']?\s*[:=]\s*\\?["']?(?i-u:bearer|basic|token) +([^\s"'\\]+)"#.to_owned(),
        // Under any other scheme, or none, a digit or an equals sign tells a credential from prose.
        r#"(?i-u:authorization)\\?["']?: *\\?["']?((?:[\w-]+ +)?[^\s"'\\]*[0-9=][^\r\n"'\\]*)"#.to_owned(),
        r"(?-u:\bBearer +([\w.~+/=-]{20,}))".to_owned(),
        r#"(?i-u:cookie)\\?["']?: *\\?["']?([^\s="']+=[^\r\n"'\\]+)"#.to_owned(),
        r#"(?-u:\bcurl\b)(?:\\\r?\n|[^\n|;])*?\s(?:-u *|--user[ =]+)["']?[^\s:"']+:([^\s"']+)"#.to_owned(),
    ]
    .iter()
    .map(|pattern| fixed_regex(pattern))
    .collect()
});

static ANY_SECRET: LazyLock<Regex> = LazyLock::new(|| any_of(&SECRETS));

static SECRET_MEMBER: LazyLock<Regex> =
    LazyLock::new(|| fixed_regex(&format!("(?:{SECRET_NAME}|(?i-u:authorization|cookie))$")));

pub(crate) fn text(text: &str) -> Cow<'_, str> {
    if !ANY_SECRET.is_match(text) {
        return text.into();
    }
    SECRETS.iter().fold(Cow::Borrowed(text), |text, pattern| {
        if pattern.is_match(&text) { Cow::Owned(pattern.replace_all(&text, remove_group).into_owned()) } else { text }
    })
}

/// Whether a JSON member, header or variable of this name holds a secret.
pub fn is_secret_member(name: &str) -> bool {
    SECRET_MEMBER.is_match(name)
}

fn remove_group(found: &Captures<'_>) -> String {
    let whole = found.get_match();
    // An earlier pattern may have been here, and left a marker that starts like a value.
    let secret = found.iter().skip(1).flatten().next().filter(|secret| !secret.as_str().starts_with("[secret"));
    let Some(secret) = secret else { return whole.as_str().to_owned() };
    let (before, after) = (secret.start() - whole.start(), secret.end() - whole.start());
    format!("{}{REMOVED}{}", &whole.as_str()[..before], &whole.as_str()[after..])
}

/// Most texts match none of the patterns, which this finds in one pass.
pub(super) fn any_of(patterns: &[Regex]) -> Regex {
    fixed_regex(&patterns.iter().map(|pattern| format!("(?:{pattern})")).collect::<Vec<_>>().join("|"))
}

#[expect(clippy::expect_used, reason = "the patterns are constants, and the tests compile each")]
pub(super) fn fixed_regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("a constant pattern")
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn secrets_go_and_the_words_around_them_stay() {
        let filler = "a1B2c3D4e5".repeat(4);
        for (before, secret, after) in [
            ("use ", format!("sk-ant-api03-{filler}"), " today"),
            ("키는", format!("ghp_{filler}"), "입니다"),
            (r"line\n", format!("AKIA{}", "Q7".repeat(8)), ""),
            ("jwt ", format!("eyJ{filler}.eyJ{filler}.{filler}"), " ends"),
            ("", format!("whosent_ingest_{filler}abc"), ""),
            ("postgres://app:", "p@ss:word".into(), "@db.example/app"),
            ("curl -H 'Authorization: Basic ", "dXNlcjpwYXNz".into(), "' https://example.com"),
            ("Authorization: ", "pw2pw2pw2".into(), "\nHost: example.com"),
            ("-H \"Authorization: ", "Digest realm=shop, response=abc".into(), "\" example.com"),
            ("curl -s -u admin:", "hunter2".into(), " https://example.com"),
            ("Cookie: ", "sid=abc; theme=dark".into(), "\nHost: example.com"),
            ("export DB_PASSWORD=", "hunter2".into(), " && run"),
            ("OPENAI_API_KEY=", format!("sk-{filler}"), ""),
            (r#"{"client_secret": ""#, r#"two \" words"#.into(), r#"", "id": 1}"#),
            (r#"{\"password\":\""#, "hunter2".into(), r#"\"}"#),
            ("https://example.com/?access_token=", "abc123".into(), "&page=2"),
            (r#"{"Cookie": ""#, "sid=abc".into(), r#""}"#),
            (r#"os.environ["DB_PASSWORD"] = ""#, "hunter2".into(), "\""),
            ("const apiKey: string = \"", "hunter2".into(), "\";"),
            ("DB_PASSWORD=", "ab&cd".into(), " run"),
            ("postgres://app:", "ab/cd".into(), "@db.example"),
            ("curl -s \\\n  -uadmin:", "hunter2".into(), " https://example.com"),
            ("mysql --password ", "hunter2".into(), " shop"),
            ("a\n", format!("-----BEGIN RSA PRIVATE KEY-----\n{filler}\n-----END RSA PRIVATE KEY-----"), "\nb"),
            ("a\n", format!("-----BEGIN OPENSSH PRIVATE KEY-----\n{filler}"), ""),
        ] {
            let cleaned = format!("{before}{REMOVED}{after}");
            assert_eq!(text(&format!("{before}{secret}{after}")), cleaned);
            // A hook's text is cleaned twice, and must still match the transcript's.
            assert_eq!(text(&cleaned), cleaned);
        }
    }

    #[test]
    fn ordinary_text_is_left_alone() {
        for plain in [
            "commit 3f786850e387550fdab836ed7e6dc881de23001b of task-management-service-for-teams",
            "550e8400-e29b-41d4-a716-446655440000 at 2026-12-01T09:30:00Z, v1.2.3",
            "https://example.com:8443/a@b and git@example.com:team/repo.git",
            "Reset the password for the customer; max_tokens=4096",
            "Authorization: the manager approved order 17",
            "if token == expected { Token::new() }",
        ] {
            assert_eq!(text(plain), plain);
        }
    }

    #[test]
    fn members_are_judged_by_their_names() {
        let cleaned = crate::Redactor::default()
            .value_without_secrets(json!({"auth": {"apiKey": "x", "credentials": {"pin": 1234}}, "input_tokens": 9}));
        assert_eq!(cleaned, json!({"auth": {"apiKey": REMOVED, "credentials": {"pin": REMOVED}}, "input_tokens": 9}));
        let pairs =
            |secret: &str| json!([{"name": "DB_PASSWORD", "value": secret}, ["mysql", "--password", secret, "shop"]]);
        assert_eq!(crate::Redactor::default().value_without_secrets(pairs("x")), pairs(REMOVED));
    }
}
