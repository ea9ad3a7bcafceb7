use std::{fs, io::Write, path::PathBuf};

use anyhow::{Context, Result};

#[derive(clap::Args)]
pub struct Verifier {
    /// The HTML file to write, or - for standard output
    #[arg(short, long, value_name = "FILE")]
    output: PathBuf,
}

impl Verifier {
    pub fn run(self) -> Result<()> {
        let page = crate::offline::page();
        let written = if self.output.as_os_str() == "-" {
            std::io::stdout().write_all(page.as_bytes())
        } else {
            fs::write(&self.output, page)
        };
        written.with_context(|| format!("cannot write {}", self.output.display()))
    }
}
