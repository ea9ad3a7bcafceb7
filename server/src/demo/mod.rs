//! An invented company's records, written through the same path as any others.

mod audit;
mod biometric;
mod company;
mod directed;
mod fleet;
mod folder;
mod forgery;
mod history;
mod lab;
mod privacy;
mod provider;
mod register;
mod script;
mod stories;
mod witness;

use anyhow::{Context, Result};
use chrono::{Datelike, Months, NaiveTime, TimeDelta};
use whosent_evidence::{Period, Timestamp};
use whosent_identity::{HeldRole, Role, Viewer, accounts};
use whosent_log::Ledger;

use crate::{
    commands::{say, serve::Serve},
    store::Store,
};

#[derive(clap::Args)]
pub struct Demo {
    #[command(flatten)]
    serve: Serve,
    /// About how many records to make, the first time
    #[arg(long, value_name = "N", default_value_t = 8000, value_parser = clap::value_parser!(u64).range(..=100_000_000))]
    records: u64,
}

impl Demo {
    pub async fn run(self, store: &Store) -> Result<()> {
        let folder = folder::DemoFolder::claim(store)?;
        let store = folder.store();
        let listening = self.serve.bind(store).await?;
        if folder.is_filled() {
            eprintln!("Using the demo in {}. Delete that folder to start afresh.", store.folder()?.display());
        } else {
            eprintln!("Writing the demo to {}", store.folder()?.display());
            history::write(store.options()?, self.records, &staff(chrono::Utc::now().into())?).await?;
            folder.mark_filled()?;
        }
        eprintln!(
            "For `verify`, that folder has its providers' keys in {} and its witness in {}",
            directed::TRUST_SET,
            witness::POLICY_FILE
        );
        let serve = async |ledger: &Ledger| {
            let sign_ins = renew_passwords(ledger, &store.authority(ledger)?).await?;
            let witness = witness::start(ledger, &store.folder()?).await?;
            let lab = lab::cases(ledger, &witness, &store.folder()?).await?;
            store.note_address(&listening.address)?;
            say(format!(
                "\nThe demo is at {}\n{}, its people and its records are invented.\n",
                listening.address,
                company::NAME
            ))?;
            say(format!("{:<12}{:<18}Role\n{sign_ins}", "Name", "Password"))?;
            listening.serve(ledger, lab).await
        };
        store.with(serve).await
    }
}

fn staff(now: Timestamp) -> Result<Vec<(&'static str, HeldRole)>> {
    let today = now.utc().date_naive();
    let this_quarter = today.with_day(1).and_then(|day| day.with_month0(day.month0() / 3 * 3)).context("no quarter")?;
    let [from, to] =
        [this_quarter - Months::new(3), this_quarter].map(|day| Some(day.and_time(NaiveTime::MIN).and_utc().into()));
    let guest = HeldRole {
        role: Role::Auditor,
        system: Some(company::LENDING.name.into()),
        period: Period { from, to },
        until: Some(now.plus(TimeDelta::days(365))),
    };
    Ok(vec![
        ("auditor", HeldRole::everywhere(Role::Auditor)),
        ("guest", guest),
        ("responder", HeldRole::everywhere(Role::Responder)),
        ("compliance", HeldRole::everywhere(Role::Compliance)),
        ("admin", HeldRole::everywhere(Role::Admin)),
    ])
}

/// Not even the demo has a fixed password: each start invites its accounts again, and accepts for them.
async fn renew_passwords(ledger: &Ledger, authority: &whosent_identity::Authority) -> Result<String> {
    let operator = Viewer::operator();
    let accounts = accounts::list(ledger, &operator).await?;
    let mut table = String::new();
    for (name, _) in staff(ledger.now())? {
        let mut random = [0; 8];
        getrandom::fill(&mut random)?;
        let password = hex::encode(random);
        let invitation = accounts::reset(ledger, &operator, name).await?;
        whosent_identity::accept_invitation(authority, invitation.expose(), &password).await?;
        let roles = accounts.iter().filter(|account| account.name == name).flat_map(|account| &account.roles);
        table +=
            &format!("{name:<12}{password:<18}{}\n", roles.map(HeldRole::to_string).collect::<Vec<_>>().join("; "));
    }
    Ok(table)
}
