//! That the benchmark runs. Its figures are not judged here.

use crate::support::*;

#[test]
fn the_benchmark_measures_each_work_and_leaves_nothing_behind() {
    let installation = Installation::empty(None);
    let postgres = whosent_testkit::postgres_database().map(|url| format!(" --postgres {url}"));
    let table = installation.ok(&format!("bench --records 1000 --transcript 1{}", postgres.as_deref().unwrap_or("")));
    for work in ["Ingest in batches", "the gateway adds", "`whosent verify`", "Overview", "CSV", "`whosent inspect`"] {
        assert!(table.contains(work), "{work} is missing from {table}");
    }
    assert_eq!(table.contains("two servers, two systems"), postgres.is_some());
    assert_eq!(std::fs::read_dir(installation.path("")).unwrap().count(), 0);
}

#[test]
fn the_growth_cases_are_measured_at_two_sizes() {
    let table = Installation::empty(None).ok("bench --growth --records 1000");
    for work in ["new persons", "Erasing one person", "empty spans", "Retention", "a session", "throttled sign-ins"] {
        assert_eq!(table.matches(work).count(), 2, "{work} in {table}");
    }
}
