//! The `attribution` check: each record says no more of its person, agents and verdict than the proofs behind it.
//!
//! A record whose grounds are not all disclosed fails nothing. Its grade stays the recorder's word.

use std::{
    collections::{BTreeMap, BTreeSet, HashMap},
    sync::Arc,
};

use roaring::RoaringTreemap;
use serde::de::DeserializeOwned;
use whosent_tokens::{
    delegation::{Delegation, Given, Grounds, KeyBasis},
    directive::{Breach, Permission},
    jwt::TrustSet,
    proof::{IssuerKey, Proof},
};

use super::{Check, CheckState, CheckedChain, Recomputed, Verdict};
use crate::{Attribution, Authorisation, Facts, Header, Kind, PartName, Person, Timestamp, verify::AttributionError};

/// The texts of a record's parts that match its header.
#[derive(Default)]
pub(super) struct Disclosed<'a> {
    pub facts: Option<&'a str>,
    pub person: Option<&'a str>,
    pub proof: Option<&'a str>,
}

#[derive(Default)]
pub(super) struct Attributions {
    pinned: TrustSet,
    known: HashMap<u64, Known>,
    /// Delegations by their end, at which each shrinks to a mark. Those marks, the directives and the keys stay.
    ending: BTreeSet<(Timestamp, u64)>,
    revoked: BTreeSet<u64>,
    proofs_checked: u64,
    /// When the last of the proofs that the bundle lacks stops being withheld, if that is still to come.
    withheld_until: Option<Timestamp>,
    checked_chains: u64,
    /// The actions, each by its first record, under the best that any of its reports shows of its person.
    standings: BTreeMap<Standing, RoaringTreemap>,
    last: Option<Shown>,
    /// The group of `last`, if that is an action.
    last_action: Option<u64>,
}

/// The best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    Proven,
    Graded(Attribution),
    Ungraded,
}

enum Known {
    Key(Box<IssuerKey>),
    Given(Arc<Given>),
    Delegation(Arc<Delegation>),
    Expired,
}

struct Shown {
    index: u64,
    given: Option<Arc<Given>>,
    delegation: Option<Arc<Delegation>>,
    recomputed: Option<Recomputed>,
}

impl Attributions {
    pub fn new(pinned: TrustSet) -> Self {
        Self { pinned, ..Self::default() }
    }

    /// An `Err` says why the record fails the check.
    pub fn see(&mut self, header: &Header, parts: &Disclosed) -> Result<(), AttributionError> {
        let is_relevant = header.is_action()
            || header.is(Kind::DuplicateReport)
            || header.is(Kind::IssuerKey)
            || !self.known.is_empty();
        let Some(text) = parts.facts.filter(|_| is_relevant || parts.proof.is_some()) else { return Ok(()) };
        // Facts that cannot be read count as none: an action proves nothing by them, and a proof beside them fails.
        let facts: Facts = serde_json::from_str(text).unwrap_or_default();
        self.forget_expired(header.recorded);
        let withheld_until = self.withheld_until.max(facts.checkable_from.filter(|_| parts.proof.is_none()));
        self.withheld_until = withheld_until.filter(|&time| time > header.recorded);
        let reported =
            facts.reports.as_deref().and_then(|kind| kind.parse().ok()).filter(|_| header.is(Kind::DuplicateReport));
        if header.is_action() || reported.is_some_and(Kind::is_action) {
            self.raise(header, facts.attribution.map_or(Standing::Ungraded, Standing::Graded));
        }
        self.check(header, &facts, parts)
    }

    fn raise(&mut self, header: &Header, standing: Standing) {
        let action = header.joins.unwrap_or(header.index);
        let before = self.standings.iter_mut().find_map(|(&before, actions)| actions.remove(action).then_some(before));
        self.standings.entry(before.map_or(standing, |before| before.min(standing))).or_default().insert(action);
    }

    pub fn conclude(self, verdict: &mut Verdict) {
        if self.proofs_checked > 0 && verdict.checks.contains_key(&Check::Format) {
            verdict.checks.insert(Check::Attribution, CheckState::Passed);
        }
        let mut proven = 0;
        for (standing, actions) in self.standings.iter().filter(|(_, actions)| !actions.is_empty()) {
            match standing {
                Standing::Proven => proven = actions.len(),
                Standing::Graded(grade) => drop(verdict.unproven_grades.insert(grade.to_string(), actions.len())),
                Standing::Ungraded => drop(verdict.unproven_grades.insert("unknown".into(), actions.len())),
            }
        }
        let unproven = verdict.unproven_grades.get(Attribution::Verified.into()).copied().unwrap_or(0);
        if !self.pinned.0.is_empty() && unproven > 0 {
            let until = self.withheld_until.map(|time| format!(" until {}", time.brief())).unwrap_or_default();
            verdict.not_checked.push(format!(
                "the person behind {unproven} of the verified actions: a proof is withheld{until}, or the sign-in is \
                 under a key that you did not pin"
            ));
        }
        // Tokens prove nothing of a record that is not shown to be in the log.
        if verdict.failures.is_empty() {
            verdict.proven = proven;
            verdict.checked_chains = self.checked_chains;
            verdict.last_chain = self.last.map(Shown::into_chain);
        } else if proven > 0 {
            *verdict.unproven_grades.entry(Attribution::Verified.to_string()).or_default() += proven;
        }
    }

    fn check(&mut self, header: &Header, facts: &Facts, parts: &Disclosed) -> Result<(), AttributionError> {
        let is_expired = |index| matches!(self.known.get(index), Some(Known::Expired));
        require(!facts.refs.iter().any(is_expired), AttributionError::TokenExpired)?;
        match (header.known_kind(), parts.proof) {
            (Some(Kind::IssuerKey), _) => {
                self.known.extend(facts.issuer_key.clone().map(|key| (header.index, Known::Key(key))));
            }
            (Some(Kind::Directive), _) if facts.change.as_deref() == Some(Facts::REVOKED) => {
                self.revoked.extend(&facts.refs);
            }
            (Some(Kind::Directive), Some(proof)) => self.see_directive(header, facts, parts, read(proof)?)?,
            (Some(Kind::Delegation), Some(proof)) => self.see_delegation(header, facts, parts, read(proof)?)?,
            (Some(Kind::Directive | Kind::Delegation), None) => {}
            _ => self.see_use(header, facts, parts)?,
        }
        Ok(())
    }

    fn see_directive(
        &mut self,
        header: &Header,
        facts: &Facts,
        parts: &Disclosed,
        proof: Proof,
    ) -> Result<(), AttributionError> {
        let Some(grounds) = self.grounds(facts) else { return Ok(()) };
        let given = Arc::new(Given::prove(header.index, &header.log, header.recorded, &proof, &grounds)?);
        let directive = &given.directive;
        require(facts.attribution == Some(grade_of(&given)), AttributionError::GradeNotProven)?;
        require(facts.agents == [directive.agent.as_str()], AttributionError::OtherAgent)?;
        names_person(header, parts, &directive.issuer, &directive.subject)?;
        self.proofs_checked += 1;
        self.known.insert(header.index, Known::Given(Arc::clone(&given)));
        self.last = Some(Shown { index: header.index, given: Some(given), delegation: None, recomputed: None });
        Ok(())
    }

    fn see_delegation(
        &mut self,
        header: &Header,
        facts: &Facts,
        parts: &Disclosed,
        proof: Proof,
    ) -> Result<(), AttributionError> {
        let Some(grounds) = self.grounds(facts) else { return Ok(()) };
        let delegation = Arc::new(Delegation::prove(header.recorded, &proof, &grounds)?);
        self.proofs_checked += 1;
        self.hold_to(Arc::clone(&delegation), header, facts, parts)?;
        self.ending.insert((delegation.expires, header.index));
        self.known.insert(header.index, Known::Delegation(delegation));
        Ok(())
    }

    fn see_use(&mut self, header: &Header, facts: &Facts, parts: &Disclosed) -> Result<(), AttributionError> {
        let delegation = facts.refs.iter().find_map(|index| match self.known.get(index) {
            Some(Known::Delegation(delegation)) => Some(Arc::clone(delegation)),
            _ => None,
        });
        let Some(delegation) = delegation else { return Ok(()) };
        let sign_in = delegation.given.as_ref().and_then(|given| given.sign_in.as_ref());
        let is_pinned = sign_in.is_some_and(|voucher| voucher.basis == KeyBasis::Pinned);
        self.hold_to(delegation, header, facts, parts)?;
        if header.is_action() {
            self.checked_chains += 1;
            if is_pinned && parts.person.is_some() {
                self.raise(header, Standing::Proven);
            }
        }
        Ok(())
    }

    fn hold_to(
        &mut self,
        delegation: Arc<Delegation>,
        header: &Header,
        facts: &Facts,
        parts: &Disclosed,
    ) -> Result<(), AttributionError> {
        let given = delegation.given.clone();
        require(
            given.as_ref().is_none_or(|given| !self.revoked.contains(&given.index)),
            AttributionError::DirectiveRevoked,
        )?;
        require(facts.agents.iter().eq(delegation.agents()), AttributionError::OtherAgents)?;
        let is_supported = match (&given, facts.attribution) {
            (None, Some(Attribution::None)) => true,
            (_, _) if delegation.is_machine => false,
            (Some(given), grade) => grade == Some(grade_of(given)),
            (None, grade) => grade == Some(Attribution::Asserted),
        };
        require(is_supported, AttributionError::GradeNotInTokens)?;
        if facts.attribution != Some(Attribution::None) {
            names_person(header, parts, &delegation.issuer, &delegation.subject)?;
        }
        let recomputed = given.as_deref().filter(|_| header.is(Kind::ToolCall)).map(|given| {
            let is_in_plain_sight = |one: &&Permission| {
                one.arguments.is_empty() && (one.resource.is_none() || !facts.has_masked_resource())
            };
            let occurred = header.occurred;
            let recorded = header.recorded;
            match given.directive.covering(&facts.as_call(occurred, recorded, delegation.scope.as_ref())) {
                Ok(covering) if covering.iter().any(is_in_plain_sight) => Recomputed::Within,
                Ok(_) => Recomputed::TurnsOnHidden,
                Err(breach) => Recomputed::Outside(breach),
            }
        });
        require_verdict(recomputed, facts)?;
        // A further report of an action does not take the place of the chain that was shown for the action.
        let is_further = header.joins.is_some() && !header.is_action() && self.last_action == header.joins;
        if !is_further {
            self.last_action = header.is_action().then_some(header.joins.unwrap_or(header.index));
            self.last = Some(Shown { index: header.index, given, delegation: Some(delegation), recomputed });
        }
        Ok(())
    }

    /// `None` if one of them is not in the bundle, or its proof is withheld.
    fn grounds(&self, facts: &Facts) -> Option<Grounds<'_>> {
        let mut grounds = Grounds { pinned: &self.pinned, keys: Vec::new(), given: None, parent: None };
        for index in &facts.refs {
            match self.known.get(index)? {
                Known::Key(key) => grounds.keys.push(key),
                Known::Given(given) => grounds.given = Some(given),
                Known::Delegation(delegation) => grounds.parent = Some(delegation),
                Known::Expired => return None,
            }
        }
        Some(grounds)
    }

    fn forget_expired(&mut self, now: Timestamp) {
        while let Some(&(end, index)) = self.ending.first().filter(|(end, _)| *end <= now) {
            self.ending.remove(&(end, index));
            self.known.insert(index, Known::Expired);
        }
    }
}

fn grade_of(given: &Given) -> Attribution {
    if given.sign_in.is_some() { Attribution::Verified } else { Attribution::Asserted }
}

fn require(holds: bool, problem: AttributionError) -> Result<(), AttributionError> {
    if holds { Ok(()) } else { Err(problem) }
}

fn require_verdict(recomputed: Option<Recomputed>, facts: &Facts) -> Result<(), AttributionError> {
    use Authorisation::{Authorised, Unauthorised, Unknown};
    match (recomputed, facts.authorisation, facts.breach) {
        (None, None | Some(Unknown), None)
        | (Some(Recomputed::Within | Recomputed::TurnsOnHidden), Some(Authorised), None)
        | (Some(Recomputed::TurnsOnHidden), Some(Unauthorised), Some(Breach::Arguments)) => Ok(()),
        (
            Some(Recomputed::TurnsOnHidden | Recomputed::Outside(Breach::Scope)),
            Some(Unauthorised),
            Some(Breach::Resource),
        ) if facts.has_masked_resource() => Ok(()),
        (Some(Recomputed::Outside(found)), Some(Unauthorised), Some(said)) if found == said => Ok(()),
        (Some(Recomputed::Outside(found)), ..) => Err(AttributionError::WronglyAuthorised(found)),
        (Some(_), ..) => Err(AttributionError::WronglyUnauthorised),
        (None, ..) => Err(AttributionError::VerdictWithoutDirective),
    }
}

/// A `person` part that is withheld contradicts nothing.
fn names_person(header: &Header, parts: &Disclosed, issuer: &str, subject: &str) -> Result<(), AttributionError> {
    require(header.parts.contains_key(PartName::Person.as_str()), AttributionError::NoPerson)?;
    let Some(person) = parts.person.map(read::<Person>).transpose()? else { return Ok(()) };
    require(person.subject == subject && person.issuer.as_deref() == Some(issuer), AttributionError::OtherPerson)
}

fn read<T: DeserializeOwned>(part: &str) -> Result<T, AttributionError> {
    serde_json::from_str(part).map_err(|error| AttributionError::MalformedPart(error.to_string()))
}

impl Shown {
    fn into_chain(self) -> CheckedChain {
        CheckedChain {
            index: self.index,
            directive: self.given.as_ref().map(|given| given.directive.clone()),
            signed_name: self.given.as_ref().and_then(|given| given.signed_name.clone()),
            sign_in: self.given.and_then(|given| given.sign_in.clone()),
            hops: self.delegation.map(|delegation| delegation.hops.clone()).unwrap_or_default(),
            recomputed: self.recomputed,
        }
    }
}
