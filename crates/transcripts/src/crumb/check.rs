//! Checks a ledger's hashes, signatures, checkpoints and tokens. The checks have the names of a bundle's.

use std::{
    collections::BTreeMap,
    fs,
    io::{self, BufRead, Read},
    path::Path,
    str::FromStr,
};

use ed25519_dalek::{Signature, VerifyingKey, pkcs8::DecodePublicKey};
use serde::Serialize;
use serde_json::Value;
use whosent_evidence::{
    Hash, json,
    merkle::{Frontier, leaf_hash},
    verify::{Check, Failure, Status},
};
use whosent_tokens::jwt::{self, TrustSet};

use super::{agents, hashing::entry_hash};
use crate::{
    input::Input,
    json::{text_at, time_of},
    lines::MAX_LINE_BYTES,
};

pub const KEY_FILE: &str = "ledger.pub";
pub const ANCHORS_FILE: &str = "anchors.jsonl";
const MAX_FAILURES: usize = 100;
const TORN: &str = "the last line is torn";

#[derive(Clone)]
pub struct Key(VerifyingKey);

/// What the caller obtained apart from the ledger.
#[derive(Clone, Default)]
pub struct Trust {
    pub key: Option<Key>,
    pub issuers: Option<TrustSet>,
}

#[derive(Debug, Default, Serialize)]
pub struct Verdict {
    /// Those against which nothing was found.
    pub records: u64,
    pub failures: Vec<Failure>,
    /// Those whose person and agents a token proves, under an issuer's key that the caller gave.
    pub proven: u64,
    pub unproven: u64,
    pub checkpoints: u64,
    pub not_checked: Vec<&'static str>,
}

type Fault = (Check, String);

struct Walk<'a> {
    key: Key,
    issuers: Option<&'a TrustSet>,
    /// The roots that the checkpoints give for each size.
    anchors: BTreeMap<u64, Vec<String>>,
    tree: Frontier,
    previous: String,
    verdict: Verdict,
}

impl FromStr for Key {
    type Err = &'static str;

    fn from_str(pem: &str) -> Result<Self, &'static str> {
        let key = VerifyingKey::from_public_key_pem(pem.trim_start_matches('\u{feff}').trim());
        key.map(Self).map_err(|_| "it is not an Ed25519 public key in PEM")
    }
}

pub fn is_ledger(path: &Path) -> bool {
    // A bundle is not read to its end to find that it is none.
    let first_lines = Input::at(path.into()).and_then(|input| input.lines(&|_| {}));
    first_lines.is_ok_and(|mut lines| lines.next().is_some_and(|line| super::recognises(&line)))
}

/// Reads the checkpoints beside the ledger, and the key too unless the caller has one.
pub fn verify(path: &Path, trust: &Trust) -> io::Result<Verdict> {
    walk(&Input::at(path.into())?, trust)
}

/// Why it must not be imported. A torn end spoils nothing before it.
pub(crate) fn objection(input: &Input, trust: &Trust) -> Option<String> {
    let failure = match walk(input, trust) {
        Ok(verdict) => verdict.failures.into_iter().find(|failure| failure.problem.to_string() != TORN)?,
        Err(cause) => return Some(cause.to_string()),
    };
    Some(format!("it fails its checks: {failure}"))
}

fn walk(input: &Input, trust: &Trust) -> io::Result<Verdict> {
    let beside = |name| match fs::read_to_string(input.path.with_file_name(name)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        read => read.map(Some),
    };
    let key = match &trust.key {
        Some(key) => key.clone(),
        None => (beside(KEY_FILE)?.ok_or("it is not beside the ledger, and no key was given"))
            .and_then(|pem| pem.parse())
            .map_err(|problem| io::Error::other(format!("{KEY_FILE}: {problem}")))?,
    };
    let (anchors, tree, verdict) = Default::default();
    let mut walk =
        Walk { key, issuers: trust.issuers.as_ref(), anchors, tree, previous: Hash::ZERO.to_string(), verdict };
    walk.read_anchors(&beside(ANCHORS_FILE)?.unwrap_or_default());
    let mut lines = input.open(&|_| {})?;
    let mut line = Vec::new();
    while walk.verdict.failures.len() < MAX_FAILURES
        && lines.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? > 0
    {
        if !line.trim_ascii().is_empty() {
            walk.record(&line);
        }
        line.clear();
    }
    let Walk { mut verdict, anchors, tree, .. } = walk;
    let beyond = anchors.keys().next_back().filter(|_| verdict.failures.len() < MAX_FAILURES);
    let short = beyond.map(|size| format!("it has {} records, and a checkpoint covers {size}", tree.size()));
    verdict.failures.extend(short.map(|message| Failure::whole(Check::History, message)));
    verdict.not_checked.extend(
        trust.key.is_none().then_some("no key was pinned, so it is only shown to agree with the one beside it"),
    );
    Ok(verdict)
}

impl Walk<'_> {
    fn read_anchors(&mut self, text: &str) {
        for (line, number) in
            text.trim_start_matches('\u{feff}').lines().zip(1..).filter(|(line, _)| !line.trim().is_empty())
        {
            let anchor: Value = json::parse_object(line).unwrap_or_default();
            match anchor["tree_size"].as_u64().zip(text_at(&anchor, "/root")) {
                Some((0, _)) => {}
                Some((size, root)) => self.anchors.entry(size).or_default().push(root.into()),
                None => self.fail(None, (Check::Format, format!("line {number} of {ANCHORS_FILE} is no checkpoint"))),
            }
        }
    }

    fn record(&mut self, line: &[u8]) {
        let index = self.tree.size();
        let text = str::from_utf8(line).unwrap_or_default();
        let parsed = json::parse_object::<Value>(text).and_then(|record| Ok((record, entry_hash(text)?)));
        let (record, hash) = match parsed {
            Ok(parsed) => parsed,
            Err(error) if error.is_eof() && !line.ends_with(b"\n") => {
                return self.fail(Some(index), (Check::Format, TORN.into()));
            }
            Err(error) => return self.fail(Some(index), (Check::Format, error.to_string())),
        };
        let stated = text_at(&record, "/entry_hash").unwrap_or_default();
        match self.check_seal(&record, index, &hash.to_string()).and_then(|()| self.check_token(&record)) {
            Ok(is_proven) => {
                self.verdict.records += 1;
                *if is_proven { &mut self.verdict.proven } else { &mut self.verdict.unproven } += 1;
            }
            Err(fault) => self.fail(Some(index), fault),
        }
        stated.clone_into(&mut self.previous);
        let _always_aligned = self.tree.push(1, leaf_hash(stated.as_bytes()));
        for root in self.anchors.remove(&self.tree.size()).unwrap_or_default() {
            match root == self.tree.root().to_string() {
                true => self.verdict.checkpoints += 1,
                false => self
                    .fail(None, (Check::History, format!("the checkpoint of {} records has another root", index + 1))),
            }
        }
    }

    fn check_seal(&self, record: &Value, index: u64, hash: &str) -> Result<(), Fault> {
        let require = |holds: bool, check, message: &str| holds.then_some(()).ok_or((check, message.to_owned()));
        require(record["entry_hash"] == hash, Check::Commitment, "its content does not match its hash")?;
        require(
            record["seq"] == index && record["prev_hash"] == self.previous,
            Check::Chain,
            "it does not follow the record before it",
        )?;
        let signature = text_at(record, "/signature").and_then(|text| hex::decode(text.strip_prefix("ed25519:")?).ok());
        let signature = signature.and_then(|bytes| Signature::from_slice(&bytes).ok());
        let is_signed = signature.is_some_and(|one| self.key.0.verify_strict(hash.as_bytes(), &one).is_ok());
        require(is_signed, Check::Signature, "it is not signed by the key")
    }

    /// Whether a token proves its person. A token is judged as of the record's own time.
    fn check_token(&self, record: &Value) -> Result<bool, Fault> {
        let Some(token) = text_at(record, "/actor_token") else { return Ok(false) };
        let refused = |message: String| (Check::Attribution, message);
        let names = |subject: &str| match record["actor_identity"] == subject {
            true => Ok(()),
            false => Err(refused("its token names another person".into())),
        };
        let Some(issuers) = self.issuers else {
            let claimed = jwt::peek(token).map_err(|refusal| refused(refusal.to_string()))?;
            return claimed.iter().try_for_each(|segment| names(&segment.subject)).map(|()| false);
        };
        let at = time_of(&record["ts"]).ok_or_else(|| refused("it has no time at which to judge its token".into()))?;
        let chain = jwt::verify(token, issuers, text_at(record, "/action").unwrap_or_default(), at);
        let chain = chain.map_err(|refusal| refused(refusal.to_string()))?;
        names(chain.subject())?;
        let has_its_agents =
            chain.agents() == agents(record) && chain.agents().last().is_some_and(|last| record["agent_id"] == *last);
        has_its_agents.then(|| chain.person().is_some()).ok_or_else(|| refused("its token names other agents".into()))
    }

    fn fail(&mut self, index: Option<u64>, (check, message): Fault) {
        self.verdict.failures.push(Failure { check, index, problem: message.into() });
    }
}

impl Verdict {
    pub fn status(&self) -> Status {
        match (self.failures.is_empty(), self.not_checked.is_empty()) {
            (false, _) => Status::Failed,
            (true, false) => Status::Incomplete,
            (true, true) => Status::Passed,
        }
    }
}
