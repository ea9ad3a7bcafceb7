//! A local account's ways to a session. Each returns its secret.

use std::net::{IpAddr, Ipv6Addr};

use chrono::TimeDelta;
use whosent_log::{Ledger, Secret};

use crate::{
    Error, Password, Viewer,
    accounts::{attempts, credentials, first_account},
    password,
};

pub(crate) const WINDOW: TimeDelta = TimeDelta::minutes(15);
/// Failures in a window. The tight limit is per address too, so that one stranger cannot lock an account's holder out.
const PER_NAME_AND_ADDRESS: i64 = 10;
const PER_NAME: i64 = 100;
const PER_ADDRESS: i64 = 300;

pub async fn sign_in(ledger: &Ledger, name: &str, password: &str, from: IpAddr) -> Result<Secret, Error> {
    Ok(credentials::open_session(ledger, &check(ledger, name, password, from).await?).await?)
}

pub async fn accept_invitation(ledger: &Ledger, code: &str, password: &str) -> Result<Secret, Error> {
    // A made-up code must not cost a hash.
    credentials::invited_name(ledger, code).await?;
    Ok(credentials::accept_invitation(ledger, code, &password::hash(password).await?).await?)
}

/// Makes the installation's first account.
pub async fn set_up(
    ledger: &Ledger,
    code: &str,
    (name, password): (&str, &str),
    with_compliance: bool,
) -> Result<Secret, Error> {
    first_account::require_setup_code(ledger, code).await?;
    // First, so that a password which is refused does not use the link up.
    let hash = password::hash(password).await?;
    let invitation = first_account::add(ledger, code, name, with_compliance).await?;
    Ok(credentials::accept_invitation(ledger, invitation.expose(), &hash).await?)
}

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
