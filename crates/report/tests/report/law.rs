//! What the report says of each provision.

use serde_json::json;
use whosent_analysis::{Absence, PartState, Record};
use whosent_document::Block;
use whosent_evidence::{Circumstance, Declaration, Kind, Operator};
use whosent_report::Report;

use crate::support::*;

/// Each provision's number, whether it binds, and its evidence.
fn provisions(report: &Report) -> Vec<[String; 3]> {
    let row = |block| match block {
        Block::Provision(one) => Some([one.number, one.binding[0].text.clone(), one.evidence[0].text.clone()]),
        _ => None,
    };
    report.document().blocks.into_iter().filter_map(row).collect()
}

fn day(text: &str) -> Option<whosent_evidence::Timestamp> {
    (text != "-").then(|| at(&format!("{text}T00:00:00Z")))
}

/// Annex point, placed, changed and public use; then the answer on 1 December 2027, 1 July 2028 and 2 August 2030.
const REACH: &str = "
    none     | -          | -          | no  | n/a             | n/a              | n/a
    none     | 2026-01-01 | 2028-03-01 | yes | n/a             | n/a              | n/a
    III 5(b) | -          | -          | no  | from 2027-12-02 | since 2027-12-02 | since 2027-12-02
    III 5(b) | 2027-12-02 | -          | no  | from 2027-12-02 | since 2027-12-02 | since 2027-12-02
    III 5(b) | 2029-01-01 | -          | yes | from 2029-01-01 | from 2029-01-01  | since 2029-01-01
    III 5(b) | 2027-12-01 | -          | no  | change          | change           | change
    III 5(b) | 2026-01-01 | 2027-12-01 | no  | change          | change           | change
    III 5(b) | 2026-01-01 | 2027-12-02 | no  | from 2027-12-02 | since 2027-12-02 | since 2027-12-02
    III 5(b) | 2026-01-01 | 2028-07-02 | no  | from 2028-07-02 | from 2028-07-02  | since 2028-07-02
    III 5(a) | 2026-01-01 | -          | yes | from 2030-08-02 | from 2030-08-02  | since 2030-08-02
    III 5(a) | 2026-01-01 | 2028-03-01 | yes | from 2028-03-01 | since 2028-03-01 | since 2028-03-01
    III 5(a) | 2026-01-01 | 2031-01-01 | yes | from 2030-08-02 | from 2030-08-02  | since 2030-08-02
    I        | -          | -          | no  | from 2028-08-02 | from 2028-08-02  | since 2028-08-02
    I A      | 2028-08-02 | -          | no  | from 2028-08-02 | from 2028-08-02  | since 2028-08-02
    I A      | 2028-01-01 | 2028-03-01 | no  | change          | change           | change
    I A      | 2028-01-01 | 2029-03-01 | no  | from 2029-03-01 | from 2029-03-01  | since 2029-03-01
    I B      | -          | -          | no  | n/a             | n/a              | n/a
    I B      | 2026-01-01 | 2029-03-01 | yes | n/a             | n/a              | n/a";

#[test]
fn whether_a_provision_binds_follows_from_role_class_dates_and_the_day_of_the_report() {
    let in_words = |answer: &str| match answer.split_once(' ') {
        Some((word, date)) => format!("Binds {word} {}", day(date).unwrap().utc().format("%-d %B %Y")),
        None => if answer == "change" { "Only after a significant change" } else { "Not applicable" }.into(),
    };
    let roles = [
        (Operator::Provider, "12(1)", "19"),
        (Operator::Deployer, "26(6)", "26(5)"),
        (Operator::Both, "12(1)", "26(6)"),
    ];
    for line in REACH.trim().lines() {
        let cells: Vec<&str> = line.split('|').map(str::trim).collect();
        for (role, leading, another) in roles {
            let declaration = Declaration {
                high_risk: cells[0] != "none",
                placed: day(cells[1]),
                changed: day(cells[2]),
                circumstances: (cells[3] == "yes").then_some(Circumstance::PublicAuthority).into_iter().collect(),
                ..high_risk(role, cells[0])
            };
            let mut report = report([declaring(declaration)]);
            for (made, expected) in ["2027-12-01", "2028-07-01", "2030-08-02"].into_iter().zip(&cells[4..]) {
                report.occasion.issued = day(made).unwrap();
                let all = provisions(&report);
                let case = format!("{line}: {role} on {made}");
                let answer = |number: &str| all.iter().find(|row| row[0] == number).unwrap()[1].clone();
                assert_eq!(
                    [&all[0][0], &all[0][1], &answer(another)],
                    [leading, &in_words(expected), &in_words(expected)],
                    "{case}"
                );
                let is_the_providers = role == Operator::Deployer && expected.contains(' ');
                assert_eq!(
                    answer("12(1)"),
                    if is_the_providers { "Binds the other party".into() } else { in_words(expected) },
                    "{case}"
                );
            }
        }
    }
}

#[test]
fn a_deployers_first_page_leads_with_its_own_duty() {
    let at_work =
        Declaration { circumstances: [Circumstance::Workplace].into(), ..high_risk(Operator::Deployer, "III 4") };
    let report = report([declaring(at_work), action(1)]);
    let text =
        pdftotext(&report, "-raw").split('\u{c}').next().unwrap().split_whitespace().collect::<Vec<_>>().join(" ");
    assert!(text.contains("Article 26(6) Binds from 2 December 2027") && !text.contains("other party"), "{text}");
    let numbers: Vec<String> = provisions(&report).into_iter().map(|[number, ..]| number).collect();
    assert_eq!(numbers[..5], ["26(6)", "26(5)", "26(2)", "26(7)", "12(1)"]);
    let whole = text_of(&report);
    assert!(whole.contains("appropriate to the intended purpose") && !whole.contains("operator"), "{whole}");
}

#[test]
fn only_remote_identification_has_the_further_provisions() {
    let rows = |point| provisions(&report([declaring(high_risk(Operator::Provider, point)), action(1)]));
    assert_eq!(rows("III 1(b)")[4], ["12(3), 14(5)", "Not applicable", "Not applicable"]);
    let further = ["12(3)(a)", "12(3)(b)", "12(3)(c)", "12(3)(d)", "14(5)"];
    assert_eq!(rows("III 1(a)")[4..9], further.map(|number| [number, "Binds from 2 December 2027", "Gap"]));
}

#[test]
fn evidence_is_assessed_whether_or_not_the_system_is_high_risk() {
    let evidence = |records: Vec<Record>| {
        let two_days = whosent_evidence::Period { from: day("2026-10-01"), to: day("2026-10-03") };
        let rows = provisions(&report_of(two_days, [declaring(Declaration::default())].into_iter().chain(records)));
        rows.iter().map(|row| row[2].split(' ').next().unwrap()).collect::<Vec<_>>().join(" ")
    };
    let call = |kept: &[&str]| {
        action_with(1, |facts| {
            (facts.model, facts.kept) = (Some("m-1".into()), Some(kept.iter().map(ToString::to_string).collect()))
        })
    };
    let policy = |summary: &str, detail: &str| {
        let terms = json!({"facts": "24 months", "person": "6 months", "summary": summary, "proof": "184 days", "detail": detail});
        of_kind(
            Kind::Policy,
            action_with(3, |facts| facts.policy = Some(json!({"terms": terms, "keeps_arguments": true}))),
        )
    };
    let whole = call(&["arguments", "result"]);
    let stop = of_kind(Kind::Stop, action(2));
    let imported = action_with(1, |facts| (facts.source, facts.outcome) = (Some("import".into()), None));
    for (records, expected) in [
        (vec![], "Gap Gap Gap Gap Not Gap"),
        (
            vec![whole.clone(), stop.clone(), policy("12 months", "6 months")],
            "Present Present Present Present Not Declared",
        ),
        (vec![whole.clone(), stop.clone(), policy("12 months", "30 days")], "Present Present Present Present Not Gap"),
        (vec![whole, policy("183 days", "6 months")], "Present Present Present Gap Not Gap"),
        (vec![call(&["arguments"]), stop, policy("12 months", "6 months")], "Present Gap Gap Gap Not Declared"),
        (vec![imported], "Gap Gap Gap Gap Not Gap"),
    ] {
        assert_eq!(evidence(records), expected);
    }
}

#[test]
fn the_share_of_inputs_and_results_is_stated() {
    let report = report(
        (0..502).map(|index| action_with(index, |facts| facts.kept = (index < 251).then(|| vec!["arguments".into()]))),
    );
    assert_says(
        &provision(&report, "12(2)(a)"),
        &["| Gap", "inputs of 251 of 502 calls (50%)", "results of 0 of the 502 calls that ran (0%)"],
    );
    assert!(
        findings(&report)
            .contains(&"The log is known to hold the inputs of 50% of the tool calls, and the results of 0%.".into())
    );
}

#[test]
fn an_older_record_with_a_detail_is_not_said_to_have_kept_nothing() {
    let mut older = action(1);
    older.parts.extend(["digest", "detail"].map(|part| (part.into(), PartState::Absent(Absence::Privileged))));
    assert_says(&provision(&report([older]), "12(2)(a)"), &["(0%) are there. For 1, an older record does not say"]);
}
