//! The server's own log, on standard error. It holds no content and no credential.

use std::io::{IsTerminal, stderr};

use clap::ValueEnum;
use tracing_subscriber::{filter::LevelFilter, fmt};

#[derive(Clone, Copy, Default, clap::Args)]
pub struct Logging {
    /// With info, each request is logged
    #[arg(long, env = "WHOSENT_LOG_LEVEL", value_name = "LEVEL", value_enum, default_value_t)]
    log_level: Level,
    /// With json, each line is one object
    #[arg(long, env = "WHOSENT_LOG_FORMAT", value_name = "FORMAT", value_enum, default_value_t)]
    log_format: Format,
}

/// There is none below `Info`, where libraries log headers and bodies.
#[derive(Clone, Copy, Default, ValueEnum)]
enum Level {
    Error,
    #[default]
    Warn,
    Info,
}

#[derive(Clone, Copy, Default, ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
}

impl Logging {
    pub fn start(self) {
        let level = match self.log_level {
            Level::Error => LevelFilter::ERROR,
            Level::Warn => LevelFilter::WARN,
            Level::Info => LevelFilter::INFO,
        };
        let lines = fmt().with_max_level(level).with_writer(stderr);
        match self.log_format {
            Format::Text => lines.with_ansi(stderr().is_terminal()).init(),
            Format::Json => lines.json().flatten_event(true).init(),
        }
    }
}
