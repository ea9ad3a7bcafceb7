//! Each token is a record, written when Whosent issues it or first sees it.

use std::{collections::HashSet, sync::Arc};

use whosent_analysis::event::Event;
use whosent_evidence::{Attribution, Facts, Hash, Kind, Person, Timestamp};
use whosent_tokens::{
    jwt::{Segment, VerifiedChain},
    proof::{IssuerKey, Proof, ShownToken},
};

use super::{GivenDirective, Lineage, Mandate, Which, unrevoked};
use crate::{Error, Ledger, ingest::require_storable, writing::Writing};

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
pub enum Descent {
    Directive(GivenDirective),
    Token(Mandate),
    /// No directive is on record. The person is someone who has signed in before.
    Undirected(Option<Person>),
}

/// A call, and the upstream that it is for.
pub type Attempt<'a> = (&'a Event, Option<&'a str>);

pub enum Standing {
    Live(Box<Mandate>),
    /// With the record of the directive.
    Revoked(u64),
}

impl Ledger {
    /// Finds a token on record. One from an outside issuer is recorded when it is first shown, and again when it acts
    /// under another directive, which is chosen to fit `call`.
    pub async fn accept_token(&self, token: &CheckedToken, call: Option<Attempt<'_>>) -> Result<Standing, Error> {
        let descent = match token.chain.segments().iter().zip(&token.keys).rfind(|(_, key)| key.own) {
            // A token that Whosent made for a tool is on no record, and so is no way in.
            Some((own, _)) => Descent::Token(self.mandate_of(token, own, "").await?.ok_or(Error::Unauthenticated)?),
            None => self.descent_of_outside(token, call).await?,
        };
        if let Some(given) = descent.directive().filter(|given| given.revoked.is_some()) {
            return Ok(Standing::Revoked(given.index));
        }
        Ok(Standing::Live(Box::new(match descent {
            Descent::Token(itself) if token.is_own() => itself,
            descent => match self.mandate_of(token, token.chain.newest(), &token.standing_under(&descent)).await? {
                Some(known) => known,
                None => self.record_token(token, descent).await?,
            },
        })))
    }

    pub async fn record_token(&self, token: &CheckedToken, descent: Descent) -> Result<Mandate, Error> {
        let (chain, parent, standing) = (&token.chain, descent.index(), token.standing_under(&descent));
        let mut lineage = Lineage::default();
        let (person, attribution, directive) = match descent {
            Descent::Directive(given) => (Some(given.person.clone()), given.attribution, Some(Arc::new(given))),
            Descent::Token(parent) => {
                lineage = parent.lineage;
                (parent.person, parent.attribution, parent.directive)
            }
            Descent::Undirected(person @ Some(_)) => (person, Attribution::Asserted, None),
            Descent::Undirected(None) => (None, Attribution::None, None),
        };
        if person.is_some() && chain.person().is_none() {
            return Err(Error::Invalid("the token marks its subject as a machine, and goes back to a person".into()));
        }
        let mut mandate = token.mandate(0, (person, attribution), directive, lineage);
        require_storable(mandate.agents.iter().map(String::as_str))?;
        if mandate.lineage.tokens() >= MAX_TOKENS {
            return Err(Error::Invalid(format!("a chain has at most {MAX_TOKENS} tokens")));
        }
        // The record would say that Whosent gave a token which it then refuses to hand out.
        if token.is_own() && self.endings_of(&mandate, token.upstream.as_deref()).await?.fatal.is_some() {
            return Err(Error::Unauthenticated);
        }
        let mut writing = Writing::begin(self, &token.system).await?;
        let directive = mandate.directive().map(|given| given.index);
        let needed = HashSet::from_iter(directive);
        if unrevoked(&mut writing.transaction, writing.log.head().id, needed.clone()).await? != needed {
            return Err(Error::Unauthenticated);
        }
        let key = self.token_key(chain.newest(), &standing);
        if let Some(index) = writing.index_of(key).await? {
            // Another request showed it a moment ago, and that one's reading of it counts.
            drop(writing);
            let known = self.mandate_of(token, chain.newest(), &standing).await?;
            return known.ok_or_else(|| Error::Damaged(format!("record {index} is gone")));
        }
        let facts = Facts {
            attribution: Some(attribution),
            agents: mandate.agents.clone(),
            upstream: token.upstream.clone(),
            directive,
            refs: parent.into_iter().chain(writing.archive(&token.keys).await?).collect(),
            ..Facts::default()
        };
        let mut entry = writing.entry(Kind::Delegation, facts, mandate.person.clone(), &in_words(token, &mandate))?;
        entry.identity.event = Some(key);
        let shown = ShownToken {
            jwt: token.jwt.clone(),
            audience: token.audience.clone(),
            spent: chain.spent(),
            scp: chain.tools() != chain.tools_by_scope(),
        };
        writing.prove(&mut entry, Proof { directive: None, token: Some(shown) }, chain.expires())?;
        mandate.index = writing.push(entry);
        let place = (token.system.as_str(), mandate.index);
        mandate.lineage.add_token(place, writing.log.recorded(), chain.issuers(), &mandate.agents);
        writing.commit().await.map(|()| mandate)
    }

    /// From the record of one segment. What the whole chain allows is taken from `token`.
    async fn mandate_of(
        &self,
        token: &CheckedToken,
        segment: &Segment,
        standing: &str,
    ) -> Result<Option<Mandate>, Error> {
        let Some((record, proof)) =
            self.authentic(&token.system, Which::EventKey(self.token_key(segment, standing))).await?
        else {
            return Ok(None);
        };
        // Its proof was erased, or has expired.
        let proof = proof.ok_or(Error::Unauthenticated)?;
        let is_of_token = |shown: &ShownToken| Hash::of(&[shown.jwt.as_bytes()]) == segment.hash();
        let facts = record.facts.clone().filter(|_| proof.token.as_ref().is_some_and(is_of_token));
        let facts =
            facts.ok_or_else(|| Error::Damaged(format!("record {} is not that token's", record.header.index)))?;
        let directive = match facts.directive {
            Some(index) => Some(Arc::new(self.directive(&token.system, index).await?)),
            None => None,
        };
        let (index, graded) =
            (record.header.index, (record.person.clone(), facts.attribution.unwrap_or(Attribution::None)));
        let lineage = self.lineage_on_record(&token.system, (record, proof)).await?;
        Ok(Some(token.mandate(index, graded, directive, lineage)))
    }

    /// No token shows that its subject is human. Only a sign-in here does.
    async fn descent_of_outside(&self, token: &CheckedToken, call: Option<Attempt<'_>>) -> Result<Descent, Error> {
        let Some(subject) = token.chain.person() else { return Ok(Descent::Undirected(None)) };
        let issuer = token.chain.root().issuer();
        let named = Person { subject: subject.into(), issuer: Some(issuer.into()), name: None };
        let agent = token.chain.agents().into_iter().next().unwrap_or_default();
        let candidates = self.directives_for(&token.system, &named, &agent).await?;
        Ok(match candidates.into_iter().min_by_key(|given| token.misfit(given, call)) {
            Some(given) => Descent::Directive(given),
            None => Descent::Undirected(self.known_human(issuer, subject).await?),
        })
    }

    fn token_key(&self, segment: &Segment, standing: &str) -> Hash {
        self.0.keys.identify(&["token", &segment.hash().to_string(), standing])
    }
}

impl CheckedToken {
    /// Whether Whosent signed its newest segment.
    pub fn is_own(&self) -> bool {
        self.keys.last().is_some_and(|key| key.own)
    }

    /// Tells apart the records of one outside token. Any other token has only one.
    fn standing_under(&self, descent: &Descent) -> String {
        match descent {
            _ if self.keys.iter().any(|key| key.own) => String::new(),
            Descent::Undirected(Some(_)) => "known".into(),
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

    fn mandate(
        &self,
        index: u64,
        (person, attribution): (Option<Person>, Attribution),
        directive: Option<Arc<GivenDirective>>,
        mut lineage: Lineage,
    ) -> Mandate {
        directive.iter().for_each(|given| lineage.add_directive(given));
        lineage.add_outside_segments(&self.system, &self.chain, self.keys.iter().map(|key| key.own));
        // The log's time never falls, even if the clock was set back since the directive was given.
        let at = directive.as_ref().map_or(self.at, |given| given.recorded.max(self.at));
        let (agents, scope, expires) = (self.chain.agents(), self.chain.tools(), self.chain.expires());
        Mandate {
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

impl Descent {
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

fn in_words(token: &CheckedToken, mandate: &Mandate) -> String {
    let chain = &token.chain;
    let issuer = if token.is_own() { "Whosent" } else { chain.newest().issuer() };
    let holder = mandate.agents.last().map_or("an unnamed agent", String::as_str);
    let tools = mandate.scope.iter().flatten().map(String::as_str).collect::<Vec<_>>().join(", ");
    let tools = if tools.is_empty() { tools } else { format!(" for {tools}") };
    let nobody =
        mandate.person.is_none().then(|| format!(" Its subject, {}, is not known to be a human.", chain.subject()));
    let widenings: String = chain.widenings().iter().map(|widening| format!(" Note that {widening}.")).collect();
    format!(
        "{issuer} gave {holder} a token{tools}, until {}.{}{widenings}",
        mandate.expires.brief(),
        nobody.unwrap_or_default()
    )
}
