//! What tests need from outside the repository. Where it is absent a test says that it was skipped; in CI it fails.

pub mod authority;
pub mod postgres;
pub mod rekor;

use std::{
    io::Write,
    path::{Path, PathBuf},
    process::Command,
    sync::atomic::{AtomicU32, Ordering},
};

/// A path in the folder of public samples and tools that may lie beside the checkout.
pub fn shared(relative: &str) -> Option<PathBuf> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared").join(relative);
    required_in_ci(path.exists().then_some(path), &format!("../shared/{relative} is absent"))
}

/// The URL of a new, empty database on the PostgreSQL server that `scripts/test` started.
pub fn postgres_database() -> Option<String> {
    static CREATED: AtomicU32 = AtomicU32::new(0);
    let server = required_in_ci(std::env::var("WHOSENT_TEST_POSTGRES").ok(), "WHOSENT_TEST_POSTGRES is not set")?;
    let name = format!("test_{}_{}", std::process::id(), CREATED.fetch_add(1, Ordering::Relaxed));
    let created = Command::new("createdb").args(["--maintenance-db", &format!("{server}/postgres"), &name]).status();
    assert!(created.as_ref().is_ok_and(|status| status.success()), "createdb failed: {created:?}");
    Some(format!("{server}/{name}"))
}

/// The program that validates PDF/A.
pub fn verapdf() -> Option<String> {
    required_in_ci(
        std::env::var("WHOSENT_TEST_VERAPDF").ok().filter(|path| !path.is_empty()),
        "WHOSENT_TEST_VERAPDF is not set",
    )
}

/// A program that `scripts/test` installs. Debian puts servers outside an ordinary user's `PATH`.
pub fn program(name: &str) -> Option<PathBuf> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    let mut places = std::env::split_paths(&path).chain(["/usr/sbin".into()]).map(|folder| folder.join(name));
    required_in_ci(places.find(|place| place.is_file()), &format!("{name} is not installed"))
}

/// A Python with the packages of `end2end/support/requirements.txt`.
pub fn python_with_packages() -> Option<String> {
    required_in_ci(std::env::var("WHOSENT_TEST_MCP_PYTHON").ok(), "WHOSENT_TEST_MCP_PYTHON is not set")
}

fn required_in_ci<T>(found: Option<T>, reason: &str) -> Option<T> {
    if found.is_none() {
        assert!(std::env::var("CI").as_deref() != Ok("true"), "{reason}, and CI may not skip a test");
        // The test harness hides what `eprintln!` writes in a passing test.
        let _ = writeln!(std::io::stderr(), "skipped {}: {reason}", std::thread::current().name().unwrap_or("a test"));
    }
    found
}

/// Runs each `async fn(database: Option<String>)` of this module as two tests: on SQLite, and on PostgreSQL.
#[macro_export]
macro_rules! on_both_engines {
    ($($test:ident),* $(,)?) => {$(
        mod $test {
            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn on_sqlite() {
                super::$test(None).await;
            }

            #[tokio::test(flavor = "multi_thread", worker_threads = 2)]
            async fn on_postgres() {
                if let Some(url) = $crate::postgres_database() {
                    super::$test(Some(url)).await;
                }
            }
        }
    )*};
}
