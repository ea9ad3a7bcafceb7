//! Keeps what a shell would run out of whatever is removed.
//!
//! Quotes give no safety: `ssh host TOKEN='x; reboot'` runs `reboot`, and a quote that seems to open a value may
//! close a string. So operators always stay, and so does whatever follows one, unless it cannot be a command.

use std::ops::Range;

use crate::{lazy::Words, text::looks_generated};

/// Programs that must not vanish as a word of a passphrase, as in `sh -c TOKEN='x reboot'`.
static PROGRAMS: Words = Words::new(
    "apt aws az bash busybox cat chmod chown cp crontab curl dash dd del docker env eval exec find gcloud gh git halt
     helm iptables kill killall kubectl ln make mkfs mount mv mysql nc ncat node nohup npm npx passwd perl php pip pkill
     poweroff powershell psql pwsh python python3 reboot rm rmdir rsync ruby scp sed sh shred shutdown socat source ssh
     su sudo systemctl tar tee terraform truncate useradd userdel wget xargs zsh",
);

/// The length of the operator that `text` starts with: what separates, substitutes or redirects commands.
pub(crate) fn operator_length(text: &[u8]) -> Option<usize> {
    match text {
        [b';' | b'&' | b'|' | b'`' | b'<' | b'>' | b'\n' | b'\r', ..] => Some(1),
        [b'$', b'(' | b'{', ..] | [b'\\', b'n' | b'r', ..] => Some(2),
        _ => None,
    }
}

/// The parts of a value that can go without hiding a command.
pub(crate) fn inert_pieces(text: &str, value: Range<usize>) -> Vec<Range<usize>> {
    let bytes = &text.as_bytes()[..value.end];
    let mut pieces = Vec::new();
    let mut start = value.start;
    while start < value.end {
        let operator = (start..value.end).find_map(|at| Some((at, operator_length(&bytes[at..])?)));
        let (end, length) = operator.unwrap_or((value.end, 0));
        let piece = &text[start..end];
        if start == value.start {
            let kept = before_command(piece);
            pieces.push(start..start + kept.len());
            if kept.len() < piece.trim_end().len() {
                break;
            }
        } else if is_noise(piece) {
            pieces.push(start..end);
        } else if piece.contains(char::is_whitespace) {
            break;
        }
        start = end + length;
    }
    pieces
}

/// Whether a word after an operator is the rest of a password, because no command is spelt like it.
pub(crate) fn is_noise(word: &str) -> bool {
    // What comes after these could expand to nothing, or to a path.
    let name = word.split(['$', '/', '\\', '{', '[', '(', '\'', '"']).next().unwrap_or(word);
    let has_symbol = name.len() > 1 && !name.starts_with(['!', '#']) && name.contains(['!', '@', '#', '%', '^']);
    // Rust's macros end in an exclamation mark.
    let has_symbol = has_symbol && !word.contains("![") && !word.contains("!(");
    let is_number = name.len() > 1 && name.bytes().all(|byte| byte.is_ascii_digit());
    let is_odd = has_symbol || is_number || (looks_generated(name) && !name.contains('.'));
    is_odd && !word.contains(char::is_whitespace) && !word.trim_end_matches('=').contains('=') && !word.contains("..")
}

pub(crate) fn is_program(word: &str) -> bool {
    PROGRAMS.has(word)
}

/// A value of several words, up to the first that is a program, an option, a path or a variable.
fn before_command(value: &str) -> &str {
    let mut end = 0;
    for word in value.split_inclusive(char::is_whitespace) {
        let bare = word.trim().replace(['\\', '\'', '"'], "");
        let is_command = is_program(&bare) || (bare.len() > 1 && bare.starts_with(['-', '/', '.', '~', '$']));
        if end > 0 && (is_command || bare.contains("://")) {
            break;
        }
        end += word.len();
    }
    value[..end].trim_end()
}
