//! What the invented company declares about its systems.

use anyhow::Result;
use whosent_analysis::law::Description;
use whosent_evidence::{Circumstance, Declaration, Operator};
use whosent_governance::declarations;
use whosent_identity::Viewer;
use whosent_log::Ledger;

use super::{biometric, company, directed};

pub async fn declare(ledger: &Ledger, by: &Viewer, system: &str) -> Result<()> {
    let (operator, annex, is_in_use, purpose, overseer) = match system {
        biometric::SYSTEM => (
            Operator::Both,
            Some("III 1(a)"),
            false,
            "A trial that looks in recorded branch footage for people who are barred for fraud.",
            "Head of Security",
        ),
        directed::SYSTEM => (
            Operator::Deployer,
            None,
            true,
            "Looks up customers' cases and issues refunds, as support staff direct.",
            "Head of Customer Support",
        ),
        _ if system == company::LENDING.name => (
            Operator::Both,
            Some("III 5(b)"),
            true,
            "Assesses loan applications, and drafts recommendations for loan officers.",
            "Head of Credit Risk",
        ),
        _ => (
            Operator::Deployer,
            None,
            true,
            "Mends tests and reviews changes in the company's own code.",
            "Head of Engineering",
        ),
    };
    // Its history begins now. An earlier date would show as a long silence.
    let placed = is_in_use.then(|| ledger.now());
    let declaration = Declaration {
        operator,
        high_risk: annex.is_some(),
        annex: annex.map(Into::into),
        placed,
        circumstances: [Circumstance::FinancialInstitution].into(),
        hours: "Mon-Fri 08:00-18:00 Europe/Berlin".parse().ok(),
        ..Declaration::default()
    };
    let entity = format!("{} SE", company::NAME);
    let description = Description {
        provider: Some(if operator == Operator::Both { entity.clone() } else { "Example Agents Ltd".into() }),
        entity: Some(entity),
        version: Some("2.4".into()),
        ..Description::new(purpose, overseer)
    };
    Ok(declarations::declare(ledger, by, system, declaration, description).await?)
}
