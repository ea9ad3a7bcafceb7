//! What must hold for each capture of Gemini CLI, Copilot CLI and OpenCode, and the helpers of their own tests.

use std::{
    collections::HashSet,
    fs,
    path::{Path, PathBuf},
};

use serde_json::Value;
use tempfile::TempDir;
use walkdir::WalkDir;
use whosent_analysis::event::Event;
use whosent_evidence::Outcome;
use whosent_transcripts::Format;

use crate::support::*;

/// Each with its format, and the `tool_calls` of its files.
const RUNS: [(&str, Format, u64); 6] = [
    ("gemini-cli", Format::GeminiCli, 8),
    ("gemini-cli-compressed", Format::GeminiCli, 3),
    ("copilot-cli", Format::CopilotCli, 9),
    ("copilot-cli-background", Format::CopilotCli, 10),
    ("opencode", Format::Opencode, 8),
    ("opencode-fork", Format::Opencode, 3),
];

pub fn capture(run: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../end2end/agents/captures").join(run)
}

/// The largest first, which is the main agent's.
pub fn files_of(run: &str) -> Vec<PathBuf> {
    let paths = WalkDir::new(capture(run)).into_iter().map(|entry| entry.unwrap().into_path());
    let mut files = Vec::from_iter(paths.filter(|path| path.is_file()));
    files.sort_by_key(|file| std::cmp::Reverse(file.metadata().unwrap().len()));
    files
}

/// The JSON values of the run's main file.
pub fn values_of(run: &str) -> Vec<Value> {
    let bytes = fs::read(&files_of(run)[0]).unwrap();
    serde_json::Deserializer::from_slice(&bytes).into_iter().map(Result::unwrap).collect()
}

pub fn read_values(values: &[Value]) -> Vec<Event> {
    read(&[("transcript", jsonl(values))])
}

/// Each action as its agents without their numbers, its tool, its outcome and what it is about.
pub fn described(events: &[Event]) -> Vec<String> {
    let describe = |action: &Event| {
        let kind = |(depth, name): (usize, &String)| name[..name.len() - if depth == 0 { 0 } else { 8 }].to_owned();
        let chain = Vec::from_iter(action.agents.iter().enumerate().map(kind)).join(" > ");
        let outcome = action.outcome.map_or("unknown".into(), |outcome| outcome.to_string());
        let about = action.text.as_deref().and_then(|text| text.lines().last()).or(action.resource.as_deref());
        format!("{chain} | {} | {outcome} | {}", action.tool.as_ref().unwrap(), about.unwrap_or("-"))
    };
    actions(events).into_iter().map(describe).collect()
}

pub fn texts<'a>(events: &'a [Event], kind: &str) -> Vec<&'a str> {
    events.iter().filter(|event| event.kind == kind).filter_map(|event| event.text.as_deref()).collect()
}

/// The texts of the instructions that led to the action with that text or resource, the nearest first.
pub fn trail<'a>(events: &'a [Event], about: &str) -> Vec<&'a str> {
    let is_meant = |one: &&Event| [&one.text, &one.resource].into_iter().flatten().any(|text| text.ends_with(about));
    let action = actions(events).into_iter().find(is_meant).unwrap();
    walk_back(events, action).into_iter().skip(1).filter_map(|event| event.text.as_deref()).collect()
}

/// A copy of the capture in which each file is changed. `change` is told whether the file is the main agent's.
fn changed(run: &str, change: impl Fn(Vec<u8>, bool) -> Vec<u8>) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (at, file) in files_of(run).iter().enumerate() {
        let copy = folder.path().join(file.strip_prefix(capture(run)).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).unwrap();
        fs::write(copy, change(fs::read(file).unwrap(), at == 0)).unwrap();
    }
    folder
}

#[test]
fn every_line_is_understood_and_every_action_leads_to_a_prompt() {
    for (run, format, tool_calls) in RUNS {
        let report = inspected(&[capture(run)]).report;
        assert_eq!(report.warnings(), Vec::<String>::new(), "{run}");
        assert!(report.files.iter().all(|file| file.format == format), "{run}");
        assert_eq!(report.files.iter().map(|file| file.counts.tool_calls).sum::<u64>(), tool_calls, "{run}");

        let events = events(&[capture(run)]);
        for event in &events {
            assert!(event.time.is_some() && event.person.is_none() && event.hole.is_none(), "{event:?}");
            assert!(!event.kind.contains('.') && !event.approximate.contains(&"agents".into()), "{event:?}");
        }
        for action in actions(&events) {
            assert!(action.model.is_some() && action.arguments.is_some(), "{action:?}");
            assert_eq!(walk_back(&events, action).last().unwrap().kind, "prompt", "{action:?}");
            let results = events.iter().filter(|event| event.kind == "tool_result" && event.caused_by == action.id);
            assert_eq!(results.filter(|result| result.result.is_some()).count(), 1, "{action:?}");
        }
    }
}

#[test]
fn a_byte_order_mark_and_crlf_change_nothing() {
    for (run, ..) in RUNS {
        let as_on_windows = |bytes, _| format!("\u{feff}{}", String::from_utf8(bytes).unwrap().replace('\n', "\r\n"));
        let folder = changed(run, |bytes, is_main| as_on_windows(bytes, is_main).into_bytes());
        assert_eq!(events(&[folder.path().into()]), events(&[capture(run)]), "{run}");
        assert_eq!(inspected(&[folder.path().into()]).report.warnings(), Vec::<String>::new(), "{run}");
    }
}

/// An upload keeps the files' names, and not those of their folders.
#[test]
fn the_files_give_the_same_events_out_of_their_folders_and_when_given_twice() {
    for (run, ..) in RUNS {
        let files = files_of(run);
        let named = files.iter().map(|file| (file.file_name().unwrap().to_str().unwrap(), fs::read(file).unwrap()));
        let flat = folder(&Vec::from_iter(named));
        assert_eq!(events(&[flat.path().into()]), events(&[capture(run)]), "{run}");
        assert_eq!(events(&[capture(run), flat.path().into()]), events(&[capture(run)]), "{run}");
    }
}

/// This is also what an import sees of a file that is still growing.
#[test]
fn a_file_that_is_cut_short_gives_a_part_of_the_same_events() {
    for (run, ..) in RUNS {
        let whole = events(&[capture(run)]);
        let main = files_of(run).remove(0);
        let mut sizes = HashSet::new();
        for twentieths in 2..20 {
            let folder = changed(run, |bytes, _| bytes[..bytes.len() * twentieths / 20].to_vec());
            let part = events(&[folder.path().join(main.strip_prefix(capture(run)).unwrap())]);
            sizes.insert(part.len());
            for event in part.iter().filter(|event| event.kind != "gap") {
                let same = whole.iter().find(|one| one.id == event.id).unwrap_or_else(|| panic!("{event:?}"));
                let fixed = |one: &Event| (one.kind.clone(), one.session.clone(), one.agents.clone(), one.text.clone());
                assert_eq!(fixed(event), fixed(same));
                assert!(event.outcome.is_none() || event.outcome == same.outcome, "{event:?}");
            }
        }
        assert!(sizes.len() > 3, "{run}");
    }
}

#[test]
fn a_call_whose_end_is_cut_off_has_no_outcome_and_the_cut_is_reported() {
    for run in ["gemini-cli", "copilot-cli"] {
        let text = fs::read_to_string(&files_of(run)[0]).unwrap();
        let files = [("cut.jsonl", text[..text.find("cannot access").unwrap()].into())];
        let events = read(&files);
        let outcomes = Vec::from_iter(actions(&events).iter().map(|action| action.outcome));
        assert_eq!(outcomes, [Some(Outcome::Success), None], "{run}");
        assert_eq!(report(&files).files[0].damaged_lines, 1, "{run}");
    }
}

#[test]
fn a_file_without_its_first_line_is_skipped_with_the_reason() {
    for run in ["gemini-cli", "copilot-cli"] {
        let files = [("headless.jsonl", jsonl(&values_of(run)[1..]))];
        assert_eq!(read(&files), []);
        assert_eq!(report(&files).skipped[0].reason, "it lacks the first line, which names its session");
    }
}

#[test]
fn a_line_of_another_shape_is_counted_and_spoils_nothing() {
    for (run, ..) in RUNS {
        let mut values = values_of(run);
        let sound = read_values(&values);
        values.insert(1, 7.into());
        assert_eq!(read_values(&values), sound, "{run}");
        assert_eq!(report(&[("odd", jsonl(&values))]).files[0].not_understood.total(), 1, "{run}");
    }
}
