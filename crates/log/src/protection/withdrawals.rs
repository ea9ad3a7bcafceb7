//! Withdrawals of access. The database's triggers note each, wherever in the program it is made.

use std::collections::HashSet;

use strum::VariantArray;
use whosent_analysis::Change;
use whosent_evidence::{Hash, Kind};
use whosent_store as store;
use whosent_store::{
    Transaction,
    access_changes::{Access, AccessChange, Granted},
};

use crate::{
    Error, Ledger,
    entry::Deed,
    journal::protection::Measure,
    settings::{self, Setting, anchor::AnchorService, gateway_rules::GatewayRules, sign_in_rules::SignInRules},
};

/// An erasure deletes aliases too, and must leave no hash of them. So they count only if `changes_aliases`.
pub(super) async fn take_access_changes(
    ledger: &Ledger,
    transaction: &mut Transaction,
    changes_aliases: bool,
) -> Result<Vec<Measure>, Error> {
    let mut withdrawals = Vec::new();
    let mut safeguards = Vec::new();
    for change in store::access_changes::take(transaction).await? {
        match change {
            AccessChange::Safeguard { kind, name } if kind == AnchorService::KIND => {
                let services = settings::all_in::<AnchorService>(ledger, transaction).await?;
                let added = services.into_iter().find(|service| service.name == name);
                safeguards.extend(added.map(|service| Measure::Anchor(service.without_login())));
            }
            AccessChange::Safeguard { kind, name } if kind == GatewayRules::KIND => {
                let all = settings::all_in::<GatewayRules>(ledger, transaction).await?;
                safeguards.extend(all.into_iter().find(|rules| rules.system == name).map(Measure::Rules));
            }
            AccessChange::Safeguard { kind, name } if kind == SignInRules::KIND => {
                if let Some(rules) = settings::find_in::<SignInRules>(ledger, transaction, &name).await? {
                    safeguards
                        .push(Measure::SignInRules(hex::encode(ledger.keys().seal(&rules, place_of_sign_in_rules())?)));
                }
            }
            AccessChange::Safeguard { .. } => {}
            AccessChange::Withdrawn { access: Access::Alias, .. } if !changes_aliases => {}
            AccessChange::Withdrawn { access, identity } => {
                withdrawals.push(Measure::Withdrawal(access_hash(ledger, access, &identity)))
            }
        }
    }
    // One that was replaced is first withdrawn, and then added.
    withdrawals.append(&mut safeguards);
    Ok(withdrawals)
}

/// Returns what to record of each row that it found.
pub async fn withdraw_again(
    ledger: &Ledger,
    transaction: &mut Transaction,
    withdrawn: &HashSet<Hash>,
) -> Result<Vec<Deed>, Error> {
    let mut deeds = Vec::new();
    for &access in Access::VARIANTS {
        for Granted { identity, description } in store::access_changes::granted(transaction, access).await? {
            if withdrawn.contains(&access_hash(ledger, access, &identity)) {
                store::access_changes::withdraw(transaction, access, &identity).await?;
                let deed = format!("withdrew {description}, which was removed or replaced since the backup");
                deeds.push((record_kind(access), Change::WithdrawnAgain, deed));
            }
        }
    }
    Ok(deeds)
}

/// What a withdrawal of that anchor holds.
pub fn anchor_hash(ledger: &Ledger, service: &AnchorService) -> Hash {
    access_hash(ledger, Access::Setting, &format!("{}/{}", AnchorService::KIND, service.name))
}

/// What a [`Measure::SignInRules`] holds.
pub fn sign_in_rules_in(ledger: &Ledger, sealed: &str) -> Result<SignInRules, Error> {
    let rules = hex::decode(sealed).ok().and_then(|sealed| ledger.keys().unseal(&sealed, place_of_sign_in_rules()));
    rules.ok_or_else(|| Error::Damaged("the journal's rules for signing in were altered".into()))
}

fn place_of_sign_in_rules() -> Hash {
    Hash::of(&[b"journal/sign-in rules"])
}

fn access_hash(ledger: &Ledger, access: Access, identity: &str) -> Hash {
    ledger.keys().identify(&["withdrawal", access.into(), identity])
}

fn record_kind(access: Access) -> Kind {
    match access {
        Access::Key => Kind::Source,
        Access::Credential | Access::Password => Kind::Account,
        Access::Role | Access::Supervision => Kind::Role,
        Access::Alias => Kind::Alias,
        Access::Setting => Kind::Setting,
    }
}
