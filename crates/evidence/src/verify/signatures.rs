//! Record signatures, gathered into batches that can be checked on any thread or worker.

use std::collections::{BTreeMap, VecDeque};

use ed25519_dalek::{Signature, VerifyingKey};
use serde::{Deserialize, Serialize};

use crate::signing_message;

/// A signature costs less in a larger batch. But a bundle needs several batches to keep several cores busy.
const BATCH_SIZE: usize = 2048;
/// Real headers are a few hundred bytes. This keeps memory bounded when they are not.
const BATCH_BYTES: usize = 2 << 20;
/// Among so few, a wrong signature is sought one by one.
const CHECKED_SINGLY: usize = 16;

/// Signatures that should all be by one key.
pub struct SignatureBatch {
    number: u64,
    key: VerifyingKey,
    items: Vec<Item>,
    /// Of all the messages.
    bytes: usize,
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
        CheckedBatch { number: self.number, failed: self.failed_among(&self.items) }
    }

    fn failed_among(&self, items: &[Item]) -> Vec<u64> {
        let messages: Vec<&[u8]> = items.iter().map(|item| &item.message[..]).collect();
        let signatures: Vec<Signature> = items.iter().map(|item| item.signature).collect();
        if ed25519_dalek::verify_batch(&messages, &signatures, &vec![self.key; items.len()]).is_ok() {
            return Vec::new();
        }
        if items.len() > CHECKED_SINGLY {
            return items
                .chunks(items.len().div_ceil(CHECKED_SINGLY))
                .flat_map(|some| self.failed_among(some))
                .collect();
        }
        let is_bad = |item: &&Item| self.key.verify_strict(&item.message, &item.signature).is_err();
        items.iter().filter(is_bad).map(|item| item.index).collect()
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
        let mut batch = Self::new(u64::from_le_bytes(*number), VerifyingKey::from_bytes(key).ok()?);
        while !rest.is_empty() {
            let (index, after) = rest.split_first_chunk()?;
            let (signature, after) = after.split_first_chunk()?;
            let (length, after) = after.split_first_chunk()?;
            let (message, after) = after.split_at_checked(u64::from_le_bytes(*length).try_into().ok()?)?;
            let signature = Signature::from_bytes(signature);
            batch.push(Item { index: u64::from_le_bytes(*index), signature, message: message.into() });
            rest = after;
        }
        Some(batch)
    }

    fn new(number: u64, key: VerifyingKey) -> Self {
        Self { number, key, items: Vec::new(), bytes: 0 }
    }

    fn push(&mut self, item: Item) {
        self.bytes += item.message.len();
        self.items.push(item);
    }

    fn is_full(&self) -> bool {
        self.items.len() >= BATCH_SIZE || self.bytes >= BATCH_BYTES
    }
}

impl SignatureQueue {
    pub fn push(&mut self, key: VerifyingKey, index: u64, header: &str, signature: Signature) {
        if self.waiting.back().is_none_or(|batch| batch.key != key || batch.is_full()) {
            self.waiting.push_back(SignatureBatch::new(self.batches_made, key));
            self.batches_made += 1;
        }
        if let Some(batch) = self.waiting.back_mut() {
            batch.push(Item { index, signature, message: signing_message(header) });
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
