//! Messages about what is in an inbox: that it has come, and that its deadline nears.

use chrono::TimeDelta;
use whosent_analysis::Topic;
use whosent_evidence::Timestamp;
use whosent_governance::read::access;
use whosent_identity::Viewer;
use whosent_log::{
    Error, Ledger,
    cases::Presence,
    outbox::{self, Once},
};

use super::{Addressee, Audience, Line, Link, Message, counted};
use crate::inbox::{self, Matter, Task};

/// The shortest first. Only the first that applies is sent.
const STAGES: [(TimeDelta, &str); 4] = [
    (TimeDelta::zero(), "is overdue"),
    (TimeDelta::hours(2), "is due within two hours"),
    (TimeDelta::days(1), "is due within a day"),
    (TimeDelta::days(7), "is due within a week"),
];
/// What is still undone then is told of again.
const REMEMBERED_FOR: TimeDelta = TimeDelta::days(60);
const MAX_LINES: usize = 50;

/// One thing to tell, with what marks it as told.
struct Item {
    line: Line,
    marks: Vec<Once>,
}

/// Each person gets one e-mail with all that is new for them, and a webhook one message for each deadline. One that
/// fails holds up no other.
pub async fn post(ledger: &Ledger) -> Result<(), Error> {
    let audience = Audience::load(ledger).await?;
    let mut outcome = Ok(());
    for person in &audience.people {
        let wants = [Topic::Inbox, Topic::Deadline].map(|topic| person.topics.contains(&topic));
        if wants.contains(&true) {
            outcome = outcome.and(remind_person(ledger, &person.viewer, wants).await);
        }
    }
    for webhook in audience.webhooks_for(Topic::Deadline) {
        outcome = outcome.and(remind_webhook(ledger, &webhook.system, Addressee::of_webhook(webhook)).await);
    }
    outcome
}

async fn remind_person(ledger: &Ledger, viewer: &Viewer, wants: [bool; 2]) -> Result<(), Error> {
    let to = Addressee::of_person(viewer);
    let tasks = inbox::all(ledger, viewer).await?;
    let items = Vec::from_iter(tasks.iter().filter_map(|task| item(ledger, &to, task, wants)));
    post_new(ledger, to, items).await
}

async fn remind_webhook(ledger: &Ledger, system: &str, to: Addressee) -> Result<(), Error> {
    let operator = Viewer::operator();
    let reader = access::reader(ledger, &operator, system).await?;
    let tasks = inbox::of_system(ledger, &operator, &reader, &Presence::load(ledger).await?).await?;
    // A finding's deadline is its owner's.
    for task in tasks.iter().filter(|task| !matches!(task.matter, Matter::Finding(_))) {
        post_new(ledger, to.clone(), Vec::from_iter(item(ledger, &to, task, [false, true]))).await?;
    }
    Ok(())
}

fn item(ledger: &Ledger, to: &Addressee, task: &Task, [wants_arrivals, wants_deadlines]: [bool; 2]) -> Option<Item> {
    let mark = |stage: &str| to.once(ledger, &format!("{:?} {} {stage}", task.system, task.text), REMEMBERED_FOR);
    // Access has messages of its own, which go out at once.
    let arrival = (wants_arrivals && task.matter != Matter::Access).then(|| ("waits for you", mark("")));
    let deadline = task.due.filter(|_| wants_deadlines).and_then(|due| {
        let stage = stage_of(due, ledger.now())?;
        Some((stage, mark(&format!("{stage} {due}"))))
    });
    let (state, _) = deadline.or(arrival)?;
    let place = task.system.as_ref().map(|system| format!(" in {system}")).unwrap_or_default();
    let text = format!("{}{place} {state}", noun_of(task.matter));
    let marks = arrival.into_iter().chain(deadline).map(|(_, mark)| mark).collect();
    Some(Item { line: Line { text, system: task.system.clone(), link: Link::Matter(task.matter) }, marks })
}

fn stage_of(due: Timestamp, now: Timestamp) -> Option<&'static str> {
    STAGES.into_iter().find(|&(lead, _)| due <= now.plus(lead)).map(|(_, words)| words)
}

/// A task's own text can name people and what they asked for, so a message has only this.
fn noun_of(matter: Matter) -> String {
    match matter {
        Matter::Approval => "A change that needs approval".into(),
        Matter::SubjectRequest(number) => format!("Data subject request #{number}"),
        Matter::Access => "A request for access".into(),
        Matter::Hold => "The review of a hold".into(),
        Matter::Incident(index) => format!("A step in incident #{index}"),
        Matter::Candidates => "The review of an erasure's candidates".into(),
        Matter::Report(index) => format!("Report #{index}"),
        Matter::Finding(index) => format!("Your finding #{index}"),
    }
}

/// One message, with those of the items that have not been told.
async fn post_new(ledger: &Ledger, to: Addressee, items: Vec<Item>) -> Result<(), Error> {
    let mut untold = Vec::new();
    for Item { line, marks } in items {
        let mut unspent = Vec::new();
        for mark in marks {
            unspent.extend((!mark.is_spent(ledger).await?).then_some(mark));
        }
        untold.extend((!unspent.is_empty()).then_some(Item { line, marks: unspent }));
    }
    // Its first mark is the message's own id, so two servers at once make it only once.
    let Some(&own) = untold.first().and_then(|item| item.marks.first()) else { return Ok(()) };
    let subject = match untold.as_slice() {
        [only] => only.line.text.clone(),
        several => format!("{} need your attention", counted(several.len(), "task")),
    };
    let mut lines = Vec::from_iter(untold.iter().take(MAX_LINES).map(|item| item.line.clone()));
    let more = untold.len() - lines.len();
    lines.extend((more > 0).then(|| Line {
        text: format!("Your inbox has {more} more"),
        system: None,
        link: Link::Inbox,
    }));
    let mut transaction = ledger.transaction().await?;
    outbox::add(ledger, &mut transaction, own, &Message { to, event: "deadline".into(), record: None, subject, lines })
        .await?;
    for mark in untold.into_iter().flat_map(|item| item.marks) {
        mark.spend(ledger, &mut transaction).await?;
    }
    Ok(transaction.commit().await?)
}
