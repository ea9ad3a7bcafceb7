//! Turns a message or a name into text for people.

pub fn sentence(message: &str) -> String {
    format!("{}.", capitalised(message.trim_end_matches('.')))
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}
