//! What others than the operator have signed: witnesses' cosignatures and Rekor's receipts.

use super::{Attestation, Check, CheckState, Coverage, Expected, Failure, Verdict};
use crate::{
    CheckpointError, SignedCheckpoint, Timestamp, VerifierKey,
    rekor::{self, Receipt},
    verify::Problem,
    witness::Policy,
};

/// The checkpoints that were found to be this log's, at their sizes.
#[derive(Default)]
pub(super) struct Anchors(Vec<(SignedCheckpoint, Option<Receipt>)>);

struct Cosignature<'a> {
    witness: &'a VerifierKey,
    size: u64,
    time: Timestamp,
}

impl Anchors {
    pub fn add(&mut self, checkpoint: SignedCheckpoint, receipt: Option<Receipt>) {
        self.0.push((checkpoint, receipt));
    }

    /// A quorum must reach `needed` records, or the verdict says which it leaves out.
    pub fn conclude(&self, expected: &Expected, needed: u64, verdict: &mut Verdict) {
        self.conclude_timestamps(expected, verdict);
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

    fn conclude_timestamps(&self, expected: &Expected, verdict: &mut Verdict) {
        let root = expected.rekor.clone().unwrap_or_default();
        for (checkpoint, receipt) in &self.0 {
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
        if !verdict.timestamped.is_empty() {
            verdict.checks.insert(Check::Timestamp, CheckState::Passed);
        } else if expected.rekor.is_some() {
            verdict.not_checked.push("timestamps: the bundle has no receipt from a Rekor that you named".into());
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
