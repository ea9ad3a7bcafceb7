//! C2SP checkpoints: a log's size and root in a signed note.

use std::{fmt, ops::Deref, str::FromStr};

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::{Signature, Signer, SigningKey};

use crate::{Hash, KeyError, VerifierKey, key::is_key_name};

const MAX_SIGNATURES: usize = 100;

/// What a log says of itself at one size.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Checkpoint {
    /// The log's name, which no other log has.
    pub origin: String,
    /// How many records the log has.
    pub size: u64,
    /// The root of the tree over their headers.
    pub root: Hash,
}

/// A well-formed note whose signatures nobody has checked yet.
#[derive(Clone, Debug)]
pub struct SignedCheckpoint {
    claimed: Checkpoint,
    text: String,
    signatures: Vec<SignatureLine>,
}

/// Only [`SignedCheckpoint::verify`] makes one.
#[derive(Clone, Debug)]
pub struct VerifiedCheckpoint(Checkpoint);

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[expect(missing_docs, reason = "each message says what its variant means")]
pub enum CheckpointError {
    #[error("not a checkpoint: {0}")]
    Malformed(&'static str),
    #[error("it has no signature by that key")]
    NotSigned,
    #[error("its signature by that key is wrong")]
    BadSignature,
}

#[derive(Clone, Debug, PartialEq)]
struct SignatureLine {
    name: String,
    key_id: [u8; 4],
    bytes: Vec<u8>,
}

impl Checkpoint {
    /// The note, signed under the origin's name. A log must never release two that contradict each other.
    pub fn sign(&self, key: &SigningKey) -> Result<String, KeyError> {
        let text = format!("{}\n{}\n{}\n", self.origin, self.size, BASE64_STANDARD.encode(self.root.0));
        Ok(SignedCheckpoint { claimed: self.clone(), text, signatures: Vec::new() }.signed_too(key)?.to_string())
    }
}

impl SignedCheckpoint {
    /// Reads a note as an editor or a mail program may have saved it.
    pub fn from_saved(text: &str) -> Result<Self, CheckpointError> {
        format!("{}\n", text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n")).parse()
    }

    /// What the note says. It is only a claim until [`Self::verify`] has passed.
    pub fn claimed(&self) -> &Checkpoint {
        &self.claimed
    }

    /// What its signatures cover.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// With a signature by one more of the log's keys.
    pub fn signed_too(mut self, key: &SigningKey) -> Result<Self, KeyError> {
        let signer = VerifierKey::for_log(&self.claimed.origin, key.verifying_key())?;
        self.signatures.push(SignatureLine::by(&signer, key.sign(self.text.as_bytes()).to_vec()));
        Ok(self)
    }

    /// The line with which a witness says that at this Unix time it had seen no larger tree, and no other.
    pub fn cosignature(&self, name: &str, key: &SigningKey, time: u64) -> Result<String, KeyError> {
        let signature = key.sign(self.cosigned_message(time).as_bytes());
        let bytes = [&time.to_be_bytes()[..], &signature.to_bytes()].concat();
        Ok(SignatureLine::by(&VerifierKey::for_witness(name, key.verifying_key())?, bytes).to_string())
    }

    /// Takes that witness's cosignature out of the lines that it answered with, if it is good. Also returns its time.
    pub fn with_cosignature(mut self, lines: &str, witness: &VerifierKey) -> Result<(Self, u64), CheckpointError> {
        let mut lines = lines.lines().filter_map(SignatureLine::parse);
        self.signatures.extend(lines.find(|line| line.is_by(witness)));
        self.cosigned_at(witness).map(|time| (self, time))
    }

    /// The same note without that key's signatures.
    pub fn without_lines_by(mut self, key: &VerifierKey) -> Self {
        self.signatures.retain(|line| !line.is_by(key));
        self
    }

    /// For keys of a kind that [`VerifierKey`] does not hold.
    pub(crate) fn signatures_with_id(&self, key_id: &[u8]) -> impl Iterator<Item = &[u8]> {
        self.signatures.iter().filter(move |line| line.key_id == key_id).map(|line| &line.bytes[..])
    }

    /// Checks the log's own signature, strictly. Lines by other keys are passed over.
    pub fn verify(&self, key: &VerifierKey) -> Result<VerifiedCheckpoint, CheckpointError> {
        if key.is_cosigner() {
            return Err(CheckpointError::NotSigned);
        }
        self.check_lines(key, |bytes| check_signature(key, &self.text, bytes))?;
        Ok(VerifiedCheckpoint(self.claimed.clone()))
    }

    /// Checks a witness's cosignature, and returns the Unix time that it signed.
    pub fn cosigned_at(&self, witness: &VerifierKey) -> Result<u64, CheckpointError> {
        if !witness.is_cosigner() {
            return Err(CheckpointError::NotSigned);
        }
        self.check_lines(witness, |bytes| {
            let (time, signature) = bytes.split_first_chunk()?;
            let time = u64::from_be_bytes(*time);
            check_signature(witness, &self.cosigned_message(time), signature).map(|()| time)
        })
    }

    fn cosigned_message(&self, time: u64) -> String {
        format!("cosignature/v1\ntime {time}\n{}", self.text)
    }

    /// There must be a line by the key, and every line by it must be good.
    fn check_lines<T>(&self, key: &VerifierKey, check: impl Fn(&[u8]) -> Option<T>) -> Result<T, CheckpointError> {
        let mut result = Err(CheckpointError::NotSigned);
        for line in self.signatures.iter().filter(|line| line.is_by(key)) {
            result = Ok(check(&line.bytes).ok_or(CheckpointError::BadSignature)?);
        }
        result
    }
}

impl FromStr for SignedCheckpoint {
    type Err = CheckpointError;

    fn from_str(note: &str) -> Result<Self, CheckpointError> {
        use CheckpointError::Malformed;
        if note.chars().any(|c| c.is_ascii_control() && c != '\n') {
            return Err(Malformed("it holds a control character"));
        }
        let (body, signatures) = note.rsplit_once("\n\n").ok_or(Malformed("no blank line precedes the signatures"))?;
        let lines: Vec<&str> = body.split('\n').collect();
        let [origin, size, root, ..] = lines[..] else {
            return Err(Malformed("it needs an origin, a size and a root"));
        };
        if lines.contains(&"") {
            return Err(Malformed("a line of its text is empty"));
        }
        let size = size.parse::<u64>().ok().filter(|parsed| parsed.to_string() == size);
        let root = BASE64_STANDARD.decode(root).ok().and_then(|bytes| Hash::from_slice(&bytes));
        let claimed = Checkpoint {
            origin: origin.to_owned(),
            size: size.ok_or(Malformed("the size is not a plain decimal number"))?,
            root: root.ok_or(Malformed("the root is not 32 bytes of base64"))?,
        };
        let signatures = signatures.strip_suffix('\n').ok_or(Malformed("it does not end with a signature line"))?;
        if signatures.split('\n').count() > MAX_SIGNATURES {
            return Err(Malformed("it has more than 100 signatures"));
        }
        let signatures = signatures.split('\n').map(SignatureLine::parse).collect::<Option<_>>();
        Ok(Self {
            claimed,
            text: format!("{body}\n"),
            signatures: signatures.ok_or(Malformed("a signature line is malformed"))?,
        })
    }
}

impl fmt::Display for SignedCheckpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}", self.text)?;
        self.signatures.iter().try_for_each(|line| line.fmt(f))
    }
}

impl fmt::Display for SignatureLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "— {} {}", self.name, BASE64_STANDARD.encode([&self.key_id[..], &self.bytes].concat()))
    }
}

impl Deref for VerifiedCheckpoint {
    type Target = Checkpoint;

    fn deref(&self) -> &Checkpoint {
        &self.0
    }
}

impl SignatureLine {
    fn by(key: &VerifierKey, bytes: Vec<u8>) -> Self {
        Self { name: key.name().into(), key_id: key.id(), bytes }
    }

    fn is_by(&self, key: &VerifierKey) -> bool {
        self.name == key.name() && self.key_id == key.id()
    }

    fn parse(line: &str) -> Option<Self> {
        let (name, encoded) = line.strip_prefix("— ")?.split_once(' ')?;
        let decoded = BASE64_STANDARD.decode(encoded).ok()?;
        let (key_id, bytes) = decoded.split_first_chunk()?;
        (is_key_name(name) && !bytes.is_empty()).then(|| Self {
            name: name.into(),
            key_id: *key_id,
            bytes: bytes.into(),
        })
    }
}

fn check_signature(key: &VerifierKey, message: &str, signature: &[u8]) -> Option<()> {
    key.ed25519().verify_strict(message.as_bytes(), &Signature::from_slice(signature).ok()?).ok()
}
