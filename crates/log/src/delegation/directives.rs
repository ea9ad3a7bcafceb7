//! What people have authorised. The table finds a directive and knows of its revocation; the record holds its text.

use whosent_analysis::{Change, figures::Identity};
use whosent_evidence::{Attribution, Facts, Kind, Person, Timestamp, json};
use whosent_store as store;
use whosent_store::directives::{DirectiveFilter, ListedDirective, NewDirective};
use whosent_tokens::{
    directive::{self, Directive},
    jwt::VerifiedSignIn,
    proof::{IssuerKey, Proof, ShownToken},
};

use super::{Which, archive, authentic, prove};
use crate::{
    Error, Ledger,
    actor::Actor,
    entry::Entry,
    heads::{self, ADMIN_LOG},
    limits::{clean, require_storable},
    transaction::LogTransaction,
};

/// The newest of a person's directives that are listed, and that a provider's token is matched against.
const MAX_LISTED: u64 = 200;

#[derive(Clone, Debug)]
pub struct GivenDirective {
    pub system: String,
    pub index: u64,
    pub directive: Directive,
    pub person: Person,
    pub attribution: Attribution,
    pub recorded: Timestamp,
    pub revoked: Option<Timestamp>,
}

/// A provider's word for a directive.
pub struct SignedDirective<'a> {
    pub sign_in: &'a VerifiedSignIn,
    pub id_token: &'a str,
    pub client_id: &'a str,
    pub key: IssuerKey,
}

impl GivenDirective {
    pub fn is_in_force(&self, now: Timestamp) -> bool {
        self.revoked.is_none() && now < self.directive.until
    }
}

/// The title and origin of a system whose agents someone is about to direct.
pub async fn directable_system(ledger: &Ledger, name: &str) -> Result<(String, String), Error> {
    let head = heads::named(ledger, name).await?;
    (name != ADMIN_LOG && !head.is_closed())
        .then_some((head.title, head.checkpoint.origin))
        .ok_or_else(|| Error::no_system(name))
}

/// Records the directive of a local account, on that account's word. Returns its index.
pub async fn give(ledger: &Ledger, by: &Actor, system: &str, directive: &Directive) -> Result<u64, Error> {
    let person = by.person().filter(|person| person.issuer.as_deref() == Some(ledger.installation()));
    let person = person.ok_or_else(|| Error::Forbidden("a provider's account directs through that provider".into()))?;
    record_directive(ledger, system, directive, person, None).await
}

/// Records a directive that the person's sign-in covers. Returns its index.
pub async fn give_signed(
    ledger: &Ledger,
    system: &str,
    directive: &Directive,
    signed: SignedDirective<'_>,
) -> Result<u64, Error> {
    record_directive(ledger, system, directive, signed_in_person(signed.sign_in)?, Some(signed)).await
}

pub async fn find(ledger: &Ledger, system: &str, index: u64) -> Result<GivenDirective, Error> {
    let this = DirectiveFilter { system: Some(system), index: Some(index), ..DirectiveFilter::default() };
    let found = find_directives(ledger, this, 1).await?.pop();
    found.ok_or_else(|| Error::NotFound(format!("{system:.80} has no directive {index}")))
}

/// The viewer's own, newest first.
pub async fn own(ledger: &Ledger, by: &Actor) -> Result<Vec<GivenDirective>, Error> {
    let own = [by.person().ok_or(Error::Unauthenticated)?.identity()];
    find_directives(ledger, given_by(&own), MAX_LISTED).await
}

/// The directive ends at once, and with it every token that goes back to it.
pub async fn revoke(ledger: &Ledger, by: &Actor, system: &str, index: u64) -> Result<(), Error> {
    let own = [by.person().ok_or(Error::Unauthenticated)?.identity()];
    let this = DirectiveFilter { system: Some(system), index: Some(index), ..given_by(&own) };
    let given = find_directives(ledger, this, 1).await?.pop();
    revoke_given(ledger, by, &given.ok_or_else(|| Error::NotFound("you gave no such authorisation".into()))?).await
}

/// For a revocation that nobody's account asked for. `cause` continues a sentence after "since".
pub async fn revoke_because(ledger: &Ledger, given: &GivenDirective, cause: &str) -> Result<(), Error> {
    let Some(mut transaction) = mark_revoked(ledger, given).await? else { return Ok(()) };
    let facts = Facts { change: Some(Change::Revoked.to_string()), refs: vec![given.index], ..Facts::default() };
    let index = given.index;
    let agent = &given.directive.agent;
    let text = format!("Whosent revoked authorisation {index}, which was given to {agent}, since {cause}.");
    let entry = transaction.entry(Kind::Directive, facts, None, &text)?;
    transaction.push(entry);
    transaction.commit().await
}

/// Only a directive's text names its upstream, so each one in force is read.
pub async fn revoke_at_upstream(ledger: &Ledger, by: &Actor, system: &str, upstream: &str) -> Result<(), Error> {
    let in_force = in_force(ledger, DirectiveFilter { system: Some(system), ..DirectiveFilter::default() });
    for given in find_directives(ledger, in_force, u64::MAX).await? {
        if given.directive.upstream.as_deref() == Some(upstream) {
            revoke_given(ledger, by, &given).await?;
        }
    }
    Ok(())
}

pub async fn revoke_of_person(ledger: &Ledger, by: &Actor, person: &Person) -> Result<(), Error> {
    revoke_where(ledger, by, given_by(&[person.identity()])).await
}

pub async fn revoke_where(ledger: &Ledger, by: &Actor, filter: DirectiveFilter<'_>) -> Result<(), Error> {
    while let found @ [_, ..] = find_directives(ledger, in_force(ledger, filter), MAX_LISTED).await?.as_slice() {
        for given in found {
            revoke_given(ledger, by, given).await?;
        }
    }
    Ok(())
}

/// Those under which a provider's token could act, newest first: all that have not run out, or else the last that did.
pub(super) async fn directives_for(
    ledger: &Ledger,
    system: &str,
    person: &Person,
    agent: &str,
) -> Result<Vec<GivenDirective>, Error> {
    let person = [person.identity()];
    let theirs = DirectiveFilter { system: Some(system), agent: Some(agent), ..given_by(&person) };
    let current =
        find_directives(ledger, DirectiveFilter { ends_after: Some(ledger.now()), ..theirs }, MAX_LISTED).await?;
    if current.is_empty() {
        find_directives(ledger, DirectiveFilter { only_unrevoked: true, ..theirs }, 1).await
    } else {
        Ok(current)
    }
}

async fn record_directive(
    ledger: &Ledger,
    system: &str,
    directive: &Directive,
    person: Person,
    signed: Option<SignedDirective<'_>>,
) -> Result<u64, Error> {
    let text = json::canonical(directive).map_err(Error::internal)?;
    require_storable([directive.agent.as_str()])?;
    let mut transaction = LogTransaction::begin(ledger, system).await?;
    let is_covered = person.identity() == (directive.subject.clone(), Some(directive.issuer.clone()))
        && signed.as_ref().is_none_or(|signed| *signed.sign_in.token().claim("nonce") == directive::nonce(&text));
    if !is_covered || directive.log != transaction.log.head().checkpoint.origin {
        return Err(Error::Forbidden("someone else signed in than the person whose directive this is".into()));
    }
    if directive.from > transaction.log.recorded().plus(directive::CLOCK_SKEW) {
        return Err(Error::Conflict("the clock has been set back since the consent; give it again".into()));
    }
    let facts = Facts {
        attribution: Some(if signed.is_some() { Attribution::Verified } else { Attribution::Asserted }),
        agents: vec![directive.agent.clone()],
        upstream: directive.upstream.clone(),
        change: Some(Change::Given.to_string()),
        refs: archive(&mut transaction, signed.as_ref().map(|signed| signed.key.clone()).as_slice()).await?,
        ..Facts::default()
    };
    let permissions: Vec<String> = directive.permissions.iter().map(ToString::to_string).collect();
    let words =
        format!("Authorised {} until {}: {}.", directive.agent, directive.until.brief(), permissions.join("; "));
    let mut entry = transaction.entry(Kind::Directive, facts, Some(person), &words)?;
    let token = signed.map(|signed| ShownToken {
        jwt: signed.id_token.into(),
        audience: signed.client_id.into(),
        spent: signed.sign_in.token().expires(),
        scp: false,
    });
    let expires = token.as_ref().map_or(Timestamp::MAX, |token| token.spent);
    prove(&transaction, &mut entry, Proof { directive: Some(text), token }, expires)?;
    let index = transaction.push(entry);
    let Directive { issuer, subject, agent, from, until, .. } = directive;
    let new = NewDirective { index, issuer, subject, agent, given: *from, ends: *until };
    store::directives::insert(&mut transaction.database, transaction.log.head().id, new).await?;
    transaction.commit().await.map(|()| index)
}

/// Under the log's lock, so that no call under the directive is recorded after its revocation. `None` if it was
/// revoked before.
async fn mark_revoked(ledger: &Ledger, given: &GivenDirective) -> Result<Option<LogTransaction>, Error> {
    let mut transaction = LogTransaction::begin(ledger, &given.system).await?;
    let log = transaction.log.head().id;
    let now = transaction.log.recorded();
    Ok(store::directives::revoke(&mut transaction.database, log, given.index, now).await?.then_some(transaction))
}

async fn revoke_given(ledger: &Ledger, by: &Actor, given: &GivenDirective) -> Result<(), Error> {
    let Some(mut transaction) = mark_revoked(ledger, given).await? else { return Ok(()) };
    let deed = format!("revoked authorisation {}, which was given to {}", given.index, given.directive.agent);
    let mut entry = Entry::own(Kind::Directive, Change::Revoked, by, &deed, ledger.keys())?;
    entry.facts.refs = vec![given.index];
    transaction.push(entry);
    transaction.commit().await
}

fn in_force<'a>(ledger: &Ledger, filter: DirectiveFilter<'a>) -> DirectiveFilter<'a> {
    DirectiveFilter { only_unrevoked: true, ends_after: Some(ledger.now()), ..filter }
}

async fn find_directives(
    ledger: &Ledger,
    filter: DirectiveFilter<'_>,
    limit: u64,
) -> Result<Vec<GivenDirective>, Error> {
    let listed = store::directives::find(&mut ledger.connection().await?, filter, limit).await?;
    let mut found = Vec::new();
    for one in listed {
        found.push(read_directive(ledger, one).await?);
    }
    Ok(found)
}

async fn read_directive(ledger: &Ledger, listed: ListedDirective) -> Result<GivenDirective, Error> {
    let ListedDirective { system, index, revoked } = listed;
    let given = authentic(ledger, &system, Which::Index(index)).await?.and_then(|(record, proof)| {
        let directive = json::parse_object(&proof?.directive?).ok()?;
        let attribution = record.facts?.attribution?;
        Some(GivenDirective {
            system: system.clone(),
            index,
            directive,
            person: record.person?,
            attribution,
            recorded: record.header.recorded,
            revoked,
        })
    });
    given.ok_or_else(|| Error::Damaged(format!("directive {index} of {system} cannot be read")))
}

/// The person whom a provider's sign-in names.
pub fn signed_in_person(by: &VerifiedSignIn) -> Result<Person, Error> {
    require_storable([by.subject()])?;
    let name = by.name().map(clean);
    Ok(Person { subject: by.subject().into(), issuer: Some(by.token().issuer().into()), name })
}

/// The directives of one person.
fn given_by(person: &[Identity; 1]) -> DirectiveFilter<'_> {
    DirectiveFilter { given_by: Some(person), ..DirectiveFilter::default() }
}
