//! What the organisation declares about a system, and the provisions that follow.

use std::collections::BTreeMap;

use leptos::server;
use serde::{Deserialize, Serialize};
#[cfg(feature = "ssr")]
use strum::VariantArray;
use whosent_analysis::law::Description;
use whosent_document::Block;
use whosent_evidence::{Circumstance, Declaration, Timestamp};
#[cfg(feature = "ssr")]
use whosent_governance::declarations;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::{filled, respond};

#[derive(Clone, Serialize, Deserialize)]
pub struct Register {
    /// Newest first, each with its record and time.
    pub entries: Vec<(u64, Timestamp, Block)>,
    pub provisions: Vec<Block>,
    /// `None` unless the reader may declare.
    pub form: Option<DeclarationDefaults>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DeclarationDefaults {
    pub declaration: Declaration,
    pub description: Description,
    /// Each with its meaning.
    pub points: Vec<(String, String)>,
    pub circumstances: Vec<(Circumstance, String)>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct DeclarationForm {
    pub description: Description,
    pub role: String,
    pub risk: String,
    pub annex: Option<String>,
    pub placed: Option<String>,
    pub changed: Option<String>,
    pub hours: Option<String>,
    pub waived: Option<String>,
    /// Those that are ticked.
    pub circumstances: BTreeMap<String, String>,
}

#[server(endpoint = "register")]
pub async fn load_register(system: String) -> Result<Register, Problem> {
    use whosent_analysis::law::ANNEX_POINTS;
    respond(|request| async move {
        let ledger = request.ledger();
        let by = request.viewer().await?;
        let english = whosent_report::Language::default();
        let all = declarations::list(ledger, &by, &system).await?;
        let today = ledger.now().utc().date_naive();
        let newest = all.first().map(|declared| (declared.declaration.clone(), declared.description.clone()));
        let (declaration, description) = newest.unwrap_or_default();
        Ok(Register {
            entries: all.iter().map(|one| (one.index, one.time, Block::Pairs(english.declaration(one)))).collect(),
            provisions: if all.is_empty() { Vec::new() } else { english.provisions(&declaration, today) },
            form: by.governs(&system).then(|| DeclarationDefaults {
                declaration,
                description,
                points: ANNEX_POINTS.map(|point| (point.into(), english.annex(point))).into(),
                circumstances: Circumstance::VARIANTS.iter().map(|&one| (one, english.circumstance(one))).collect(),
            }),
        })
    })
    .await
}

#[server(endpoint = "declare")]
pub async fn declare(system: String, typed: DeclarationForm, version: Option<u64>) -> Result<(), Problem> {
    respond(|request| async move {
        let declared = declarations::list(request.ledger(), &request.viewer().await?, &system).await?;
        if declared.first().zip(version).is_some_and(|(newest, seen)| newest.index != seen) {
            return Err(Problem::changed_meanwhile("declaration"));
        }
        let by = request.viewer().await?;
        let day = |typed| filled(typed).map(|day| whosent_governance::parse_time(&day, chrono_tz::UTC)).transpose();
        let circumstances = typed.circumstances.keys().map(|name| name.parse()).collect::<Result<_, _>>();
        let declaration = Declaration {
            operator: typed.role.parse().map_err(|_| Problem::new(400, "choose provider, deployer or both"))?,
            high_risk: typed.risk == "high",
            annex: filled(typed.annex),
            placed: day(typed.placed)?,
            changed: day(typed.changed)?,
            two_verifiers_waived: typed.waived.is_some(),
            circumstances: circumstances.map_err(|_| Problem::new(400, "that circumstance is not known"))?,
            hours: filled(typed.hours)
                .map(|hours| hours.parse())
                .transpose()
                .map_err(|problem| Problem::new(400, problem))?,
        };
        Ok(declarations::declare(request.ledger(), &by, &system, declaration, typed.description).await?)
    })
    .await
}
