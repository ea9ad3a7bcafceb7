//! What the invented company declares about its systems.

use anyhow::Result;
use whosent_analysis::law::Description;
use whosent_evidence::{Circumstance, Declaration, Operator, Timestamp};
use whosent_governance::declarations;
use whosent_identity::Viewer;
use whosent_log::Ledger;

use super::{biometric, company, directed};

pub async fn declare(ledger: &Ledger, by: &Viewer, system: &str) -> Result<()> {
    let (operator, annex, placed, purpose, overseer) = match system {
        biometric::SYSTEM => (
            Operator::Both,
            Some("III 1(a)"),
            None,
            "A trial that looks in recorded branch footage for people who are barred for fraud.",
            "Head of Security",
        ),
        directed::SYSTEM => (
            Operator::Deployer,
            None,
            Some("2026-05-04"),
            "Looks up customers' cases and issues refunds, as support staff direct.",
            "Head of Customer Support",
        ),
        _ if system == company::LENDING.name => (
            Operator::Both,
            Some("III 5(b)"),
            Some("2026-03-02"),
            "Assesses loan applications, and drafts recommendations for loan officers.",
            "Head of Credit Risk",
        ),
        _ => (
            Operator::Deployer,
            None,
            Some("2026-01-12"),
            "Mends tests and reviews changes in the company's own code.",
            "Head of Engineering",
        ),
    };
    let placed = placed.map(|day| Timestamp::from_rfc3339(&format!("{day}T00:00:00Z"))).transpose()?;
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
