//! A person's directive and the tokens that passed it on, as far as their signatures show.

use std::{collections::BTreeSet, sync::Arc};

use serde::{Deserialize, Serialize};
use whosent_primitives::{Hash, Timestamp, json};

use crate::{
    directive::{self, Directive},
    jwt::{self, Segment, SignInTerms, TokenError, TrustSet, VerifiedChain},
    proof::{IssuerKey, Proof},
};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Hop {
    pub agent: String,
    pub voucher: SignedBy,
}

/// Who signed a token.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SignedBy {
    pub issuer: String,
    pub thumbprint: String,
    pub basis: KeyBasis,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum KeyBasis {
    /// The caller supplied the key.
    Pinned,
    /// That the key is the issuer's is the recorder's word.
    Archived,
    /// The recorder signed the token itself, so all that it says is the operator's word.
    Operator,
}

/// A directive whose proof has passed.
pub struct Given {
    pub index: u64,
    pub directive: Directive,
    pub sign_in: Option<SignedBy>,
    pub signed_name: Option<String>,
}

/// A delegation whose proof has passed, as have those of all before it.
pub struct Delegation {
    pub given: Option<Arc<Given>>,
    /// Whose subject it is.
    pub issuer: String,
    pub subject: String,
    pub is_machine: bool,
    pub hops: Vec<Hop>,
    pub scope: Option<BTreeSet<String>>,
    pub expires: Timestamp,
    token: Hash,
}

/// The earlier records that a directive or a delegation refers to.
pub struct Grounds<'a> {
    pub pinned: &'a TrustSet,
    pub keys: Vec<&'a IssuerKey>,
    pub given: Option<&'a Arc<Given>>,
    pub parent: Option<&'a Delegation>,
}

/// Why a record's proof does not bear out what the record says.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ProofError {
    #[error("its proof holds no directive")]
    NoDirective,
    #[error("its directive is malformed: {0}")]
    MalformedDirective(String),
    #[error("its directive was given for another log")]
    OtherLog,
    #[error("its issuer has no rule for a human")]
    NoRuleForAHuman,
    #[error("its ID token does not cover this directive: {0}")]
    SignInRefused(TokenError),
    #[error("someone else signed in than its directive names")]
    OtherSignIn,
    #[error("its proof holds no token")]
    NoToken,
    #[error("its token is refused: {0}")]
    TokenRefused(TokenError),
    #[error("your trust set refuses it: {0}")]
    NotTrusted(TokenError),
    #[error("its token does not staple the one that it continues")]
    ParentNotStapled,
    #[error("the token that it continues had expired")]
    ParentExpired,
    #[error("its token is for another person")]
    OtherPerson,
    #[error("its first agent is not the directed one")]
    OtherFirstAgent,
    #[error("its token names another subject than the one before")]
    OtherSubject,
    #[error("its token does not keep the agents of the one before")]
    AgentsDropped,
}

fn require(holds: bool, problem: ProofError) -> Result<(), ProofError> {
    if holds { Ok(()) } else { Err(problem) }
}

impl Given {
    pub fn prove(
        index: u64,
        log: &str,
        recorded: Timestamp,
        proof: &Proof,
        grounds: &Grounds,
    ) -> Result<Self, ProofError> {
        let text = proof.directive.as_deref().ok_or(ProofError::NoDirective)?;
        let directive: Directive =
            json::parse_object(text).map_err(|error| ProofError::MalformedDirective(error.to_string()))?;
        require(directive.log == log, ProofError::OtherLog)?;
        let Some(shown) = &proof.token else {
            return Ok(Self { index, directive, sign_in: None, signed_name: None });
        };
        let rules = grounds.keys.iter().filter(|key| key.issuer == directive.issuer && !key.own);
        let human = rules.filter_map(|key| key.human.as_ref()).next().ok_or(ProofError::NoRuleForAHuman)?;
        let nonce = directive::nonce(text);
        let terms = SignInTerms { issuer: &directive.issuer, client_id: &shown.audience, nonce: &nonce, human };
        let signed_in = terms.verify(&shown.jwt, &grounds.archived(), recorded);
        let signed_in = signed_in.map_err(ProofError::SignInRefused)?;
        require(signed_in.subject() == directive.subject, ProofError::OtherSignIn)?;
        grounds.require_vouching(signed_in.token())?;
        Ok(Self {
            index,
            sign_in: Some(grounds.voucher(signed_in.token())),
            signed_name: signed_in.name().map(Into::into),
            directive,
        })
    }
}

impl Delegation {
    pub fn prove(recorded: Timestamp, proof: &Proof, grounds: &Grounds) -> Result<Self, ProofError> {
        let shown = proof.token.as_ref().ok_or(ProofError::NoToken)?;
        let chain = jwt::verify(&shown.jwt, &grounds.archived(), &shown.audience, recorded);
        let chain = chain.map_err(ProofError::TokenRefused)?;
        let mut delegation = Self {
            given: grounds.given.cloned(),
            issuer: chain.root().issuer().into(),
            subject: chain.subject().into(),
            is_machine: chain.person().is_none(),
            hops: hops(&chain, grounds),
            scope: if shown.scp { chain.tools() } else { chain.tools_by_scope() },
            expires: chain.expires(),
            token: chain.newest().hash(),
        };
        let is_own = |segment| grounds.voucher(segment).basis == KeyBasis::Operator;
        if !is_own(chain.root()) {
            grounds.require_vouching(chain.root())?;
        }
        if let Some(parent) = grounds.parent {
            let holds_parent = chain.segments().iter().any(|segment| segment.hash() == parent.token);
            require(holds_parent || is_own(chain.newest()), ProofError::ParentNotStapled)?;
            delegation.continue_from(parent)?;
        } else if let Some(Given { directive, .. }) = grounds.given.map(Arc::as_ref) {
            let is_theirs = is_own(chain.root()) || delegation.issuer == directive.issuer;
            require(is_theirs && delegation.subject == directive.subject, ProofError::OtherPerson)?;
            require(delegation.agents().next() == Some(&directive.agent), ProofError::OtherFirstAgent)?;
            delegation.issuer.clone_from(&directive.issuer);
        }
        require(recorded < delegation.expires, ProofError::ParentExpired)?;
        Ok(delegation)
    }

    pub fn agents(&self) -> impl Iterator<Item = &String> {
        self.hops.iter().map(|hop| &hop.agent)
    }

    /// Whatever its own token says, a hop has no more than it was passed.
    fn continue_from(&mut self, parent: &Self) -> Result<(), ProofError> {
        require(self.subject == parent.subject, ProofError::OtherSubject)?;
        let keeps_agents = self.agents().take(parent.hops.len()).eq(parent.agents());
        require(keeps_agents, ProofError::AgentsDropped)?;
        self.hops.splice(..parent.hops.len(), parent.hops.clone());
        self.given.clone_from(&parent.given);
        self.issuer.clone_from(&parent.issuer);
        self.is_machine |= parent.is_machine;
        self.scope = jwt::narrowed(self.scope.take(), parent.scope.clone());
        self.expires = self.expires.min(parent.expires);
        Ok(())
    }
}

/// Each agent is vouched for by the first segment that names it.
fn hops(chain: &VerifiedChain, grounds: &Grounds) -> Vec<Hop> {
    let mut hops = Vec::new();
    for segment in chain.segments() {
        let added = chain.agents_in(segment).into_iter().skip(hops.len());
        hops.extend(added.map(|agent| Hop { agent, voucher: grounds.voucher(segment) }));
    }
    hops
}

impl Grounds<'_> {
    fn archived(&self) -> TrustSet {
        let mut trust = TrustSet::default();
        self.keys.iter().for_each(|key| trust.add(key));
        trust
    }

    fn voucher(&self, segment: &Segment) -> SignedBy {
        let issuer = segment.issuer();
        let basis = if self.keys.iter().any(|key| key.own && key.issuer == issuer) {
            KeyBasis::Operator
        } else if self.pinned.0.get(issuer).is_some_and(|pinned| pinned.keys.contains(segment.key())) {
            KeyBasis::Pinned
        } else {
            KeyBasis::Archived
        };
        SignedBy { issuer: issuer.into(), thumbprint: segment.key().thumbprint(), basis }
    }

    /// The caller's own rule on whose people an issuer may name counts beside the recorder's.
    fn require_vouching(&self, root: &Segment) -> Result<(), ProofError> {
        self.pinned.require_vouching(root).map_err(ProofError::NotTrusted)
    }
}
