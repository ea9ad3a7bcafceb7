//! E-mail addresses, and the hosts, units and files that only look like one.

use std::ops::Range;

use unicode_normalization::char::is_combining_mark;

use crate::{
    lazy::{Pattern, Words},
    marker::{EMAIL, Finding},
    text::{ahead, is_spaced, line_before},
};

const MAX_LOCAL_BYTES: usize = 128;
const MAX_DOMAIN_BYTES: usize = 255;

/// Endings of systemd's units and of files. None is a top-level domain.
static NO_DOMAINS: Words = Words::new(
    "service socket timer mount slice scope path device png jpg jpeg gif svg webp ico js mjs ts css json yaml yml toml
     txt html log conf lock patch tgz gz rb",
);
static REMOTE_SHELLS: Words = Words::new("ssh sftp mosh autossh ssh-copy-id plink slogin ssh.exe");
/// Accounts that machines have, which before a machine's name are a login.
static SYSTEM_ACCOUNTS: Words =
    Words::new("root ubuntu ec2-user centos debian core deploy pi vagrant azureuser postgres");

/// An address that is written so that no robot finds it.
static SPELT_OUT: Pattern = Pattern::new(
    r"\b [\w.+-]{1,64} (?: \ ?\[at\]\ ? | \ \(at\)\  ) [\w-]{1,63} (?: (?: \.
      | \ ?[\[(]dot[\])]\ ? ) [a-z][\w-]{1,62} ){1,4}",
);

pub(super) fn find(text: &str) -> Vec<Finding> {
    let addresses = memchr::memchr_iter(b'@', text.as_bytes()).filter_map(|at| address_around(text, at));
    let is_spelt_out = ["[at]", "(at)"].iter().any(|sign| text.contains(sign));
    let spelt_out = is_spelt_out.then(|| SPELT_OUT.payloads(text)).into_iter().flatten();
    addresses.chain(spelt_out).map(|range| (range, EMAIL)).collect()
}

fn address_around(text: &str, at: usize) -> Option<Range<usize>> {
    let is_letter = |letter: char| is_spaced(letter) || is_combining_mark(letter);
    let after = ahead(text, at + 1, MAX_DOMAIN_BYTES);
    let domain = after.split(|letter| !is_letter(letter) && !"-.".contains(letter)).next()?;
    let domain = domain.split("..").next()?.trim_end_matches(['.', '-']);
    let domain = without_tail(domain)?;
    let before = line_before(text, at, MAX_LOCAL_BYTES);
    let local = before.rsplit(|letter| !is_letter(letter) && !"._%+'’-".contains(letter)).next()?;
    let local = local.trim_start_matches(|letter| !is_letter(letter) && letter != '_');
    // The letter and quote of Python's `b'…'` are no part of the address.
    let local = ["b'", "f'", "r'", "u'"].iter().find_map(|prefix| local.strip_prefix(prefix)).unwrap_or(local);
    let range = at - local.len()..at + 1 + domain.len();
    (!local.is_empty() && !is_version(domain) && !is_login(text, &range, local, domain)).then_some(range)
}

/// As in `react@19.0.0-rc.one`.
fn is_version(domain: &str) -> bool {
    let Some((major, rest)) = domain.trim_start_matches('v').split_once('.') else { return false };
    major.parse::<u16>().is_ok()
        && rest.starts_with(|first: char| first.is_ascii_digit() || first == 'x')
        && rest != "xyz"
}

/// The domain up to its last label that could be a top-level one. A file's ending may follow an address.
fn without_tail(mut domain: &str) -> Option<&str> {
    loop {
        let (rest, last) = domain.rsplit_once('.')?;
        let letters = last.find(|letter: char| !letter.is_alphabetic()).unwrap_or(last.len());
        if letters >= 2 && !NO_DOMAINS.has(&last[..letters]) && !rest.is_empty() {
            return Some(&domain[..rest.len() + 1 + letters]);
        }
        domain = rest;
    }
}

/// Whether this is an account at a host, which is evidence of where a command went.
fn is_login(text: &str, range: &Range<usize>, local: &str, domain: &str) -> bool {
    let before = line_before(text, range.start, 200);
    let after = &text[range.end..];
    let word_before = before.rsplit([' ', '"', '\'']).next().unwrap_or(before);
    let is_in_url =
        word_before.rsplit_once("://").is_some_and(|(_, authority)| !authority.contains(['/', '?', '=', ',']));
    let is_copy = before.split([' ', '"', '\'', '/']).any(|word| ["scp", "rsync"].contains(&word));
    let has_path = after.starts_with(":/") || after.starts_with(":~") || (is_copy && after.starts_with(':'));
    let is_machine = SYSTEM_ACCOUNTS.has(local) && domain.matches('.').count() >= 2;
    // SSH names its algorithms like addresses.
    let is_algorithm = ["openssh.com", "libssh.org"].contains(&domain) && local.contains('-');
    local == "git" || is_in_url || has_path || is_machine || is_algorithm || follows_remote_shell(before)
}

/// Whether only options and their arguments stand between `ssh` and the end.
fn follows_remote_shell(before: &str) -> bool {
    let mut words = before.trim_end_matches(['"', '\'']).split_ascii_whitespace().rev().peekable();
    while let Some(word) = words.next() {
        let program = word.rsplit(['/', '"', '\'', '`', '(', ';', '&', '|', '=']).next().unwrap_or(word);
        if REMOTE_SHELLS.has(program) && !program.contains(char::is_uppercase) {
            return true;
        }
        if !word.starts_with('-') && !words.peek().is_some_and(|flag| flag.starts_with('-')) {
            return false;
        }
    }
    false
}
