//! Takes again the measures that a restored database lacks. Each step can be repeated after an interruption.

use std::collections::HashSet;

use whosent_evidence::Hash;
use whosent_identity::{
    Viewer,
    settings::{self, rules},
};
use whosent_log::{
    AdminTransaction, AnchorService, Error, GatewayRules, Ledger, Measure, Protection, Setting,
    protection::{self, withdrawals},
};
use whosent_store as store;

use super::reinstate;
use crate::erasure::repeat;

/// Returns what it did, each as the end of a sentence about the operator. Erasures are only queued.
pub(super) async fn repeat(ledger: &Ledger, by: &Viewer) -> Result<Vec<String>, Error> {
    let missing = protection::missing(ledger).await?;
    if missing.is_empty() {
        return Ok(Vec::new());
    }
    let mut done = repeat_withdrawals(ledger, by, &missing).await?;
    // Another server's journal may have brought a release before this one brings its hold.
    let stored = protection::stored(ledger).await?;
    let released = stored.iter().chain(&missing).filter_map(|protection| match protection.measure {
        Measure::Release(hold) => Some(hold),
        _ => None,
    });
    let released: HashSet<Hash> = released.collect();
    for (at, Protection { measure, made, .. }) in missing.iter().enumerate() {
        done.extend(match measure {
            Measure::Anchor(service) => add_anchor_again(ledger, by, service, &missing[at..]).await?,
            Measure::Rules(rules) => set_rules_again(ledger, by, rules, &missing[at + 1..]).await?,
            Measure::SignInRules(sealed) => set_sign_in_rules_again(ledger, by, sealed, &missing[at + 1..]).await?,
            Measure::Hold(hold) if !released.contains(&hold.id) => {
                reinstate::place_hold_again(ledger, by, hold).await?
            }
            Measure::Erasure(request) => repeat::request_erasure_again(ledger, request).await?,
            Measure::Policy { system, sealed } => {
                reinstate::set_policy_again(ledger, by, system, sealed, *made).await?
            }
            _ => None,
        });
    }
    done.extend(reinstate::release_holds_again(ledger, by, &released).await?);
    protection::mark_repeated(ledger, &missing).await?;
    Ok(done)
}

async fn repeat_withdrawals(ledger: &Ledger, by: &Viewer, missing: &[Protection]) -> Result<Vec<String>, Error> {
    let mut change = AdminTransaction::begin(ledger).await?;
    let deeds = withdrawals::withdraw_again(ledger, &mut change, &withdrawals_in(missing)).await?;
    // The journal has these withdrawals already.
    store::access_changes::take(&mut change).await?;
    let done = deeds.iter().map(|(.., deed)| deed.clone()).collect();
    change.commit(by.actor(), deeds).await?;
    Ok(done)
}

async fn add_anchor_again(
    ledger: &Ledger,
    by: &Viewer,
    service: &AnchorService,
    later: &[Protection],
) -> Result<Option<String>, Error> {
    if withdrawals_in(later).contains(&withdrawals::anchor_hash(ledger, service)) {
        return Ok(None);
    }
    let present = settings::all::<AnchorService>(ledger).await?;
    if present.iter().any(|other| other.key() == service.key() || other.identity() == service.identity()) {
        return Ok(None);
    }
    settings::put(ledger, by, service).await?;
    Ok(Some(format!("added the anchor {} again", service.name)))
}

async fn set_rules_again(
    ledger: &Ledger,
    by: &Viewer,
    rules: &GatewayRules,
    later: &[Protection],
) -> Result<Option<String>, Error> {
    let replaces = |one: &Protection| matches!(&one.measure, Measure::Rules(newer) if newer.system == rules.system);
    if later.iter().any(replaces) {
        return Ok(None);
    }
    rules::put(ledger, by, rules).await?;
    Ok(Some(format!("set the gateway rules of {} again", rules.system)))
}

async fn set_sign_in_rules_again(
    ledger: &Ledger,
    by: &Viewer,
    sealed: &str,
    later: &[Protection],
) -> Result<Option<String>, Error> {
    if later.iter().any(|one| matches!(one.measure, Measure::SignInRules(_))) {
        return Ok(None);
    }
    settings::put(ledger, by, &withdrawals::sign_in_rules_in(ledger, sealed)?).await?;
    Ok(Some("set the rules for signing in again".into()))
}

fn withdrawals_in(protections: &[Protection]) -> HashSet<Hash> {
    let hash_of = |protection: &Protection| match protection.measure {
        Measure::Withdrawal(hash) => Some(hash),
        _ => None,
    };
    protections.iter().filter_map(hash_of).collect()
}
