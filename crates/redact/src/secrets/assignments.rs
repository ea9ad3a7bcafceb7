//! Finds the value that belongs to a secret's name, in the syntax of shells, configuration files, code and sentences.

use std::ops::Range;

use super::{
    blocks,
    judge::{Syntax, is_passphrase, is_secret},
    labels::{Kind, Label, Strength, is_caption},
    value::Value,
};
use crate::{
    lazy::Pattern,
    text::{ahead, is_spaced, line_before, skip_blanks},
};

const MAX_NAME_BYTES: usize = 80;
/// How far after its name a value may start.
const MAX_GAP_BYTES: usize = 160;

/// `=` or `:` and their kin, after the quote, bracket or emphasis that ends the name, and perhaps a type.
static SEPARATOR: Pattern = Pattern::new(
    r#"^ (?: \[\d*\] )? ["'`]? \]{0,2} \*{0,2} [\ \t]*
       (?: : [\ \t]* [&\w<>\[\].?'|]+ (?: \ [&\w|]+ ){0,2} [\ \t]+ = | (?: string|\[\] )\ *= | := | => | \?= | <-
       | ===? | != | :\*\* | ::\  | [:=：] ) [\ \t]*"#,
);

/// From a name to the value that is declared beside it, as in Kubernetes, Terraform, XML and property lists.
static PAIR: Pattern = Pattern::new(
    r#"^ ["']? (?: [\s,{]+ (?: \d+[→\t]\ * | [+-]\ + )? (?: (?: type|sensitive|description )\ *=[^\n]*\s+ )*
                   ["']? (?i-u: (?: parameter )?value|default ) ["']? \ * [:=] \ *
               | (?: </\w+> | (?: \ \w+="\w*" )* > ) \s* <(?: value|string )> )"#,
);

/// From a name to the content of its element.
static ELEMENT: Pattern = Pattern::new(r#"^ ["']? (?: \ +[\w:]+="[^"<>]*" )* > \s* (?: <!\[CDATA\[ )?"#);

/// From a name to a string that is the next argument, or to the next cell of a table.
static NEXT_ITEM: Pattern = Pattern::new(
    r#"^(?: (?: ["'] [)\]]? )? \ * (?: \|\||\?\?|\ or ) \s* ["'] | ["'] \)? \ * [,\ ] \s* ["'] | \(\ *["']
       | \ +\|\ +[^\ ]
          | ["'] \]? ["']? \){1,2} \. (?: (?: fill|type|send_keys|sendKeys|setValue )\( | value\ =\  ) ["'] )"#,
);

/// What stands before a name whose next argument is its value.
static SETTER: Pattern = Pattern::new(
    r#"\b (?: define|put|set|setProperty|[sS]etenv|putenv|setdefault|getenv|environ\.get ) \( \ * ["'] $"#,
);

/// A conversion around a string.
static WRAPPER: Pattern = Pattern::new(
    r#"^ (?: new\ )? (?: \[\]byte | String(?: ::from )? | Secret\w*(?: ::new|::from )? | Some | Buffer\.from | bytes
       | str ) \( ["']"#,
);

/// A YAML anchor or tag before a value.
static NODE_PROPERTY: Pattern = Pattern::new(r"^ (?: &[\w-]+ | !!(?: str|binary ) ) \ +");

/// What `grep` and its kin put before a line.
static MARGIN: Pattern = Pattern::new(r"^ [^\s:]* [./] [^\s:]+ (?: [:-]\d+ )? [:-] [\s-]* $");

/// From a name to its value in a sentence.
static SENTENCE: Pattern = Pattern::new(
    r"^(?: (?: \ (?: for|of|für|von|pour|de|du|para|per|voor|do|da|dla ) (?: \ [^\s:]{1,40} ){1,3}?
             | \ \( [^()\n]{1,40} \) | \ \#?\d\d? )?
           (?: \ (?: is|was|to|ist|lautet|war|auf|est|es|è|é|är|er|jest|je|on|(?: is|ist )\ (?: now|jetzt ) )\ ?:?
           | \ ?: ) [\ \t]+
         | [는은は是为] [:：]? \ * | \ [-›→»]\  | [\ \t]+ )",
);

/// From a name over a few words of the same sentence to its value.
static LONG_SENTENCE: Pattern = Pattern::new(
    r"^ (?: \ [^\s.,;:&|<>$`=]{1,24} ){1,5}? (?: \ (?: is|was|to|ist|lautet|auf|est|es|è|är|er|jest )\ ?:?
      | \ ?: ) \ +",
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
            self.add(blocks::lines_below(self.text, name.end, &label), found);
            return;
        };
        if value.quote.is_empty() && value.text.starts_with(['[', '(']) && value.text.len() == 1 {
            self.add(blocks::list_items(self.text, value.end(), &label), found);
        } else if is_secret(&label, &value, syntax) {
            self.done = value.end();
            found.push(value.range());
        } else if let Some(words) = self.passphrase(&label, &value, syntax) {
            found.push(words);
        } else if let Some(value) = self.distant_value(&label, &name).filter(|_| syntax == Syntax::Loose) {
            self.add(vec![value], found);
        } else if value.quote.is_empty() {
            self.done = self.done.max(value.end().saturating_sub(MAX_NAME_BYTES));
        }
    }

    fn add(&mut self, values: Vec<Range<usize>>, found: &mut Vec<Range<usize>>) {
        self.done = values.last().map_or(self.done, |last| last.end);
        found.extend(values);
    }

    fn value_of(&self, label: &Label<'_>, name: &Range<usize>) -> Option<(Value<'a>, Syntax)> {
        let text = self.text;
        let before = line_before(text, name.start, MAX_GAP_BYTES);
        let rest = ahead(text, name.end, MAX_GAP_BYTES);
        let next = rest.trim_start_matches(['"', '\'', '`', ']', '*', ' ', '\t']);
        if next.starts_with([':', '=', '：', '?', '!', '<', 's', '['])
            && let Some(length) = SEPARATOR.length(rest)
        {
            return self.assigned(label, before, name.end..name.end + length);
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
        if rest.starts_with(' ') && (takes_argument(before, label) || is_declaration(text, name, label)) {
            let value = Value::at(text, skip_blanks(text, name.end))?;
            return (!value.text.starts_with('-') || !value.quote.is_empty()).then_some((value, Syntax::Tight));
        }
        // The program `passwd` takes a user's name.
        if label.strength == Strength::Weak || (label.name == "passwd" && rest.starts_with(' ')) {
            return None;
        }
        let is_pipe = rest.trim_start().starts_with("| ") && !before.trim_start().starts_with('|');
        let Some(length) = NEXT_ITEM.length(rest).filter(|_| !is_pipe) else {
            return Some((Value::at(text, name.end + SENTENCE.length(rest)?)?, Syntax::Loose));
        };
        // In `password.encode("latin1")`, the argument is the method's.
        let method = label.name.rsplit('.').next().unwrap_or(label.name);
        if rest.starts_with('(') && Label::new(method).is_none() {
            return None;
        }
        let is_setter = if rest.starts_with('(') { is_setter_name(label) } else { SETTER.is_match(before) };
        let syntax = if is_setter { Syntax::Tight } else { Syntax::Loose };
        Some((Value::at(text, name.end + rest.floor_char_boundary(length - 1))?, syntax))
    }

    fn assigned(&self, label: &Label<'_>, before: &str, separator: Range<usize>) -> Option<(Value<'a>, Syntax)> {
        let sign = &self.text[separator.clone()];
        let rest = &self.text[separator.end..];
        // As in `${PASSWORD:-default}` and Spring's `${password:default}`.
        if before.ends_with("${") {
            let start = separator.end + usize::from(rest.starts_with('-'));
            return Some((Value::at(self.text, start).filter(|_| !rest.starts_with(['?', '+']))?, Syntax::Loose));
        }
        // A path of modules, a file of that name in `grep`'s output, or a shell's empty assignment before a command.
        let is_path = sign == ":" && (rest.starts_with(':') || before.ends_with(':'));
        if let Some(length) = WRAPPER.length(ahead(rest, 0, MAX_NAME_BYTES)) {
            return Some((Value::at(self.text, separator.end + length - 1)?, Syntax::Loose));
        }
        let has_property = sign.ends_with(": ") && rest.starts_with(['&', '!']);
        let property = has_property.then(|| NODE_PROPERTY.length(ahead(rest, 0, MAX_NAME_BYTES))).flatten();
        let value = Value::after_separator(self.text, separator.end + property.unwrap_or(0)).filter(|_| !is_path)?;
        let is_empty_assignment = sign.starts_with("= ") && value.quote.is_empty();
        let syntax = match sign {
            _ if sign.contains("==") || sign.contains("!=") || is_empty_assignment => Syntax::Loose,
            _ if property.is_some() => Syntax::Loose,
            "=" => Syntax::Tight,
            _ if starts_setting(before, label, sign) => Syntax::Line,
            _ => Syntax::Inline,
        };
        Some((value.without_braces(), syntax))
    }

    fn distant_value(&self, label: &Label<'_>, name: &Range<usize>) -> Option<Range<usize>> {
        let rest = ahead(self.text, name.end, MAX_GAP_BYTES);
        let is_telling = label.strength == Strength::Certain && rest.starts_with(' ');
        let start = name.end + is_telling.then(|| LONG_SENTENCE.length(rest))??;
        // What follows "sent to" is a recipient.
        if self.text[name.end..start].contains(" sent ") {
            return None;
        }
        let value = Value::at(ahead(self.text, 0, start + MAX_GAP_BYTES), start)?;
        is_secret(label, &value, Syntax::Distant).then(|| value.range())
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

/// The whole identifier or flag, with the words around it where a language's label has several.
fn name_around(text: &str, stem: Range<usize>) -> Range<usize> {
    const FIRST_WORDS: &str = "mot de |api |access |secret |private |license |encryption |master |client |seed |\
        recovery |account |unseal |signing |auth |wifi |wlan ";
    const LAST_WORDS: &str =
        " api| phrase| secrète| privée| secreta| segreta| d'accès| d’accès| d'api| de acceso| de api";
    let is_part = |letter: char| is_spaced(letter) || "_-.".contains(letter);
    let before = line_before(text, stem.start, MAX_NAME_BYTES);
    let start = stem.start - (before.len() - before.trim_end_matches(is_part).len());
    let rest = ahead(text, stem.end, MAX_NAME_BYTES);
    let tail = &rest[..rest.len() - rest.trim_start_matches(is_part).len()];
    let end = stem.end + tail.trim_end_matches(['.', '-']).len();
    let is_at =
        |at: usize, words: &str| text.get(at..at + words.len()).is_some_and(|it| it.eq_ignore_ascii_case(words));
    let mut name = start..end;
    if text[..start].ends_with(' ') {
        let first = FIRST_WORDS.split('|').find(|words| start >= words.len() && is_at(start - words.len(), words));
        name.start -= first.map_or(0, str::len);
    }
    if text[end..].starts_with(' ') {
        let is_last = |words: &&str| is_at(end, words) && !text[end + words.len()..].starts_with(is_part);
        name.end += LAST_WORDS.split('|').find(is_last).map_or(0, str::len);
    }
    name
}

/// A quick test that spares most mentions in prose and code the closer look.
fn may_have_value(text: &str, name: &Range<usize>) -> bool {
    let rest = ahead(text, name.end, MAX_GAP_BYTES);
    match rest.as_bytes() {
        [] | [b',' | b';' | b')' | b'.' | b'/' | b'}', ..] | [b':', b':', b'!'..=b'~', ..] => false,
        [b'(', next, ..] => matches!(next, b'"' | b'\''),
        _ => true,
    }
}

/// Whether the name starts a line of a configuration file or a field of a form, where a bare word is a string.
fn starts_setting(before: &str, label: &Label<'_>, sign: &str) -> bool {
    if sign.contains('=') {
        // Code is indented, and sets the members of its objects.
        let is_code = before.starts_with("    ") || label.name.starts_with("self.") || label.name.starts_with("this.");
        return !is_code && !before.contains(char::is_alphabetic);
    }
    let is_next_field = is_caption(label.name) && before.contains(':') && before.ends_with(", ");
    !before.contains(char::is_alphabetic) || is_next_field || (before.ends_with(' ') && MARGIN.is_match(before))
}

/// Whether the name is a flag with an argument. PostgreSQL's `--password` only asks for one.
fn takes_argument(before: &str, label: &Label<'_>) -> bool {
    let prompts = label.name == "--password" && ["psql ", "pg_dump", "pg_restore"].iter().any(|it| before.contains(it));
    label.name.starts_with('-') && !prompts
}

/// As in `setPassword("…")`, and a builder's `.password("…")`.
fn is_setter_name(label: &Label<'_>) -> bool {
    let method = label.name.rsplit('.').next().unwrap_or(label.name);
    let has_verb = ["set", "Set", "with", "With"].iter().any(|verb| method.starts_with(verb));
    label.kind == Kind::Password && (has_verb || label.name.ends_with(".password"))
}

/// Whether the words before a name say that a value follows it after a space.
fn is_declaration(text: &str, name: &Range<usize>, label: &Label<'_>) -> bool {
    const DIRECTIVES: [&str; 6] = ["requirepass", "masterauth", "rootpw", "bindpw", "storePassword", "keyPassword"];
    let mut words = line_before(text, name.start, MAX_GAP_BYTES).split_ascii_whitespace().rev();
    match (words.next(), words.next()) {
        (Some("ENV" | "setenv" | "setx" | "SetEnv" | "#define"), _) => true,
        (Some("set"), Some("configure" | "config")) | (Some("-x" | "-gx" | "-Ux"), Some("set")) => true,
        (None | Some("SET" | "set"), _) if DIRECTIVES.contains(&label.name) => true,
        _ => label.name == "password" && is_in_netrc(text, name.start),
    }
}

/// Whether `machine … login …` stands before `at`, on one line or several.
fn is_in_netrc(text: &str, at: usize) -> bool {
    let before = &text[text.ceil_char_boundary(at.saturating_sub(MAX_GAP_BYTES))..at];
    let mut keywords = before.split_ascii_whitespace().rev().skip(1).step_by(2);
    keywords.next() == Some("login") && keywords.next().is_some_and(|word| word.ends_with("machine"))
}
