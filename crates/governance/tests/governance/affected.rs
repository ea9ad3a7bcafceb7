//! The people whom a system decides about, and the record of each look at a person.

use serde_json::{Value, json};
use whosent_evidence::PartName;
use whosent_governance::{
    BundleOptions, Erasing, Extent, Postponed, Purpose, aliases, erasure, holds, opening, person_search,
    persons::lookups, read::access, retention,
};
use whosent_identity::{Role, Viewer};
use whosent_log::{AboutRules, Error, Term};

use crate::{contents::*, support::*};

pub fn erika() -> Value {
    json!({"subject": "customer-77", "name": "Erika Musterfrau", "email": "erika@home.example"})
}

pub fn assessment(about: &[Value], text: &str) -> Value {
    json!({"kind": "tool_call", "tool": "score", "session": "s", "person": {"subject": "officer", "name": "Olaf Beamter"}, "about": about, "text": text})
}

#[tokio::test]
async fn a_name_is_forgotten_with_the_last_record_about_its_bearer() {
    let world = World::new(None).await;
    let only = world.add(assessment(&[erika()], "t")).await;
    let shown = async || {
        world.record(world.add(assessment(&[], "Ring Erika Musterfrau")).await).await.summary.clone().unwrap().text
    };
    assert_eq!(shown().await, "Ring [name]");
    erasure::erase(&world.ledger, &Viewer::operator(), SYSTEM, Erasing::Records(vec![only]), "A mistake")
        .await
        .unwrap();
    assert_eq!(shown().await, "Ring Erika Musterfrau");
}

async fn an_affected_person_is_a_pseudonym_to_auditors(database: Database) {
    let world = World::new(database).await;
    let mut event = assessment(&[erika()], "Score Musterfrau, Erika (customer-77)");
    event["resource"] = "customers/customer-77/loans_customer-77.pdf".into();
    let first = world.add(event).await;
    let second =
        world.add(assessment(&[json!({"subject": "customer-77"}), json!({"subject": "customer-78"})], "t")).await;
    let unlinked = world.add(assessment(&[], "Ring Erika Musterfrau")).await;
    let record = world.record(first).await;
    let pseudonym = world.record(first).await.about[0].clone();
    assert_eq!(record.summary.as_ref().unwrap().text, "Score [name] ([name])");
    assert_eq!(world.record(unlinked).await.summary.as_ref().unwrap().text, "Ring [name]");

    let auditor = world.reader_with("auditor", &[role(Role::Auditor)]).await;
    assert_eq!(listed(&auditor, &filter(&[("about", &pseudonym)])).await, [second, first]);
    assert_refused!(auditor.list(&filter(&[("about", "customer-77")]), None, 10).await, Error::Forbidden(_));
    assert!(listed(&auditor, &filter(&[("person", "customer-77")])).await.is_empty());
    let dpo = world.reader_with("dpo", &[role(Role::Compliance)]).await;
    for typed in ["customer-77", "Erika@Home.example"] {
        assert_eq!(indexes(&exported(&dpo, filter(&[("about", typed)]), false).await.unwrap()), [first, second]);
    }
    let all = bundle(&auditor, filter(&[]), BundleOptions::default()).await;
    assert_passes(&all, pinned(auditor.head()));
    let readable = [String::from_utf8(all).unwrap(), dump(&world).await].concat().to_lowercase();
    assert!(readable.contains(&pseudonym) && !["erika", "customer-77"].iter().any(|word| readable.contains(word)));
    assert_eq!(world.faults().await, []);
}

#[tokio::test]
async fn a_policy_finds_affected_persons_in_arguments_and_resources() {
    let world = World::new(None).await;
    let about = AboutRules {
        arguments: vec!["customer_id".into()],
        attributes: vec!["patient".into()],
        resources: vec!["applicants/".into()],
    };
    world.change_policy(|policy| policy.about = about).await;
    let sent = world
        .send(json!([
            {"kind": "tool_call", "arguments": {"query": {"customer_id": 4711}}, "text": "Look up 4711, not 47110"},
            {"kind": "tool_call", "arguments": "{\"customer_id\": [\"4711\", \"4712\"]}"},
            {"kind": "tool_call", "resource": "https://crm.example/applicants/4711/score"},
            {"kind": "tool_call", "patient": "4711"},
            {"kind": "tool_call", "resource": "ex-applicants/4711", "arguments": {"id": 4711}},
        ]))
        .await;
    let mut found = listed(&world.reader().await, &filter(&[("about", "4711")])).await;
    found.sort_unstable();
    assert_eq!(found, [0, 1, 2, 3].map(|place| sent[place].index));
    assert_eq!(world.record(sent[0].index).await.summary.as_ref().unwrap().text, "Look up [name], not 47110");
    assert_eq!(
        world.record(sent[2].index).await.facts.clone().unwrap().resource.unwrap(),
        "https://crm.example/applicants/[name]/score"
    );
}

async fn an_affected_person_can_be_held_opened_and_erased(database: Database) {
    let world = World::new(database).await;
    let operator = Viewer::operator();
    let ledger = &world.ledger;
    let hers = world.add(assessment(&[erika()], "Erika Musterfrau earns little")).await;
    let shared =
        world.add(assessment(&[erika(), json!({"subject": "customer-78"})], "Rank customer-77 and customer-78")).await;
    let anothers = world.add(assessment(&[json!({"subject": "customer-78"})], "Score customer-78")).await;
    let responder = world.viewer("rae", &[role(Role::Responder)]).await;
    world.break_glass(&responder, Extent::Person("customer-77".into())).await.unwrap();
    assert!(
        opening::open_record(ledger, &responder, SYSTEM, hers).await.unwrap().into_parts()["detail"]
            .data
            .contains("Erika")
    );
    assert_refused!(opening::open_record(ledger, &responder, SYSTEM, anothers).await, Error::Forbidden(_));
    let hold =
        holds::place(ledger, &responder, SYSTEM, Extent::Person("customer-77".into()), "A claim", time("2030-01-01"))
            .await
            .unwrap();
    assert!(!dump(&world).await.contains("customer-77"), "staff's records have her pseudonym");

    assert_eq!(world.erase_person("erika@home.example").await.unwrap().postponed, [Postponed::Hold(hold)]);
    holds::review(ledger, &operator, SYSTEM, hold, None).await.unwrap();
    retention::run(ledger, false).await.unwrap().pop().unwrap().unwrap();
    let parts = [world.parts_of(hers).await, world.parts_of(shared).await, world.parts_of(anothers).await];
    assert_eq!(parts, ["facts person", "about facts person", "about detail facts person summary"]);
    let left = everything(&world).await;
    assert!(left.contains("customer-78") && !left.contains("erika") && !left.contains("customer-77"));
    let again = world.add(assessment(&[erika()], "t")).await;
    assert!(!world.record(shared).await.about.contains(&world.record(again).await.about[0]));
    assert_eq!(world.faults().await, []);
}

async fn an_affected_person_leaves_the_directory_with_their_last_record(database: Database) {
    let world = World::new(database).await;
    world.change_policy(|policy| *policy = policy.clone().with_term(PartName::About, Term::Days(40))).await;
    world.add(assessment(&[erika()], "t")).await;
    world.set_clock("2026-03-01");
    retention::run(&world.ledger, false).await.unwrap().pop().unwrap().unwrap();
    assert!(!decrypted(&world).await.contains("Erika"));
    assert_eq!(world.faults().await, []);
}

async fn each_look_at_a_person_is_on_record_and_they_see_when(database: Database) {
    let world = World::new(database).await;
    let ledger = &world.ledger;
    let ada = world.viewer("ada", &[role(Role::Member)]).await;
    let bob = world.viewer("bob", &[role(Role::Member)]).await;
    world
        .send(json!([{"kind": "tool_call", "person": ada.person()}, {"kind": "tool_call", "person": bob.person()}]))
        .await;
    let dpo = world.viewer("dpo", &[role(Role::Compliance)]).await;
    let reader = async || access::reader(ledger, &dpo, SYSTEM).await.unwrap();
    let by_ada = filter(&[("person", "ada")]);
    listed(&reader().await, &filter(&[])).await;
    assert!(lookups::own(ledger, &ada).await.unwrap().is_empty());

    listed(&reader().await, &by_ada).await;
    reader().await.count(&by_ada).await.unwrap();
    world.set_clock("2026-01-02");
    reader().await.sessions(&by_ada, 0, 10).await.unwrap();
    exported(&reader().await, by_ada, false).await.unwrap();
    person_search::find(ledger, &dpo, &"ada".into()).await.unwrap();
    let seen = lookups::own(ledger, &ada).await.unwrap().into_iter().rev().map(|lookup| (lookup.time, lookup.purpose));
    let first = time("2026-01-01");
    let second = time("2026-01-02");
    assert_eq!(
        Vec::from_iter(seen),
        [(first, Purpose::Search), (second, Purpose::Search), (second, Purpose::Export), (second, Purpose::Request)]
    );
    assert!(lookups::own(ledger, &bob).await.unwrap().is_empty());
    listed(&reader().await, &filter(&[("person", "stranger@else.example")])).await;
    assert!(world.sentences("access").await.pop().unwrap().contains("a person who is not on record"));
    assert!(!everything(&world).await.contains("stranger"));
}

async fn an_employees_number_is_not_a_customers(database: Database) {
    let mut world = World::new(database).await;
    let operator = Viewer::operator();
    let employee = world.add(json!({"kind": "prompt", "person": {"subject": "77"}, "text": "Mine"})).await;
    let customer = world.add(json!({"kind": "tool_call", "about": [{"subject": "77"}], "session": "loan-77", "resource": "applicants/77/score", "text": "Takes 77 days"})).await;
    let record = world.record(customer).await;
    assert_eq!(
        (record.facts.clone().unwrap().resource.unwrap(), record.summary.clone().unwrap().text),
        ("applicants/[name]/score".into(), "Takes 77 days".into())
    );
    let refusal = world.erase_person("77").await.unwrap_err().to_string();
    assert!(refusal.contains("77 at none") && refusal.contains(&record.about[0]), "{refusal}");
    let backup = world.back_up().await;
    world.erase_person(&record.about[0]).await.unwrap();
    assert_eq!([world.parts_of(employee).await, world.parts_of(customer).await], ["facts person summary", ""]);
    world.lose_database_and_restore(&backup).await;
    world.recover().await;
    assert!(world.closed().await.record(employee).await.unwrap().person.is_some());
    assert!(world.closed().await.record(customer).await.unwrap().summary.is_none());
    assert_eq!(person_search::find(&world.ledger, &operator, &"77".into()).await.unwrap().len(), 1);
}

async fn an_advisers_address_given_for_a_customer_erases_nothing_unseen(database: Database) {
    let world = World::new(database).await;
    world.add(json!({"kind": "prompt", "person": {"subject": "ada@corp.example"}})).await;
    let mention =
        world.add(json!({"kind": "prompt", "person": {"subject": "bob"}, "text": "Ask ada@corp.example"})).await;
    world.add(json!({"kind": "tool_call", "about": [{"subject": "customer-77", "email": "ada@corp.example"}]})).await;
    assert_eq!(world.erase_person("customer-77").await.unwrap().candidates, 1);
    assert_eq!(world.parts_of(mention).await, "detail facts person summary");
}

#[tokio::test]
async fn a_pseudonym_stands_for_the_whole_person_and_an_alias_reveals_no_id() {
    let world = World::new(None).await;
    let operator = Viewer::operator();
    let ledger = &world.ledger;
    let about = |subject: &str| json!({"kind": "tool_call", "about": [{"subject": subject}], "text": "t"});
    let first = world.add(about("customer-77")).await;
    let second = world.add(about("customer-99")).await;
    aliases::link(ledger, &operator, &("customer-77".into(), None), &("customer-99".into(), None)).await.unwrap();
    person_search::find(ledger, &operator, &"customer-77".into()).await.unwrap();
    assert!(!world.sentences("access").await[0].contains("customer"));
    let pseudonym = world.record(first).await.about[0].clone();
    holds::restrict(ledger, &operator, SYSTEM, pseudonym.as_str().into(), "Contested", time("2030-01-01"))
        .await
        .unwrap();
    assert_eq!(world.erase_person("customer-77").await.unwrap().records, 0);
    for index in [first, second, world.add(about("customer-77")).await] {
        assert!(world.record(index).await.summary.is_none(), "{index}");
    }
}

#[tokio::test]
async fn a_sender_reads_no_closed_text_about_others_among_their_own_actions() {
    let world = World::new(None).await;
    let bob = world.viewer("bob", &[role(Role::Member)]).await;
    let call = |about: Value| json!({"kind": "tool_call", "person": bob.person(), "about": about, "text": "t"});
    world.send(json!([call(json!([erika()])), call(json!([]))])).await;
    let own = access::own_actions(&world.ledger, &bob).await.unwrap().remove(0).list(None, 10).await.unwrap().records;
    assert_eq!(Vec::from_iter(own.iter().map(|record| record.summary.is_some())), [true, false]);
}

whosent_testkit::on_both_engines!(
    an_employees_number_is_not_a_customers,
    an_advisers_address_given_for_a_customer_erases_nothing_unseen,
    an_affected_person_is_a_pseudonym_to_auditors,
    an_affected_person_can_be_held_opened_and_erased,
    an_affected_person_leaves_the_directory_with_their_last_record,
    each_look_at_a_person_is_on_record_and_they_see_when
);
