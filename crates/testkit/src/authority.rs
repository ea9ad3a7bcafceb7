//! A timestamp authority that `openssl ts` runs.

use std::{
    fs,
    io::{self, Write},
    path::PathBuf,
    process::{Command, Stdio},
};

use tempfile::TempDir;

const SCRIPT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/authority.sh");

pub struct Authority(TempDir);

impl Authority {
    /// `words` are those of `authority.sh set-up`.
    pub fn new(words: &[&str]) -> io::Result<Self> {
        let authority = Self(TempDir::new()?);
        authority.run(SCRIPT, &[&["set-up"], words].concat(), &[])?;
        Ok(authority)
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn read(&self, name: &str) -> io::Result<String> {
        fs::read_to_string(self.path(name))
    }

    /// `options` are those of `openssl ts -reply`.
    pub fn reply(&self, request: &[u8], options: &[&str]) -> io::Result<Vec<u8>> {
        self.run(SCRIPT, &[&["reply"], options].concat(), request)
    }

    /// Runs in the authority's folder. `words` are split at spaces.
    pub fn openssl(&self, words: &str, input: &[u8]) -> io::Result<Vec<u8>> {
        self.run("openssl", &Vec::from_iter(words.split(' ')), input)
    }

    fn run(&self, program: &str, words: &[&str], input: &[u8]) -> io::Result<Vec<u8>> {
        let mut command = Command::new(program);
        command.args(words).current_dir(&self.0).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let mut process = command.spawn()?;
        process.stdin.take().map_or(Ok(()), |mut pipe| pipe.write_all(input))?;
        let output = process.wait_with_output()?;
        let failure = || io::Error::other(format!("{words:?}: {}", String::from_utf8_lossy(&output.stderr)));
        if output.status.success() { Ok(output.stdout) } else { Err(failure()) }
    }
}
