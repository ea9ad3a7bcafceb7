//! What every command does alike. Results go to standard output, and all else to standard error.

use std::{
    fmt::Display,
    fs,
    io::Write,
    path::{Path, PathBuf},
    process::ExitCode,
};

use anyhow::{Context, Result};

/// The error is the status to end with.
pub fn arguments<Arguments: clap::Parser>() -> Result<Arguments, ExitCode> {
    Arguments::try_parse().map_err(|error| {
        // The usual status for bad arguments would make an agent refuse its tool call.
        if std::env::args_os().nth(1).is_none_or(|word| word != "hook") {
            error.exit();
        }
        let _ = error.print();
        ExitCode::SUCCESS
    })
}

/// Prints the error, and returns `status`.
pub fn failed(error: &anyhow::Error, status: ExitCode) -> ExitCode {
    let _ = writeln!(std::io::stderr(), "error: {}", printable(&format!("{error:#}")));
    status
}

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

/// Reads a small file as an editor or a mail program may have saved it.
pub fn read_text(path: &Path) -> Result<String> {
    let text = fs::read_to_string(path).with_context(|| format!("cannot read {}", path.display()))?;
    Ok(text.trim_start_matches('\u{feff}').trim().replace("\r\n", "\n"))
}

pub fn platform_folder(name: &str) -> Result<PathBuf> {
    let folders = directories::BaseDirs::new().context("there is no home folder; name a data folder with --data")?;
    Ok(folders.data_local_dir().join(name))
}

/// Reads a server's address.
pub fn origin(text: &str) -> Result<String, &'static str> {
    let url = text.trim().parse::<http::Uri>().ok();
    let url = url.filter(|url| matches!(url.scheme_str(), Some("http" | "https")) && url.path() == "/");
    url.and_then(|url| Some(format!("{}://{}", url.scheme()?, url.authority()?)))
        .ok_or("it must be a URL with no path, such as https://whosent.example.com")
}
