//! A PostgreSQL server for one test alone, which may then stop it.

use std::{
    io::{BufRead, BufReader, Lines, Write},
    path::Path,
    process::{Child, ChildStdout, Command, Stdio},
    sync::{Mutex, PoisonError},
};

/// The script runs the function on each line that it reads, and stops the server when its input ends.
const KEEPER: &str = r#"
set -eu
shopt -s inherit_errexit
source scripts/lib/postgres.sh
trap stop_postgres EXIT
start_postgres
echo "$WHOSENT_TEST_POSTGRES/postgres"
while read -r -a words; do
    said=$("${words[@]}" </dev/null)
    echo "$said"
done
"#;

pub struct OwnServer {
    pub url: String,
    keeper: Mutex<(Child, Lines<BufReader<ChildStdout>>)>,
}

impl OwnServer {
    /// Only where `scripts/test` has one running too, and so has the programs.
    pub fn start() -> Option<Self> {
        crate::required_in_ci(std::env::var("WHOSENT_TEST_POSTGRES").ok(), "WHOSENT_TEST_POSTGRES is not set")?;
        let mut command = Command::new("bash");
        command.args(["-c", KEEPER]).current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("../.."));
        let started = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().ok().and_then(|mut keeper| {
            let mut said = BufReader::new(keeper.stdout.take()?).lines();
            Some(Self { url: said.next()?.ok()?, keeper: Mutex::new((keeper, said)) })
        });
        assert!(started.is_some(), "PostgreSQL did not start");
        started
    }

    /// Runs a function of `scripts/lib/postgres.sh`, and returns the line that it prints.
    pub fn run(&self, function: &str) -> String {
        let (keeper, said) = &mut *self.keeper.lock().unwrap_or_else(PoisonError::into_inner);
        let asked = keeper.stdin.as_mut().and_then(|input| writeln!(input, "{function}").ok());
        let answer = asked.and_then(|()| said.next()?.ok());
        assert!(answer.is_some(), "{function} failed");
        answer.unwrap_or_default()
    }
}

impl Drop for OwnServer {
    fn drop(&mut self) {
        // Waiting closes its input first.
        let _ = self.keeper.get_mut().unwrap_or_else(PoisonError::into_inner).0.wait();
    }
}
