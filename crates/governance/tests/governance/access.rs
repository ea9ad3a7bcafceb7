//! Access by system and by role.

use serde_json::json;
use whosent_evidence::Kind;
use whosent_governance::{ExportFormat, read::access};
use whosent_identity::{
    HeldRole, Role, Viewer,
    accounts::{self, credentials},
    sources, systems,
};
use whosent_log::{ADMIN_LOG, Error};

use crate::support::*;

async fn readable(world: &World, viewer: &Viewer) -> Vec<String> {
    access::readers(&world.ledger, viewer).await.unwrap().iter().map(|reader| reader.head().name.clone()).collect()
}

/// What each method that takes a system's name answers.
async fn answers_about(world: &World, by: &Viewer, system: &str) -> Vec<String> {
    let ledger = &world.ledger;
    let errors = [
        access::reader(ledger, by, system).await.err(),
        sources::list(ledger, by, system).await.err(),
        sources::add(ledger, by, system, "app", None).await.err(),
        sources::revoke(ledger, by, system, "app").await.err(),
        sources::for_import(ledger, by, system, None).await.err(),
        systems::add(ledger, by, system, None).await.err(),
        accounts::add_role(ledger, by, "bob", &HeldRole { system: Some(system.into()), ..role(Role::Auditor) })
            .await
            .err(),
        accounts::remove_role(ledger, by, "bob", Role::Auditor, Some(system)).await.err(),
    ];
    errors.iter().map(|error| format!("{:?}", error.as_ref().unwrap())).collect()
}

async fn another_system_answers_as_if_it_did_not_exist_even_when_damaged(database: Database) {
    let world = World::new(database).await;
    let viewer = world.viewer("ada", &[role(Role::Auditor), role(Role::Admin)]).await;
    let absent = answers_about(&world, &viewer, "payroll").await;
    assert_refused!(access::reader(&world.ledger, &viewer, "payroll").await, Error::NotFound(_));
    assert_refused!(access::reader(&world.ledger, &viewer, ADMIN_LOG).await, Error::NotFound(_));

    world.add_system("payroll").await;
    assert_eq!(answers_about(&world, &viewer, "payroll").await, absent);
    world.sql("UPDATE logs SET checkpoint = 'broken' WHERE name = 'payroll'").await;
    assert_eq!(answers_about(&world, &viewer, "payroll").await, absent);
    assert_eq!(readable(&world, &viewer).await, [SYSTEM]);
    assert_eq!(systems::administered(&world.ledger, &viewer).await.unwrap().len(), 1);
}

async fn another_systems_records_are_in_no_list_count_or_bundle(database: Database) {
    let world = World::new(database).await;
    let payroll = world.add_system("payroll").await;
    let call = json!({"kind": "tool_call", "tool": "payroll", "agents": ["payroll"], "person": {"subject": "payroll"}});
    world.send_from(&payroll, json!([call, call])).await.unwrap();
    let reader = world.reader_with("ada", &[role(Role::Auditor)]).await;

    assert_eq!(listed(&reader, &filter(&[])).await, [0]);
    assert_eq!(reader.count(&filter(&[("tool", "payroll")])).await.unwrap(), 0);
    assert_refused!(reader.record(1).await, Error::NotFound(_));
    let overview = reader.overview(Default::default(), chrono_tz::UTC).await.unwrap();
    let bundle = String::from_utf8(bundle(&reader, filter(&[]), Default::default()).await).unwrap();
    let seen = format!("{overview:?} {:?} {bundle}", reader.suggestions().await.unwrap());
    assert!(overview.actions == 0 && !seen.contains("payroll"), "{seen}");
}

async fn an_admin_reads_the_administration_log_and_no_system(database: Database) {
    let world = World::new(database).await;
    let admin = world.viewer("ada", &[HeldRole::everywhere(Role::Admin)]).await;
    assert_eq!(readable(&world, &admin).await, [ADMIN_LOG]);
    assert_refused!(access::reader(&world.ledger, &admin, SYSTEM).await, Error::Forbidden(_));
    assert_refused!(access::reader(&world.ledger, &admin, "absent").await, Error::NotFound(_));
    assert_refused!(sources::for_import(&world.ledger, &admin, ADMIN_LOG, None).await, Error::Forbidden(_));

    let local = world.viewer("bob", &[role(Role::Admin)]).await;
    assert!(readable(&world, &local).await.is_empty());
    assert_eq!(sources::list(&world.ledger, &local, SYSTEM).await.unwrap().len(), 1);
    assert_refused!(accounts::list(&world.ledger, &local).await, Error::Forbidden(_));
}

async fn a_reading_role_manages_nothing(database: Database) {
    let world = World::new(database).await;
    let roles = [Role::Auditor, Role::Responder, Role::Compliance].map(HeldRole::everywhere);
    let viewer = world.viewer("ada", &roles).await;
    let auditor = world.viewer("bob", &[role(Role::Auditor)]).await;
    let ledger = &world.ledger;
    assert_refused!(sources::for_import(ledger, &auditor, SYSTEM, None).await, Error::Forbidden(_));
    assert_refused!(sources::add(ledger, &viewer, SYSTEM, "mine", None).await, Error::Forbidden(_));
    assert_refused!(sources::revoke(ledger, &viewer, SYSTEM, "app").await, Error::Forbidden(_));
    assert_refused!(systems::add(ledger, &viewer, "mine", None).await, Error::Forbidden(_));
    assert_refused!(accounts::add_role(ledger, &viewer, "bob", &role(Role::Admin)).await, Error::Forbidden(_));
    assert_refused!(accounts::reset(ledger, &viewer, "bob").await, Error::Forbidden(_));
}

async fn a_responder_reads_and_cannot_export(database: Database) {
    let world = World::new(database).await;
    let reader = world.reader_with("ada", &[role(Role::Responder)]).await;
    assert!(reader.record(0).await.unwrap().summary.is_some() && !reader.may_export());
    for format in [ExportFormat::Csv, ExportFormat::Pdf, ExportFormat::Bundle] {
        assert_refused!(reader.export(format, filter(&[])).await, Error::Forbidden(_));
    }
    assert_eq!(world.size().await, 1);
}

async fn an_export_is_on_record_under_the_name_of_who_made_it(database: Database) {
    let world = World::new(database).await;
    for (index, exporter) in [(1, Role::Auditor), (2, Role::Compliance)] {
        let reader = world.reader_with(&exporter.to_string(), &[role(exporter)]).await;
        let export = reader.export(ExportFormat::Csv, filter(&[("tool", "pay")])).await.unwrap();
        assert_eq!(export.head().checkpoint.size, index + 1);
        let record = world.record(index).await.into_record();
        assert!(record.header.is(Kind::Export) && record.summary.unwrap().text.contains("tool = pay"));
        assert_eq!(record.person.unwrap().subject, exporter.to_string());
    }
}

async fn a_role_ends_at_its_date_or_when_it_is_removed(database: Database) {
    let world = World::new(database).await;
    let ending = world.account("ada", &[HeldRole { until: Some(time("2026-02-01")), ..role(Role::Auditor) }]).await;
    let removed = world.account("bob", &[role(Role::Auditor)]).await;
    world.set_clock("2026-01-31T23:59:59.999999");
    for token in [&ending, &removed] {
        assert_eq!(
            readable(&world, &credentials::viewer_for_token(&world.ledger, token).await.unwrap()).await,
            [SYSTEM]
        );
    }
    world.set_clock("2026-02-01");
    accounts::remove_role(&world.ledger, &Viewer::operator(), "bob", Role::Auditor, Some(SYSTEM)).await.unwrap();
    for token in [&ending, &removed] {
        let viewer = credentials::viewer_for_token(&world.ledger, token).await.unwrap();
        assert_refused!(access::reader(&world.ledger, &viewer, SYSTEM).await, Error::NotFound(_));
    }
}

whosent_testkit::on_both_engines!(
    another_system_answers_as_if_it_did_not_exist_even_when_damaged,
    another_systems_records_are_in_no_list_count_or_bundle,
    an_admin_reads_the_administration_log_and_no_system,
    a_reading_role_manages_nothing,
    a_responder_reads_and_cannot_export,
    an_export_is_on_record_under_the_name_of_who_made_it,
    a_role_ends_at_its_date_or_when_it_is_removed,
);
