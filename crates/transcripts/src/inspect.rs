//! The opacity audit of some files. It keeps each session's findings, and none of its content.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;
use whosent_analysis::{
    event::Event,
    gaps::{self, Ratings, ratings},
};
use whosent_evidence::{Gap, Hash, Holder, Hole, Kind, Timestamp};

use crate::{Error, Options, Plan, Report};

#[derive(Serialize)]
pub struct Inspection {
    #[serde(flatten)]
    pub report: Report,
    pub sessions: Vec<SessionAudit>,
}

#[derive(Default, Serialize)]
pub struct SessionAudit {
    pub id: String,
    /// Each by its chain, from the main one down.
    pub agents: BTreeSet<Vec<String>>,
    pub actions: u64,
    /// Whether it has actions and no prompt, which is rated as a text that was not recorded.
    pub lacks_prompt: bool,
    pub ratings: Ratings,
    pub findings: Vec<Finding>,
}

#[derive(Serialize)]
pub struct Finding {
    #[serde(flatten)]
    pub about: Described,
    pub agent: Option<String>,
    pub recipient: Option<String>,
    pub tool: Option<String>,
    pub time: Option<Timestamp>,
    /// For a sealed message: its SHA-256, and whether the sender's and the recipient's transcripts both have it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ciphertext_sha256: Option<Hash>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub has_both_ends: Option<bool>,
}

/// A hole in words.
#[derive(Serialize)]
pub struct Described {
    pub gap: Gap,
    pub missing: &'static str,
    pub holder: String,
    pub remedy: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub may_expire: Option<Timestamp>,
}

impl From<Hole> for Described {
    fn from(hole: Hole) -> Self {
        Self {
            gap: hole.gap,
            missing: gaps::description(hole.gap),
            holder: gaps::custody(hole),
            remedy: gaps::remedy(hole),
            may_expire: hole.until,
        }
    }
}

pub fn inspect(plan: Plan, progress: &dyn Fn(u64)) -> Result<Inspection, Error> {
    let mut sessions = BTreeMap::<String, SessionAudit>::new();
    let mut unanswered = HashMap::<(String, Option<String>), (u64, Finding)>::new();
    let mut prompted = BTreeSet::new();
    let report = plan.read(&Options::default(), progress, |event| {
        let id = event.session.clone().unwrap_or_default();
        let session = sessions.entry(id.clone()).or_default();
        let kind = event.kind.parse().unwrap_or(Kind::Other);
        session.actions += u64::from(kind.is_action());
        session.findings.extend(event.hole.map(|hole| finding(&event, hole)));
        if kind == Kind::Prompt {
            prompted.insert(id);
        } else if kind == Kind::ToolResult {
            unanswered.remove(&(id, event.caused_by));
        } else if kind.awaits_result(event.outcome) {
            let missing = finding(&event, Hole::new(Gap::ResultNotRecorded, Holder::Nobody));
            unanswered.insert((id, event.id), (session.actions, missing));
        }
        session.agents.insert(event.agents);
        true
    })?;
    let mut unanswered = Vec::from_iter(unanswered);
    unanswered.sort_by_key(|(_, (place, _))| *place);
    unanswered.into_iter().for_each(|((id, _), (_, missing))| sessions.entry(id).or_default().findings.push(missing));
    let rated = |(id, session): (String, SessionAudit)| {
        let lacks_prompt = session.actions > 0 && !prompted.contains(&id);
        let ratings = ratings(session.findings.iter().map(|finding| finding.about.gap), lacks_prompt);
        SessionAudit { id, lacks_prompt, ratings, ..session }
    };
    Ok(Inspection { report, sessions: sessions.into_iter().map(rated).collect() })
}

fn finding(event: &Event, hole: Hole) -> Finding {
    Finding {
        about: hole.into(),
        agent: event.agents.last().cloned(),
        recipient: event.recipient.clone(),
        tool: event.tool.clone(),
        time: event.time,
        ciphertext_sha256: hole.ciphertext,
        has_both_ends: hole.ciphertext.map(|_| hole.received),
    }
}
