//! Turns a message or a name into text for people.

pub fn sentence(message: &str) -> String {
    format!("{}.", capitalised(message.trim_end_matches('.')))
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// What the terminal and the page both show of a new key's hash, so that a person can tell that the link is theirs.
pub fn connection_code(hash: &str) -> String {
    format!("{:.4}-{:.4}", hash, hash.get(4..).unwrap_or_default()).to_uppercase()
}
