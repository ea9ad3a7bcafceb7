//! What an erasure did, and all that it left.

use super::postponing::Postponed;
use crate::wording::in_records;

/// The receipt. It is made only after the deletions are on disk.
#[derive(Debug, Default)]
pub struct Erased {
    /// The record of the request.
    pub request: u64,
    /// The number of the data subject request that it answers, if one is registered.
    pub subject_request: Option<u64>,
    /// As it was recorded, with the person's name taken out.
    pub reason: String,
    pub records: u64,
    pub removals: Vec<u64>,
    /// Why some records must stay for now. They are erased by the first retention run after that ends.
    pub postponed: Vec<Postponed>,
    /// How many records only may be the person's, and wait for someone to decide.
    pub candidates: u64,
    /// What else still names the person, in words.
    pub remains: Vec<String>,
    /// Where copies can be that Whosent cannot reach, in words.
    pub beyond_reach: Vec<String>,
    /// Whether the bytes that it deleted are yet to leave the database's files.
    pub is_unfinished: bool,
    /// Whether nothing is postponed, and the erased bytes have left the database's files.
    pub is_complete: bool,
}

impl Erased {
    /// A sentence on each line.
    pub fn in_words(&self) -> Vec<String> {
        let removals = self.removals.iter().map(u64::to_string).reduce(|all, one| format!("{all}, {one}"));
        let done = removals.map_or("Nothing was erased now".into(), |removals| {
            format!("Parts of {} are erased (removal records {removals})", in_records(self.records))
        });
        let mut lines = vec![format!("Request {}: {done}.", self.request)];
        lines.extend(self.subject_request.map(|number| format!("It answers data subject request {number}.")));
        lines.extend((!self.reason.is_empty()).then(|| format!("Reason: {}.", self.reason)));
        lines.extend(
            self.postponed.iter().map(|ground| format!("Refused for now, and queued: records are kept by {ground}.")),
        );
        if self.is_unfinished {
            lines.push("It is not complete yet: a long read, such as a backup, keeps the erased bytes in the database's files. \
                A running server finishes it, and so does `whosent retention run`.".into());
        }
        if self.candidates > 0 {
            lines.push(format!(
                "Not erased, since they only match by a name or a session: parts of {}. Review these candidates, and erase those that are the person's.",
                in_records(self.candidates)
            ));
        }
        lines.extend(self.remains.iter().map(|what| format!("Still naming them: {what}.")));
        lines.extend(self.beyond_reach.iter().map(|what| format!("Beyond its reach: {what}.")));
        lines
    }

    /// For the reply to the person.
    pub(super) fn outcome(&self, system: &str) -> String {
        let mut sentences = vec![format!("In {system}, personal data was erased from {}.", in_records(self.records))];
        sentences.extend(self.postponed.iter().map(|ground| match ground {
            Postponed::Hold(_) => "Some records are needed for legal claims (Article 17(3)(e) GDPR), and will be erased when that need ends.".into(),
            Postponed::Telemetry => "Some data was still on its way into the log, and will be erased when it arrives.".into(),
 Postponed::Duty(_) | Postponed::OtherDuty(..) => format!("Some records are kept by {ground} (Article 17(3)(b) GDPR), and will be erased then."),
        }));
        sentences.extend(self.remains.iter().map(|what| format!("What still names you: {what}.")));
        sentences.join(" ")
    }
}
