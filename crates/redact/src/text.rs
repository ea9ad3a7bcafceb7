//! Small questions about a text and its words, which several rules ask.

/// Whether this is a letter or digit of a script that puts spaces between its words.
pub(crate) fn is_spaced(letter: char) -> bool {
    letter.is_alphanumeric() && !is_unspaced_script(letter)
}

/// Thai, Chinese, Japanese, and Korean with its particles, put no space around a name.
pub(crate) fn is_unspaced_script(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{1100}'..='\u{11ff}' | '\u{2e80}'..)
}

/// The line's part before `at`, but no more than `limit` bytes of it, so that looking back takes constant time.
pub(crate) fn line_before(text: &str, at: usize, limit: usize) -> &str {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(limit))..at];
    before.rsplit('\n').next().unwrap_or(before)
}

/// No more than `limit` bytes from `at` on.
pub(crate) fn ahead(text: &str, at: usize, limit: usize) -> &str {
    &text[at..text.floor_char_boundary(at + limit)]
}

/// Where the spaces and tabs at `at` end.
pub(crate) fn skip_blanks(text: &str, at: usize) -> usize {
    text.len() - text[at..].trim_start_matches([' ', '\t']).len()
}

pub(crate) fn has_digit(text: &str) -> bool {
    text.bytes().any(|byte| byte.is_ascii_digit())
}

pub(crate) fn count_digits(text: &str) -> usize {
    text.bytes().filter(u8::is_ascii_digit).count()
}

/// Whether letters, digits and capitals alternate as in a generated key, and more often than in any name.
pub(crate) fn looks_generated(text: &str) -> bool {
    let is_switch = |pair: &&[u8]| match pair {
        [b'0'..=b'9', next] => next.is_ascii_alphabetic(),
        [b'a'..=b'z', next] => next.is_ascii_digit() || next.is_ascii_uppercase(),
        [b'A'..=b'Z', next] => next.is_ascii_digit(),
        _ => false,
    };
    let switches = text.as_bytes().windows(2).filter(is_switch).count();
    let bytes_per_switch = if count_digits(text) >= 2 { 6 } else { 4 };
    switches >= 3 && switches * bytes_per_switch >= text.len() && !is_camel_case(text)
}

/// Whether most of the text is runs of three or more small letters, as in `toUtf8ByteArray`.
fn is_camel_case(text: &str) -> bool {
    let runs = text.split(|letter: char| !letter.is_ascii_lowercase());
    let is_word = |run: &&str| run.len() >= 3 && run.contains(['i', 'o', 'u', 'n', 'r', 's', 't']);
    let has_capital = text.contains(|letter: char| letter.is_ascii_uppercase());
    has_capital && runs.filter(is_word).map(str::len).sum::<usize>() * 5 >= text.len() * 3
}

pub(crate) fn is_uuid(text: &str) -> bool {
    text.len() == 36 && text.split('-').map(str::len).eq([8, 4, 4, 4, 12])
}

/// The lower-case words of an identifier: `dbPassword2` and `DB_PASSWORD` both have `db` and `password`.
pub(crate) fn identifier_words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    let mut letters = name.chars().peekable();
    while let Some(letter) = letters.next() {
        let ends_acronym = previous.is_uppercase() && letters.peek().is_some_and(|next| next.is_lowercase());
        let is_hump = letter.is_uppercase() && (previous.is_lowercase() || ends_acronym);
        match words.last_mut() {
            _ if !letter.is_alphabetic() => {}
            Some(word) if previous.is_alphabetic() && !is_hump => word.extend(letter.to_lowercase()),
            _ => words.push(letter.to_lowercase().collect()),
        }
        previous = letter;
    }
    words
}
