//! Runs the command that gives the key under which the key folder is encrypted.

use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use whosent_log::WrappingKey;

/// A program and its arguments. No shell reads them.
#[derive(Clone)]
pub struct KeyCommand(String, Vec<String>);

impl KeyCommand {
    pub fn parse(text: &str) -> Result<Self, &'static str> {
        let words = shlex::split(text).ok_or("it has a quote that does not end")?;
        let (program, arguments) = words.split_first().ok_or("it is blank")?;
        Ok(Self(program.clone(), arguments.into()))
    }

    pub fn key(&self) -> Result<WrappingKey> {
        Ok(WrappingKey::new(&self.output()?)?)
    }

    /// For files that are yet to be encrypted. They would be lost under a key that is never given again.
    pub fn repeatable_key(&self) -> Result<WrappingKey> {
        let output = self.output()?;
        ensure!(
            output == self.output()?,
            "the key command must give the same key each time, and gave two different ones"
        );
        Ok(WrappingKey::new(&output)?)
    }

    /// An error names the program alone, since an argument can be a PIN.
    fn output(&self) -> Result<Vec<u8>> {
        let Self(program, arguments) = self;
        let output = Command::new(program).args(arguments).stdin(Stdio::null()).stderr(Stdio::inherit()).output();
        let output = output.with_context(|| format!("cannot start the key command {program}"))?;
        ensure!(output.status.success(), "the key command {program} failed with {}", output.status);
        Ok(output.stdout)
    }
}
