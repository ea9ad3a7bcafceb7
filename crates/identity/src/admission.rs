//! Checks the token that an agent presents, and finds in whose name it acts.

use whosent_evidence::{Attribution, Timestamp};
use whosent_log::{
    Attempt, CheckedToken, Delegation, Endings, GivenDirective, TokenStatus,
    delegation::{lineage, tokens},
};
use whosent_tokens::jwt::{self, TokenError, TrustSet, Unverified};

use crate::{
    Authority, Error, Issuer, Resource, ToolAccess, Upstream,
    accounts::confirmations,
    provider::{Asker, archived_key},
    settings, tool_access,
};

/// A live token that is on record.
pub struct Admitted {
    pub delegation: Delegation,
    /// Tells the caller from an earlier one with the same names, which was removed at that time.
    pub last_ending: Option<Timestamp>,
    pub(crate) token: CheckedToken,
}

impl Authority {
    /// With no `upstream`, a token for any of the system's will do; with no `system`, one for any system.
    pub async fn admit(&self, jwt: &str, system: Option<&str>, upstream: Option<&str>) -> Result<Admitted, Error> {
        let issuers = settings::all::<Issuer>(&self.ledger).await?;
        let token = self.check(jwt, &issuers, system, upstream).await?;
        let refused = |reason: String| Error::BadToken { reason, genuine: Some(token.chain.agents()) };
        let delegation = match tokens::accept(&self.ledger, &token, None).await {
            Ok(TokenStatus::Live(delegation)) => *delegation,
            Ok(TokenStatus::Revoked(index)) => {
                return Err(refused(format!("its directive, record {index}, was revoked")));
            }
            Err(whosent_log::Error::Unauthenticated | whosent_log::Error::NotFound(_)) => {
                return Err(refused("it goes back to no token that is on record and in force".into()));
            }
            Err(whosent_log::Error::Invalid(reason)) => return Err(Error::BadToken { reason, genuine: None }),
            Err(other) => return Err(other.into()),
        };
        let Endings { fatal, last } = lineage::endings_of(&self.ledger, &delegation, upstream).await?;
        if let Some(reason) = fatal {
            return Err(refused(reason));
        }
        let signed = delegation.directive().filter(|given| given.attribution == Attribution::Verified);
        if signed.is_some_and(|given| !issuers.iter().any(|issuer| issuer.url == given.directive.issuer)) {
            return Err(refused("its person's provider is no longer trusted".into()));
        }
        if let Some(GivenDirective { directive, .. }) = signed
            && confirmations::claims_of(&self.ledger, &directive.issuer, &directive.subject).await?.is_none()
        {
            return Err(refused("its person's provider has not confirmed them lately; they must sign in again".into()));
        }
        Ok(Admitted { delegation, last_ending: last, token })
    }

    /// A provider's token names no directive, so for each call it acts under one that covers that call, if any does.
    pub async fn delegation_for(&self, caller: &Admitted, call: Attempt<'_>) -> Result<Delegation, Error> {
        if caller.token.keys.iter().any(|key| key.own) {
            return Ok(caller.delegation.clone());
        }
        match tokens::accept(&self.ledger, &caller.token, Some(call)).await? {
            TokenStatus::Live(delegation)
                if lineage::endings_of(&self.ledger, &delegation, call.1).await?.fatal.is_none() =>
            {
                Ok(*delegation)
            }
            _ => Err(whosent_log::Error::Unauthenticated.into()),
        }
    }

    /// The tools of an upstream that the caller may use, whatever their directive says.
    pub async fn reach_of(&self, caller: &Admitted, upstream: &Upstream) -> Result<ToolAccess, Error> {
        let Admitted { delegation, token, .. } = caller;
        let issuer = Some(delegation.root_issuer()).filter(|issuer| *issuer != &*self.address);
        // The token of a person who never signed in here has no person on record either, and is no agent's own.
        let is_machine = token.chain.person().is_none();
        Ok(match (delegation.person(), delegation.agents().first()) {
            (Some(person), _) => tool_access::of_person(&self.ledger, upstream, person).await?,
            (None, Some(agent)) if is_machine => tool_access::of_agent(&self.ledger, upstream, agent, issuer).await?,
            (None, _) => ToolAccess::NONE,
        })
    }

    /// For a stream that outlasts the request that opened it.
    pub async fn readmit(&self, caller: &Admitted, upstream: &Upstream) -> Result<Admitted, Error> {
        self.admit(&caller.token.jwt, Some(&upstream.system), Some(&upstream.name)).await
    }

    pub(crate) async fn check(
        &self,
        jwt: &str,
        issuers: &[Issuer],
        system: Option<&str>,
        upstream: Option<&str>,
    ) -> Result<CheckedToken, Error> {
        let refused = |refusal: TokenError| Error::BadToken { reason: refusal.to_string(), genuine: None };
        let is_own = |url: &str| url == &*self.address;
        let outside =
            |url: &str| issuers.iter().find(|issuer| issuer.accepts_tokens && issuer.url == url && !is_own(url));
        let claimed = jwt::peek(jwt).map_err(refused)?;
        let mut trust = TrustSet::default();
        trust.add(&self.archived_key());
        for (segment, issuer) in claimed.iter().filter_map(|segment| Some((segment, outside(&segment.issuer)?))) {
            let trusted = self.providers.trusted(issuer, segment.key_id.as_deref(), Asker::Anyone).await?;
            trust.0.insert(issuer.url.clone(), trusted);
        }
        let newest = claimed.first();
        let fitting = newest.and_then(|newest| self.audience_in(newest, outside(&newest.issuer), system, upstream));
        let any_audience = newest.and_then(|newest| newest.audiences.first());
        let audience = fitting.as_ref().map(|(audience, _)| audience).or(any_audience).cloned().unwrap_or_default();
        let at = self.ledger.now();
        let chain = jwt::verify(jwt, &trust, &audience, at).map_err(refused)?;
        if !chain.newest().claim("nonce").is_null() {
            return Err(Error::BadToken { reason: "it is an ID token, not an access token".into(), genuine: None });
        }
        let Some((_, Resource { system, upstream })) = fitting else {
            let reason = format!("WrongAudience: it is for {audience:.200}");
            return Err(Error::BadToken { reason, genuine: Some(chain.agents()) });
        };
        let key_of = |segment| {
            outside(jwt::Segment::issuer(segment))
                .map_or_else(|| self.archived_key(), |issuer| archived_key(issuer, segment))
        };
        let keys = chain.segments().iter().map(key_of).collect();
        Ok(CheckedToken { jwt: jwt.into(), chain, audience, system, upstream, keys, at })
    }

    /// The first of the token's audiences that reaches what is asked for, and what it names.
    fn audience_in(
        &self,
        token: &Unverified,
        issuer: Option<&Issuer>,
        system: Option<&str>,
        upstream: Option<&str>,
    ) -> Option<(String, Resource)> {
        token.audiences.iter().find_map(|audience| {
            let stands_for_all = issuer.is_some_and(|issuer| issuer.audience.as_ref() == Some(audience));
            let whole =
                system.filter(|_| stands_for_all).map(|system| Resource { system: system.into(), upstream: None });
            let resource = whole.or_else(|| self.resource_at(audience))?;
            let fits = system.is_none_or(|system| system == resource.system)
                && upstream.zip(resource.upstream.as_deref()).is_none_or(|(asked, own)| asked == own);
            fits.then(|| (audience.clone(), resource))
        })
    }
}
