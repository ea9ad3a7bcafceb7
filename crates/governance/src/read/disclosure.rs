//! Decides which parts of a record its reader sees, and why each other part is absent.

use std::collections::{BTreeMap, BTreeSet};

use whosent_analysis::{Absence, PartState, Record, fold::fold_all};
use whosent_evidence::{Hash, Header, Kind, PartName};
use whosent_log::Error;
use whosent_store::records::{self, PlainPart, Signed, split_part};
use whosent_tokens::proof::Proof;

use super::{Need, Readable, Reader};
use crate::read::bundle;

impl Reader {
    /// The rule of access within a log. It goes by the signed header, never by the search columns.
    fn disclosed_parts(&self, header: &Header, need: Need) -> &'static [PartName] {
        use PartName::{About, Facts, Person, Proof, Summary};
        // Without the parts that reach beyond a period, no proof could show where a chain leads.
        match (need, header.known_kind()) {
            _ if self.scope.contains(header.occurred) => &[Facts, Person, About, Summary, Proof],
            (Need::ReliedOn, _) => &[Facts, Person, Proof],
            (
                Need::Background,
                Some(Kind::Declaration | Kind::FindingReview | Kind::Pause | Kind::Sample | Kind::PreparedReport),
            ) => &[Facts, Person, Summary],
            (Need::Background, Some(Kind::Policy)) => &[Facts, Summary],
            // Two verifiers of a match must be told apart.
            (Need::Background, Some(Kind::Verification)) => &[Facts, Person],
            (Need::Background, _) => &[Facts],
            (Need::Asked, _) => &[],
        }
    }

    /// Also returns whether the proof is held back because a token in it could still be used.
    pub(super) fn parts<'a>(&self, stored: &'a Signed, header: &Header, need: Need) -> (Vec<PlainPart<'a>>, bool) {
        let keys = self.ledger.keys();
        let mut allowed = self.disclosed_parts(header, need).to_vec();
        allowed.retain(|&part| {
            stored.parts.contains_key(&part) && self.withheld.reason(stored, header, part, keys).is_none()
        });
        let mut parts = keys.open_parts(stored, header, &allowed);
        // An altered header could pass a guarded part off as the proof.
        let has_proof = allowed.contains(&PartName::Proof) && keys.has_signed(stored);
        let Some(proof) = has_proof.then(|| keys.decrypted(stored, PartName::Proof, header)).flatten() else {
            return (parts, false);
        };
        let is_spent = |proof: Proof| proof.token.is_none_or(|token| token.spent <= self.ledger.now());
        let is_live = !serde_json::from_str(&split_part(&proof).data).is_ok_and(is_spent);
        parts.extend((!is_live).then(|| (PartName::Proof, proof.into())));
        (parts, is_live)
    }

    /// Rows that were asked for, each as all the reports in its group show it.
    pub(super) async fn listed(&self, rows: &[Signed]) -> Result<Vec<Readable>, Error> {
        self.folded(rows.iter().map(|stored| self.disclose(stored, Need::Asked)).collect()).await
    }

    /// Only a record in scope draws on the rest of its group.
    pub(super) async fn folded(&self, mut records: Vec<Readable>) -> Result<Vec<Readable>, Error> {
        let is_folded = |one: &Readable| self.covers(one) && one.header.known_kind().is_some_and(Kind::is_sourced);
        let groups = records.iter().filter(|one| is_folded(one)).map(|one| one.group()).collect();
        let members = records::groups::members(&mut self.ledger.connection().await?, self.head.id, &groups).await?;
        if members.is_subset(&groups) {
            return Ok(records);
        }
        let mut missing: BTreeSet<u64> = members.range(..self.head.checkpoint.size).copied().collect();
        records.iter().filter(|one| is_folded(one)).for_each(|one| _ = missing.remove(&one.header.index));
        let mut others = self.disclose_all(&missing, Need::Background).await?;
        fold_all(records.iter_mut().filter(|one| is_folded(one)).chain(&mut others).map(|one| &mut one.record));
        Ok(records)
    }

    pub(super) async fn disclose_all(&self, indexes: &BTreeSet<u64>, need: Need) -> Result<Vec<Readable>, Error> {
        let mut records = Vec::new();
        for chunk in Vec::from_iter(indexes.iter().copied()).chunks(bundle::LINES_PER_QUERY) {
            let rows = self.rows_at(chunk.into()).await?;
            records.extend(rows.iter().map(|stored| self.disclose(stored, need)));
        }
        Ok(records)
    }

    pub(super) fn disclose(&self, stored: &Signed, need: Need) -> Readable {
        let removals = stored.removed.iter().copied().filter_map(|removed| removed.removal).collect();
        let Ok(header) = stored.header.parse() else {
            return Readable { record: self.unreadable(stored), removals };
        };
        let allowed = self.disclosed_parts(&header, need);
        let (parts, holds_live_token) = self.parts(stored, &header, need);
        let removed = |part| {
            stored.removed.iter().copied().find(|removed| removed.part == part).map(|removed| removed.reason.into())
        };
        let withheld = |header: &Header, part| self.withheld.reason(stored, header, part, self.ledger.keys());
        let absence = |header: &Header, name: &str| match name.parse::<PartName>() {
            Ok(part) if let Some(reason) = removed(part) => reason,
            Ok(part) if let Some(reason) = withheld(header, part).filter(|_| !allowed.is_empty()) => reason,
            Ok(PartName::Transport) => Absence::RecipientOnly,
            Ok(PartName::Proof) if holds_live_token => Absence::TokenStillLive,
            Ok(name) if allowed.contains(&name) => Absence::Lost,
            Ok(PartName::Digest | PartName::Detail) => Absence::Privileged,
            Ok(_) => Absence::OutsidePeriod,
            Err(_) => Absence::Unexplained,
        };
        Readable { record: stored.record(header, &parts, absence), removals }
    }

    /// Stands in for a record whose header is broken, so that it shows as damaged and hides no other.
    fn unreadable(&self, stored: &Signed) -> Record {
        let header = Header {
            v: Header::VERSION,
            log: self.head.checkpoint.origin.clone(),
            index: stored.index,
            joins: None,
            prev: Hash::ZERO,
            kind: stored.kind.clone(),
            recorded: stored.recorded,
            occurred: stored.occurred,
            parts: BTreeMap::new(),
            next_key: None,
        };
        let parts = BTreeMap::from([("header".into(), PartState::Altered)]);
        Record {
            header,
            leaf_hash: stored.header.leaf_hash(),
            facts: None,
            person: None,
            about: Vec::new(),
            summary: None,
            corrections: Vec::new(),
            reports: Vec::new(),
            token_agents: Vec::new(),
            parts,
        }
    }
}
