//! What people have authorised. The table finds a directive and knows of its revocation; the record holds its text.

use std::collections::HashSet;

use sqlx::{AnyConnection, Row, any::AnyRow};
use whosent_evidence::{Attribution, Facts, Kind, Person, Timestamp, json};
use whosent_tokens::{
    directive::{self, Directive},
    jwt::VerifiedSignIn,
    proof::{IssuerKey, Proof, ShownToken},
};

use super::Which;
use crate::{
    ADMIN_LOG, Error, Head, Ledger, Viewer,
    admin::person_of,
    entry::Entry,
    ingest::require_storable,
    store::{Sql, records::index_of, sql},
    writing::Writing,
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

impl Ledger {
    /// The title and origin of a system whose agents someone is about to direct.
    pub async fn directable_system(&self, name: &str) -> Result<(String, String), Error> {
        let head = Head::named(&mut *self.0.database.read().await?, name).await?;
        (name != ADMIN_LOG && !head.is_closed())
            .then_some((head.title, head.checkpoint.origin))
            .ok_or_else(|| Error::no_system(name))
    }

    /// Records the directive of a local account, on that account's word. Returns its index.
    pub async fn give_directive(&self, by: &Viewer, system: &str, directive: &Directive) -> Result<u64, Error> {
        let person = by.person().filter(|person| person.issuer.as_deref() == Some(self.installation()));
        let person =
            person.ok_or_else(|| Error::Forbidden("a provider's account directs through that provider".into()))?;
        self.record_directive(system, directive, person, None).await
    }

    /// Records a directive that the person's sign-in covers. Returns its index.
    pub async fn give_signed_directive(
        &self,
        system: &str,
        directive: &Directive,
        signed: SignedDirective<'_>,
    ) -> Result<u64, Error> {
        self.record_directive(system, directive, person_of(signed.sign_in)?, Some(signed)).await
    }

    pub async fn directive(&self, system: &str, index: u64) -> Result<GivenDirective, Error> {
        let found = self.find_directives(sql!("logs.name = ? AND idx = ?", system, index), 1).await?.pop();
        found.ok_or_else(|| Error::NotFound(format!("{system:.80} has no directive {index}")))
    }

    /// The viewer's own, newest first.
    pub async fn own_directives(&self, by: &Viewer) -> Result<Vec<GivenDirective>, Error> {
        self.find_directives(given_by(&by.person().ok_or(Error::Unauthenticated)?), MAX_LISTED).await
    }

    /// It ends at once, and with it every token that goes back to it.
    pub async fn revoke_directive(&self, by: &Viewer, system: &str, index: u64) -> Result<(), Error> {
        let own = given_by(&by.person().ok_or(Error::Unauthenticated)?);
        let given =
            self.find_directives(own.then(sql!(" AND logs.name = ? AND idx = ?", system, index)), 1).await?.pop();
        self.revoke(by, &given.ok_or_else(|| Error::NotFound("you gave no such directive".into()))?).await
    }

    /// For a revocation that nobody's account asked for. `cause` continues a sentence after "since".
    pub async fn revoke_directive_because(&self, given: &GivenDirective, cause: &str) -> Result<(), Error> {
        let Some(mut writing) = self.mark_revoked(given).await? else { return Ok(()) };
        let facts = Facts { change: Some(Facts::REVOKED.into()), refs: vec![given.index], ..Facts::default() };
        let (index, agent) = (given.index, &given.directive.agent);
        let text = format!("Whosent revoked directive {index}, which was given to {agent}, since {cause}.");
        let entry = writing.entry(Kind::Directive, facts, None, &text)?;
        writing.push(entry);
        writing.commit().await
    }

    /// Only a directive's text names its upstream, so each one in force is read.
    pub(crate) async fn revoke_directives_at(&self, by: &Viewer, system: &str, upstream: &str) -> Result<(), Error> {
        let in_force = sql!("logs.name = ? AND revoked IS NULL AND ends > ?", system, self.now());
        for given in self.find_directives(in_force, i64::MAX as u64).await? {
            if given.directive.upstream.as_deref() == Some(upstream) {
                self.revoke(by, &given).await?;
            }
        }
        Ok(())
    }

    pub(crate) async fn revoke_directives_of(&self, by: &Viewer, person: &Person) -> Result<(), Error> {
        self.revoke_where(by, given_by(person)).await
    }

    pub(crate) async fn revoke_where(&self, by: &Viewer, condition: Sql) -> Result<(), Error> {
        let in_force = || condition.clone().then(sql!(" AND revoked IS NULL AND ends > ?", self.now()));
        while let found @ [_, ..] = self.find_directives(in_force(), MAX_LISTED).await?.as_slice() {
            for given in found {
                self.revoke(by, given).await?;
            }
        }
        Ok(())
    }

    /// Those under which a provider's token could act, newest first: all that have not run out, or else the last that did.
    pub(super) async fn directives_for(
        &self,
        system: &str,
        person: &Person,
        agent: &str,
    ) -> Result<Vec<GivenDirective>, Error> {
        let theirs = || given_by(person).then(sql!(" AND logs.name = ? AND agent = ?", system, agent));
        let current = self.find_directives(theirs().then(sql!(" AND ends > ?", self.now())), MAX_LISTED).await?;
        if current.is_empty() {
            self.find_directives(theirs().then(sql!(" AND revoked IS NULL")), 1).await
        } else {
            Ok(current)
        }
    }

    async fn record_directive(
        &self,
        system: &str,
        directive: &Directive,
        person: Person,
        signed: Option<SignedDirective<'_>>,
    ) -> Result<u64, Error> {
        let text = json::canonical(directive).map_err(Error::internal)?;
        require_storable([directive.agent.as_str()])?;
        let mut writing = Writing::begin(self, system).await?;
        let is_covered = person.identity() == (directive.subject.clone(), Some(directive.issuer.clone()))
            && signed.as_ref().is_none_or(|signed| *signed.sign_in.token().claim("nonce") == directive::nonce(&text));
        if !is_covered || directive.log != writing.log.head().checkpoint.origin {
            return Err(Error::Forbidden("someone else signed in than the person whose directive this is".into()));
        }
        if directive.from > writing.log.recorded().plus(directive::CLOCK_SKEW) {
            return Err(Error::Conflict("the clock has been set back since the consent; give it again".into()));
        }
        let facts = Facts {
            attribution: Some(if signed.is_some() { Attribution::Verified } else { Attribution::Asserted }),
            agents: vec![directive.agent.clone()],
            upstream: directive.upstream.clone(),
            change: Some("given".into()),
            refs: writing.archive(signed.as_ref().map(|signed| signed.key.clone()).as_slice()).await?,
            ..Facts::default()
        };
        let permissions: Vec<String> = directive.permissions.iter().map(ToString::to_string).collect();
        let words =
            format!("Authorised {} until {}: {}.", directive.agent, directive.until.brief(), permissions.join("; "));
        let mut entry = writing.entry(Kind::Directive, facts, Some(person), &words)?;
        let token = signed.map(|signed| ShownToken {
            jwt: signed.id_token.into(),
            audience: signed.client_id.into(),
            spent: signed.sign_in.token().expires(),
            scp: false,
        });
        let expires = token.as_ref().map_or(Timestamp::MAX, |token| token.spent);
        writing.prove(&mut entry, Proof { directive: Some(text), token }, expires)?;
        let index = writing.push(entry);
        let insert = sql!(
            "INSERT INTO directives VALUES (?, ?, ?, ?, ?, ?, ?, NULL)",
            writing.log.head().id,
            index,
            directive.issuer.as_str(),
            directive.subject.as_str(),
            directive.agent.as_str(),
            directive.from,
            directive.until,
        );
        insert.run(&mut writing.transaction).await?;
        writing.commit().await.map(|()| index)
    }

    /// Under the log's lock, so that no call under the directive is recorded after its revocation. `None` if it was
    /// revoked before.
    async fn mark_revoked(&self, given: &GivenDirective) -> Result<Option<Writing>, Error> {
        let mut writing = Writing::begin(self, &given.system).await?;
        let (log, now) = (writing.log.head().id, writing.log.recorded());
        let update = sql!(
            "UPDATE directives SET revoked = ? WHERE log = ? AND idx = ? AND revoked IS NULL",
            now,
            log,
            given.index
        );
        Ok((update.run(&mut writing.transaction).await? == 1).then_some(writing))
    }

    async fn revoke(&self, by: &Viewer, given: &GivenDirective) -> Result<(), Error> {
        let Some(mut writing) = self.mark_revoked(given).await? else { return Ok(()) };
        let deed = format!("revoked directive {}, which was given to {}", given.index, given.directive.agent);
        let mut entry = Entry::own(Kind::Directive, Facts::REVOKED, by, &deed, &self.0.keys)?;
        entry.facts.refs = vec![given.index];
        writing.push(entry);
        writing.commit().await
    }

    async fn find_directives(&self, condition: Sql, limit: u64) -> Result<Vec<GivenDirective>, Error> {
        let select = sql!("SELECT logs.name, idx, revoked FROM directives JOIN logs ON logs.id = log WHERE ")
            .then(condition)
            .then(sql!(" ORDER BY given DESC, idx DESC LIMIT ?", limit));
        let rows = select.rows(&mut *self.0.database.read().await?).await?;
        let mut found = Vec::new();
        for row in &rows {
            found.push(self.read_directive(row).await?);
        }
        Ok(found)
    }

    async fn read_directive(&self, row: &AnyRow) -> Result<GivenDirective, Error> {
        let (system, index): (String, u64) = (row.try_get("name")?, index_of(row, "idx")?);
        let revoked = row.try_get::<Option<i64>, _>("revoked")?.map(Timestamp::from_micros);
        let given = self.authentic(&system, Which::Index(index)).await?.and_then(|(record, proof)| {
            let (directive, attribution) = (json::parse_object(&proof?.directive?).ok()?, record.facts?.attribution?);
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
}

/// Those among the directives that have not been revoked.
pub(crate) async fn unrevoked(
    transaction: &mut AnyConnection,
    log: i64,
    directives: HashSet<u64>,
) -> Result<HashSet<u64>, Error> {
    if directives.is_empty() {
        return Ok(directives);
    }
    let select = sql!("SELECT idx FROM directives WHERE log = ? AND revoked IS NULL AND idx IN ", log);
    select.then(Sql::list(directives)).rows(transaction).await?.iter().map(|row| index_of(row, "idx")).collect()
}

fn given_by(person: &Person) -> Sql {
    sql!("issuer = ? AND subject = ?", person.issuer.as_deref(), person.subject.as_str())
}
