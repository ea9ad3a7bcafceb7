//! Writes as `[U+XXXX]` each character that would not be seen, or would change how its neighbours are seen.

use serde_json::Value;
use typst::text::is_default_ignorable;

use super::fonts::Fonts;

/// No language stacks more accents than this, and a taller pile would be drawn over the lines around it.
const MAX_STACKED_ACCENTS: usize = 3;
/// Each takes the room of eight letters, so the text is cut here to keep its row on one page.
const MAX_SPELLED_OUT: usize = 12;

/// Rewrites every string, so that no member of the data can be forgotten.
pub(super) fn rewrite(value: &mut Value, fonts: &mut Fonts) {
    match value {
        Value::String(text) => *text = legible(text, fonts),
        Value::Array(items) => items.iter_mut().for_each(|item| rewrite(item, fonts)),
        Value::Object(members) => members.values_mut().for_each(|member| rewrite(member, fonts)),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

fn legible(text: &str, fonts: &mut Fonts) -> String {
    let mut shown = String::with_capacity(text.len());
    let mut stacked = 0;
    let mut spelled_out = 0;
    for character in text.chars() {
        stacked = if is_accent(character) { stacked + 1 } else { 0 };
        if is_hidden(character) || stacked > MAX_STACKED_ACCENTS || !fonts.provide(character) {
            spelled_out += 1;
            if spelled_out > MAX_SPELLED_OUT {
                return shown + "…";
            }
            shown.push_str(&format!("[U+{:04X}]", u32::from(character)));
        } else {
            shown.push(character);
        }
    }
    shown
}

fn is_hidden(character: char) -> bool {
    let is_blank = matches!(character, '\u{2028}' | '\u{2029}' | '\u{2800}' | '\u{fff9}'..='\u{fffc}');
    // Fonts keep look-alikes of ordinary letters in the private use areas.
    let is_private = matches!(character, '\u{e000}'..='\u{f8ff}' | '\u{f0000}'..);
    // The bidirectional controls and the zero-width characters are among the default ignorables.
    character.is_control() || is_default_ignorable(character) || is_blank || is_private
}

fn is_accent(character: char) -> bool {
    matches!(u32::from(character), 0x300..=0x36f | 0x1ab0..=0x1aff | 0x1dc0..=0x1dff | 0x20d0..=0x20ff | 0xfe20..=0xfe2f)
}
