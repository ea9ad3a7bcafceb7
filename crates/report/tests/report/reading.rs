//! What a reader finds first, whom the report names, and the auditors' own work in it.

use chrono::TimeDelta;
use whosent_analysis::{
    Record,
    figures::sample_summary,
    law::{Assessment, Severity},
};
use whosent_evidence::{Circumstance, Declaration, Hash, Kind, Operator, SampleDraw, Summary};
use whosent_report::{IncidentState, Language, Report};

use crate::support::*;

fn saying(kind: Kind, text: &str, record: Record) -> Record {
    Record { summary: Some(Summary { text: text.into(), cut: false }), ..of_kind(kind, record) }
}

fn review(index: u64, of: u64, text: &str) -> Record {
    saying(
        Kind::FindingReview,
        text,
        Record { person: action_by(0, "ines", "ines").person, ..action_with(index, |facts| facts.refs = vec![of]) },
    )
}

/// A bank's year with 501 staff, all of whose records are of a few days in December.
pub fn silent_year() -> Report {
    let bank = Declaration {
        circumstances: [Circumstance::FinancialInstitution].into(),
        ..high_risk(Operator::Both, "III 5(b)")
    };
    let call = |index: u64| {
        let mut record = action_by(index, &format!("u{index}@bank.example"), &format!("Clerk Number{index}"));
        if index <= 15 {
            let facts = record.facts.as_mut().unwrap();
            facts.tool = Some("set_credit_limit".into());
            facts.outcome = Some("denied".into());
        }
        timed(at("2026-12-28T08:00:00Z").plus(TimeDelta::minutes(10 * index.cast_signed())), record)
    };
    let mut report = report_of(year(), [declaring(bank.clone())].into_iter().chain((1..=501).map(call)));
    let aware = at("2027-01-08T07:15:00Z");
    report.surroundings.incidents.push(IncidentState {
        index: 600,
        title: "A decision went to the wrong address".into(),
        opened: aware,
        closed: None,
        assessment: Some(Assessment::new(aware, Severity::Serious, true)),
        reported: [].into(),
        declaration: Some(bank),
    });
    report
}

#[test]
fn findings_are_ranked_by_consequence() {
    let report = silent_year();
    assert_eq!(
        findings(&report)[..3],
        [
            "A serious incident is still open (file 600).",
            "No source sent anything for 361 of 365 days. The silence lasted from 2026-01-01 to 2026-12-28.",
            "15 attempts were denied: set_credit_limit (15).",
        ]
    );
    assert!(findings(&report).iter().all(|finding| !finding.contains("person")), "Article 12 asks for no person");
    assert_says(
        &text_of(&report),
        &[
            "A decision went to the wrong address",
            "DORA, initial notification: Not classified yet",
            "GDPR Article 33: 70 hours left",
        ],
    );
    let overdue =
        Report { occasion: whosent_report::Occasion { issued: at("2027-01-12T00:00:00Z"), ..occasion() }, ..report };
    assert_eq!(findings(&overdue)[0], "A limit for reporting was missed for one incident (file 600).");
}

#[test]
fn five_hundred_staff_and_a_silent_year_take_ten_pages_and_the_first_shows_the_silence() {
    for (language, silence) in [("en", "361 of 365 days"), ("de", "361 von 365 Tagen"), ("fr", "361 jours sur 365")] {
        let mut report = silent_year();
        report.occasion.language = language.parse().unwrap();
        let text = pdftotext(&report, "-raw");
        let pages: Vec<&str> = text.split_terminator('\u{c}').collect();
        assert!(
            pages.len() <= 10 && pages[0].contains(silence) && pages[0].contains("set_credit_limit"),
            "{} pages: {text}",
            pages.len()
        );
        assert!(!text.contains("Clerk") && !text.contains("bank.example") && text.contains("S-00000001"), "{text}");
    }
}

#[test]
fn only_the_annex_names_people_and_the_report_says_which_files_do() {
    assert_says(
        &text_of(&silent_year()),
        &["in the name of 501 persons", "bundle.jsonl, records.csv and figures.json name people"],
    );
    let text = text_of(&with_names(silent_year()));
    let (body, annex) = text.split_once("Annex: persons by name").unwrap();
    assert!(!body.contains("Clerk") && annex.contains("Clerk Number1 u1@bank.example S-00000001 1"), "{text}");
}

#[test]
fn a_sample_is_printed_with_its_method_and_every_review_whole() {
    let draw =
        SampleDraw { period: report([]).figures.period, size: 4, root: Hash::ZERO, population: 3, actions: vec![1, 3] };
    let sample = saying(
        Kind::Sample,
        &sample_summary("tulip").unwrap(),
        action_with(4, |facts| facts.sample = Some(draw.into())),
    );
    let long = format!("SERIOUS {}end of it.", "word ".repeat(190));
    let denied = action_with(2, |facts| facts.outcome = Some("denied".into()));
    let reviews =
        [review(5, 1, "A note on a plain record."), review(6, 2, &long), review(7, 2, "Fine.\nOn second thought.")];
    let text = text_of(&report([action(1), denied, action(3), sample].into_iter().chain(reviews)));
    let (beside_the_finding, section) = text.split_once("Samples and reviews").unwrap();
    assert_says(beside_the_finding, &[&long, "Fine. On second thought."]);
    assert_says(
        section,
        &[
            "smallest SHA-256",
            "2 of 3 actions",
            "tulip",
            "with a review 1",
            "with none 3",
            "A note on a plain record.",
            &long,
            "Fine.",
        ],
    );
}

#[test]
fn dates_and_numbers_are_those_of_the_language() {
    for (language, phrases) in [
        (
            "de-AT",
            [
                "Aufzeichnungspflichten",
                "Zweckbestimmung",
                "Anbieter und Betreiber",
                "2. Dezember 2027",
                "01.01.2026",
                "48.211",
                "Entwurf",
                "nicht juristisch geprüft",
            ],
        ),
        (
            "FR",
            [
                "l’enregistrement",
                "Destination",
                "Fournisseur et déployeur",
                "2 décembre 2027",
                "01/01/2026",
                "48 211",
                "Projet",
                "pas été relue par un juriste",
            ],
        ),
    ] {
        let mut report = silent_year();
        report.occasion.language = language.parse().unwrap();
        assert_says(&text_of(&report), &phrases);
        assert_eq!(report.digest().unwrap(), silent_year().digest().unwrap());
    }
    assert_eq!("nl".parse::<Language>(), Err("the language is one of en, de, fr".into()));
}

#[test]
fn a_sample_that_reaches_beyond_the_period_calls_no_record_unreviewed() {
    let draw = SampleDraw { period: Default::default(), size: 9, root: Hash::ZERO, population: 3, actions: vec![7] };
    let sample = of_kind(Kind::Sample, action_with(9, |facts| facts.sample = Some(draw.into())));
    assert_says(&text_of(&report([sample])), &["With none, or outside this period 7"]);
}
