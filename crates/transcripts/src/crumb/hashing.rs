//! A record's hash is over Python's JSON with sorted keys and no spaces, which is not RFC 8785.

use std::collections::BTreeMap;

use serde_json::{Error, value::RawValue};
use whosent_evidence::Hash;

type Members<'a> = BTreeMap<String, &'a RawValue>;

/// `line` has passed the check of its nesting.
pub(super) fn entry_hash(line: &str) -> Result<Hash, Error> {
    let mut members: Members = serde_json::from_str(line)?;
    members.retain(|name, _| name != "entry_hash" && name != "signature");
    Ok(Hash::of(&[object(members)?.as_bytes()]))
}

fn object(members: Members<'_>) -> Result<String, Error> {
    let written = members.iter().map(|(name, member)| Ok(format!("{}:{}", string(name)?, value(member)?)));
    Ok(format!("{{{}}}", written.collect::<Result<Vec<_>, Error>>()?.join(",")))
}

/// A number keeps the text that it has in the file.
fn value(raw: &RawValue) -> Result<String, Error> {
    let text = raw.get();
    match text.as_bytes().first() {
        Some(b'{') => object(serde_json::from_str(text)?),
        Some(b'"') => string(&serde_json::from_str::<String>(text)?),
        Some(b'[') => {
            let items = serde_json::from_str::<Vec<&RawValue>>(text)?.into_iter().map(value);
            Ok(format!("[{}]", items.collect::<Result<Vec<_>, _>>()?.join(",")))
        }
        _ => Ok(text.into()),
    }
}

fn string(text: &str) -> Result<String, Error> {
    let escaped = |unit: u16| match u8::try_from(unit) {
        Ok(byte @ ..0x7f) => char::from(byte).into(),
        _ => format!("\\u{unit:04x}"),
    };
    Ok(serde_json::to_string(text)?.encode_utf16().map(escaped).collect())
}
