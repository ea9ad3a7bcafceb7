//! JSON as the format demands it: no repeated key and bounded depth on the way in, RFC 8785 on the way out.

use std::{borrow::Cow, collections::BTreeMap, fmt, marker::PhantomData};

/// serde_json reads an object with a key that starts so as the JSON inside its text, and other readers do not.
pub const RESERVED_KEYS: &str = "$serde_json::private::";

use serde::{
    Deserialize, Deserializer, Serialize,
    de::{self, DeserializeSeed, MapAccess, SeqAccess, Visitor, value::MapAccessDeserializer},
};
pub use serde_json::Error;

/// The most arrays and objects that may be open at once in what a source sends.
pub const MAX_DEPTH: usize = 64;

/// Evidence wraps a source's values in members of its own, so it may lie a little deeper.
const MAX_EVIDENCE_DEPTH: usize = MAX_DEPTH + 32;

/// How much a JSON text holds. Parsed, its objects and values can take a hundred times the memory of the text.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Size {
    pub bytes: usize,
    pub objects: usize,
    /// The members of objects and the items of arrays.
    pub values: usize,
}

impl Size {
    /// For one request.
    pub const LIMIT: Self = Self { bytes: usize::MAX, objects: 300_000, values: 3_000_000 };

    /// Counts without parsing, so the text need not be sound.
    pub fn of(json: &[u8]) -> Self {
        let mut size = Self { bytes: json.len(), ..Self::default() };
        let mut is_in_string = false;
        let mut is_escaped = false;
        for &byte in json {
            match byte {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = is_in_string,
                b'"' => is_in_string = !is_in_string,
                b'{' | b'[' | b',' if !is_in_string => {
                    size.objects += usize::from(byte == b'{');
                    size.values += 1;
                }
                _ => {}
            }
        }
        size
    }

    /// As [`Self::of`], for a reader that also parses JSON which it finds inside strings.
    pub fn with_strings(json: &[u8]) -> Self {
        let count = |signs: &[u8]| json.iter().filter(|byte| signs.contains(byte)).count();
        Self { bytes: json.len(), objects: count(b"{"), values: count(b"{[,") }
    }

    pub fn is_within(self, limit: Self) -> bool {
        self.bytes <= limit.bytes && self.objects <= limit.objects && self.values <= limit.values
    }

    /// About how many bytes it takes as a `serde_json::Value`, whose maps have room for eleven members from the start.
    pub fn in_memory(self) -> usize {
        self.bytes + 640 * self.objects + 64 * self.values
    }
}

/// The RFC 8785 text of a value.
pub fn canonical(value: &impl Serialize) -> Result<String, Error> {
    serde_json_canonicalizer::to_string(value)
}

/// Refuses what serde_json would let through: a repeated or reserved key, and nesting past [`MAX_DEPTH`].
pub fn check_input(text: &str) -> Result<(), Error> {
    check_to_depth(text, MAX_DEPTH)
}

/// As [`check_input`], for headers, parts and bundle lines.
pub fn check(text: &str) -> Result<(), Error> {
    check_to_depth(text, MAX_EVIDENCE_DEPTH)
}

/// Reads a JSON object that passes [`check`].
pub fn parse_object<'a, T: Deserialize<'a>>(text: &'a str) -> Result<T, Error> {
    check(text)?;
    serde_json::from_str(text).map(|Object(value)| value)
}

/// Reads `T` from an object alone. A derived `Deserialize` would also take an array of its fields.
pub struct Object<T>(pub T);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(ObjectVisitor(PhantomData)).map(Self)
    }
}

/// An object in which no key is repeated or reserved.
pub struct Members<T>(pub BTreeMap<String, T>);

impl<'de, T: Deserialize<'de>> Deserialize<'de> for Members<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(MembersVisitor(PhantomData)).map(Self)
    }
}

/// For a member that may be left out, but may not be `null`.
pub fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

/// Reads a string through `read`, without a copy of it.
pub(crate) fn read_text<'de, D: Deserializer<'de>, T, E: fmt::Display>(
    from: D,
    read: impl FnOnce(&str) -> Result<T, E>,
) -> Result<T, D::Error> {
    read(&Text::deserialize(from)?.0).map_err(de::Error::custom)
}

struct ObjectVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for ObjectVisitor<T> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<T, A::Error> {
        T::deserialize(MapAccessDeserializer::new(map))
    }
}

struct MembersVisitor<T>(PhantomData<T>);

impl<'de, T: Deserialize<'de>> Visitor<'de> for MembersVisitor<T> {
    type Value = BTreeMap<String, T>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut members = BTreeMap::new();
        while let Some((key, value)) = map.next_entry::<String, T>()? {
            if key.starts_with(RESERVED_KEYS) || members.insert(key, value).is_some() {
                return Err(de::Error::custom("a key is repeated or reserved"));
            }
        }
        Ok(members)
    }
}

fn check_to_depth(text: &str, limit: usize) -> Result<(), Error> {
    let mut deserializer = serde_json::Deserializer::from_str(text);
    Strict { depth: 0, limit }.deserialize(&mut deserializer)?;
    deserializer.end()
}

#[derive(Clone, Copy)]
struct Strict {
    depth: usize,
    limit: usize,
}

#[derive(Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(transparent)]
struct Text<'a>(#[serde(borrow)] Cow<'a, str>);

impl Strict {
    fn deeper<E: de::Error>(self) -> Result<Self, E> {
        if self.depth == self.limit {
            return Err(E::custom(format_args!("JSON is nested more than {} deep", self.limit)));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }
}

impl<'de> DeserializeSeed<'de> for Strict {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, deserializer: D) -> Result<(), D::Error> {
        deserializer.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Strict {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_bool<E>(self, _: bool) -> Result<(), E> {
        Ok(())
    }

    fn visit_i64<E>(self, _: i64) -> Result<(), E> {
        Ok(())
    }

    fn visit_u64<E>(self, _: u64) -> Result<(), E> {
        Ok(())
    }

    fn visit_f64<E>(self, _: f64) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E>(self, _: &str) -> Result<(), E> {
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> Result<(), A::Error> {
        let inner = self.deeper()?;
        while items.next_element_seed(inner)?.is_some() {}
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(self, mut members: A) -> Result<(), A::Error> {
        let inner = self.deeper()?;
        let mut keys: Vec<Text<'de>> = Vec::new();
        while let Some(key) = members.next_key::<Text<'de>>()? {
            if key.0.starts_with(RESERVED_KEYS) {
                return Err(de::Error::custom(format_args!("the key \"{:.80}\" is reserved", key.0)));
            }
            keys.push(key);
            members.next_value_seed(inner)?;
        }
        keys.sort_unstable();
        match keys.windows(2).find(|pair| pair[0] == pair[1]) {
            Some(pair) => Err(de::Error::custom(format_args!("the key \"{:.80}\" is repeated", pair[0].0))),
            None => Ok(()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_repeated_key_is_refused_however_it_is_spelled() {
        let error = check(r#"{"outer":[{"a":1,"b":2,"\u0061":3}]}"#).unwrap_err();
        assert!(error.to_string().starts_with("the key \"a\" is repeated"), "{error}");
        assert!(check(r#"{"a":{"a":1},"b":{"a":1}}"#).is_ok());
    }

    #[test]
    fn signs_in_strings_count_only_for_a_reader_that_looks_inside_them() {
        let json = br#"[{"a":"{\"b\":[1,2]}\\"},3]"#;
        assert_eq!((Size::of(json).objects, Size::of(json).values), (1, 3));
        assert_eq!((Size::with_strings(json).objects, Size::with_strings(json).values), (2, 6));
    }

    #[test]
    fn input_may_nest_64_deep_and_no_more() {
        let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
        assert!(check_input(&nested(64)).is_ok());
        assert!(check_input(&nested(65)).unwrap_err().to_string().contains("more than 64 deep"));
    }
}
