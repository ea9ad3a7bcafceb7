//! Walks a chain of stapled tokens back to its subject, as `docs/token-chains.md` specifies.

mod claims;
mod key;
mod segment;
mod trust;

use claims::Claims;
pub use key::KeySet;
use strum::Display;
pub use trust::{Issuer, TrustSet};

use crate::{Hash, Timestamp};

/// Each hop makes a token a third longer, so the longest chain of ordinary tokens has about 250 KiB.
pub const MAX_TOKEN_BYTES: usize = 1 << 20;
const MAX_SEGMENTS: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display)]
pub enum Fault {
    Malformed,
    UnsupportedAlgorithm,
    UntrustedIssuer,
    InvalidSignature,
    StapleMismatch,
    HumanDiscontinuity,
    ActorChainBroken,
    NotVouchedFor,
    WrongAudience,
    Expired,
    NotYetValid,
}

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{fault}: {detail}")]
pub struct Refusal {
    pub fault: Fault,
    pub detail: String,
}

/// A chain that passed. Only [`verify`] makes one.
#[derive(Debug)]
pub struct VerifiedChain {
    person: Option<String>,
    agents: Vec<String>,
    issuers: Vec<String>,
    warnings: Vec<String>,
}

/// `at` is the time of the call that the token was shown for, which may lie years back.
pub fn verify(token: &str, trust: &TrustSet, audience: &str, at: Timestamp) -> Result<VerifiedChain, Refusal> {
    Fault::Malformed.unless(token.len() <= MAX_TOKEN_BYTES, || "it is longer than 1 MiB".into())?;
    let newest = segment::open(token, trust)?;
    let earlier = unstaple(&newest, trust)?;
    let from_root: Vec<&Claims> = earlier.iter().rev().chain([&newest]).collect();
    let root = earlier.last().unwrap_or(&newest);

    let unchecked_vouching = trust.issuer(&root.iss)?.vouch_for(root)?;
    Fault::WrongAudience.unless(newest.audiences().contains(audience), || format!("it is not for {audience:?}"))?;
    // A later issuer chooses its own `iat`, so judging a stapled token by that would let it revive an expired one.
    from_root.iter().try_for_each(|segment| segment.require_valid_at(at))?;

    let machine = from_root.iter().find_map(|segment| segment.sign_of_a_machine());
    let not_a_person = machine.map(|sign| format!("the subject {:.200} is a machine, by {sign}", root.sub));
    let widenings = from_root.array_windows().flat_map(|[before, after]| after.widenings_of(before));
    Ok(VerifiedChain {
        person: machine.is_none().then(|| root.sub.clone()),
        agents: newest.agents(),
        issuers: from_root.iter().map(|segment| segment.iss.clone()).collect(),
        warnings: unchecked_vouching.into_iter().chain(not_a_person).chain(widenings).collect(),
    })
}

/// The segments inside `newest`, the root last.
fn unstaple(newest: &Claims, trust: &TrustSet) -> Result<Vec<Claims>, Refusal> {
    let mut earlier = Vec::new();
    while let Some(inner) = stapled_to(earlier.last().unwrap_or(newest), trust)? {
        earlier.push(inner);
        Fault::Malformed
            .unless(earlier.len() < MAX_SEGMENTS, || format!("it has more than {MAX_SEGMENTS} segments"))?;
    }
    Ok(earlier)
}

fn stapled_to(outer: &Claims, trust: &TrustSet) -> Result<Option<Claims>, Refusal> {
    let require = |fault: Fault, holds, problem: &str| fault.unless(holds, || format!("{} {problem}", outer.name()));
    let Some(token) = &outer.prv else {
        let is_root = outer.psh.is_none() && outer.pis.is_none();
        return require(Fault::StapleMismatch, is_root, "names an earlier token and does not hold it").map(|()| None);
    };
    let hash = format!("sha256:{}", Hash::of(&[token.as_bytes()]));
    require(Fault::StapleMismatch, outer.psh == Some(hash), "has a psh that is not the hash of its prv")?;
    let inner = segment::open(token, trust)?;
    let names_its_issuer = outer.pis.as_ref() == Some(&inner.iss);
    require(Fault::StapleMismatch, names_its_issuer, "has a pis that is not the issuer of its prv")?;
    require(Fault::HumanDiscontinuity, outer.sub == inner.sub, "names another subject than the token before it")?;
    require(Fault::ActorChainBroken, outer.adds_one_actor_to(&inner), "does not add one actor to those before it")?;
    Ok(Some(inner))
}

impl Fault {
    fn because(self, detail: impl Into<String>) -> Refusal {
        Refusal { fault: self, detail: detail.into() }
    }

    fn unless(self, holds: bool, detail: impl FnOnce() -> String) -> Result<(), Refusal> {
        if holds { Ok(()) } else { Err(self.because(detail())) }
    }
}

impl VerifiedChain {
    /// The subject, unless a token marks it as a machine. No token can prove that it is human.
    pub fn person(&self) -> Option<&str> {
        self.person.as_deref()
    }

    /// From the person outward.
    pub fn agents(&self) -> &[String] {
        &self.agents
    }

    /// Of each segment, the root's first.
    pub fn issuers(&self) -> &[String] {
        &self.issuers
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
