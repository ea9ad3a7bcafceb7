//! A local account's ways to a session.

use std::net::{IpAddr, Ipv6Addr};

use chrono::TimeDelta;
use whosent_log::{Ledger, Secret};

use crate::{
    Authority, Error, Password, Viewer,
    accounts::{attempts, credentials, first_account},
    password, second_factor,
};

pub(crate) const WINDOW: TimeDelta = TimeDelta::minutes(15);
/// Failures in a window. The tight limit is per address too, so that one stranger cannot lock an account's holder out.
const PER_NAME_AND_ADDRESS: i64 = 10;
const PER_NAME: i64 = 100;
const PER_ADDRESS: i64 = 300;

/// What the right password leads to.
pub enum SignedIn {
    Session(Secret),
    /// The secret of a [second step](second_factor::SecondStep), which gives the session.
    SecondStep(Secret),
}

pub async fn sign_in(authority: &Authority, name: &str, password: &str, from: IpAddr) -> Result<SignedIn, Error> {
    admit(authority, check(&authority.ledger, name, password, from).await?).await
}

pub async fn accept_invitation(authority: &Authority, code: &str, password: &str) -> Result<SignedIn, Error> {
    // A made-up code must not cost a hash.
    credentials::invited_name(&authority.ledger, code).await?;
    accept_with(authority, code, &password::hash(password).await?).await
}

/// Makes the installation's first account.
pub async fn set_up(
    authority: &Authority,
    code: &str,
    (name, password): (&str, &str),
    with_compliance: bool,
) -> Result<SignedIn, Error> {
    let ledger = &authority.ledger;
    first_account::require_setup_code(ledger, code).await?;
    // First, so that a password or a name which is refused does not use the link up.
    let hash = password::hash(password).await?;
    require_admitted(ledger, &name.trim().to_lowercase()).await?;
    let invitation = first_account::add(ledger, code, name, with_compliance).await?;
    accept_with(authority, invitation.expose(), &hash).await
}

/// Returns the secret of a step in which the viewer can change their second factors. A session alone is not enough.
pub async fn manage_second_factors(
    ledger: &Ledger,
    by: &Viewer,
    password: &str,
    from: IpAddr,
) -> Result<Secret, Error> {
    let checked = check(ledger, by.name().unwrap_or_default(), password, from).await?;
    second_factor::begin(ledger, checked, by.credential()).await
}

/// Returns a new session.
pub async fn change_password(
    ledger: &Ledger,
    by: &Viewer,
    old: &str,
    new: &str,
    from: IpAddr,
) -> Result<Secret, Error> {
    check(ledger, by.name().unwrap_or_default(), old, from).await?;
    Ok(credentials::change_password(ledger, by, &password::hash(new).await?).await?)
}

/// Counts an attempt on each counter, and refuses it if the window has had that counter's limit already.
pub(crate) async fn throttle(ledger: &Ledger, counters: &[(&[&str], i64)]) -> Result<(), Error> {
    // Someone who is past a limit causes no write, or a flood would keep ingest from the database.
    for &(counter, limit) in counters {
        if attempts::value(ledger, counter).await? >= limit {
            return Err(Error::Throttled);
        }
    }
    for &(counter, limit) in counters {
        if attempts::count(ledger, counter, 1, WINDOW).await? > limit {
            return Err(Error::Throttled);
        }
    }
    Ok(())
}

/// What a client is counted as. One IPv6 subscriber has a whole /64 to choose addresses from.
pub fn network_of(address: IpAddr) -> IpAddr {
    match address.to_canonical() {
        IpAddr::V6(v6) => Ipv6Addr::from_bits(v6.to_bits() >> 64 << 64).into(),
        v4 => v4,
    }
}

async fn admit(authority: &Authority, checked: Password) -> Result<SignedIn, Error> {
    let ledger = &authority.ledger;
    require_admitted(ledger, &checked.account.name).await?;
    if second_factor::is_due(authority, &checked).await? {
        return second_factor::begin(ledger, checked, None).await.map(SignedIn::SecondStep);
    }
    Ok(SignedIn::Session(credentials::open_session(ledger, &checked, None).await?))
}

async fn accept_with(authority: &Authority, invitation: &str, password_hash: &str) -> Result<SignedIn, Error> {
    let ledger = &authority.ledger;
    let name = credentials::invited_name(ledger, invitation).await?;
    require_admitted(ledger, &name).await?;
    let session = credentials::accept_invitation(ledger, invitation, password_hash).await?;
    let chosen = credentials::password_of(ledger, &name).await?;
    let chosen = chosen.filter(|stored| stored.hash == password_hash).ok_or(Error::WrongPassword)?;
    if !second_factor::is_due(authority, &chosen).await? {
        return Ok(SignedIn::Session(session));
    }
    credentials::close_session(ledger, session.expose()).await?;
    second_factor::begin(ledger, chosen, None).await.map(SignedIn::SecondStep)
}

async fn require_admitted(ledger: &Ledger, account: &str) -> Result<(), Error> {
    let is_admitted = credentials::sign_in_rules(ledger, &mut ledger.connection().await?).await?.admit(account);
    let problem = "only the emergency account signs in with a password here; use your organisation's provider";
    is_admitted.then_some(()).ok_or_else(|| Error::SignInRefused(problem.into()))
}

async fn check(ledger: &Ledger, name: &str, password: &str, from: IpAddr) -> Result<Password, Error> {
    let name = name.trim().to_lowercase();
    let address = network_of(from).to_string();
    let counters: [(&[&str], i64); 3] = [
        (&["both", &name, &address], PER_NAME_AND_ADDRESS),
        (&["address", &address], PER_ADDRESS),
        (&["name", &name], PER_NAME),
    ];
    // An attempt is counted before it is judged, or many at once would all pass the limit.
    throttle(ledger, &counters).await?;
    let stored = credentials::password_of(ledger, &name).await?;
    let is_right = password::matches(password, stored.as_ref().map(|stored| stored.hash.as_str())).await?;
    let stored = stored.filter(|_| is_right).ok_or(Error::WrongPassword)?;
    for (counter, _) in counters {
        attempts::count(ledger, counter, -1, WINDOW).await?;
    }
    Ok(stored)
}
