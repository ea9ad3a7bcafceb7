//! What follows the right password: proving a second factor, setting the first one up, or changing them.

pub(crate) mod factors;
mod passkeys;
mod totp;

use chrono::TimeDelta;
use factors::{Factor, FactorKind, Factors};
use passkeys::{Ceremony, RelyingParty};
use serde::{Deserialize, Serialize};
use totp::App;
pub use totp::AppSetup;
use url::Url;
use whosent_analysis::Change;
use whosent_evidence::{Hash, Kind, Timestamp};
use whosent_log::{
    AdminTransaction, Ledger, SecondFactorFor, Secret, Ticket, names::checked_subject, preferences, tickets,
};
use whosent_store as store;

use crate::{
    Authority, Error, Password, Role,
    accounts::{attempts, credentials, lookup},
    settings::is_loopback,
    sign_in::{WINDOW, throttle},
};

pub const STEP_LIFETIME: TimeDelta = TimeDelta::minutes(15);
/// Wrong codes in a window. A passkey is not counted, so nobody can shut its holder out.
const CODES_PER_ACCOUNT: i64 = 5;

/// That someone has just given an account's password.
#[derive(Serialize, Deserialize)]
struct Challenge {
    account: String,
    password_hash: String,
    /// The session that they had already. With one, they may change the factors.
    session: Option<Hash>,
    /// What an authenticator app would be set up with. It stays the same if the page is loaded again.
    new_app: App,
    expires: Timestamp,
}

impl Ticket for Challenge {
    const KIND: &str = "challenge";
}

/// Only the secret of a [`Challenge`] that still holds makes one.
pub struct SecondStep {
    authority: Authority,
    secret: String,
    challenge: Challenge,
    password: Password,
    factors: Factors,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stage {
    Prove,
    /// The account has no factor, and gets no session without one.
    Enrol,
    Manage,
}

/// What the page of this step shows.
pub struct Ways {
    pub stage: Stage,
    /// Whether a passkey can be used, or at the other stages added.
    pub takes_passkey: bool,
    pub has_app: bool,
    /// `None` if no app can be added.
    pub new_app: Option<AppSetup>,
    /// Each one's number, its label and when it was added. It is empty until they may be changed.
    pub factors: Vec<(String, String, Timestamp)>,
    pub recovery_codes_left: usize,
}

pub struct Added {
    /// Set if this factor completes a sign-in.
    pub session: Option<Secret>,
    /// New ones come with the first factor.
    pub recovery_codes: Vec<String>,
}

/// Whether the password alone is not enough for that account.
pub(crate) async fn is_due(authority: &Authority, password: &Password) -> Result<bool, Error> {
    let factors: Factors = preferences::of(&authority.ledger, password.account.id).await?;
    Ok(!factors.is_empty() || is_required(authority, password).await?)
}

/// Returns the secret that [resumes](SecondStep::resume) it.
pub(crate) async fn begin(ledger: &Ledger, password: Password, session: Option<Hash>) -> Result<Secret, Error> {
    let expires = ledger.now().plus(STEP_LIFETIME);
    let Password { account, hash: password_hash } = password;
    let challenge = Challenge { account: account.name, password_hash, session, new_app: App::new()?, expires };
    Ok(tickets::issue(ledger, &challenge, expires).await?)
}

impl SecondStep {
    /// A new password, a reset or signing out ends it.
    pub async fn resume(authority: &Authority, secret: &str) -> Result<Self, Error> {
        let ledger = &authority.ledger;
        let challenge = tickets::find::<Challenge>(ledger, secret).await?.ok_or(Error::StepEnded)?;
        let password = credentials::password_of(ledger, &challenge.account).await?;
        let password = password.filter(|password| password.hash == challenge.password_hash).ok_or(Error::StepEnded)?;
        if let Some(session) = challenge.session
            && !store::credentials::exists(&mut ledger.connection().await?, session).await?
        {
            return Err(Error::StepEnded);
        }
        let factors = preferences::of(ledger, password.account.id).await?;
        Ok(Self { authority: authority.clone(), secret: secret.into(), challenge, password, factors })
    }

    pub fn ways(mut self) -> Result<Ways, Error> {
        let stage = self.stage_with(&self.factors);
        let has_app = self.factors.app().is_some();
        let has_passkey = self.factors.passkeys().next().is_some();
        let may_add_app = stage != Stage::Prove && !has_app;
        let listed = |Factor { number, added, kind }: Factor| match kind {
            FactorKind::Passkey { label, .. } => (number, label, added),
            FactorKind::App(_) => (number, "Authenticator app".into(), added),
        };
        Ok(Ways {
            stage,
            takes_passkey: self.relying_party().is_ok() && (has_passkey || stage != Stage::Prove),
            has_app,
            new_app: may_add_app.then(|| self.challenge.new_app.setup(&self.challenge.account)).transpose()?,
            recovery_codes_left: self.factors.recovery_codes.len(),
            factors: self.factors.all.into_iter().filter(|_| stage == Stage::Manage).map(listed).collect(),
        })
    }

    /// What the browser needs in order to use a passkey, or at the other stages to make one.
    pub async fn passkey_options(mut self) -> Result<String, Error> {
        let party = self.relying_party()?;
        let known = Vec::from_iter(self.factors.passkeys().map(|key| key.clone()));
        let name = &self.challenge.account;
        let (options, ceremony) = match self.stage_with(&self.factors) {
            Stage::Prove => party.begin_authentication(&known)?,
            _ => party.begin_registration(self.ledger().keys().identify(&["passkey user", name]), name, &known)?,
        };
        tickets::keep(self.ledger(), &self.secret, &ceremony, self.challenge.expires).await?;
        Ok(options)
    }

    /// Returns a session.
    pub async fn prove_with_passkey(self, answer: &str) -> Result<Secret, Error> {
        let used = self
            .relying_party()?
            .authenticate(answer, tickets::redeem::<Ceremony>(self.ledger(), &self.secret).await?)?;
        let note_use = |factors: &mut Factors| {
            let is_known = factors.passkeys().any(|key| key.update_credential(&used).is_some());
            if is_known { Ok(((), None)) } else { Err(passkeys::refused("it has been removed")) }
        };
        self.change(&[Stage::Prove], note_use).await?;
        self.finish("a passkey").await
    }

    /// Takes an app's code or a recovery code, and returns a session.
    pub async fn prove_with_code(self, code: &str) -> Result<Secret, Error> {
        let counter: &[&str] = &["second factor", &self.challenge.account];
        throttle(self.ledger(), &[(counter, CODES_PER_ACCOUNT)]).await?;
        let use_code = |factors: &mut Factors| {
            if factors.app().map(|app| app.use_code(code, self.ledger().now())).transpose()? == Some(true) {
                return Ok(("an authenticator app", None));
            }
            if !factors.use_recovery_code(code) {
                return Err(wrong_code());
            }
            let deed = format!("signed in with a recovery code, and has {} left", factors.recovery_codes.len());
            Ok(("a recovery code", Some((Change::LocalSignIn, deed))))
        };
        let factor = self.change(&[Stage::Prove], use_code).await?;
        attempts::count(self.ledger(), counter, -1, WINDOW).await?;
        self.finish(factor).await
    }

    pub async fn add_passkey(self, label: Option<&str>, answer: &str) -> Result<Added, Error> {
        let label = checked_subject(label.unwrap_or("Passkey"))?.into();
        let key =
            self.relying_party()?.register(answer, tickets::redeem::<Ceremony>(self.ledger(), &self.secret).await?)?;
        self.add(FactorKind::Passkey { label, key: key.into() }).await
    }

    /// `code` shows that the app has been set up.
    pub async fn add_app(self, code: &str) -> Result<Added, Error> {
        let mut app = self.challenge.new_app.clone();
        if !app.use_code(code, self.ledger().now())? {
            return Err(wrong_code());
        }
        self.add(FactorKind::App(app)).await
    }

    pub async fn remove(self, number: &str) -> Result<(), Error> {
        let is_required = is_required(&self.authority, &self.password).await?;
        let remove = |factors: &mut Factors| {
            let removed = factors.all.extract_if(.., |factor| factor.number == number).next();
            let removed = removed.ok_or_else(|| Error::SecondFactor("you have no such second factor".into()))?;
            if factors.is_empty() && is_required {
                return Err(Error::SecondFactor("your account needs a second factor; add another one first".into()));
            }
            if factors.is_empty() {
                factors.recovery_codes.clear();
            }
            Ok(((), Some((Change::Removed, format!("removed {} from their second factors", removed.in_words())))))
        };
        self.change(&[Stage::Manage], remove).await
    }

    /// The old ones end.
    pub async fn renew_recovery_codes(self) -> Result<Vec<String>, Error> {
        let renew = |factors: &mut Factors| {
            if factors.is_empty() {
                return Err(Error::SecondFactor("add a second factor first".into()));
            }
            Ok((factors.renew_recovery_codes()?, Some((Change::Replaced, "replaced their recovery codes".into()))))
        };
        self.change(&[Stage::Manage], renew).await
    }

    /// The step goes on afterwards, so that a second one can be added.
    async fn add(mut self, kind: FactorKind) -> Result<Added, Error> {
        let is_app = matches!(kind, FactorKind::App(_));
        let factor = Factor::new(kind, self.ledger().now())?;
        let add = |factors: &mut Factors| {
            if is_app && factors.app().is_some() {
                return Err(Error::SecondFactor("you have an authenticator app already; remove that first".into()));
            }
            let deed = format!("added {} as a second factor", factor.in_words());
            Ok((factors.add(factor)?, Some((Change::Added, deed))))
        };
        let recovery_codes = self.change(&[Stage::Enrol, Stage::Manage], add).await?;
        let session = match self.challenge.session {
            Some(_) => None,
            // A factor that was set up just now proves no more than the password did.
            None => Some(credentials::open_session(self.ledger(), &self.password, None).await?),
        };
        self.challenge.session = self.challenge.session.or(session.as_ref().map(Secret::hash));
        // An app that is removed, as when its phone is lost, must not come back with the same secret.
        if is_app {
            self.challenge.new_app = App::new()?;
        }
        tickets::keep(self.ledger(), &self.secret, &self.challenge, self.challenge.expires).await?;
        Ok(Added { session, recovery_codes })
    }

    /// The stage is judged again under the lock. Of two who know the password, only one can set the first factor up.
    async fn change<T>(
        &self,
        allowed_at: &[Stage],
        edit: impl FnOnce(&mut Factors) -> Result<(T, Option<(Change, String)>), Error>,
    ) -> Result<T, Error> {
        let ledger = self.ledger();
        let mut change = AdminTransaction::begin(ledger).await?;
        let account = store::accounts::get(&mut change, self.password.account.id).await?;
        let mut factors: Factors = preferences::read(ledger, &mut change, account.id).await?;
        let has_same_password = account.password_hash.as_ref() == Some(&self.password.hash);
        if !has_same_password || !allowed_at.contains(&self.stage_with(&factors)) {
            return Err(Error::StepEnded);
        }
        let (answer, deed) = edit(&mut factors)?;
        preferences::save(ledger, &mut change, account.id, &factors).await?;
        let by = lookup::viewer_of(ledger, &mut change, &account, Hash::ZERO).await?;
        let deeds = Vec::from_iter(deed.map(|(word, deed)| (Kind::Account, word, deed)));
        change.commit(by.actor(), deeds).await?;
        Ok(answer)
    }

    async fn finish(&self, factor: &str) -> Result<Secret, Error> {
        tickets::redeem::<Challenge>(self.ledger(), &self.secret).await?.ok_or(Error::StepEnded)?;
        Ok(credentials::open_session(self.ledger(), &self.password, Some(factor)).await?)
    }

    fn stage_with(&self, factors: &Factors) -> Stage {
        match self.challenge.session {
            Some(_) => Stage::Manage,
            None if factors.is_empty() => Stage::Enrol,
            None => Stage::Prove,
        }
    }

    fn relying_party(&self) -> Result<RelyingParty, Error> {
        let problem = "a passkey needs a public URL with a host name and HTTPS";
        RelyingParty::at(&self.authority.address).ok_or_else(|| Error::SecondFactor(problem.into()))
    }

    fn ledger(&self) -> &Ledger {
        &self.authority.ledger
    }
}

async fn is_required(authority: &Authority, password: &Password) -> Result<bool, Error> {
    let ledger = &authority.ledger;
    let rules = credentials::sign_in_rules(ledger, &mut ledger.connection().await?).await?;
    if rules.second_factor != SecondFactorFor::Privileged {
        return Ok(rules.second_factor == SecondFactorFor::Everyone);
    }
    let holder = lookup::viewer_of(ledger, &mut ledger.connection().await?, &password.account, Hash::ZERO).await?;
    let is_public = !Url::parse(&authority.address).is_ok_and(|url| is_loopback(&url));
    Ok(is_public && (holder.holds(Role::Admin) || holder.holds(Role::Compliance)))
}

fn wrong_code() -> Error {
    Error::SecondFactor("the code is wrong, or has been used".into())
}
