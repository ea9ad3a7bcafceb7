//! Each token is a record, written when Whosent issues it or first sees it.

use std::{collections::HashSet, sync::Arc};

use whosent_analysis::event::Event;
use whosent_evidence::{Attribution, Facts, Hash, Kind, Person, Timestamp};
use whosent_store as store;
use whosent_tokens::{
    jwt::{Segment, VerifiedChain},
    proof::{IssuerKey, Proof, ShownToken},
};

use super::{
    Delegation, Which, archive, authentic,
    directives::{self, GivenDirective},
    index_of,
    lineage::{self, Lineage},
    prove,
};
use crate::{Error, Ledger, limits::require_storable, transaction::LogTransaction};

/// Each is read again for every request. An agent that narrows its own token adds one, and no agent.
const MAX_TOKENS: usize = 48;

/// A token whose chain has been verified.
pub struct CheckedToken {
    pub jwt: String,
    pub chain: VerifiedChain,
    /// The audience that it was verified for, and the system and upstream that this names.
    pub audience: String,
    pub system: String,
    pub upstream: Option<String>,
    /// Of each segment, the root's first.
    pub keys: Vec<IssuerKey>,
    pub at: Timestamp,
}

/// What a token goes back to.
pub enum TokenOrigin {
    Directive(GivenDirective),
    Token(Delegation),
    /// No directive is on record. The person is someone who has signed in before.
    Undirected(Option<Person>),
}

/// A call, and the upstream that it is for.
pub type Attempt<'a> = (&'a Event, Option<&'a str>);

pub enum TokenStatus {
    Live(Box<Delegation>),
    /// With the record of the directive.
    Revoked(u64),
}

/// Finds a token on record. One from an outside issuer is recorded when it is first shown, and again when it acts
/// under another directive, which is chosen to fit `call`.
pub async fn accept(ledger: &Ledger, token: &CheckedToken, call: Option<Attempt<'_>>) -> Result<TokenStatus, Error> {
    let origin = match token.chain.segments().iter().zip(&token.keys).rfind(|(_, key)| key.own) {
        // A token that Whosent made for a tool is on no record, and so is no way in.
        Some((own, _)) => {
            TokenOrigin::Token(delegation_of(ledger, token, own, "").await?.ok_or(Error::Unauthenticated)?)
        }
        None => origin_of_outside(ledger, token, call).await?,
    };
    if let Some(given) = origin.directive().filter(|given| given.revoked.is_some()) {
        return Ok(TokenStatus::Revoked(given.index));
    }
    Ok(TokenStatus::Live(Box::new(match origin {
        TokenOrigin::Token(itself) if token.is_own() => itself,
        origin => match delegation_of(ledger, token, token.chain.newest(), &token.standing_under(&origin)).await? {
            Some(known) => known,
            None => record(ledger, token, origin).await?,
        },
    })))
}

pub async fn record(ledger: &Ledger, token: &CheckedToken, origin: TokenOrigin) -> Result<Delegation, Error> {
    let chain = &token.chain;
    let parent = origin.index();
    let standing = token.standing_under(&origin);
    let mut lineage = Lineage::default();
    let (person, attribution, directive) = match origin {
        TokenOrigin::Directive(given) => (Some(given.person.clone()), given.attribution, Some(Arc::new(given))),
        TokenOrigin::Token(parent) => {
            lineage = parent.lineage;
            (parent.person, parent.attribution, parent.directive)
        }
        TokenOrigin::Undirected(person @ Some(_)) => (person, Attribution::Asserted, None),
        TokenOrigin::Undirected(None) => (None, Attribution::None, None),
    };
    if person.is_some() && chain.person().is_none() {
        return Err(Error::Invalid("the token marks its subject as a machine, and goes back to a person".into()));
    }
    let mut delegation = token.delegation(0, (person, attribution), directive, lineage);
    require_storable(delegation.agents.iter().map(String::as_str))?;
    if delegation.lineage.tokens() >= MAX_TOKENS {
        return Err(Error::Invalid(format!("a chain has at most {MAX_TOKENS} tokens")));
    }
    // The record would say that Whosent gave a token which it then refuses to hand out.
    if token.is_own() && lineage::endings_of(ledger, &delegation, token.upstream.as_deref()).await?.fatal.is_some() {
        return Err(Error::Unauthenticated);
    }
    let mut transaction = LogTransaction::begin(ledger, &token.system).await?;
    let directive = delegation.directive().map(|given| given.index);
    let needed = HashSet::from_iter(directive);
    if store::directives::unrevoked(&mut transaction.database, transaction.log.head().id, needed.clone()).await?
        != needed
    {
        return Err(Error::Unauthenticated);
    }
    let key = token_key(ledger, chain.newest(), &standing);
    if let Some(index) = index_of(&mut transaction, key).await? {
        // Another request showed it a moment ago, and that one's reading of it counts.
        drop(transaction);
        let known = delegation_of(ledger, token, chain.newest(), &standing).await?;
        return known.ok_or_else(|| Error::Damaged(format!("record {index} is gone")));
    }
    let facts = Facts {
        attribution: Some(attribution),
        agents: delegation.agents.clone(),
        upstream: token.upstream.clone(),
        directive,
        refs: parent.into_iter().chain(archive(&mut transaction, &token.keys).await?).collect(),
        ..Facts::default()
    };
    let mut entry =
        transaction.entry(Kind::Delegation, facts, delegation.person.clone(), &in_words(token, &delegation))?;
    entry.keys.event = Some(key);
    let shown = ShownToken {
        jwt: token.jwt.clone(),
        audience: token.audience.clone(),
        spent: chain.spent(),
        scp: chain.tools() != chain.tools_by_scope(),
    };
    prove(&transaction, &mut entry, Proof { directive: None, token: Some(shown) }, chain.expires())?;
    delegation.index = transaction.push(entry);
    let place = (token.system.as_str(), delegation.index);
    delegation.lineage.add_token(place, transaction.log.recorded(), chain.issuers(), &delegation.agents);
    transaction.commit().await.map(|()| delegation)
}

/// From the record of one segment. What the whole chain allows is taken from `token`.
async fn delegation_of(
    ledger: &Ledger,
    token: &CheckedToken,
    segment: &Segment,
    standing: &str,
) -> Result<Option<Delegation>, Error> {
    let Some((record, proof)) =
        authentic(ledger, &token.system, Which::EventKey(token_key(ledger, segment, standing))).await?
    else {
        return Ok(None);
    };
    // The token's proof was erased, or has expired.
    let proof = proof.ok_or(Error::Unauthenticated)?;
    let is_of_token = |shown: &ShownToken| Hash::of(&[shown.jwt.as_bytes()]) == segment.hash();
    let facts = record.facts.clone().filter(|_| proof.token.as_ref().is_some_and(is_of_token));
    let facts = facts.ok_or_else(|| Error::Damaged(format!("record {} is not that token's", record.header.index)))?;
    let directive = match facts.directive {
        Some(index) => Some(Arc::new(directives::find(ledger, &token.system, index).await?)),
        None => None,
    };
    let index = record.header.index;
    let graded = (record.person.clone(), facts.attribution.unwrap_or(Attribution::None));
    let lineage = lineage::lineage_on_record(ledger, &token.system, (record, proof)).await?;
    Ok(Some(token.delegation(index, graded, directive, lineage)))
}

/// No token shows that its subject is human. Only a sign-in here does.
async fn origin_of_outside(
    ledger: &Ledger,
    token: &CheckedToken,
    call: Option<Attempt<'_>>,
) -> Result<TokenOrigin, Error> {
    let Some(subject) = token.chain.person() else { return Ok(TokenOrigin::Undirected(None)) };
    let issuer = token.chain.root().issuer();
    let named = Person { subject: subject.into(), issuer: Some(issuer.into()), name: None };
    let agent = token.chain.agents().into_iter().next().unwrap_or_default();
    let candidates = directives::directives_for(ledger, &token.system, &named, &agent).await?;
    Ok(match candidates.into_iter().min_by_key(|given| token.misfit(given, call)) {
        Some(given) => TokenOrigin::Directive(given),
        None => TokenOrigin::Undirected(known_human(ledger, issuer, subject).await?),
    })
}

fn token_key(ledger: &Ledger, segment: &Segment, standing: &str) -> Hash {
    ledger.keys().identify(&["token", &segment.hash().to_string(), standing])
}

impl CheckedToken {
    /// Whether Whosent signed its newest segment.
    pub fn is_own(&self) -> bool {
        self.keys.last().is_some_and(|key| key.own)
    }

    /// Tells apart the records of one outside token. Any other token has only one.
    fn standing_under(&self, origin: &TokenOrigin) -> String {
        match origin {
            _ if self.keys.iter().any(|key| key.own) => String::new(),
            TokenOrigin::Undirected(Some(_)) => "known".into(),
            other => other.index().map(|index| index.to_string()).unwrap_or_default(),
        }
    }

    /// Of several directives, the one for which this is least fits best.
    fn misfit(&self, given: &GivenDirective, call: Option<Attempt<'_>>) -> [bool; 4] {
        [
            !given.is_in_force(self.at),
            call.is_some_and(|call| !given.covers(call, self.at)),
            given.directive.upstream.as_ref().zip(self.upstream.as_ref()).is_some_and(|(own, to)| own != to),
            self.chain.tools().is_some_and(|tools| !tools.is_subset(&given.directive.tools())),
        ]
    }

    fn delegation(
        &self,
        index: u64,
        (person, attribution): (Option<Person>, Attribution),
        directive: Option<Arc<GivenDirective>>,
        mut lineage: Lineage,
    ) -> Delegation {
        directive.iter().for_each(|given| lineage.add_directive(given));
        lineage.add_outside_segments(&self.system, &self.chain, self.keys.iter().map(|key| key.own));
        // The log's time never falls, even if the clock was set back since the directive was given.
        let at = directive.as_ref().map_or(self.at, |given| given.recorded.max(self.at));
        let agents = self.chain.agents();
        let scope = self.chain.tools();
        let expires = self.chain.expires();
        Delegation {
            system: self.system.clone(),
            index,
            person,
            attribution,
            agents,
            directive,
            scope,
            expires,
            at,
            lineage,
        }
    }
}

impl TokenOrigin {
    fn index(&self) -> Option<u64> {
        match self {
            Self::Directive(given) => Some(given.index),
            Self::Token(parent) => Some(parent.index),
            Self::Undirected(_) => None,
        }
    }

    fn directive(&self) -> Option<&GivenDirective> {
        match self {
            Self::Directive(given) => Some(given),
            Self::Token(parent) => parent.directive(),
            Self::Undirected(_) => None,
        }
    }
}

fn in_words(token: &CheckedToken, delegation: &Delegation) -> String {
    let chain = &token.chain;
    let issuer = if token.is_own() { "Whosent" } else { chain.newest().issuer() };
    let holder = delegation.agents.last().map_or("an unnamed agent", String::as_str);
    let tools = delegation.scope.iter().flatten().map(String::as_str).collect::<Vec<_>>().join(", ");
    let tools = if tools.is_empty() { tools } else { format!(" for {tools}") };
    let nobody =
        delegation.person.is_none().then(|| format!(" Its subject, {}, is not known to be a human.", chain.subject()));
    let widenings: String = chain.widenings().iter().map(|widening| format!(" Note that {widening}.")).collect();
    format!(
        "{issuer} gave {holder} a token{tools}, until {}.{}{widenings}",
        delegation.expires.brief(),
        nobody.unwrap_or_default()
    )
}

/// The person, if that subject has ever signed in there, and so was found to be a human.
async fn known_human(ledger: &Ledger, issuer: &str, subject: &str) -> Result<Option<Person>, Error> {
    let account = store::accounts::at_provider(&mut ledger.connection().await?, issuer, subject).await?;
    Ok(account.map(|account| Person { subject: subject.into(), issuer: Some(issuer.into()), name: account.full_name }))
}
