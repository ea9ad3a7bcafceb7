use std::path::PathBuf;

use anyhow::Result;
use chrono_tz::Tz;
use whosent_governance::{Cadence, parse_zone, read::access, reports};
use whosent_identity::Viewer;
use whosent_log::Ledger;
use whosent_report::Language;
use whosent_service::{
    export::prepared_report,
    hand_in::{Edition, prepare_due_reports, prepare_report},
};

use super::{
    PeriodArguments,
    export::{ReportArguments, save},
    say,
};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Fix a report at the present checkpoint, and print its number. People conclude and sign it in the web app
    Prepare {
        #[arg(long)]
        system: String,
        #[command(flatten)]
        period: PeriodArguments,
        /// en, de or fr
        #[arg(long, value_name = "CODE", default_value_t)]
        lang: Language,
    },
    /// Print each prepared report's number, state and period
    List {
        #[arg(long)]
        system: String,
    },
    /// Write a prepared report as PDF: the file that was issued, or else a draft
    Get {
        number: u64,
        #[arg(long)]
        system: String,
        #[command(flatten)]
        report: ReportArguments,
        /// Make it from its checkpoint, even if its file is kept
        #[arg(long)]
        again: bool,
        /// The file to write, or - for standard output
        #[arg(short, long, value_name = "FILE")]
        output: PathBuf,
    },
    /// Have a report prepared after each month or quarter
    Schedule {
        #[arg(long)]
        system: String,
        /// month, quarter or never
        #[arg(long)]
        every: Cadence,
        /// The zone in which a month begins
        #[arg(long, default_value = "UTC", value_parser = parse_zone)]
        zone: Tz,
        /// en, de or fr
        #[arg(long, value_name = "CODE", default_value_t)]
        lang: Language,
    },
    /// Prepare the scheduled reports that are due, as a running server does
    Run,
}

impl Command {
    pub async fn run(self, ledger: &Ledger) -> Result<()> {
        let operator = Viewer::operator();
        match self {
            Self::Prepare { system, period, lang } => {
                let reader = access::reader(ledger, &operator, &system).await?;
                say(prepare_report(&reader, period.period()?, period.zone, lang).await?.to_string())?;
            }
            Self::List { system } => {
                for (index, report) in
                    reports::list(&whosent_governance::read::access::reader(ledger, &operator, &system).await?).await?
                {
                    say(format!(
                        "{index}\t{}\t{}",
                        if report.issued.is_some() { "issued" } else { "draft" },
                        report.period()
                    ))?;
                }
            }
            Self::Get { number, system, report, again, output } => {
                let edition = Edition { language: report.lang, extras: report.extras()?, is_made_again: again };
                save(prepared_report(&access::reader(ledger, &operator, &system).await?, number, &edition), &output)
                    .await?;
            }
            Self::Schedule { system, every, zone, lang } => {
                reports::set_schedule(ledger, &operator, &system, every, zone, &lang.to_string()).await?;
            }
            // Each round prepares one period of each system.
            Self::Run => {
                while let prepared @ [_, ..] = &prepare_due_reports(ledger).await?[..] {
                    prepared.iter().try_for_each(|(system, index)| say(format!("{system}\t{index}")))?;
                }
            }
        }
        Ok(())
    }
}
