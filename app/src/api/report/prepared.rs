//! One prepared report, and the steps from its draft to its issue.

use leptos::server;
use serde::{Deserialize, Serialize};
use whosent_document::Block;
use whosent_evidence::{Hash, Period};
#[cfg(feature = "ssr")]
use whosent_governance::reports;

use crate::Problem;
#[cfg(feature = "ssr")]
use crate::server::respond;

#[derive(Clone, Serialize, Deserialize)]
pub struct PreparedDetails {
    pub index: u64,
    pub period: Period,
    pub blocks: Vec<Block>,
    /// The report's own first. There are none for a reader who may not export it.
    pub languages: Vec<(String, String)>,
    pub stage: Stage,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Stage {
    Draft(Draft),
    Issued { sha256: Hash, is_kept: bool },
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Draft {
    pub digest: Hash,
    pub revision: u64,
    /// Those that the reader may write.
    pub texts: Vec<Text>,
    pub lacks: Option<String>,
    pub may_sign: bool,
    pub is_signed: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Text {
    /// `scope`, `conclusion`, or a finding's key.
    pub step: String,
    pub label: String,
    pub written: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct ReportForm {
    /// That of a [`Text`], `sign` or `issue`.
    pub step: String,
    pub text: String,
    pub digest: Option<Hash>,
    pub revision: u64,
}

#[server(endpoint = "prepared-report")]
pub async fn load_report(system: String, index: String) -> Result<Result<PreparedDetails, super::Progress>, Problem> {
    use whosent_service::hand_in::prepared_page;
    respond(|request| async move {
        let by = request.viewer().await?;
        let reader = request.reader(&system).await?;
        let index = index.parse().map_err(|_| Problem::new(404, "a report is named by its number"))?;
        let (prepared, report) = match prepared_page(request.figure_jobs(), &by, &reader, index).await? {
            Ok(ready) => ready,
            Err(running) => return Ok(Err(running.into())),
        };
        let may_hand_in = reports::may_hand_in(&reader, prepared.period());
        let stage = match prepared.issued {
            Some((_, sha256)) => Stage::Issued { sha256, is_kept: reports::kept_file(&reader, index).await?.is_some() },
            None => Stage::Draft(Draft {
                digest: report.digest().map_err(whosent_log::Error::internal)?,
                revision: prepared.revision,
                texts: if may_hand_in {
                    texts(&report, by.audits(&system, prepared.period()), by.governs(&system))
                } else {
                    Vec::new()
                },
                lacks: prepared.lacks(),
                may_sign: may_hand_in && !prepared.is_signed_by(&by),
                is_signed: prepared.is_signed_off(),
            }),
        };
        let mut languages = if may_hand_in { whosent_service::reports::languages() } else { Vec::new() };
        languages.sort_by_key(|(code, _)| *code != prepared.preparation.language);
        Ok(Ok(PreparedDetails { index, period: prepared.period(), blocks: report.document().blocks, languages, stage }))
    })
    .await
}

#[cfg(feature = "ssr")]
fn texts(report: &whosent_report::Report, audits: bool, governs: bool) -> Vec<Text> {
    let Some(hand_in) = &report.hand_in else { return Vec::new() };
    let text = |step: &str, label: String, statement: Option<&whosent_report::Statement>| Text {
        step: step.into(),
        label,
        written: statement.and_then(|statement| statement.text.clone()).unwrap_or_default(),
    };
    let scope = text("scope", "Scope: what was examined, and what was not".into(), hand_in.scope.as_ref());
    let conclusion = audits.then(|| text("conclusion", "The auditor's conclusion".into(), hand_in.conclusion.as_ref()));
    let findings = report.findings().into_iter().zip(1..).filter(|_| governs);
    let responses = findings.map(|((key, line), number): ((String, _), u32)| {
        text(&key, format!("Response to finding {number}: {}", line.text), hand_in.responses.get(&key))
    });
    [scope].into_iter().chain(conclusion).chain(responses).collect()
}

#[server(endpoint = "change-report")]
pub async fn change_report(system: String, index: u64, typed: ReportForm) -> Result<(), Problem> {
    use whosent_governance::ReportStep;
    respond(|request| async move {
        let reader = request.reader(&system).await?;
        let ReportForm { step, text, digest, revision } = typed;
        let step = match step.as_str() {
            "issue" => {
                return Ok(
                    whosent_service::hand_in::issue_report(&reader, index, revision, request.ledger().now()).await?
                );
            }
            "scope" => ReportStep::Scope(text),
            "conclusion" => ReportStep::Conclude(text),
            "sign" => ReportStep::SignOff { name: text, seen: (digest.unwrap_or(Hash::ZERO), revision) },
            _ => ReportStep::Respond { finding: step, text },
        };
        Ok(reports::change(&reader, index, step).await?)
    })
    .await
}
