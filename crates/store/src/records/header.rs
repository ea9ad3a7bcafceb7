//! A record's header as its row holds it.
//!
//! The signed text is about 570 bytes, most of them hashes in hex, and it stays for ever. Its members alone take 240, and
//! give the same text again. The first release stored the text itself, which starts with `{`.

use serde::{Deserialize, Serialize};
use whosent_evidence::{Hash, Header, HeaderError, Timestamp, merkle};

use super::signed::text_of;

/// The first byte of a packed header. The rest is [`Packed`] in postcard's format.
const PACKED: u8 = 1;
/// A packed header names each part by its place here, so the order must never change.
const PARTS: [&str; 8] = ["facts", "person", "about", "summary", "proof", "digest", "detail", "transport"];

/// Nothing here has been verified.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StoredHeader(pub(super) Vec<u8>);

#[derive(Serialize, Deserialize)]
struct Packed<'a> {
    index: u64,
    joins: Option<u64>,
    kind: &'a str,
    log: &'a str,
    next_key: Option<&'a str>,
    recorded: i64,
    /// How many microseconds earlier it occurred.
    delay: i64,
    prev: [u8; 32],
    parts: Vec<(u8, [u8; 32])>,
}

impl StoredHeader {
    /// `text` is the header's own. It is stored as it is if the header cannot be packed.
    pub fn new(header: &Header, text: &str) -> Self {
        Self(pack(header).unwrap_or_else(|| text.into()))
    }

    /// The bytes that were signed. Altered ones go out as they are, for any verifier to find.
    pub fn text(&self) -> String {
        unpack(&self.0).and_then(|header| header.text().ok()).unwrap_or_else(|| text_of(self.0.clone()))
    }

    pub fn parse(&self) -> Result<Header, HeaderError> {
        unpack(&self.0).map_or_else(|| Header::parse(&self.text()), Header::in_form)
    }

    pub fn leaf_hash(&self) -> Hash {
        merkle::leaf_hash(self.text().as_bytes())
    }
}

fn pack(header: &Header) -> Option<Vec<u8>> {
    let Header { index, joins, kind, log, next_key, occurred, parts, prev, recorded, v: Header::VERSION } = header
    else {
        return None;
    };
    let place_of = |name: &str| PARTS.iter().position(|known| *known == name)?.try_into().ok();
    let packed = Packed {
        index: *index,
        joins: *joins,
        kind,
        log,
        next_key: next_key.as_deref(),
        recorded: recorded.micros(),
        delay: recorded.micros() - occurred.micros(),
        prev: prev.0,
        parts: parts.iter().map(|(name, commitment)| Some((place_of(name)?, commitment.0))).collect::<Option<_>>()?,
    };
    let mut bytes = Vec::with_capacity(320);
    bytes.push(PACKED);
    postcard::to_extend(&packed, bytes).ok()
}

fn unpack(bytes: &[u8]) -> Option<Header> {
    let (packed, []) = postcard::take_from_bytes::<Packed>(bytes.strip_prefix(&[PACKED])?).ok()? else { return None };
    let named =
        |(place, commitment): (u8, [u8; 32])| Some((PARTS.get(usize::from(place))?.to_string(), Hash(commitment)));
    Some(Header {
        v: Header::VERSION,
        index: packed.index,
        joins: packed.joins,
        kind: packed.kind.into(),
        log: packed.log.into(),
        next_key: packed.next_key.map(Into::into),
        recorded: Timestamp::from_micros(packed.recorded),
        occurred: Timestamp::from_micros(packed.recorded.checked_sub(packed.delay)?),
        prev: Hash(packed.prev),
        parts: packed.parts.into_iter().map(named).collect::<Option<_>>()?,
    })
}

#[cfg(test)]
mod tests {
    use strum::VariantArray;
    use whosent_evidence::PartName;

    use super::*;

    fn header() -> Header {
        let parts = PartName::VARIANTS.iter().map(|name| (name.to_string(), Hash::of(&[name.as_str().as_bytes()])));
        Header {
            v: Header::VERSION,
            index: (1 << 53) - 1,
            joins: Some(7),
            kind: "key_rotation".into(),
            log: "whosent-1/é\"/2".into(),
            next_key: Some("a+b/c".into()),
            occurred: Timestamp::MIN,
            recorded: Timestamp::MAX,
            prev: Hash([7; 32]),
            parts: parts.collect(),
        }
    }

    #[test]
    fn a_header_comes_back_as_it_was_signed_whether_or_not_it_can_be_packed() {
        let with_later_part = Header { parts: [("later".into(), Hash::ZERO)].into(), ..header() };
        for (header, first_byte) in [(header(), PACKED), (with_later_part, b'{')] {
            let text = header.text().unwrap();
            let stored = StoredHeader::new(&header, &text);
            assert_eq!((stored.0[0], stored.text(), stored.parse()), (first_byte, text, Ok(header)));
        }
    }

    #[test]
    fn the_packed_form_stays_as_databases_hold_it() {
        let bytes = [&[1, 5, 1, 4, 1, b'k', 1, b'l', 0, 20, 6][..], &[7; 32], &[1, 3], &[9; 32]].concat();
        let [prev, summary] = ["07", "09"].map(|byte| byte.repeat(32));
        let text = format!(
            r#"{{"index":5,"joins":4,"kind":"k","log":"l","occurred":"1970-01-01T00:00:00.000007Z","parts":{{"summary":"{summary}"}},"prev":"{prev}","recorded":"1970-01-01T00:00:00.000010Z","v":1}}"#
        );
        assert_eq!(StoredHeader(bytes).text(), text);
    }

    #[test]
    fn no_changed_added_or_lost_byte_gives_the_signed_text() {
        let header = Header { occurred: Timestamp::from_micros(1), recorded: Timestamp::from_micros(9), ..header() };
        let text = header.text().unwrap();
        let StoredHeader(bytes) = StoredHeader::new(&header, &text);
        let mut altered = vec![[&bytes[..], &[0]].concat()];
        for (at, bit) in (0..bytes.len()).flat_map(|at| (0..8).map(move |bit| (at, bit))) {
            let mut flipped = bytes.clone();
            flipped[at] ^= 1 << bit;
            altered.extend([flipped, bytes[..at].into()]);
        }
        for stored in altered.into_iter().map(StoredHeader) {
            assert_ne!(stored.text(), text);
            // What a page shows is what a verifier would read.
            assert_eq!(stored.parse().ok(), Header::parse(&stored.text()).ok());
        }
    }
}
