//! Finds the value that belongs to a secret's name, in the syntax of shells, configuration files, code and sentences.

use std::ops::Range;

use super::{
    blocks,
    judge::{Syntax, is_passphrase, is_secret},
    labels::{Kind, Label, Strength},
    value::Value,
};
use crate::{
    table::Pattern,
    text::{ahead, is_spaced, line_before, skip_blanks},
};

const MAX_NAME_BYTES: usize = 80;
/// How far after its name a value may start.
const MAX_GAP_BYTES: usize = 160;

/// `=` or `:` and their kin, after the quote, bracket or emphasis that ends the name, and perhaps a type.
static SEPARATOR: Pattern = Pattern::new(
    r#"^ ["'`]? \]{0,2} \*{0,2} [\ \t]*
       (?: : [\ \t]* [&\w<>\[\].?'|]+ (?: \ [&\w|]+ ){0,2} [\ \t]+ = | (?: string|\[\] )\ *= | := | => | \?= | <- | ===? | != | :\*\* | [:=：] ) [\ \t]*"#,
);

/// From a name to the value that is declared beside it, as in Kubernetes, Terraform, XML and property lists.
static PAIR: Pattern = Pattern::new(
    r#"^ ["']? (?: [\s,{]+ (?: \d+[→\t]\ * | [+-]\ + )? (?: (?: type|sensitive|description )\ *=[^\n]*\s+ )*
                   ["']? (?i-u: (?: parameter )?value|default ) ["']? \ * [:=] \ *
               | (?: </\w+> | > ) \s* <(?: value|string )> )"#,
);

/// From a name to the content of its element.
static ELEMENT: Pattern = Pattern::new(r#"^ ["']? (?: \ +[\w:]+="[^"<>]*" )* > \s* (?: <!\[CDATA\[ )?"#);

/// From a name to a string that is the next argument, or to the next cell of a table.
static NEXT_ITEM: Pattern = Pattern::new(r#"^(?: ["']\)?\ *(?: ,|\|\||\?\?|or )\s*["'] | \(\ *["'] | \ +\|\ +[^\ ] )"#);

/// From a name to its value in a sentence.
static SENTENCE: Pattern = Pattern::new(
    r"^(?: (?: \ (?: for|of|für|von|pour|de|du|para|per|voor|do|da ) (?: \ [^\s:]{1,40} ){1,3}? )?
           (?: \ (?: is|was|to|ist|lautet|war|auf|est|es|è|é|är|er|jest|(?: is|ist )\ (?: now|jetzt ) )\ ?:? | \ ?: ) [\ \t]+
         | [는은は是为] [:：]? \ * | [\ \t]+ )",
);

/// Reads the assignments of one text, from its start to its end.
pub(super) struct Reader<'a> {
    text: &'a str,
    /// No name is looked for before this, so that no long stretch is read twice.
    done: usize,
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, done: 0 }
    }

    /// Reads the name around `stem`, and adds its value to `found` if that is a secret.
    pub fn read(&mut self, stem: Range<usize>, found: &mut Vec<Range<usize>>) {
        if stem.end <= self.done {
            return;
        }
        let name = name_around(self.text, stem);
        self.done = name.end;
        if !may_have_value(self.text, &name) {
            return;
        }
        let Some(label) = Label::new(&self.text[name.clone()]) else { return };
        let Some((value, syntax)) = self.value_of(&label, &name) else {
            found.extend(blocks::lines_below(self.text, name.end, &label));
            return;
        };
        if is_secret(&label, &value, syntax) {
            self.done = value.end();
            found.push(value.range());
        } else if let Some(words) = self.passphrase(&label, &value, syntax) {
            found.push(words);
        } else if value.quote.is_empty() {
            self.done = self.done.max(value.end().saturating_sub(MAX_NAME_BYTES));
        }
    }

    fn value_of(&self, label: &Label<'_>, name: &Range<usize>) -> Option<(Value<'a>, Syntax)> {
        let text = self.text;
        let before = line_before(text, name.start, MAX_GAP_BYTES);
        let rest = ahead(text, name.end, MAX_GAP_BYTES);
        let next = rest.trim_start_matches(['"', '\'', '`', ']', '*', ' ', '\t']);
        if next.starts_with([':', '=', '：', '?', '!', '<', 's', '['])
            && let Some(length) = SEPARATOR.length(rest)
        {
            return self.assigned(before, name.end..name.end + length);
        }
        let is_named =
            before.trim_end_matches(['"', '\'', ' ']).ends_with([':', '=', '>']) || before.ends_with("variable \"");
        if is_named && let Some(length) = PAIR.length(rest) {
            return Some((Value::at(text, name.end + length)?, Syntax::Tight));
        }
        if before.contains('<')
            && !before.ends_with('/')
            && let Some(length) = ELEMENT.length(rest)
        {
            return Some((self.content(name.end + length)?, Syntax::Tight));
        }
        if rest.starts_with(' ') && (label.name.starts_with('-') || is_declaration(before, label)) {
            let value = Value::at(text, skip_blanks(text, name.end))?;
            return (!value.text.starts_with('-') || !value.quote.is_empty()).then_some((value, Syntax::Tight));
        }
        if label.strength == Strength::Weak {
            return None;
        }
        let is_cell = !rest.starts_with(' ') || before.trim_start().starts_with('|');
        let item = NEXT_ITEM.regex().find(rest).filter(|_| is_cell);
        let item = item.map(|item| rest.floor_char_boundary(item.end() - 1));
        Some((Value::at(text, name.end + item.or_else(|| SENTENCE.length(rest))?)?, Syntax::Loose))
    }

    fn assigned(&self, before: &str, separator: Range<usize>) -> Option<(Value<'a>, Syntax)> {
        let sign = &self.text[separator.clone()];
        let rest = &self.text[separator.end..];
        // As in `${PASSWORD:-default}` and Spring's `${password:default}`.
        if before.ends_with("${") {
            let start = separator.end + usize::from(rest.starts_with('-'));
            return Some((Value::at(self.text, start).filter(|_| !rest.starts_with(['?', '+']))?, Syntax::Loose));
        }
        // A path of modules, a file of that name in `grep`'s output, or a shell's empty assignment before a command.
        let is_path = sign == ":" && (rest.starts_with(':') || before.ends_with(':'));
        let value = Value::after_separator(self.text, separator.end).filter(|_| !is_path)?;
        let is_empty_assignment = sign.starts_with("= ") && value.quote.is_empty();
        let syntax = match sign {
            _ if sign.contains("==") || sign.contains("!=") || is_empty_assignment => Syntax::Loose,
            "=" => Syntax::Tight,
            _ if before.chars().all(|letter| !letter.is_alphabetic()) => Syntax::Line,
            _ => Syntax::Inline,
        };
        Some((value, syntax))
    }

    /// An element's text, if the element ends after it.
    fn content(&self, start: usize) -> Option<Value<'a>> {
        let rest = &self.text[start..];
        let length = rest.find(['<', '\n'])?;
        let text = rest[..length].trim_end().trim_end_matches("]]>");
        let is_closed = ahead(rest, length, MAX_GAP_BYTES).trim_start().starts_with("</");
        is_closed.then_some(Value { text, start, quote: ">", after: &rest[text.len()..] })
    }

    /// The words of `password: correct horse battery staple`.
    fn passphrase(&self, label: &Label<'_>, value: &Value<'_>, syntax: Syntax) -> Option<Range<usize>> {
        let is_setting = syntax == Syntax::Line && label.kind == Kind::Password && label.strength == Strength::Certain;
        let words = ahead(self.text, value.start, 2 * MAX_GAP_BYTES).lines().next()?.trim_end();
        (is_setting && value.quote.is_empty() && is_passphrase(words)).then(|| value.start..value.start + words.len())
    }
}

/// The whole identifier or flag, with the words before it where a language's label has several.
fn name_around(text: &str, stem: Range<usize>) -> Range<usize> {
    const FIRST_WORDS: [&str; 12] = [
        "mot de ",
        "api ",
        "access ",
        "secret ",
        "private ",
        "license ",
        "encryption ",
        "master ",
        "client ",
        "seed ",
        "clé ",
        "account ",
    ];
    let is_part = |letter: char| is_spaced(letter) || "_-.".contains(letter);
    let start = stem.start
        - line_before(text, stem.start, MAX_NAME_BYTES)
            .chars()
            .rev()
            .take_while(|&letter| is_part(letter))
            .map(char::len_utf8)
            .sum::<usize>();
    let rest = ahead(text, stem.end, MAX_NAME_BYTES);
    let tail = rest[..rest.find(|letter| !is_part(letter)).unwrap_or(rest.len())].trim_end_matches(['.', '-']);
    let before = &text.as_bytes()[..start];
    let is_before = |words: &&&str| {
        before.len() >= words.len() && before[before.len() - words.len()..].eq_ignore_ascii_case(words.as_bytes())
    };
    let end = stem.end + tail.len();
    let last_word = [" API", " api", " phrase"].iter().find(|word| text[end..].starts_with(**word));
    start - FIRST_WORDS.iter().find(is_before).map_or(0, |words| words.len())
        ..end + last_word.map_or(0, |word| word.len())
}

/// A quick test that spares most mentions in prose and code the closer look.
fn may_have_value(text: &str, name: &Range<usize>) -> bool {
    let rest = ahead(text, name.end, MAX_GAP_BYTES);
    match rest.as_bytes() {
        [] | [b',' | b';' | b')' | b'.' | b'/' | b'}', ..] | [b':', b':', ..] => false,
        [b'(', next, ..] => matches!(next, b'"' | b'\''),
        _ => true,
    }
}

/// Whether the words before a name say that a value follows it after a space.
fn is_declaration(before: &str, label: &Label<'_>) -> bool {
    let mut words = before.split_ascii_whitespace().rev();
    match (words.next(), words.next()) {
        (Some("ENV" | "setenv" | "setx" | "SetEnv"), _) | (Some("set"), Some("configure" | "config")) => true,
        (Some("-x" | "-gx" | "-Ux"), Some("set")) => true,
        // As in `.netrc`.
        (Some(_), Some("login")) => label.name == "password" && before.contains("machine "),
        (None, _) => ["requirepass", "masterauth", "rootpw", "bindpw"].contains(&label.name),
        _ => false,
    }
}
