//! The pass over a bundle's lines. An `Err` is a `format` failure, after which reading stops.

use std::collections::BTreeMap;

use base64::{Engine, prelude::BASE64_STANDARD};
use ed25519_dalek::Signature;

use super::{
    Check, CheckState, Coverage, Expected, Failure, Log, Verdict,
    anchors::{Anchors, Stamps},
    attribution::{Attributions, Disclosed},
    removals::Removals,
    run::RunCheck,
    signatures::SignatureQueue,
};
use crate::{
    Hash, Header, Kind, PartName, Period, Removal, SignedCheckpoint, Timestamp, VerifierKey,
    bundle::{self, Head, Line, RecordLine},
    json,
    merkle::{self, Frontier},
    verify::{LineError, Problem},
};

/// Names beyond these many are counted together, so that a crafted bundle cannot fill memory with them.
const MAX_PART_NAMES: usize = 64;

pub(super) struct Walk {
    checkpoint: SignedCheckpoint,
    /// Anchors and kept checkpoints that no line has reached yet, by size.
    earlier: BTreeMap<u64, Vec<Earlier>>,
    key: VerifierKey,
    is_pinned: bool,
    /// The caller's key, and the logs of their policy. Of each list, the log must come to have one.
    unseen_keys: Vec<Vec<VerifierKey>>,
    anchors: Anchors,
    /// How many records it takes to reach the last one that the bundle tells something with.
    told: u64,
    tree: Frontier,
    /// Unknown after a skip of more than one leaf.
    previous_leaf: Option<Hash>,
    previous_time: Timestamp,
    run: Option<RunCheck>,
    removals: Removals,
    attributions: Attributions,
    counts: Counts,
}

struct Earlier {
    checkpoint: SignedCheckpoint,
    /// The bundle's own anchors can contradict it but not vouch for it: whoever rewrote the log could sign them anew.
    is_kept: bool,
    stamps: Stamps,
}

#[derive(Default)]
struct Counts {
    records: u64,
    skips: u64,
    disclosed_parts: u64,
    earlier_checkpoints: u64,
    withheld: BTreeMap<String, u64>,
}

impl Walk {
    pub fn begin(text: &str, expected: &Expected) -> Result<Self, LineError> {
        let head = Head::parse(text).map_err(|error| LineError::NotABundle(error.to_string()))?;
        if head.bundle != bundle::VERSION {
            return Err(LineError::OtherFormat(head.bundle));
        }
        if head.anchors.len() > bundle::MAX_ANCHORS {
            return Err(LineError::TooManyAnchors);
        }
        let checkpoint = head.checkpoint.parse::<SignedCheckpoint>()?;
        let key = log_key(&head.key, &checkpoint.claimed().origin)?;
        let mut earlier = BTreeMap::<u64, Vec<Earlier>>::new();
        let mut add = |checkpoint: SignedCheckpoint, is_kept, stamps| {
            earlier.entry(checkpoint.claimed().size).or_default().push(Earlier { checkpoint, is_kept, stamps });
        };
        for anchor in head.anchors {
            let stamps = Stamps { receipt: anchor.rekor, token: anchor.rfc3161 };
            add(anchor.checkpoint.parse().map_err(LineError::Anchor)?, false, stamps);
        }
        expected.kept.iter().for_each(|kept| add(kept.clone(), true, Stamps::default()));
        let listed = expected.policy.as_ref().map(|policy| policy.logs().to_vec()).filter(|logs| !logs.is_empty());
        let mut unseen_keys: Vec<_> = expected.key.iter().map(|key| vec![key.clone()]).chain(listed).collect();
        let is_pinned = !unseen_keys.is_empty();
        unseen_keys.retain(|keys| !keys.contains(&key));
        Ok(Self {
            run: head.run.map(|run| RunCheck::new(run, checkpoint.claimed().size)),
            checkpoint,
            earlier,
            is_pinned,
            unseen_keys,
            anchors: Anchors::default(),
            told: 1,
            key,
            tree: Frontier::default(),
            previous_leaf: Some(Hash::ZERO),
            previous_time: Timestamp::MIN,
            removals: Removals::default(),
            attributions: Attributions::new(expected.issuers.clone()),
            counts: Counts::default(),
        })
    }

    pub fn progress(&self) -> (u64, u64) {
        (self.tree.size(), self.checkpoint.claimed().size)
    }

    pub fn read(
        &mut self,
        line: &Line,
        queue: &mut SignatureQueue,
        failures: &mut Vec<Failure>,
    ) -> Result<(), LineError> {
        self.compare_earlier(failures);
        let (width, hash) = match line {
            Line::Record(line) => (1, self.read_record(line, queue, failures)?),
            &Line::Skip { skip, hash } => {
                self.counts.skips += 1;
                (skip, hash)
            }
        };
        if width > self.checkpoint.claimed().size - self.tree.size() {
            return Err(LineError::BeyondCheckpoint);
        }
        self.tree.push(width, hash)?;
        self.previous_leaf = (width == 1).then_some(hash);
        Ok(())
    }

    /// Fills in the verdict. If reading `stopped` early, no check counts as having run to its end.
    pub fn conclude(mut self, expected: &Expected, stopped: bool, verdict: &mut Verdict) {
        let (covered, size) = self.progress();
        if stopped {
            verdict.not_checked.push(format!("everything from record {covered} on"));
        } else if covered == 0 || covered != size {
            let problem = Problem::CutShort { covered, size };
            verdict.failures.push(Failure::at(Check::Format, covered, problem));
        } else {
            let ran = [Check::Format, Check::Signature, Check::Commitment, Check::Chain, Check::Root];
            verdict.checks.extend(ran.map(|check| (check, CheckState::Passed)));
            self.conclude_checkpoint(verdict);
            self.conclude_history(verdict);
            self.conclude_completeness(expected, verdict);
            self.anchors.conclude(expected, self.told, verdict);
        }
        let claimed = self.checkpoint.claimed();
        verdict.log = Some(Log {
            origin: claimed.origin.clone(),
            size,
            root: claimed.root,
            key: self.key.to_string(),
            pinned: self.is_pinned && self.unseen_keys.is_empty(),
            checkpoint: self.checkpoint.to_string(),
        });
        verdict.records = self.counts.records;
        verdict.skips = self.counts.skips;
        verdict.disclosed_parts = self.counts.disclosed_parts;
        verdict.earlier_checkpoints = self.counts.earlier_checkpoints;
        verdict.withheld = self.counts.withheld;
        self.attributions.conclude(verdict);
        verdict.removals = self.removals.into_tallies();
    }

    /// Returns the leaf hash.
    fn read_record(
        &mut self,
        line: &RecordLine,
        queue: &mut SignatureQueue,
        failures: &mut Vec<Failure>,
    ) -> Result<Hash, LineError> {
        let header = Header::parse(&line.header)?;
        let index = self.tree.size();
        if header.log != self.checkpoint.claimed().origin {
            return Err(LineError::OtherLog);
        }
        if header.index != index {
            return Err(LineError::Misplaced { found: header.index, expected: index });
        }
        if header.recorded < self.previous_time {
            return Err(LineError::TimeReversed);
        }
        match BASE64_STANDARD.decode(&line.signature).ok().and_then(|bytes| Signature::from_slice(&bytes).ok()) {
            Some(signature) => queue.push(self.key.ed25519(), index, &line.header, signature),
            None => failures.push(Failure::at(Check::Signature, index, Problem::MalformedSignature)),
        }
        if self.previous_leaf.is_some_and(|leaf| leaf != header.prev) {
            failures.push(Failure::at(Check::Chain, index, Problem::BrokenChain));
        }
        self.removals.see(&header);
        self.read_parts(&header, line, failures)?;
        if let Some(run) = &mut self.run {
            run.see(&header, line);
        }
        if let Some(next_key) = &header.next_key {
            self.key = log_key(next_key, &header.log)?;
            self.unseen_keys.retain(|keys| !keys.contains(&self.key));
        }
        // The record of an export is always newer than any cosignature in it.
        if !line.parts.is_empty() && !header.is(Kind::Export) {
            self.told = index + 1;
        }
        self.previous_time = header.recorded;
        self.counts.records += 1;
        Ok(merkle::leaf_hash(line.header.as_bytes()))
    }

    fn read_parts(&mut self, header: &Header, line: &RecordLine, failures: &mut Vec<Failure>) -> Result<(), LineError> {
        let mut disclosed = Disclosed::default();
        for (name, part) in &line.parts {
            if !header.parts.get(name).is_some_and(|&commitment| part.matches(commitment)) {
                let problem = Problem::AlteredPart(name.clone());
                failures.push(Failure::at(Check::Commitment, header.index, problem));
                continue;
            }
            json::check(&part.data)
                .map_err(|error| LineError::MalformedPart { name: name.clone(), cause: error.to_string() })?;
            self.counts.disclosed_parts += 1;
            match name.parse() {
                Ok(PartName::Facts) if header.is(Kind::Removal) => self.read_removal(header, &part.data)?,
                Ok(PartName::Facts) => disclosed.facts = Some(&part.data),
                Ok(PartName::Person) => disclosed.person = Some(&part.data),
                Ok(PartName::Proof) => disclosed.proof = Some(&part.data),
                _ => {}
            }
        }
        if let Err(problem) = self.attributions.see(header, &disclosed) {
            failures.push(Failure::at(Check::Attribution, header.index, problem));
        }
        for name in header.parts.keys().filter(|name| !line.parts.contains_key(*name)) {
            let fits = self.counts.withheld.len() < MAX_PART_NAMES || self.counts.withheld.contains_key(name);
            count(&mut self.counts.withheld, if fits && name.len() <= 40 { name } else { "other" });
        }
        Ok(())
    }

    fn read_removal(&mut self, header: &Header, facts: &str) -> Result<(), LineError> {
        let removal: Removal =
            json::parse_object(facts).map_err(|error| LineError::MalformedRemoval(error.to_string()))?;
        if !removal.ranges.iter().all(|&(first, last)| first <= last && last < header.index) {
            return Err(LineError::RemovalRanges);
        }
        self.removals.add(&removal, header.recorded);
        if let Some(run) = &mut self.run {
            run.account_for(&removal);
        }
        Ok(())
    }

    /// Compares the earlier checkpoints that end where the lines so far do.
    fn compare_earlier(&mut self, failures: &mut Vec<Failure>) {
        let size = self.tree.size();
        for Earlier { checkpoint: old, is_kept, stamps } in self.earlier.remove(&size).unwrap_or_default() {
            if old.claimed().origin != self.checkpoint.claimed().origin {
                failures.push(other_log(&old));
            } else if old.claimed().root != self.tree.root() {
                let problem = Problem::Rewritten(size);
                failures.push(Failure::whole(Check::History, problem));
            } else if let Err(cause) = old.verify(&self.key) {
                let problem = Problem::EarlierSignature { size, cause };
                failures.push(Failure::whole(Check::Signature, problem));
            } else {
                self.counts.earlier_checkpoints += u64::from(is_kept);
                self.anchors.add(old, stamps);
            }
        }
    }

    fn conclude_checkpoint(&mut self, verdict: &mut Verdict) {
        match self.checkpoint.verify(&self.key) {
            Ok(checkpoint) if checkpoint.root == self.tree.root() => {
                self.anchors.add(self.checkpoint.clone(), Stamps::default())
            }
            Ok(_) => verdict.failures.push(Failure::whole(Check::Root, Problem::OtherRoot)),
            Err(error) => {
                let problem = Problem::CheckpointSignature(error);
                verdict.failures.push(Failure::whole(Check::Signature, problem));
                verdict.checks.remove(&Check::Root);
            }
        }
        if !self.is_pinned {
            verdict.not_checked.push("whose log this is: no key was pinned, and the bundle's own was used".into());
        } else if !self.unseen_keys.is_empty() {
            verdict.failures.push(Failure::whole(Check::Signature, Problem::OtherKeyPinned));
        }
    }

    fn conclude_history(&mut self, verdict: &mut Verdict) {
        self.compare_earlier(&mut verdict.failures);
        if self.counts.earlier_checkpoints > 0 && self.earlier.is_empty() {
            verdict.checks.insert(Check::History, CheckState::Passed);
        }
        for Earlier { checkpoint: old, .. } in self.earlier.values().flatten() {
            let size = old.claimed().size;
            if old.claimed().origin != self.checkpoint.claimed().origin {
                verdict.failures.push(other_log(old));
            } else if size > self.tree.size() {
                verdict.not_checked.push(format!(
                    "the checkpoint of size {size}: it lies beyond this bundle, which is older or was truncated"
                ));
            } else {
                verdict.not_checked.push(format!(
                    "the checkpoint of size {size}: it ends inside a skip. To compare it, export again with {size} \
                     under \"Checkpoints that you kept\", or with --since and the checkpoint's file"
                ));
            }
        }
    }

    fn conclude_completeness(&mut self, expected: &Expected, verdict: &mut Verdict) {
        if let Some(run) = self.run.take() {
            let (coverage, failures) = run.conclude(expected.period);
            verdict.coverage = coverage.filter(|_| failures.is_empty());
            verdict.failures.extend(failures);
            verdict.checks.insert(Check::Completeness, CheckState::Passed);
            return;
        }
        verdict.coverage = Some(Coverage::Selection);
        if expected.period != Period::ALL {
            let problem = Problem::OnlyASelection;
            verdict.failures.push(Failure::whole(Check::Completeness, problem));
        } else if !expected.accept_selection {
            verdict.not_checked.push("completeness: this is a selection, not complete".into());
        }
    }
}

fn log_key(text: &str, origin: &str) -> Result<VerifierKey, LineError> {
    let key = text.parse::<VerifierKey>()?;
    (key.name() == origin && !key.is_cosigner()).then_some(key).ok_or(LineError::OtherLogsKey)
}

fn other_log(old: &SignedCheckpoint) -> Failure {
    Failure::whole(Check::History, Problem::EarlierOfOtherLog(old.claimed().origin.clone()))
}

fn count(counts: &mut BTreeMap<String, u64>, name: &str) {
    match counts.get_mut(name) {
        Some(count) => *count += 1,
        None => drop(counts.insert(name.to_owned(), 1)),
    }
}
