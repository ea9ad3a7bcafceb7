//! Walks a chain of stapled tokens back to its subject, as `docs/specification/token-chains.md` specifies.

mod claims;
mod key;
mod rule;
mod segment;
mod sign_in;
mod trust;
mod verdict;

use std::collections::BTreeSet;

use claims::Claims;
pub use key::{Jwk, KeySet};
pub use rule::ClaimRule;
pub use segment::{Segment, Unverified, peek, sign};
pub use sign_in::{SignInTerms, VerifiedSignIn};
use strum::Display;
pub use trust::{Issuer, TrustSet};
pub use verdict::Verdict;
use whosent_primitives::{Hash, Timestamp};

/// Each hop makes a token a third longer, so the longest chain of ordinary tokens has about 250 KiB.
pub const MAX_TOKEN_BYTES: usize = 1 << 20;
const MAX_SEGMENTS: usize = 16;
/// Sets the scopes that name a tool apart from a provider's own.
const TOOL_SCOPE: &str = "tool:";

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
    WrongNonce,
    NotAHuman,
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("{fault}: {detail}")]
pub struct TokenError {
    pub fault: Fault,
    pub detail: String,
}

/// A chain that passed. Only [`verify`] makes one.
#[derive(Debug)]
pub struct VerifiedChain {
    /// The root first. Never empty.
    segments: Vec<Segment>,
    is_machine: bool,
    warnings: Vec<String>,
}

/// `at` is the time of the call that the token was shown for, which may lie years back.
pub fn verify(token: &str, trust: &TrustSet, audience: &str, at: Timestamp) -> Result<VerifiedChain, TokenError> {
    require_size(token)?;
    let segments = unstaple(Segment::open(token, trust)?, trust)?;
    let from_root: Vec<&Claims> = segments.iter().map(|segment| &segment.claims).collect();
    let root = from_root[0];
    let newest = from_root[from_root.len() - 1];

    let unchecked_vouching = trust.issuer(&root.iss)?.vouch_for(root)?;
    Fault::WrongAudience.unless(newest.audiences().contains(audience), || format!("it is not for {audience:?}"))?;
    // A later issuer chooses its own `iat`, so judging a stapled token by that would let it revive an expired one.
    from_root.iter().try_for_each(|segment| segment.require_valid_at(at))?;

    let machine = from_root.iter().find_map(|segment| segment.sign_of_a_machine());
    let not_a_person = machine.map(|sign| format!("the subject {:.200} is a machine, by {sign}", root.sub));
    let warnings = unchecked_vouching.into_iter().chain(not_a_person).chain(widenings(&segments)).collect();
    Ok(VerifiedChain { is_machine: machine.is_some(), warnings, segments })
}

/// The tools that an OAuth scope names.
pub fn tools_in(scope: &str) -> BTreeSet<String> {
    scope.split_whitespace().filter_map(|word| word.strip_prefix(TOOL_SCOPE)).map(str::to_owned).collect()
}

pub fn scope_of(tools: impl IntoIterator<Item = impl std::fmt::Display>) -> String {
    tools.into_iter().map(|tool| format!("{TOOL_SCOPE}{tool}")).collect::<Vec<_>>().join(" ")
}

/// The tools in both. `None` stands for no limit.
pub fn narrowed(one: Option<BTreeSet<String>>, other: Option<BTreeSet<String>>) -> Option<BTreeSet<String>> {
    one.into_iter().chain(other).reduce(|one, other| &one & &other)
}

fn widenings(segments: &[Segment]) -> Vec<String> {
    segments.array_windows().flat_map(|[before, after]| after.claims.widenings_of(&before.claims)).collect()
}

fn require_size(token: &str) -> Result<(), TokenError> {
    Fault::Malformed.unless(token.len() <= MAX_TOKEN_BYTES, || "it is longer than 1 MiB".into())
}

/// `newest` and the segments inside it, the root first.
fn unstaple(newest: Segment, trust: &TrustSet) -> Result<Vec<Segment>, TokenError> {
    let mut segments = vec![newest];
    while let Some(inner) = stapled_to(&segments[0].claims, trust)? {
        segments.insert(0, inner);
        Fault::Malformed
            .unless(segments.len() <= MAX_SEGMENTS, || format!("it has more than {MAX_SEGMENTS} segments"))?;
    }
    Ok(segments)
}

fn stapled_to(outer: &Claims, trust: &TrustSet) -> Result<Option<Segment>, TokenError> {
    let require = |fault: Fault, holds, problem: &str| fault.unless(holds, || format!("{} {problem}", outer.name()));
    let Some(token) = &outer.prv else {
        let is_root = outer.psh.is_none() && outer.pis.is_none();
        return require(Fault::StapleMismatch, is_root, "names an earlier token and does not hold it").map(|()| None);
    };
    let hash = format!("sha256:{}", Hash::of(&[token.as_bytes()]));
    require(Fault::StapleMismatch, outer.psh == Some(hash), "has a psh that is not the hash of its prv")?;
    let segment = Segment::open(token, trust)?;
    let inner = &segment.claims;
    let names_its_issuer = outer.pis.as_ref() == Some(&inner.iss);
    require(Fault::StapleMismatch, names_its_issuer, "has a pis that is not the issuer of its prv")?;
    require(Fault::HumanDiscontinuity, outer.sub == inner.sub, "names another subject than the token before it")?;
    require(Fault::ActorChainBroken, outer.adds_one_actor_to(inner), "does not add one actor to those before it")?;
    Ok(Some(segment))
}

impl Fault {
    fn because(self, detail: impl Into<String>) -> TokenError {
        TokenError { fault: self, detail: detail.into() }
    }

    fn unless(self, holds: bool, detail: impl FnOnce() -> String) -> Result<(), TokenError> {
        if holds { Ok(()) } else { Err(self.because(detail())) }
    }
}

impl VerifiedChain {
    pub fn subject(&self) -> &str {
        &self.root().claims.sub
    }

    /// The subject, unless a token marks it as a machine. No token can prove that it is human.
    pub fn person(&self) -> Option<&str> {
        (!self.is_machine).then(|| self.subject())
    }

    /// From the person outward.
    pub fn agents(&self) -> Vec<String> {
        self.agents_in(self.newest())
    }

    /// The agents as far as that segment of the chain names them.
    pub fn agents_in(&self, segment: &Segment) -> Vec<String> {
        self.root().claims.unlisted_agent().into_iter().chain(segment.claims.agents()).collect()
    }

    /// The root first.
    pub fn segments(&self) -> &[Segment] {
        &self.segments
    }

    pub fn root(&self) -> &Segment {
        &self.segments[0]
    }

    pub fn newest(&self) -> &Segment {
        &self.segments[self.segments.len() - 1]
    }

    /// Of each segment, the root's first.
    pub fn issuers(&self) -> Vec<String> {
        self.segments.iter().map(|segment| segment.issuer().to_owned()).collect()
    }

    /// The tools that every segment allows, so that widening gains nothing. `None` if none names a tool.
    pub fn tools(&self) -> Option<BTreeSet<String>> {
        let by_scp = self.segments.iter().map(|segment| segment.claims.tools_by_scp());
        by_scp.fold(self.tools_by_scope(), narrowed)
    }

    /// As [`Self::tools`], by the claim `scope` alone.
    pub fn tools_by_scope(&self) -> Option<BTreeSet<String>> {
        self.segments.iter().map(|segment| segment.claims.tools_by_scope()).fold(None, narrowed)
    }

    /// When its first segment expires, and the chain with it.
    pub fn expires(&self) -> Timestamp {
        self.segments.iter().map(Segment::expires).fold(Timestamp::MAX, Ord::min)
    }

    /// When its last segment expires, so that no token can be taken out of it and used.
    pub fn spent(&self) -> Timestamp {
        self.segments.iter().map(Segment::expires).fold(Timestamp::MIN, Ord::max)
    }

    /// The warnings that a segment adds an audience or a scope to the one before it.
    pub fn widenings(&self) -> Vec<String> {
        widenings(&self.segments)
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}
