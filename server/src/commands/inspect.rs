use std::{collections::BTreeMap, path::PathBuf, process::ExitCode};

use anyhow::{Result, ensure};
use whosent_analysis::gaps::{NO_PROMPT, Rating, Test, session_gaps};
use whosent_evidence::Gap;
use whosent_transcripts::{
    Plan,
    inspect::{Finding, Inspection, SessionAudit, inspect},
};

use super::{progress_bar, say, warn};

#[derive(clap::Args)]
#[command(
    after_help = "Exit status: 0; 1 if something in --fail-on was found; 2 if the files or the arguments cannot be read."
)]
pub struct Inspect {
    /// Transcript files, or folders to search
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Print it all as JSON
    #[arg(long)]
    json: bool,
    /// A kind of finding, such as sealed_delegation; a test that must be passed, such as audit; or any
    #[arg(long, value_name = "WHAT", value_delimiter = ',', value_parser = Alarm::parse)]
    fail_on: Vec<Alarm>,
}

#[derive(Clone)]
enum Alarm {
    Any,
    Finding(Gap),
    Unless(Test),
}

impl Inspect {
    pub fn run(self) -> Result<ExitCode> {
        let plan = Plan::find(&self.paths)?;
        let bar = progress_bar(plan.work());
        let inspection = inspect(plan, &|bytes| bar.inc(bytes))?;
        bar.finish_and_clear();
        inspection.report.warnings().iter().for_each(warn);
        ensure!(!inspection.report.files.is_empty(), "no transcript could be read there");
        match self.json {
            true => say(serde_json::to_string_pretty(&inspection)?)?,
            false => describe(&inspection).iter().try_for_each(|line| say(line.replace('\n', " ")))?,
        }
        let raises = |session: &&SessionAudit| self.fail_on.iter().any(|alarm| alarm.is_raised_by(session));
        let raised: Vec<&SessionAudit> = inspection.sessions.iter().filter(raises).collect();
        raised.iter().for_each(|session| warn(format!("--fail-on applies to the session {}", session.id)));
        Ok(if raised.is_empty() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

impl Alarm {
    fn parse(word: &str) -> Result<Self, String> {
        let word = word.trim().to_lowercase().replace('-', "_");
        let known = word.parse().map(Self::Finding).or_else(|_| word.parse().map(Self::Unless)).ok();
        known.or((word == "any").then_some(Self::Any)).ok_or_else(|| {
            let gaps = <Gap as strum::VariantArray>::VARIANTS.iter().map(Gap::to_string);
            let tests = <Test as strum::VariantArray>::VARIANTS.iter().map(Test::to_string);
            format!("it must be one of any, {}", gaps.chain(tests).collect::<Vec<_>>().join(", "))
        })
    }

    fn is_raised_by(&self, session: &SessionAudit) -> bool {
        let gaps = session_gaps(session.findings.iter().map(|finding| finding.about.gap), session.lacks_prompt);
        match self {
            Self::Any => !gaps.is_empty(),
            Self::Finding(gap) => gaps.contains(gap),
            Self::Unless(test) => session.ratings.get(test) != Some(&Rating::Pass),
        }
    }
}

fn describe(Inspection { report, sessions }: &Inspection) -> Vec<String> {
    let mut lines = vec![format!("{:>6} {:>6} {:>7}  {:<18}  File", "Calls", "Opaque", "Damaged", "Format")];
    lines.extend(report.files.iter().map(|file| {
        let counts = file.counts;
        let format = file.format.name();
        format!(
            "{:>6} {:>6} {:>7}  {format:<18}  {}",
            counts.tool_calls, counts.opaque_items, file.damaged_lines, file.path
        )
    }));
    for SessionAudit { id, agents, actions, lacks_prompt, ratings, findings } in sessions {
        let rated: Vec<String> = ratings.iter().map(|(test, rating)| format!("{test} {rating}")).collect();
        lines.extend([
            String::new(),
            format!("Session {id}. Agents: {}. Actions: {actions}. Findings: {}.", agents.len(), findings.len()),
            format!("  {}", rated.join(", ")),
        ]);
        lines.extend(lacks_prompt.then(|| format!("  {NO_PROMPT}")));
        let mut alike = BTreeMap::<_, Vec<&Finding>>::new();
        findings.iter().for_each(|one| alike.entry((one.about.gap, &one.about.holder)).or_default().push(one));
        for ((gap, holder), all) in alike {
            let about = &all[0].about;
            lines.extend([
                format!("  {} × {gap}: {} {holder}", all.len(), about.missing),
                format!("      {}", about.remedy),
            ]);
            lines.extend(all.into_iter().filter_map(sealed_message));
        }
    }
    lines
}

fn sealed_message(finding: &Finding) -> Option<String> {
    let hash = finding.ciphertext_sha256?.to_string();
    let agent = finding.agent.as_deref().unwrap_or_default();
    let parties =
        finding.recipient.as_ref().map_or(format!("to {agent}"), |recipient| format!("{agent} → {recipient}"));
    let ends = if finding.has_both_ends == Some(true) { "both ends are here" } else { "only this end is here" };
    Some(format!("      {parties}, SHA-256 {hash:.16}…; {ends}"))
}
