//! Takes again the measures that a restored database lacks. Each step can be repeated after an interruption.

use std::collections::HashSet;

use whosent_evidence::Hash;

use super::{Measure, Protection, State};
use crate::{AnchorService, Error, GatewayRules, Ledger, Setting, Viewer, admin::Change, store::sql};

impl Ledger {
    /// Returns what it did, each as the end of a sentence about the operator. Erasures are only queued.
    pub(crate) async fn repeat_protections(&self, by: &Viewer) -> Result<Vec<String>, Error> {
        let missing = self.missing_protections().await?;
        if missing.is_empty() {
            return Ok(Vec::new());
        }
        let mut done = self.repeat_withdrawals(by, &missing).await?;
        // Another server's journal may have brought a release before this one brings its hold.
        let stored = Protection::select(&mut *self.0.database.read().await?, sql!("")).await?;
        let released = stored.iter().chain(&missing).filter_map(|protection| match protection.measure {
            Measure::Release(hold) => Some(hold),
            _ => None,
        });
        let released: HashSet<Hash> = released.collect();
        for (at, Protection { measure, made, .. }) in missing.iter().enumerate() {
            done.extend(match measure {
                Measure::Anchor(service) => self.add_anchor_again(by, service, &missing[at..]).await?,
                Measure::Rules(rules) => self.set_rules_again(by, rules, &missing[at + 1..]).await?,
                Measure::Hold(hold) if !released.contains(&hold.id) => self.place_hold_again(by, hold).await?,
                Measure::Erasure(request) => self.request_erasure_again(request).await?,
                Measure::Policy { system, sealed } => self.set_policy_again(by, system, sealed, *made).await?,
                _ => None,
            });
        }
        done.extend(self.release_holds_again(by, &released).await?);
        // Those that came in a backup are not in this journal yet.
        self.0.journal.keep_protections(&missing)?;
        let mut transaction = self.0.database.write().await?;
        for protection in &missing {
            protection.insert(&mut transaction, State::Journalled).await?;
            protection.set_state(&mut transaction, State::Journalled).await?;
        }
        transaction.commit().await?;
        Ok(done)
    }

    async fn repeat_withdrawals(&self, by: &Viewer, missing: &[Protection]) -> Result<Vec<String>, Error> {
        let mut change = Change::begin(self).await?;
        let deeds = self.withdraw_again(&mut change, &withdrawals_in(missing)).await?;
        // The journal has these withdrawals already.
        sql!("DELETE FROM access_changes").run(&mut change).await?;
        let done = deeds.iter().map(|(.., deed)| deed.clone()).collect();
        change.commit(by, deeds).await?;
        Ok(done)
    }

    async fn add_anchor_again(
        &self,
        by: &Viewer,
        service: &AnchorService,
        later: &[Protection],
    ) -> Result<Option<String>, Error> {
        if withdrawals_in(later).contains(&self.anchor_hash(service)) {
            return Ok(None);
        }
        let present = self.settings::<AnchorService>().await?;
        if present.iter().any(|other| other.key() == service.key() || other.identity() == service.identity()) {
            return Ok(None);
        }
        self.put_setting(by, service).await?;
        Ok(Some(format!("added the anchor {} again", service.name)))
    }

    async fn set_rules_again(
        &self,
        by: &Viewer,
        rules: &GatewayRules,
        later: &[Protection],
    ) -> Result<Option<String>, Error> {
        let replaces = |one: &Protection| matches!(&one.measure, Measure::Rules(newer) if newer.system == rules.system);
        if later.iter().any(replaces) {
            return Ok(None);
        }
        self.put_gateway_rules(by, rules).await?;
        Ok(Some(format!("set the gateway rules of {} again", rules.system)))
    }
}

fn withdrawals_in(protections: &[Protection]) -> HashSet<Hash> {
    let hash_of = |protection: &Protection| match protection.measure {
        Measure::Withdrawal(hash) => Some(hash),
        _ => None,
    };
    protections.iter().filter_map(hash_of).collect()
}
