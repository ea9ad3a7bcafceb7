//! Reads one escape: a terminal's colour, or a character as JSON, a URL, HTML or a wrong encoding writes it.

use unicode_normalization::char::compose;

use crate::marker;

const MAX_COLOUR_BYTES: usize = 40;
/// The characters that Windows-1252 has for the bytes from 0x80 to 0x9f.
const WINDOWS_1252: &str = "€\u{81}‚ƒ„…†‡ˆ‰Š‹Œ\u{8d}Ž\u{8f}\u{90}‘’“”•–—˜™š›œ\u{9d}žŸ";

/// The length of an escape, and the character that it stands for, if any.
pub(crate) type Escape = (usize, Option<char>);

pub(crate) fn may_start_decoration(byte: u8) -> bool {
    matches!(byte, 0x1b | b'[' | b'^' | b'\\' | 0xc2 | 0xe2 | 0xef)
}

pub(crate) fn may_start_escape(byte: u8) -> bool {
    matches!(byte, b'\\' | b'%' | b'&' | 0xc3)
}

/// A colour, a marker, or a space or hyphen of a typographic kind.
pub(crate) fn decoration(text: &str) -> Option<Escape> {
    match text.chars().next()? {
        '[' => marker::at_start(text).map(|marker| (marker.len(), Some(marker::PLACEHOLDER))),
        '\x1b' | '^' | '\\' => colour(text).map(|length| (length, None)),
        letter => {
            let plain = plain(letter);
            (plain != Some(letter)).then_some((letter.len_utf8(), plain))
        }
    }
}

fn plain(letter: char) -> Option<char> {
    match letter {
        '\u{a0}' | '\u{2002}'..='\u{200a}' | '\u{202f}' => Some(' '),
        '\u{2010}'..='\u{2013}' => Some('-'),
        '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}' | '\u{feff}' => None,
        _ => Some(letter),
    }
}

/// The length of a terminal's control sequence, whether its escape character is itself or written out.
fn colour(text: &str) -> Option<usize> {
    const STARTS: [&str; 9] =
        ["\x1b[", "^[[", r"\u001b[", r"\u001B[", r"\\u001b[", r"\x1b[", r"\x1B[", r"\033[", r"\e["];
    if text.starts_with("\x1b(B") {
        return Some(3);
    }
    let start = STARTS.iter().find(|start| text.starts_with(**start))?.len();
    let rest = &text.as_bytes()[start..];
    let last = rest.iter().take(MAX_COLOUR_BYTES).position(|byte| !matches!(byte, b'0'..=b'9' | b';' | b':' | b'?'))?;
    // A shell would run the word after a semicolon, so no sequence may end with the first letter of one.
    let is_sequence = b"mKGHJhl".contains(&rest[last]) && !rest[..last].ends_with(b";");
    is_sequence.then_some(start + last + 1)
}

/// An escape of JSON, of a URL or of HTML.
pub(crate) fn escape(text: &str) -> Option<Escape> {
    let (length, letter) = match text.as_bytes() {
        [b'\\', b'n', ..] => (2, '\n'),
        [b'\\', b'r', ..] => (2, '\r'),
        [b'\\', b't', ..] => (2, '\t'),
        [b'\\', letter @ (b'"' | b'\'' | b'\\' | b'/'), ..] => (2, char::from(*letter)),
        [b'\\', b'u', ..] => utf16_escape(text)?,
        [b'\\', b'x', ..] => utf8_escape(text, 4, |byte| number(byte, r"\x", 2, 16))?,
        // Git writes the names of files in octal.
        [b'\\', b'2' | b'3', ..] => utf8_escape(text, 4, |byte| number(byte, r"\", 3, 8))?,
        [b'%', ..] => utf8_escape(text, 3, |byte| number(byte, "%", 2, 16))?,
        [b'&', ..] => entity(text)?,
        _ => misread_letter(text)?,
    };
    Some((length, plain(letter)))
}

fn number(text: &str, prefix: &str, digits: usize, radix: u32) -> Option<u16> {
    let digits = text.strip_prefix(prefix)?.get(..digits)?;
    u16::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
}

fn utf16_escape(text: &str) -> Option<(usize, char)> {
    let units = (0..2).map_while(|index| number(text.get(index * 6..)?, r"\u", 4, 16));
    let letter = char::decode_utf16(units).next()?.ok()?;
    Some((letter.len_utf16() * 6, letter))
}

/// A character whose bytes are each written in `step` characters.
fn utf8_escape(text: &str, step: usize, byte: fn(&str) -> Option<u16>) -> Option<(usize, char)> {
    let mut bytes = [0; 4];
    for index in 0..bytes.len() {
        bytes[index] = u8::try_from(byte(text.get(index * step..)?)?).ok()?;
        if let Ok(decoded) = str::from_utf8(&bytes[..=index]) {
            return Some(((index + 1) * step, decoded.chars().next()?));
        }
    }
    None
}

/// A letter whose two bytes of UTF-8 were read as Windows-1252, as `ü` becomes `Ã¼`.
fn misread_letter(text: &str) -> Option<(usize, char)> {
    let mut letters = text.chars();
    let first = letters.next().filter(|first| matches!(first, 'Ã'..='Å'))?;
    let second = letters.next()?;
    let byte = WINDOWS_1252.chars().position(|letter| letter == second).map_or(second as usize, |index| index + 0x80);
    let bytes = [first as u8, u8::try_from(byte).ok()?];
    Some((first.len_utf8() + second.len_utf8(), str::from_utf8(&bytes).ok()?.chars().next()?))
}

/// The entities that stand around a value or inside a name. A shell reads `&` and `;` as operators, but no program is
/// named like one of these.
fn entity(text: &str) -> Option<(usize, char)> {
    let length = text.bytes().take(10).position(|byte| byte == b';')?;
    let name = text.get(1..length)?;
    let letter = match name {
        "quot" => '"',
        "apos" => '\'',
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "nbsp" => ' ',
        "szlig" => 'ß',
        "oslash" => 'ø',
        "aelig" => 'æ',
        _ if name.starts_with("#x") => char::from_u32(u32::from_str_radix(&name[2..], 16).ok()?)?,
        _ if name.starts_with('#') => char::from_u32(name[1..].parse().ok()?)?,
        _ => accented(name)?,
    };
    Some((length + 1, letter))
}

/// The letter of an entity such as `uuml`.
fn accented(name: &str) -> Option<char> {
    let (base, accent) = name.split_at_checked(1)?;
    let accent = match accent {
        "grave" => '\u{300}',
        "acute" => '\u{301}',
        "circ" => '\u{302}',
        "tilde" => '\u{303}',
        "uml" => '\u{308}',
        "ring" => '\u{30a}',
        "caron" => '\u{30c}',
        "cedil" => '\u{327}',
        _ => return None,
    };
    compose(base.chars().next()?, accent)
}
