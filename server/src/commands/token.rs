use std::{path::PathBuf, process::ExitCode};

use anyhow::Result;
use whosent_evidence::Timestamp;
use whosent_tokens::jwt::{self, TokenError, VerifiedChain};

use super::{read_text, say, time, trust_set::read_trust_set};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Walk a token's chain of delegation back to its person, offline
    #[command(
        after_help = "Exit status: 0 if it passes, with or without warnings; 1 if it is refused; 2 if a file or \
                            the arguments cannot be read."
    )]
    Verify {
        /// A file with the token
        file: PathBuf,
        /// A JSON file that names each trusted issuer's keys
        #[arg(long, value_name = "FILE")]
        issuers: PathBuf,
        /// The tool or resource that the token must be for
        #[arg(long)]
        audience: String,
        /// When it was used: Unix seconds or an RFC 3339 time [default: now]
        #[arg(long, value_name = "T", value_parser = moment)]
        at: Option<Timestamp>,
        /// Print the verdict as JSON
        #[arg(long)]
        json: bool,
    },
}

impl Command {
    pub fn run(self) -> Result<ExitCode> {
        let Self::Verify { file, issuers, audience, at, json } = self;
        // A token holds no white space, but mail programs fold long lines.
        let token: String = read_text(&file)?.split_whitespace().collect();
        let at = at.unwrap_or_else(|| chrono::Utc::now().into());
        let verdict = jwt::verify(&token, &read_trust_set(&issuers)?, &audience, at);
        say(if json { serde_json::to_string(&jwt::Verdict::from(&verdict))? } else { in_words(&verdict, at) })?;
        Ok(if verdict.is_ok() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
    }
}

fn in_words(verdict: &Result<VerifiedChain, TokenError>, at: Timestamp) -> String {
    let lines = match verdict {
        Err(refusal) => vec![format!("REFUSED: {refusal}")],
        Ok(chain) => {
            let found = [
                format!("PASSED as of {}", at.brief()),
                format!("person: {}", chain.person().unwrap_or("none")),
                format!("agents: {}", chain.agents().join(" > ")),
                format!("issuers: {}", chain.issuers().join(" > ")),
            ];
            found.into_iter().chain(chain.warnings().iter().map(|warning| format!("warning: {warning}"))).collect()
        }
    };
    // A claim must not be able to add a line of its own.
    lines.iter().map(|line| line.replace('\n', " ")).collect::<Vec<_>>().join("\n")
}

fn moment(text: &str) -> Result<Timestamp, whosent_log::Error> {
    let from_seconds = |seconds: i64| Timestamp::from_micros(seconds.saturating_mul(1_000_000));
    text.trim().parse().map(from_seconds).or_else(|_| time(text))
}
