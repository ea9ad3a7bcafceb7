#![cfg(test)]

mod clocks;
mod coverage;
mod languages;
mod law;
mod reading;
mod support;

use std::{collections::BTreeMap, fs, process::Command};

use chrono_tz::{Europe::Berlin, Tz};
use support::*;
use whosent_analysis::{Absence, PartState, Record};
use whosent_evidence::{Attribution, Authorisation, IMPORT_SOURCE, Kind, Period, Timestamp};
use whosent_report::{Occasion, Report, csv_heading, csv_rows};

fn read_csv(records: &[Record], zone: Tz) -> Vec<BTreeMap<String, String>> {
    let file = [csv_heading(), csv_rows(records, zone).unwrap()].concat();
    csv::Reader::from_reader(&file[..]).deserialize().collect::<Result<_, _>>().unwrap()
}

fn summary_cell(text: &str) -> String {
    read_csv(&[action_saying(0, text)], Tz::UTC)[0]["summary"].clone()
}

fn with_part(mut record: Record, name: &str, state: PartState) -> Record {
    record.parts.insert(name.into(), state);
    record
}

#[test]
fn the_csv_has_a_byte_order_mark_a_heading_and_a_line_for_each_record() {
    let record = action_with(0, |facts| {
        [facts.id, facts.call_id, facts.recipient, facts.model] =
            ["e-1", "c-1", "ledger", "m-5"].map(|text| Some(text.into()));
    });
    let file = String::from_utf8([csv_heading(), csv_rows([&record], Berlin).unwrap()].concat()).unwrap();
    let expected = format!(
        "\u{feff}index,occurred,recorded,kind,session,person,person_name,agent_chain,tool,resource,outcome,\
         attribution,authorisation,summary,leaf_hash,note,person_issuer,about,corrections,source,event_id,call_id,recipient,model\r\n\
         0,2026-10-01T09:30:00.000000+02:00,2026-10-01T09:30:00.250000+02:00,tool_call,ticket-4471,\
         mara@halden.example,Mara Lindqvist,triage > refunds,issue_refund,orders/88213,success,asserted,unknown,\
         Refund the second charge for this order.,{},,,,,helpdesk,e-1,c-1,ledger,m-5\r\n",
        record.leaf_hash
    );
    assert_eq!(file, expected);
}

#[test]
fn batches_join_into_the_same_csv_as_one_call_gives() {
    let records: Vec<Record> = (0..5).map(action).collect();
    let batches = [&records[..2], &[], &records[2..]].map(|batch| csv_rows(batch, Berlin).unwrap());
    assert_eq!(batches.concat(), csv_rows(&records, Berlin).unwrap());
}

#[test]
fn a_csv_time_names_its_instant_across_a_clock_change_and_at_the_start_of_time() {
    let times = [at("2026-10-25T00:30:00Z"), at("2026-10-25T01:30:00Z"), Timestamp::MIN];
    let records = times.map(|time| {
        let mut record = action(0);
        record.header.occurred = time;
        record
    });
    let written: Vec<String> = read_csv(&records, Berlin).iter().map(|row| row["occurred"].clone()).collect();
    assert_eq!(written[..2], ["2026-10-25T02:30:00.000000+02:00", "2026-10-25T02:30:00.000000+01:00"]);
    assert_eq!(written.iter().map(|text| at(text)).collect::<Vec<_>>(), times);
}

#[test]
fn no_logged_cell_starts_a_formula() {
    for text in
        ["=1+1", "+1", "-1", "@SUM(A1)", "\tx", "\rx", "  =1", "\n=1", "\u{3000}＝1", "＠x", "\u{200b}=1", "\0=1"]
    {
        let row = &read_csv(&[action_saying(0, text)], Tz::UTC)[0];
        for column in ["session", "person", "person_name", "agent_chain", "tool", "resource", "summary"] {
            assert!(row[column].starts_with('\''), "{column}: {:?}", row[column]);
            assert_eq!(row[column].replace('\'', ""), text);
        }
    }
}

#[test]
fn no_formula_starts_where_a_spreadsheet_that_splits_at_semicolons_would_start_a_cell() {
    assert_eq!(summary_cell("ok;=1+1;"), "ok;'=1+1;");
    assert_eq!(summary_cell("ok\n@SUM(A1)"), "ok\n'@SUM(A1)");
}

#[test]
fn other_text_comes_back_from_the_csv_unchanged() {
    for text in ["a = b", "say \"hi\", then\r\nleave", "Done:\n- one\n- two", "cd src; ls -l", "김민준 مرحبا"] {
        assert_eq!(summary_cell(text), text);
    }
}

#[test]
fn the_csv_note_says_why_a_row_shows_less_than_was_recorded() {
    let mut cut = action(0);
    cut.summary.as_mut().unwrap().cut = true;
    let records = [
        cut,
        with_part(Record { facts: None, ..action(1) }, "facts", PartState::Altered),
        with_part(Record { person: None, ..action(2) }, "person", PartState::Absent(Absence::Lost)),
        with_part(Record { summary: None, ..action(3) }, "summary", PartState::Absent(Absence::OutsidePeriod)),
        Record { facts: None, ..action(4) },
        with_part(action(5), "digest", PartState::Absent(Absence::Privileged)),
    ];
    let notes: Vec<String> = read_csv(&records, Tz::UTC).iter().map(|row| row["note"].clone()).collect();
    assert_eq!(notes, ["summary cut", "facts altered", "person missing", "summary withheld", "facts unreadable", ""]);
}

#[test]
fn the_report_names_its_system_period_checkpoint_and_how_to_verify_it() {
    let report = report([action(0)]);
    let text = text_of(&report);
    assert_says(
        &text,
        &[
            "Customer support desk",
            "From 2026-10-01 00:00:00 CEST up to, but not including, 2027-01-01 00:00:00 CET",
            "Europe/Berlin",
            "2027-01-08 10:15:00 CET, by ines",
            "48,211 records",
            &report.occasion.checkpoint.root.to_string(),
            KEY,
            "whosent export --system support-desk --format pack -o pack.zip",
            "--from 2026-09-30T22:00:00Z --to 2026-12-31T23:00:00Z",
            "whosent verify pack.zip --key KEY",
            "Page 1 of",
        ],
    );
    assert!(!text.contains("selection") && !text.contains("had not ended"), "{text}");
}

#[test]
fn the_report_claims_no_more_than_the_law_and_the_evidence_allow() {
    let text = text_of(&report([action(0)]));
    assert_says(
        &text,
        &[
            "binds only high-risk systems",
            "does not require naming the person",
            "only what its sources sent",
            "a checkpoint was kept elsewhere",
            "This file alone bears no signature",
            "This is a draft",
            "claims no conformity with the standard",
        ],
    );
    assert!(!text.to_lowercase().contains("complian"), "{text}");
}

#[test]
fn the_signed_checkpoint_is_attached_byte_for_byte() {
    let report = report([]);
    let [file, attachment] = ["pdf", "txt"].map(|end| format!("{}/checkpoint.{end}", env!("CARGO_TARGET_TMPDIR")));
    fs::write(&file, pdf_of(&report)).unwrap();
    assert!(Command::new("pdfdetach").args(["-save", "1", "-o", &attachment, &file]).status().unwrap().success());
    assert_eq!(fs::read_to_string(attachment).unwrap(), report.occasion.note);
}

#[test]
fn the_pdf_has_a_title_and_is_the_same_each_time() {
    let report = report([action(0)]);
    let title = "<title>Article 12 record-keeping report: Customer support desk</title>";
    assert_says(&pdftotext(&report, "-htmlmeta"), &[title]);
    assert!(pdf_of(&report) == pdf_of(&report));
}

#[test]
fn shares_cover_every_action_and_imported_history_is_set_apart() {
    let imported = action_with(5, |facts| {
        facts.attribution = Some(Attribution::Imported);
        facts.source = Some(IMPORT_SOURCE.into());
    });
    let altered = with_part(Record { facts: None, ..action(7) }, "facts", PartState::Altered);
    let mut result = action(8);
    result.header.kind = Kind::ToolResult.to_string();
    assert_says(
        &text_of(&report((0..5).map(action).chain([imported, unattributed(6), altered, result]))),
        &[
            "Records 9",
            "Actions 8",
            &format!("{} 0 0%", Attribution::Verified.meaning()),
            &format!("{} 5 62.5%", Attribution::Asserted.meaning()),
            "to judge the action by. 7 87.5%",
            "could not be read. 1 12.5%",
            "Imported history: 1 of 8 actions",
            "1 damaged record",
            "facts altered",
        ],
    );
}

#[test]
fn a_share_is_never_rounded_to_all_or_nothing() {
    let text = text_of(&report((0..2999).map(action).chain([unattributed(2999)])));
    assert_says(&text, &["2,999 >99.9%", "1 <0.1%"]);
}

#[test]
fn with_no_directive_the_report_does_not_say_that_nothing_was_unauthorised() {
    let unjudged = text_of(&report([action(0)]));
    assert_says(&unjudged, &["had not authorised them. not judged", "cannot be judged authorised or not"]);
    let authorised = action_with(0, |facts| facts.authorisation = Some(Authorisation::Authorised));
    assert_says(&text_of(&report([authorised])), &["had not authorised them. none found"]);
}

#[test]
fn an_exception_is_counted_in_full_and_its_first_records_are_listed() {
    let denied = |index| Record { facts: action_saying(0, "x").facts, ..unattributed(index) };
    let text = text_of(&report((4000..4040).map(denied)));
    assert_says(
        &text,
        &[
            "Denied attempts: 40",
            "The first 10 of 40 are listed. The CSV has every record",
            "4009",
            "No action here names",
        ],
    );
    assert!(!text.contains("4010"), "{text}");
}

#[test]
fn persons_are_in_alphabetical_order_however_much_was_done_in_their_names() {
    let names = ["Zoe Adler", "Zoe Adler", "Zoe Adler", "Émile Roux", "Fay Berg", "Fay Berg", "ada Okafor"];
    let text =
        text_of(&with_names(report(names.into_iter().zip(0..).map(|(name, index)| action_by(index, name, name)))));
    let places = ["ada Okafor", "Émile Roux", "Fay Berg", "Zoe Adler"].map(|name| text.find(name).unwrap());
    assert!(places.is_sorted(), "{text}");
}

#[test]
fn a_list_of_thousands_of_persons_is_cut_with_its_full_count() {
    let records = (0..2500).map(|index| action_by(index, &format!("u{index}"), &format!("Person {index:04}")));
    let text = text_of(&with_names(report(records)));
    assert_says(&text, &["The first 2,000 of 2,500 are listed", "Person 0000", "Person 1999"]);
    assert!(!text.contains("Person 2000"));
}

#[test]
fn a_filtered_report_says_on_every_page_that_it_is_a_selection() {
    let report = Report { filters: vec!["tool = Bash".into()], ..report([action(0)]) };
    let text = pdftotext(&report, "-raw");
    assert_says(&text, &["a selection, not the whole period", "tool = Bash"]);
    assert!(text.split_terminator('\u{c}').all(|page| page.contains("A selection")), "{text}");
}

#[test]
fn an_empty_period_gives_a_report_that_says_so() {
    let text = text_of(&Report { occasion: Occasion { issued_to: None, ..occasion() }, ..report_of(Period::ALL, []) });
    assert_says(
        &text,
        &[
            "From the start of the log up to the time of this report",
            "at the server's command line",
            "no records for this period",
            "does not show that the system was idle",
            KEY,
        ],
    );
    assert!(!text.contains('%') && !text.contains("--from"), "{text}");
}

#[test]
fn a_period_that_is_still_running_is_marked() {
    let report =
        Report { occasion: Occasion { issued: at("2026-11-01T00:00:00Z"), ..occasion() }, ..report([action(0)]) };
    assert_says(&text_of(&report), &["The period had not ended"]);
}

#[test]
fn logged_markup_stays_text() {
    let samples = ["#panic(1)", "*a* _b_ $c$", "]) #read(\"x\")", "= <a> @b \\", "a -> b -- c..."];
    let records = samples.into_iter().zip(0..).map(|(text, index)| action_saying(index, text));
    let report = Report { occasion: Occasion { title: "#pagebreak()".into(), ..occasion() }, ..report(records) };
    let text = text_of(&report);
    assert_says(&text, &samples);
    assert_says(&text, &["#pagebreak()"]);
}

#[test]
fn characters_that_are_invisible_or_in_no_font_are_spelled_out() {
    let samples = ["a\u{202e}b", "c\u{200b}d", "e\u{1b}f", "g\u{e0041}", "h\u{50000}", "Ωμέγα Жук"];
    let text = text_of(&report(samples.into_iter().zip(0..).map(|(text, index)| action_saying(index, text))));
    assert_says(
        &text,
        &[
            "a[U+202E]b",
            "c[U+200B]d",
            "e[U+001B]f",
            "g[U+E0041]",
            "h[U+50000]",
            "Ωμέγα Жук",
            "No installed font has 1 of the characters",
        ],
    );
}

#[test]
fn a_flood_of_invisible_characters_is_cut() {
    let text = text_of(&with_names(report([action_by(0, "mara", &"\u{200b}".repeat(1000))])));
    assert_says(&text.replace(' ', ""), &[&format!("{}…", "[U+200B]".repeat(12))]);
    assert_eq!(text.replace(' ', "").matches("[U+200B]").count(), 12);
}

#[test]
fn a_person_with_a_blank_name_is_shown_by_subject() {
    let mut record = action_saying(0, "x");
    record.person = action_by(0, "u-1042", " ").person;
    assert_says(&text_of(&with_names(report([record]))), &["u-1042 u-1042 S-00000000"]);
}

#[test]
fn another_script_is_drawn_from_an_installed_font_or_spelled_out() {
    let text = text_of(&with_names(report([action_by(0, "kim", "김"), action_by(1, "ain", "ع")])));
    for (letter, spelled) in [("김", "[U+AE40]"), ("ع", "[U+0639]")] {
        assert!(text.contains(letter) != text.contains(spelled), "{text}");
    }
}

#[test]
fn every_language_of_the_union_is_set_in_the_fonts_inside_as_pdf_a() {
    let letters = [
        "ÀÂÆÇÈÊËÎÏÔŒÙÛŸñ¿ãõ",
        "äöüßẞåøðþ",
        "ĄĆĘŁŃŚŹŻąęł",
        "ČĎĚŇŘŠŤŮŽĹĽŔďľ",
        "ĂȘȚășțŐŰőűĐđ",
        "ĀĒĢĪĶĻŅŪĖĮŲģ",
        "ĊĠĦċġħĳ",
        "Ελληνικά ΐΰς",
        "Български ѝЪЩ",
    ];
    let report = report(letters.into_iter().zip(0..).map(|(text, index)| action_saying(index, text)));
    assert_says(&text_of(&report), &letters);
    let file = format!("{}/languages.pdf", env!("CARGO_TARGET_TMPDIR"));
    fs::write(&file, pdf_of(&report)).unwrap();
    let fonts = String::from_utf8(Command::new("pdffonts").arg(&file).output().unwrap().stdout).unwrap();
    assert!(fonts.lines().skip(2).all(|font| font.contains("Inter") || font.contains("JetBrains")), "{fonts}");

    let Some(verapdf) = whosent_testkit::verapdf() else { return };
    let checked =
        Command::new(verapdf).args(["--flavour", "3b", "--format", "text", "--verbose", &file]).output().unwrap();
    assert!(checked.status.success() && checked.stdout.starts_with(b"PASS"), "{checked:?}");
}

#[test]
fn a_very_long_word_wraps_within_the_margins() {
    const RIGHT_MARGIN_POINTS: f64 = 543.0;
    let word = "W".repeat(1024);
    let records = [action_saying(0, &word), action_saying(1, &"! ".repeat(512))];
    let report =
        Report { occasion: Occasion { title: word.clone(), ..occasion() }, filters: vec![word], ..report(records) };
    let boxes = pdftotext(&report, "-bbox");
    let right_edges =
        boxes.split("xMax=\"").skip(1).map(|rest| rest.split('"').next().unwrap().parse::<f64>().unwrap());
    let furthest = right_edges.reduce(f64::max).unwrap();
    assert!(furthest < RIGHT_MARGIN_POINTS, "a word reaches {furthest}");
}
