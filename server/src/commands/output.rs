//! Results go to standard output, and all else to standard error.

use std::{fmt::Display, io::Write};

use anyhow::Result;
use indicatif::{ProgressBar, ProgressStyle};

/// Prints a line of results. Unlike `println!`, it does not panic when a pipe closes.
pub fn say(line: impl Display) -> Result<()> {
    Ok(writeln!(std::io::stdout(), "{}", printable(&line.to_string()))?)
}

pub fn warn(text: impl Display) {
    let _ = writeln!(std::io::stderr(), "warning: {}", printable(&text.to_string()));
}

/// Text from files and logs must not steer the terminal.
pub fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && !"\n\t".contains(letter), "\u{fffd}")
}

/// The bar shows only on a terminal.
pub fn progress_bar(length: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{bar:40} {percent:>3}%  {eta} left  {msg}");
    ProgressBar::new(length).with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()))
}
