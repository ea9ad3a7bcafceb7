//! Private keys in PEM, OpenSSH, PGP and PuTTY form. Only lines that are shaped like a key's are taken, so a first
//! line alone, as in a search for keys, hides nothing.

use std::ops::Range;

use crate::{lazy::Pattern, text::ahead};

/// Lines are 64 to 76 characters long, but a text may have been cut short.
const MIN_LINE_BYTES: usize = 16;
/// A header may hold another key's first line, so without a limit each would be read to the end of the text.
const MAX_GAP_BYTES: usize = 400;

static BEGIN: Pattern =
    Pattern::new(r"-{4,5}\ ?BEGIN\ [A-Z0-9\ ]{0,30}PRIVATE\ KEY(?: \ BLOCK )?\ ?-{4,5} | Private-Lines:\ \d+");
static END: Pattern = Pattern::new(r"^ -{4,5}\ ?END\ [A-Z0-9\ ]{0,50}-{4,5}");

/// What stands between two lines: line ends, escaped or not, the quotes and signs that join strings in code, margins
/// and a key's headers.
static GAP: Pattern = Pattern::new(
    r#"^(?: \s | \x5c+[nr] | \x5c\r?\n | ["'][\ ,+.]* | \n[-+\#>*] \ + | \n\ *\d{1,6}[→\t]
          | (?: Proc-Type|DEK-Info|Version|Comment ):\ [\w\ ,.:/()@-]* )*"#,
);

/// The last lines of a key whose start was cut off.
static TAIL: Pattern = Pattern::new(
    r"(?: [A-Za-z0-9+/]{60,76}\r?\n )+ (?: [A-Za-z0-9+/=]{1,76}\r?\n )? -----END\ [A-Z\ ]{0,30}PRIVATE\ KEY-----",
);

pub(super) fn find(text: &str) -> Vec<Range<usize>> {
    if !text.contains("PRIVATE KEY") && !text.contains("Private-Lines") {
        return Vec::new();
    }
    let mut found = Vec::new();
    for begin in BEGIN.regex().find_iter(text) {
        found.extend(body_end(text, begin.end()).map(|end| begin.start()..end));
    }
    let is_key = |tail: &regex::Match<'_>| {
        tail.as_str().lines().rev().skip(1).all(|line| is_key_line(line) || is_last_line(line))
    };
    found.extend(TAIL.regex().find_iter(text).filter(is_key).map(|tail| tail.range()));
    found
}

/// Whether this is Base64 of random bytes, and no path such as `/usr/sbin/poweroff`.
pub(super) fn is_key_line(line: &str) -> bool {
    let capitals = line.bytes().filter(u8::is_ascii_uppercase).count();
    line.len() >= MIN_LINE_BYTES && line.bytes().all(is_base64) && capitals * 8 >= line.len() && !is_path(line)
}

/// Where the key that starts at `at` ends, if it has any lines.
fn body_end(text: &str, mut at: usize) -> Option<usize> {
    let mut end = None;
    loop {
        at = after_gap(text, at);
        if let Some(length) = END.length(&text[at..]) {
            return end.map(|_| at + length);
        }
        // A diff's minus sign stands before each line of a key that was deleted.
        if text[..at].ends_with('\n') && text[at..].starts_with('-') {
            at += 1;
            continue;
        }
        let length = text[at..].bytes().take_while(|&byte| is_base64(byte)).count();
        let line = &text[at..at + length];
        at += length;
        // A diff's plus sign before the end line reads as Base64.
        if line == "+" {
            continue;
        }
        let rest = &text[after_gap(text, at)..];
        let is_before_end = ["-", "+-", "=", "+="].iter().any(|sign| rest.starts_with(sign));
        if !is_key_line(line) && !(is_last_line(line) && (line.ends_with('=') || is_before_end)) {
            return end;
        }
        end = Some(at);
    }
}

fn after_gap(text: &str, at: usize) -> usize {
    at + GAP.length(ahead(text, at, MAX_GAP_BYTES)).unwrap_or(0)
}

/// A key's last line is short, and so is PGP's checksum.
fn is_last_line(line: &str) -> bool {
    let is_word = line.trim_start_matches('+').bytes().all(|byte| byte.is_ascii_lowercase() || byte == b'/');
    !is_word && !is_path(line) && !crate::shell::is_program(line)
}

fn is_path(line: &str) -> bool {
    ["/bin/", "sbin/", "/tmp/", "/usr/", "/home/", "/var/", "/opt/", "/dev/", "/root/", "/etc/"]
        .iter()
        .any(|folder| line.contains(folder))
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"+/=".contains(&byte)
}
