//! Who is told of what, and when. The browser tests send these through a real SMTP server.

use std::sync::{Arc, Mutex};

use serde_json::json;
use whosent_analysis::Topic;
use whosent_evidence::{Period, Timestamp};
use whosent_governance::{AccessRequest, Extent, GrantStep, findings, grants, holds, parse_time};
use whosent_identity::{
    HeldRole, MailServer, Role, Viewer, Webhook,
    accounts::{self, credentials, subscriptions},
    settings, sources, systems,
};
use whosent_log::{Ledger, Options, ingest, outbox, parse_events};
use whosent_service::{
    inbox::{self, Matter},
    messages::{self, Addressee, Message},
};
use whosent_testkit::on_both_engines;

on_both_engines!(
    each_is_told_of_what_they_can_act_on_and_chose,
    a_deadline_is_told_once_at_each_stage_and_the_digest_once_a_week,
    a_message_is_tried_for_a_day_and_its_failure_shown,
);

struct Office {
    ledger: Ledger,
    now: Arc<Mutex<Timestamp>>,
    _folder: tempfile::TempDir,
}

fn time(text: &str) -> Timestamp {
    parse_time(text, chrono_tz::UTC).unwrap()
}

impl Office {
    /// On a Wednesday. `shop` has one action, with no person.
    async fn new(database: Option<String>) -> Self {
        let folder = tempfile::tempdir().unwrap();
        let now = Arc::new(Mutex::new(time("2030-01-02")));
        let shared = Arc::clone(&now);
        let clock = Arc::new(move || *shared.lock().unwrap());
        let ledger = Ledger::open(Options { clock, ..Options::new(folder.path(), database) }).await.unwrap();
        let operator = Viewer::operator();
        for system in ["shop", "shop2"] {
            systems::add(&ledger, &operator, system, None).await.unwrap();
        }
        let key = sources::add(&ledger, &operator, "shop", "app", None).await.unwrap();
        let event = json!({"kind": "tool_call", "tool": "marktool", "session": "marksession"}).to_string();
        let source = sources::for_key(&ledger, key.expose()).await.unwrap();
        ingest::record(&ledger, &source, parse_events(event.as_bytes()).unwrap()).await.unwrap();
        let server = MailServer { url: "smtp://mail.example".into(), from: "whosent@example.com".into(), login: None };
        settings::put(&ledger, &operator, &server).await.unwrap();
        Self { ledger, now, _folder: folder }
    }

    async fn hire(&self, name: &str, role: Role, system: &str) -> Viewer {
        let name = format!("{name}@example.com");
        let held = HeldRole { role, system: Some(system.into()), period: Period::ALL, until: None };
        let invitation = accounts::add_role(&self.ledger, &Viewer::operator(), &name, &held).await.unwrap().unwrap();
        credentials::accept_invitation(&self.ledger, invitation.expose(), "a hash").await.unwrap();
        let token = credentials::add_token(&self.ledger, &Viewer::operator(), &name).await.unwrap();
        credentials::viewer_for_token(&self.ledger, token.expose()).await.unwrap()
    }

    async fn add_webhook(&self, system: &str, name: Option<&str>, topics: &[Topic]) {
        let webhook = Webhook::new(system, name, "https://hooks.example", topics.iter().copied().collect()).unwrap();
        settings::put(&self.ledger, &Viewer::operator(), &webhook).await.unwrap();
    }

    fn set_clock(&self, text: &str) {
        *self.now.lock().unwrap() = time(text);
    }

    /// Each message that is due, as its addressee and its lines, in order.
    async fn sent(&self) -> Vec<String> {
        messages::events::address(&self.ledger).await.unwrap();
        let mut sent = Vec::new();
        for attempt in outbox::take_due::<Message>(&self.ledger).await.unwrap() {
            outbox::settle(&self.ledger, &attempt, None).await.unwrap();
            let message = attempt.message.unwrap();
            assert!(!format!("{message:?}").contains("mark"), "{message:?}");
            let (Addressee::Webhook(to) | Addressee::Account(_, to)) = message.to;
            let lines = Vec::from_iter(message.lines.into_iter().map(|line| line.text));
            sent.push(format!("{}: {}", to.trim_end_matches("@example.com"), lines.join("; ")));
        }
        sent.sort();
        sent
    }

    async fn sent_at(&self, text: &str) -> Vec<String> {
        self.set_clock(text);
        messages::reminders::post(&self.ledger).await.unwrap();
        messages::digest::post(&self.ledger).await.unwrap();
        self.sent().await
    }
}

async fn each_is_told_of_what_they_can_act_on_and_chose(database: Option<String>) {
    let office = Office::new(database).await;
    let ledger = &office.ledger;
    let rita = office.hire("rita", Role::Responder, "shop").await;
    let carl = office.hire("carl", Role::Compliance, "shop").await;
    let cleo = office.hire("cleo", Role::Compliance, "shop").await;
    for (name, role, system) in
        [("audrey", Role::Auditor, "shop"), ("adam", Role::Admin, "shop"), ("otto", Role::Compliance, "shop2")]
    {
        office.hire(name, role, system).await;
    }
    let leaver = office.hire("lena", Role::Compliance, "shop").await;
    subscriptions::choose(ledger, &leaver, Some("lena@home.example"), &Topic::FOR_PEOPLE.into()).await.unwrap();
    accounts::end_access(ledger, &Viewer::operator(), "lena@example.com").await.unwrap();
    assert_eq!(subscriptions::own(ledger, &leaver).await.unwrap().address.as_deref(), Some("lena@example.com"));
    subscriptions::choose(ledger, &cleo, None, &[Topic::Finding].into()).await.unwrap();
    office.add_webhook("shop", None, &[Topic::Access]).await;
    office.add_webhook("shop", Some("triage"), &[Topic::Finding]).await;
    office.add_webhook("shop2", None, &Topic::FOR_WEBHOOKS).await;

    let extent = Extent::Session("marksession".into());
    let request = AccessRequest {
        extent,
        reason: "markreason".into(),
        ticket: "markticket".into(),
        seconds: 60,
        breaks_glass: false,
    };
    let index = grants::request(ledger, &rita, "shop", request).await.unwrap();
    let told = |all: &[&str], text: &str| Vec::from_iter(all.iter().map(|to| format!("{to}: {text} in shop")));
    assert_eq!(office.sent().await, told(&["carl", "shop"], "Privileged access was requested"));
    grants::take_step(ledger, &carl, "shop", index, GrantStep::Approved, None).await.unwrap();
    assert_eq!(office.sent().await, told(&["rita", "shop"], "Privileged access was approved"));
    findings::scan::run(ledger).await.unwrap();
    assert_eq!(office.sent().await, told(&["carl", "cleo", "rita", "shop/triage"], "A finding has opened"));
    assert_eq!(office.sent().await, [""; 0]);
}

async fn a_deadline_is_told_once_at_each_stage_and_the_digest_once_a_week(database: Option<String>) {
    let office = Office::new(database).await;
    let ledger = &office.ledger;
    findings::scan::run(ledger).await.unwrap();
    office.sent().await;
    let carl = office.hire("carl", Role::Compliance, "shop").await;
    office.hire("adam", Role::Admin, "shop").await;
    office.add_webhook("shop", None, &[Topic::Deadline]).await;
    holds::place(ledger, &carl, "shop", Extent::Session("marksession".into()), "markreason", time("2030-01-12"))
        .await
        .unwrap();
    let digest = |tasks: &str, new: u8| {
        let counts = format!("({new} opened in the last week, 0 overdue)");
        [format!(
            "carl: Your inbox has {tasks}; 1 open finding in all of your systems {counts}; 1 open finding in shop {counts}"
        )]
    };
    assert_eq!(office.sent_at("2030-01-02").await, digest("0 tasks (0 overdue)", 1));
    let both = |state: &str| ["carl", "shop"].map(|to| format!("{to}: The review of a hold in shop {state}"));
    assert_eq!(office.sent_at("2030-01-06").await, both("is due within a week"));
    assert_eq!(office.sent_at("2030-01-07T05:00:00Z").await, [""; 0]);
    assert_eq!(office.sent_at("2030-01-07T06:00:00Z").await, digest("1 task (0 overdue)", 1));
    assert_eq!(office.sent_at("2030-01-11T23:00:00Z").await, both("is due within two hours"));
    assert_eq!(office.sent_at("2030-01-12T01:00:00Z").await, both("is overdue"));
    assert_eq!(office.sent_at("2030-01-13").await, [""; 0]);
    assert_eq!(office.sent_at("2030-01-15").await, digest("1 task (1 overdue)", 0));
}

#[tokio::test]
async fn the_inbox_has_what_is_overdue_first_and_then_what_someone_waits_for() {
    let office = Office::new(None).await;
    let ledger = &office.ledger;
    let carl = office.hire("carl", Role::Compliance, "shop").await;
    let rita = office.hire("rita", Role::Responder, "shop").await;
    let extent = || Extent::Session("marksession".into());
    for review in ["2030-01-09", "2030-01-04"] {
        holds::place(ledger, &carl, "shop", extent(), "A dispute", time(review)).await.unwrap();
    }
    office.set_clock("2030-01-05");
    let request = AccessRequest {
        extent: extent(),
        reason: "A leak".into(),
        ticket: "T-1".into(),
        seconds: 60,
        breaks_glass: false,
    };
    grants::request(ledger, &rita, "shop", request).await.unwrap();
    let tasks = Vec::from_iter(inbox::all(ledger, &carl).await.unwrap().iter().map(|task| (task.matter, task.due)));
    let hold = |review| (Matter::Hold, Some(time(review)));
    assert_eq!(tasks, [hold("2030-01-04"), (Matter::Access, None), hold("2030-01-09")]);
}

async fn a_message_is_tried_for_a_day_and_its_failure_shown(database: Option<String>) {
    let office = Office::new(database).await;
    let ledger = &office.ledger;
    let add = async || {
        let to = Addressee::Webhook("shop".into());
        let message = Message { to, event: "test".into(), record: None, subject: String::new(), lines: Vec::new() };
        let mut transaction = ledger.transaction().await.unwrap();
        outbox::add(
            ledger,
            &mut transaction,
            outbox::Once::new(ledger, &["same"], chrono::TimeDelta::hours(1)),
            &message,
        )
        .await
        .unwrap();
        transaction.commit().await.unwrap();
    };
    add().await;
    add().await;
    let mut attempts = 0;
    for day in 2..13 {
        office.set_clock(&format!("2030-01-{day:02}"));
        for attempt in outbox::take_due::<Message>(ledger).await.unwrap() {
            assert!(
                outbox::take_due::<Message>(ledger).await.unwrap().is_empty(),
                "no other server takes it meanwhile"
            );
            outbox::settle(ledger, &attempt, Some("it answered 503")).await.unwrap();
            attempts += 1;
        }
    }
    let trouble = messages::trouble(&outbox::failures(ledger).await.unwrap(), |_| true).unwrap();
    assert_eq!(attempts, 9);
    assert_eq!(trouble, "Sending failed: it answered 503. Messages to be tried again: 0. Given up in the last week: 1");
    add().await;
    assert_eq!(office.sent().await.len(), 1, "a failure holds no later message back");
}
