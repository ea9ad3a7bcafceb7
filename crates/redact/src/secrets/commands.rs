//! Reads a command's arguments, and finds the secrets among them by the table of programs.

use std::ops::Range;

use super::{
    judge::{is_literal, is_unusual},
    programs::{self, Place, Program},
    value::Value,
};
use crate::text::{is_spaced, looks_generated};

/// The index of an argument, and the secret's place in it.
type Hit = (usize, Range<usize>);

#[derive(Clone, Copy)]
struct Word<'a> {
    text: &'a str,
    /// Whether it is quoted and no space comes before it, as with the password in `-p'x'`.
    is_joined: bool,
}

/// Reads the commands of one text, from its start to its end.
pub(super) struct Reader<'a> {
    text: &'a str,
    /// For each program, where its last command ended, so that no argument is read twice for it.
    done: [usize; programs::ALL.len()],
}

impl<'a> Reader<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, done: [0; _] }
    }

    /// Reads the command whose program is named at `name`, and adds its secrets to `found`.
    pub fn read(&mut self, program: usize, name: Range<usize>, found: &mut Vec<Range<usize>>) {
        let runs_in = self.text[..name.start].ends_with(|letter| is_spaced(letter) || "-_.".contains(letter));
        let rest = &self.text[name.end..];
        let rest = rest.strip_prefix(".exe").unwrap_or(rest);
        // The command may be a list of strings in code.
        let rest = rest.strip_prefix("\",").or(rest.strip_prefix("',")).or(rest.strip_prefix([' ', '\t']));
        let Some(rest) = rest.filter(|_| !runs_in && name.start >= self.done[program]) else { return };
        let arguments = arguments(self.text, self.text.len() - rest.len());
        self.done[program] = arguments.last().map_or(0, Value::end);
        let word = |argument: &Value<'a>| {
            let before = self.text.as_bytes()[..argument.start - argument.quote.len()].last();
            Word { text: argument.text, is_joined: before.is_some_and(|byte| !b" \t\n,".contains(byte)) }
        };
        let words: Vec<_> = arguments.iter().map(word).collect();
        for (index, range) in secrets(&programs::ALL[program], &words) {
            found.push(arguments[index].start + range.start..arguments[index].start + range.end);
        }
    }
}

/// The secrets of a command whose words are already apart.
pub(crate) fn in_words(words: &[&str]) -> Vec<Hit> {
    let Some((path, arguments)) = words.split_first() else { return Vec::new() };
    let name = path.rsplit('/').next().unwrap_or(path);
    let named = programs::ALL.iter().filter(|program| has(program.names, name));
    let arguments: Vec<_> = arguments.iter().map(|&text| Word { text, is_joined: false }).collect();
    named.flat_map(|program| secrets(program, &arguments)).map(|(index, range)| (index + 1, range)).collect()
}

/// The words up to the end of the command. A quote inside a word, as in `-p'x'`, starts a word of its own.
fn arguments(text: &str, mut at: usize) -> Vec<Value<'_>> {
    let mut arguments = Vec::new();
    loop {
        let rest = text[at..].trim_start_matches([' ', '\t', ',']);
        at = text.len() - rest.len();
        if let Some(skipped) = ["\\\n", "\\\r\n"].iter().find(|skipped| rest.starts_with(**skipped)) {
            at += skipped.len();
        } else if rest.starts_with("''") || rest.starts_with("\"\"") {
            arguments.push(Value { text: "", start: at + 1, quote: "'", after: &rest[1..] });
            at += 2;
        } else if let Some(argument) =
            Value::at(text, at).or_else(|| other_word(text, at)).filter(|value| value.quote != "`")
        {
            at = text.ceil_char_boundary(argument.end() + argument.quote.len());
            at += text[at..].bytes().take_while(|byte| b".:".contains(byte)).count();
            arguments.push(argument);
        } else {
            return arguments;
        }
    }
}

/// A word such as `.`, `${NAME}` or `\\host`, which is no value but does not end the command.
fn other_word(text: &str, start: usize) -> Option<Value<'_>> {
    let rest = &text[start..];
    let signs: &[u8] = if rest.starts_with(r"\\") { br"\.$_-" } else { b".${}_" };
    let length = rest.bytes().take_while(|byte| byte.is_ascii_alphanumeric() || signs.contains(byte)).count();
    (length > 0 && !rest.starts_with("$(")).then(|| Value {
        text: &rest[..length],
        start,
        quote: "",
        after: &rest[length..],
    })
}

fn secrets(program: &Program, words: &[Word<'_>]) -> Vec<Hit> {
    if !program.needs.is_empty() && !words.iter().any(|word| has(program.needs, word.text)) {
        return Vec::new();
    }
    // What follows `sshpass` and its own flag is another command, with flags of its own.
    let words = words.split(|word| ["ssh", "scp", "sftp", "rsync"].contains(&word.text)).next().unwrap_or(words);
    let mut hits: Vec<Hit> = program.places.iter().flat_map(|place| at_place(*place, words)).collect();
    hits.retain(|(index, range)| {
        is_literal(&words[*index].text[range.clone()]) && !words[*index].text[range.clone()].starts_with('-')
    });
    hits
}

fn at_place(place: Place, words: &[Word<'_>]) -> Vec<Hit> {
    let from = |index: usize, start: usize| (index, start..words[index].text.len());
    let indexes = 0..words.len();
    match place {
        Place::Flag(flags) => indexes.filter_map(|index| flag_value(flags, words, index)).collect(),
        Place::Joined(flag) => {
            // A quoted password is a word of its own, but so is a database's name after a bare `-p`.
            let is_joined = |(index, range): &Hit| range.start > 0 || words[*index].is_joined;
            indexes.filter_map(|index| flag_value(flag, words, index)).filter(is_joined).collect()
        }
        Place::FlagAfter(flags, sign) => {
            let value = |index| flag_value(flags, words, index).or_else(|| cluster_value(flags, words, index));
            let values = indexes.filter_map(value);
            values.flat_map(|(index, range)| after_sign(words, index, range.start, sign)).collect()
        }
        Place::Prefix(prefix) => indexes
            .filter(|&index| words[index].text.starts_with(prefix))
            .map(|index| from(index, prefix.len()))
            .collect(),
        Place::Position(word, count) => {
            let start =
                if word.is_empty() { Some(0) } else { words.iter().position(|one| one.text == word).map(|at| at + 1) };
            let mut operands =
                (start.unwrap_or(words.len())..words.len()).filter(|&index| !words[index].text.starts_with('-'));
            // A program's name also stands in sentences, so a plain word in the right place is not enough.
            let is_password = |&index: &usize| {
                is_unusual(words[index].text) && !words[index].text.trim_end_matches('=').contains('=')
            };
            operands.nth(count - 1).filter(is_password).map(|index| from(index, 0)).into_iter().collect()
        }
        Place::AfterPrefix(prefix) => {
            let is_password =
                |&index: &usize| words[index - 1].text.starts_with(prefix) && is_unusual(words[index].text);
            indexes.skip(1).filter(is_password).map(|index| from(index, 0)).collect()
        }
    }
}

/// The argument of the flag at `index`, if that is one of `flags`.
fn flag_value(flags: &str, words: &[Word<'_>], index: usize) -> Option<Hit> {
    let word = words[index].text;
    flags.split_ascii_whitespace().find_map(|flag| match word.strip_prefix(flag)? {
        "" | "=" => Some((index + 1, 0..words.get(index + 1)?.text.len())),
        rest if rest.starts_with('=') => Some((index, flag.len() + 1..word.len())),
        // OpenSSL's `-key` is not `-k` with `ey`.
        _ if flag.len() > 2 || flag.starts_with('/') || flag.eq_ignore_ascii_case("-k") => None,
        _ => Some((index, flag.len()..word.len())),
    })
}

/// The word after short flags that are written as one, such as `-sku`, if the last of them is one of `flags`.
fn cluster_value(flags: &str, words: &[Word<'_>], index: usize) -> Option<Hit> {
    let letters = words[index].text.strip_prefix('-')?;
    let is_cluster = (2..=6).contains(&letters.len()) && letters.bytes().all(|byte| byte.is_ascii_alphabetic());
    let is_flag = is_cluster && has(flags, &format!("-{}", &letters[letters.len() - 1..]));
    is_flag.then_some((index + 1, 0..words.get(index + 1)?.text.len()))
}

/// What follows the sign. Cookies are several such pairs, and a quote after the sign starts a new word.
fn after_sign(words: &[Word<'_>], index: usize, start: usize, sign: char) -> Vec<Hit> {
    let word = words[index].text;
    if word.ends_with(sign) && word[start..].matches(sign).count() == 1 {
        let next = words.get(index + 1).filter(|next| next.is_joined);
        let user = Some(start..word.len() - 1).filter(|user| looks_generated(&word[user.clone()]));
        return Vec::from_iter(next.map(|next| (index + 1, 0..next.text.len())).or(user.map(|user| (index, user))));
    }
    let mut at = start;
    let value = |pair: &str| {
        let start = at;
        at += pair.len() + 2;
        Some((index, start + pair.find(sign)? + 1..start + pair.len()))
    };
    word[start..].split("; ").filter_map(value).collect()
}

fn has(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|one| one == word)
}
