//! Record signatures, gathered into batches that can be checked on any thread or worker.

use std::collections::{BTreeMap, VecDeque};

use ed25519_dalek::{Signature, VerifyingKey};
use serde::{Deserialize, Serialize};

use crate::signing_message;

/// Larger batches gain little speed, and take longer to search when one signature is wrong.
const BATCH_SIZE: usize = 256;

/// Signatures that should all be by one key.
pub struct SignatureBatch {
    number: u64,
    key: VerifyingKey,
    items: Vec<Item>,
}

/// The result of [`SignatureBatch::check`]. It can be serialised, to come back from a Web Worker.
#[derive(Serialize, Deserialize)]
pub struct CheckedBatch {
    number: u64,
    failed: Vec<u64>,
}

struct Item {
    index: u64,
    signature: Signature,
    message: Vec<u8>,
}

#[derive(Default)]
pub(super) struct SignatureQueue {
    waiting: VecDeque<SignatureBatch>,
    /// The size of each batch that was taken and not yet settled.
    taken: BTreeMap<u64, usize>,
    batches_made: u64,
}

impl SignatureBatch {
    /// Checks them all at once, and only after a failure one by one.
    pub fn check(&self) -> CheckedBatch {
        let messages: Vec<&[u8]> = self.items.iter().map(|item| &item.message[..]).collect();
        let signatures: Vec<Signature> = self.items.iter().map(|item| item.signature).collect();
        let all_good = ed25519_dalek::verify_batch(&messages, &signatures, &vec![self.key; messages.len()]).is_ok();
        let is_bad = |item: &&Item| !all_good && self.key.verify_strict(&item.message, &item.signature).is_err();
        CheckedBatch { number: self.number, failed: self.items.iter().filter(is_bad).map(|item| item.index).collect() }
    }

    /// One buffer, which a browser moves to another worker without copying.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = [&self.number.to_le_bytes()[..], self.key.as_bytes()].concat();
        for item in &self.items {
            bytes.extend(item.index.to_le_bytes());
            bytes.extend(item.signature.to_bytes());
            bytes.extend((item.message.len() as u64).to_le_bytes());
            bytes.extend(&item.message);
        }
        bytes
    }

    /// Reads what [`Self::to_bytes`] wrote.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let (number, rest) = bytes.split_first_chunk()?;
        let (key, mut rest) = rest.split_first_chunk()?;
        let mut items = Vec::new();
        while !rest.is_empty() {
            let (index, after) = rest.split_first_chunk()?;
            let (signature, after) = after.split_first_chunk()?;
            let (length, after) = after.split_first_chunk()?;
            let (message, after) = after.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
            let signature = Signature::from_bytes(signature);
            items.push(Item { index: u64::from_le_bytes(*index), signature, message: message.into() });
            rest = after;
        }
        Some(Self { number: u64::from_le_bytes(*number), key: VerifyingKey::from_bytes(key).ok()?, items })
    }

    /// Real headers are a few hundred bytes. The byte limit keeps memory bounded when they are not.
    fn is_full(&self) -> bool {
        self.items.len() >= BATCH_SIZE || self.items.last().is_some_and(|item| item.message.len() > 16 << 10)
    }
}

impl SignatureQueue {
    pub fn push(&mut self, key: VerifyingKey, index: u64, header: &str, signature: Signature) {
        let item = Item { index, signature, message: signing_message(header) };
        match self.waiting.back_mut() {
            Some(batch) if batch.key == key && !batch.is_full() => batch.items.push(item),
            _ => {
                self.waiting.push_back(SignatureBatch { number: self.batches_made, key, items: vec![item] });
                self.batches_made += 1;
            }
        }
    }

    pub fn take_full(&mut self) -> Option<SignatureBatch> {
        // Only the newest batch can still grow.
        if self.waiting.len() > 1 { self.take_any() } else { None }
    }

    pub fn take_any(&mut self) -> Option<SignatureBatch> {
        let batch = self.waiting.pop_front()?;
        self.taken.insert(batch.number, batch.items.len());
        Some(batch)
    }

    /// Returns the indexes of the records whose signature is wrong.
    pub fn settle(&mut self, checked: CheckedBatch) -> Vec<u64> {
        self.taken.remove(&checked.number);
        checked.failed
    }

    pub fn unsettled(&self) -> usize {
        self.taken.values().sum()
    }
}
