//! Verifies a bundle as a stream.
//!
//! Feed a [`BundleVerifier`] the bytes in any pieces, then finish it. Record signatures take most of the time, so a
//! caller with threads or Web Workers can take them out in batches, check those elsewhere and settle the results.

mod anchors;
mod attribution;

mod problem;
mod removals;
mod run;
mod signatures;
mod verdict;
mod walk;

pub use problem::{AttributionError, LineError, Problem};
use signatures::SignatureQueue;
pub use signatures::{CheckedBatch, SignatureBatch};
pub use verdict::{
    Attestation, Check, CheckState, CheckedChain, Coverage, Failure, Log, Recomputed, RemovalTally, Status, Verdict,
};
use walk::Walk;
use whosent_tokens::jwt::TrustSet;

use crate::{
    Period, SignedCheckpoint, Timestamp, VerifierKey,
    bundle::{Line, MAX_LINE_BYTES, RecordLine},
    rekor::TrustedRoot,
    rfc3161::Roots,
    witness::Policy,
};

/// Reading stops after this many failures: the bundle is unsound, and the rest would bury the first.
const MAX_FAILURES: usize = 100;

/// What the caller knows from somewhere other than the bundle.
#[derive(Clone, Debug, Default)]
pub struct Expected {
    /// Without it, a bundle can only be shown to agree with itself.
    pub key: Option<VerifierKey>,
    /// Checkpoints kept from earlier, which the bundle must extend.
    pub kept: Vec<SignedCheckpoint>,
    /// The bounds that the run must reach.
    pub period: Period,
    /// Whether a selection, which proves nothing about completeness, is enough.
    pub accept_selection: bool,
    /// Without an issuer's keys, its tokens can only be shown to agree with the keys that the recorder archived.
    pub issuers: TrustSet,
    /// Without it, no cosignature counts.
    pub policy: Option<Policy>,
    /// Cosignatures from before this do not count.
    pub cosigned_since: Option<Timestamp>,
    /// In place of the public Rekor's key. With it, a receipt is asked for.
    pub rekor: Option<TrustedRoot>,
    /// Without them, no RFC 3161 timestamp counts. With them, one is asked for.
    pub tsa_roots: Option<Roots>,
}

/// Is shown each record line that a [`BundleVerifier`] reads, in order. Only the verdict says whether to believe them.
pub trait Observer: Send {
    /// Is called once for each record line.
    fn see(&mut self, line: &RecordLine);
}

impl Observer for () {
    fn see(&mut self, _: &RecordLine) {}
}

/// Verifies a bundle piece by piece, without holding it in memory.
pub struct BundleVerifier<O = ()> {
    expected: Expected,
    unfinished_line: Vec<u8>,
    lines_read: u64,
    walk: Option<Walk>,
    signatures: SignatureQueue,
    failures: Vec<Failure>,
    stopped: bool,
    observer: O,
}

/// Verifies a bundle that is all in memory, on this thread.
pub fn verify(bundle: &[u8], expected: Expected) -> Verdict {
    let mut verifier = BundleVerifier::new(expected);
    verifier.feed(bundle);
    verifier.finish()
}

impl BundleVerifier {
    /// A verifier that has read nothing yet.
    pub fn new(expected: Expected) -> Self {
        Self::with_observer(expected, ())
    }
}

impl<O: Observer> BundleVerifier<O> {
    /// As [`BundleVerifier::new`], and shows each record to the observer.
    pub fn with_observer(expected: Expected, observer: O) -> Self {
        Self {
            expected,
            unfinished_line: Vec::new(),
            lines_read: 0,
            walk: None,
            signatures: SignatureQueue::default(),
            failures: Vec::new(),
            stopped: false,
            observer,
        }
    }

    /// Takes the bundle's next bytes. A piece may end anywhere.
    pub fn feed(&mut self, mut bytes: &[u8]) {
        while !self.stopped && !bytes.is_empty() {
            let end = memchr::memchr(b'\n', bytes);
            let piece = &bytes[..end.unwrap_or(bytes.len())];
            if self.unfinished_line.len() + piece.len() > MAX_LINE_BYTES {
                return self.stop(Problem::LineTooLong(self.lines_read + 1));
            }
            let Some(end) = end else { return self.unfinished_line.extend_from_slice(piece) };
            self.end_line(piece);
            bytes = &bytes[end + 1..];
        }
    }

    /// Whether more input would be ignored.
    pub fn has_stopped(&self) -> bool {
        self.stopped
    }

    /// How many of the checkpoint's leaves the lines so far cover, and how many it has.
    pub fn progress(&self) -> (u64, u64) {
        self.walk.as_ref().map_or((0, 0), Walk::progress)
    }

    /// A full batch to check elsewhere. Unless its result is settled, the signatures count as not checked.
    pub fn take_batch(&mut self) -> Option<SignatureBatch> {
        self.signatures.take_full()
    }

    /// Takes the result of a batch from [`Self::take_batch`].
    pub fn settle(&mut self, checked: CheckedBatch) {
        for index in self.signatures.settle(checked) {
            self.failures.push(Failure::at(Check::Signature, index, Problem::BadSignature));
        }
        self.stopped |= self.failures.len() >= MAX_FAILURES;
    }

    /// Checks what is left, and gives the verdict.
    pub fn finish(self) -> Verdict {
        self.finish_with_observer().0
    }

    /// As [`Self::finish`], and hands the observer back.
    pub fn finish_with_observer(mut self) -> (Verdict, O) {
        if !self.stopped {
            self.end_line(&[]);
        }
        while let Some(batch) = self.signatures.take_any() {
            self.settle(batch.check());
        }
        let mut verdict = Verdict::new(self.failures);
        match self.walk {
            Some(walk) => walk.conclude(&self.expected, self.stopped, &mut verdict),
            None if self.stopped => {}
            None => verdict.failures.push(Failure::whole(Check::Format, Problem::Empty)),
        }
        if self.signatures.unsettled() > 0 {
            verdict.not_checked.push(format!("{} record signatures", self.signatures.unsettled()));
            verdict.checks.remove(&Check::Signature);
        }
        (verdict.decide(MAX_FAILURES), self.observer)
    }

    fn end_line(&mut self, last_piece: &[u8]) {
        let start = std::mem::take(&mut self.unfinished_line);
        let line = if start.is_empty() { last_piece } else { &[&start, last_piece].concat() };
        self.lines_read += 1;
        if let Err(cause) = self.read_line(line) {
            self.stop(Problem::Line { number: self.lines_read, cause });
        }
        self.stopped |= self.failures.len() >= MAX_FAILURES;
    }

    fn read_line(&mut self, line: &[u8]) -> Result<(), LineError> {
        let text = str::from_utf8(line).map_err(|_| LineError::NotUtf8)?;
        // An editor may add a byte order mark or a blank line. Neither is among the signed bytes.
        let text = text.trim_start_matches('\u{feff}').trim_ascii();
        match &mut self.walk {
            _ if text.is_empty() => {}
            Some(walk) => {
                let line = Line::parse(text).map_err(|error| LineError::Malformed(error.to_string()))?;
                walk.read(&line, &mut self.signatures, &mut self.failures)?;
                if let Line::Record(line) = &line {
                    self.observer.see(line);
                }
            }
            None => self.walk = Some(Walk::begin(text, &self.expected)?),
        }
        Ok(())
    }

    /// After a malformed line nothing says which leaf the next one covers, so reading ends.
    fn stop(&mut self, problem: Problem) {
        let index = self.walk.as_ref().map(|walk| walk.progress().0);
        self.failures.push(Failure { check: Check::Format, index, problem });
        self.stopped = true;
    }
}
