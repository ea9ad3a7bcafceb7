//! The configuration file. Each key is the default of a flag, so a variable or the flag itself outranks it.

use std::{
    error::Error,
    fs,
    path::{Path, PathBuf},
};

use anyhow::{Context, Result, anyhow, bail};
use clap::{Arg, Command};
use toml::de::{DeTable, DeValue};

use crate::store::Store;

const FILE: &str = "whosent.toml";
const SERVE: &str = "serve";
const KEYS: [&str; 11] = [
    "data",
    "database",
    "key_command",
    "public_url",
    "listen",
    "token_seconds",
    "trusted_proxies",
    "metrics_listen",
    "metrics_token_file",
    "log_level",
    "log_format",
];

/// The file that was named, or else the one in the data folder if there is one.
pub fn find(store: &Store) -> Option<PathBuf> {
    store.config.clone().or_else(|| Some(store.folder().ok()?.join(FILE)).filter(|file| file.exists()))
}

pub fn with_defaults_from(file: &Path, mut command: Command) -> Result<Command> {
    let text = fs::read_to_string(file).with_context(|| format!("cannot read {}", file.display()))?;
    // The error quotes the key and no value, since a value can be a password.
    let place = |offset: usize| {
        let before = &text.as_bytes()[..offset.min(text.len())];
        let number = before.iter().filter(|&&byte| byte == b'\n').count();
        let key = text.lines().nth(number).and_then(|line| line.split_once('=')).map_or("unknown", |(key, _)| key);
        format!("{}, line {}, key {:.40}", file.display(), number + 1, key.trim_start_matches('\u{feff}').trim())
    };
    let table = DeTable::parse(&text)
        .map_err(|error| anyhow!("{}: {}", place(error.span().unwrap_or_default().start), error.message()))?;
    for (key, value) in table.get_ref() {
        command = set(command, key.get_ref(), value.get_ref(), file).with_context(|| place(key.span().start))?;
    }
    Ok(command)
}

fn set(command: Command, key: &str, value: &DeValue, file: &Path) -> Result<Command> {
    let find = |command: &Command| command.get_arguments().find(|flag| flag.get_id() == key).cloned();
    let flag = find(&command).or_else(|| find(command.find_subcommand(SERVE)?)).filter(|_| KEYS.contains(&key));
    let flag = flag.with_context(|| format!("there is no such key; the keys are {}", KEYS.join(", ")))?;
    let words = match (key, value) {
        ("data" | "metrics_token_file", _) => vec![file.with_file_name(word(value)?).to_string_lossy().into_owned()],
        (_, DeValue::Array(items)) if flag.get_value_delimiter().is_some() => {
            items.iter().map(|item| word(item.get_ref())).collect::<Result<_>>()?
        }
        _ => vec![word(value)?],
    };
    words.iter().try_for_each(|word| require_valid(&flag, word))?;
    let with_default = |flag: Arg| flag.default_values(words);
    Ok(match flag.is_global_set() {
        true => command.mut_arg(key, with_default),
        false => command.mut_subcommand(SERVE, |serve| serve.mut_arg(key, with_default)),
    })
}

fn word(value: &DeValue) -> Result<String> {
    match value {
        DeValue::String(text) if text.trim().is_empty() => bail!("it is blank"),
        DeValue::String(text) => Ok(text.to_string()),
        DeValue::Integer(number) => Ok(number.to_string()),
        other => bail!("it must be text in quotes or a whole number, and is of the type {}", other.type_str()),
    }
}

/// By the flag's own parser.
fn require_valid(flag: &Arg, word: &str) -> Result<()> {
    let alone = Command::new("").arg(Arg::new("value").value_parser(flag.get_value_parser().clone()));
    let Err(error) = alone.try_get_matches_from(["", "--", word]) else { return Ok(()) };
    let words: Vec<String> = flag.get_possible_values().iter().map(|value| value.get_name().into()).collect();
    bail!(error.source().map_or_else(|| format!("it must be one of {}", words.join(", ")), ToString::to_string))
}
