//! Removes secrets from JSON, where a member's name or a neighbour tells what a string is.

use serde_json::{Map, Value};

use crate::{REMOVED, Redactor, marker, secrets, shell};

/// The members that name a header, variable or parameter, whose value is in a member beside them.
const NAME_MEMBERS: [&str; 6] = ["name", "key", "Name", "Key", "ParameterKey", "OptionName"];
const VALUE_MEMBERS: [&str; 3] = ["value", "Value", "ParameterValue"];

/// With `is_secret`, the value lies under a secret's name, and every string and number in it goes.
pub(crate) fn clean(redactor: &Redactor, value: Value, is_secret: bool) -> Value {
    match value {
        Value::String(string) if is_secret && !secrets::is_variable(&string) => REMOVED.into(),
        Value::Number(_) if is_secret => REMOVED.into(),
        Value::String(string) => redactor.without_secrets(&string).into_owned().into(),
        Value::Array(items) => clean_items(redactor, items, is_secret),
        Value::Object(members) => clean_members(redactor, members, is_secret),
        other => other,
    }
}

fn clean_items(redactor: &Redactor, mut items: Vec<Value>, is_secret: bool) -> Value {
    clean_command(&mut items);
    let is_pair = items.len() == 2;
    let mut previous: Option<String> = None;
    let item = |item: Value| {
        let follows_name = previous.take().is_some_and(|name| match item.as_str() {
            Some(word) if !name.starts_with("--") => is_pair && secrets::is_secret_in_pair(&name, word),
            Some(word) if word.starts_with("--") => false,
            _ => name.starts_with("--") && holds_secret(redactor, &name, &item),
        });
        previous = item.as_str().filter(|word| is_pair || word.starts_with("--")).map(Into::into);
        clean(redactor, item, is_secret || follows_name)
    };
    items.into_iter().map(item).collect()
}

/// A list of strings may be a command's words, such as `["mysql", "-phunter2"]`.
fn clean_command(items: &mut [Value]) {
    let Some(words) = items.iter().map(Value::as_str).collect::<Option<Vec<_>>>() else { return };
    let found = secrets::in_words(&words).into_iter();
    let found = found.filter(|(index, range)| !words[*index][range.start..].starts_with(REMOVED));
    let cleaned = found.map(|(index, range)| {
        let pieces = shell::inert_pieces(words[index], range).into_iter().map(|piece| (piece, REMOVED));
        (index, marker::replace(words[index], pieces.collect()))
    });
    for (index, word) in Vec::from_iter(cleaned) {
        items[index] = word.into();
    }
}

fn clean_members(redactor: &Redactor, members: Map<String, Value>, is_secret: bool) -> Value {
    let named = NAME_MEMBERS.iter().find_map(|key| members.get(*key)?.as_str()).map(str::to_owned);
    let member = |(name, member): (String, Value)| {
        let label = named.as_ref().filter(|_| VALUE_MEMBERS.contains(&name.as_str())).unwrap_or(&name);
        let is_secret = is_secret || holds_secret(redactor, label, &member) || redactor.policy.is_secret_field(&name);
        (redactor.without_secrets(&name).into_owned(), clean(redactor, member, is_secret))
    };
    members.into_iter().map(member).collect()
}

fn holds_secret(redactor: &Redactor, name: &str, value: &Value) -> bool {
    secrets::is_secret_under(name, value.as_str()) || redactor.policy.is_secret_field(name)
}
