//! What others than the operator have signed: witnesses' cosignatures, Rekor's receipts and RFC 3161 timestamps.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::{Attestation, Check, CheckState, Coverage, Expected, Failure, Verdict};
use crate::{
    CheckpointError, SignedCheckpoint, Timestamp, VerifierKey,
    rekor::{self, Receipt},
    rfc3161,
    verify::Problem,
    witness::Policy,
};

/// The checkpoints that were found to be this log's, at their sizes.
#[derive(Default)]
pub(super) struct Anchors(Vec<(SignedCheckpoint, Stamps)>);

/// What an anchor holds beside its note.
#[derive(Default)]
pub(super) struct Stamps {
    pub receipt: Option<Receipt>,
    pub token: Option<String>,
}

struct Cosignature<'a> {
    witness: &'a VerifierKey,
    size: u64,
    time: Timestamp,
}

impl Anchors {
    pub fn add(&mut self, checkpoint: SignedCheckpoint, stamps: Stamps) {
        self.0.push((checkpoint, stamps));
    }

    /// A quorum must reach `needed` records, or the verdict says which it leaves out.
    pub fn conclude(&self, expected: &Expected, needed: u64, verdict: &mut Verdict) {
        self.conclude_receipts(expected, verdict);
        self.conclude_tokens(expected, verdict);
        if !verdict.timestamped.is_empty() {
            verdict.timestamped.sort_by_key(|attested| attested.size);
            verdict.checks.insert(Check::Timestamp, CheckState::Passed);
        }
        let Some(policy) = expected.policy.as_ref().filter(|policy| !policy.is_met_by(|_| false)) else {
            let is_asked = expected.cosigned_since.is_some();
            return verdict
                .not_checked
                .extend(is_asked.then(|| "the age of cosignatures: no policy names a quorum".into()));
        };
        let mut cosignatures = self.cosignatures(policy, &mut verdict.failures);
        let has_stale_quorum = quorum(policy, &cosignatures).is_some();
        cosignatures.retain(|cosignature| expected.cosigned_since.is_none_or(|since| since <= cosignature.time));
        verdict.witnessed = quorum(policy, &cosignatures);
        match &verdict.witnessed {
            Some(attested) if attested.size >= needed && misses_the_end(attested, expected, verdict) => {
                verdict.not_checked.push(format!(
                    "the end of the period: your witnesses last signed at {}, before it",
                    attested.time.brief()
                ));
            }
            Some(attested) if attested.size >= needed => _ = verdict.checks.insert(Check::Witness, CheckState::Passed),
            Some(attested) => verdict.not_checked.push(format!(
                "records {} to {}: no quorum of your witnesses had cosigned them",
                attested.size,
                needed - 1
            )),
            None if has_stale_quorum => {
                let problem = Problem::StaleQuorum;
                verdict.failures.push(Failure::whole(Check::Witness, problem));
            }
            None => {
                let passed_over = policy.unsupported();
                let problem =
                    if passed_over.is_empty() { Problem::NoQuorum } else { Problem::NoSupportedQuorum(passed_over) };
                verdict.failures.push(Failure::whole(Check::Witness, problem));
            }
        }
    }

    fn cosignatures<'a>(&self, policy: &'a Policy, failures: &mut Vec<Failure>) -> Vec<Cosignature<'a>> {
        let mut found = Vec::new();
        for ((checkpoint, _), witness) in
            self.0.iter().flat_map(|anchor| policy.witnesses().map(move |key| (anchor, key)))
        {
            let size = checkpoint.claimed().size;
            match checkpoint.cosigned_at(witness) {
                Ok(seconds) => found.push(Cosignature { witness, size, time: Timestamp::from_seconds(seconds) }),
                Err(CheckpointError::NotSigned) => {}
                Err(_) => {
                    let problem = Problem::BadCosignature { witness: witness.name().into(), size };
                    failures.push(Failure::whole(Check::Witness, problem));
                }
            }
        }
        found
    }

    fn conclude_receipts(&self, expected: &Expected, verdict: &mut Verdict) {
        let root = expected.rekor.clone().unwrap_or_default();
        for (checkpoint, Stamps { receipt, .. }) in &self.0 {
            let size = checkpoint.claimed().size;
            match receipt.as_ref().map(|receipt| receipt.timestamp_of(checkpoint, &root)) {
                None => {}
                Some(Ok((time, by))) => verdict.timestamped.push(Attestation { size, time, by: vec![by.into()] }),
                Some(Err(rekor::Error::UnknownLog)) => verdict.unknown_receipts += 1,
                Some(Err(cause)) => {
                    verdict.failures.push(Failure::whole(Check::Timestamp, Problem::BadReceipt { size, cause }));
                }
            }
        }
        if verdict.timestamped.is_empty() && expected.rekor.is_some() {
            verdict.not_checked.push("timestamps: the bundle has no receipt from a Rekor that you named".into());
        }
    }

    fn conclude_tokens(&self, expected: &Expected, verdict: &mut Verdict) {
        let tokens = self.0.iter().filter_map(|(checkpoint, stamps)| Some((checkpoint, stamps.token.as_ref()?)));
        let Some(roots) = &expected.tsa_roots else { return verdict.unknown_timestamps = tokens.count() as u64 };
        let before = verdict.timestamped.len();
        let mut why_not = String::new();
        for (checkpoint, token) in tokens {
            let size = checkpoint.claimed().size;
            let token = BASE64_STANDARD.decode(token).unwrap_or_default();
            match rfc3161::verify(&token, checkpoint.text().as_bytes(), roots) {
                Ok(rfc3161::Verified { time, authority, .. }) => {
                    verdict.timestamped.push(Attestation { size, time, by: vec![authority] });
                }
                // It proves nothing to this reader, and is no sign of tampering either.
                Err(cause @ (rfc3161::Error::Untrusted(_) | rfc3161::Error::Unsupported)) => {
                    verdict.unknown_timestamps += 1;
                    why_not = format!("; of the one at size {size}, {cause}");
                }
                Err(cause) => {
                    verdict.failures.push(Failure::whole(Check::Timestamp, Problem::BadTimestamp { size, cause }));
                }
            }
        }
        if verdict.timestamped.len() == before {
            verdict.not_checked.push(format!("timestamps: the bundle has none under the roots that you gave{why_not}"));
        }
    }
}

/// Otherwise the operator could cut a period off after an early cosignature, and close it with a record of their own.
fn misses_the_end(attested: &Attestation, expected: &Expected, verdict: &Verdict) -> bool {
    let Some(Coverage::Run { run, complete_until, .. }) = verdict.coverage else { return false };
    let end = expected.period.to.or(run.to.filter(|&to| to <= complete_until));
    end.is_some_and(|end| attested.size <= run.last && attested.time < end)
}

/// A cosignature covers all that its checkpoint extends, so the witnesses need not have signed the same one.
fn quorum(policy: &Policy, cosignatures: &[Cosignature]) -> Option<Attestation> {
    let newest = |witness: &VerifierKey, size: u64| {
        cosignatures.iter().filter(|one| one.witness == witness && one.size >= size).map(|one| one.time).max()
    };
    let mut sizes: Vec<u64> = cosignatures.iter().map(|one| one.size).collect();
    sizes.sort_unstable();
    sizes.dedup();
    let size = sizes.into_iter().rfind(|&size| policy.is_met_by(|witness| newest(witness, size).is_some()))?;
    let signed: Vec<_> =
        policy.witnesses().filter_map(|witness| Some((witness.name(), newest(witness, size)?))).collect();
    let time = signed.iter().map(|&(_, time)| time).min()?;
    Some(Attestation { size, time, by: signed.into_iter().map(|(name, _)| name.into()).collect() })
}
