//! The `whosent` command.

mod anchoring;
mod bench;
mod clock;
mod commands;
mod config;
mod configuration;
mod delivery;
mod demo;
mod http;
mod import;
mod jobs;
mod key_command;
mod logging;
mod metrics;
mod offline;
mod siem;
mod stop;
mod store;
mod telemetry;
mod witness;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};
use commands::{
    agent, anchor, backup, check, erase, export, handover, import as import_command, inspect, issuer, key, mail,
    recover, retention, serve, source, system, token, upstream, user, verifier, verify, webhook,
    witness as witness_command,
};
use store::Store;
use whosent_machine::terminal;

/// Records are read and written as many small values, which the system's allocator is slow with.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// As for arguments that cannot be read. 1 is kept for evidence that fails a check.
const EXIT_UNUSABLE_INPUT: u8 = 2;

const LICENSES: [&str; 2] = [include_str!("../../NOTICE"), include_str!("../../LICENSE")];

/// Records what AI agents do, traces it to a person, and lets a stranger verify it.
#[derive(Parser)]
#[command(name = "whosent", version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    store: Store,
}

#[derive(Subcommand)]
enum Command {
    /// Serve an invented company's records, from a data folder of their own
    Demo(demo::Demo),
    /// Serve the web app, the API and the gateway
    Serve(serve::Serve),
    /// Write the installation's configuration as one file, or apply such a file
    #[command(subcommand)]
    Config(commands::config::Command),
    /// Add, declare and list the AI systems, each of which has its own log
    #[command(subcommand)]
    System(system::Command),
    /// Manage the ingest keys with which agents send events
    #[command(subcommand)]
    Source(source::Command),
    /// Manage accounts, their roles and their API tokens
    #[command(subcommand)]
    User(user::Command),
    /// Show or set who needs a second factor, and whether passwords count at all
    SignIn(commands::sign_in::SignIn),
    /// Manage the identity providers that sign people in, and whose tokens count
    #[command(subcommand)]
    Issuer(issuer::Command),
    /// Manage the agents that get and exchange tokens
    #[command(subcommand)]
    Agent(agent::Command),
    /// Manage the tool servers behind the gateway
    #[command(subcommand)]
    Upstream(upstream::Command),
    /// Record transcripts, API logs, traces and Crumb ledgers. Repeating it adds nothing
    Import(import_command::Import),
    /// Find the holes in transcripts. It needs no data folder
    Inspect(inspect::Inspect),
    /// Write sessions in a form that needs no provider to be read
    Handover(handover::Handover),
    #[command(flatten)]
    Machine(whosent_machine::Command),
    /// Write a system's records as CSV, OCSF, a PDF report, a bundle or an evidence pack
    Export(export::Export),
    /// Prepare, schedule and fetch the reports that are signed off and handed in
    #[command(subcommand)]
    Report(commands::report::Command),
    /// Compare a source's own ids or daily counts with the log. The status is 1 if they differ
    Reconcile(commands::reconcile::Reconcile),
    /// Remove what has been kept for as long as its system's policy says
    #[command(subcommand)]
    Retention(retention::Command),
    /// Erase a person, or the content of chosen records
    Erase(erase::Erase),
    /// Say where a system's notifications go
    #[command(subcommand)]
    Webhook(webhook::Command),
    /// Forward records to a SIEM
    #[command(subcommand)]
    Siem(commands::siem::Command),
    /// Set the server through which e-mail is sent
    #[command(subcommand)]
    Mail(mail::Command),
    /// Show a log's verifier key or its newest checkpoint, rotate the signing key, or encrypt the key folder
    #[command(subcommand)]
    Key(key::Command),
    /// Manage the witnesses, Rekor logs and timestamp authorities that sign for the checkpoints
    #[command(subcommand)]
    Anchor(anchor::Command),
    /// Be a witness for someone else's logs. It keeps its key and what it saw in the data folder
    Witness(witness_command::Witness),
    /// Write the verifier as one HTML file that needs no network
    Verifier(verifier::Verifier),
    /// Verify a bundle, an evidence pack or a Crumb ledger offline
    Verify(verify::Verify),
    /// Check delegation tokens
    #[command(subcommand)]
    Token(token::Command),
    /// Verify every log, with its encrypted parts and search columns
    Check,
    /// Copy the database into one file, also while servers run. The keys are not in it
    Backup(backup::Backup),
    /// Check a backup, and put it into an empty database
    Restore(backup::Restore),
    /// Go on after records were lost: close the logs that lost them, start successors, and repeat erasures, holds
    /// and withdrawals of access
    Recover(recover::Recover),
    /// Measure speed and memory on this machine, beside baselines, with invented records in a folder of their own
    Bench(bench::Bench),
    /// What the gateway starts an upstream's command through
    #[command(hide = true)]
    Sandbox(whosent_gateway::sandbox::Enter),
    /// Print the completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Print the OpenAPI document
    Openapi,
    /// Print Whosent's licence, and those of the fonts in it
    Licenses,
}

impl Arguments {
    /// Reads them once more, with the configuration file's values as defaults.
    fn configured(self) -> anyhow::Result<Self> {
        use Command::*;
        // The demo must never reach a real database, and a hook never fail for a file that is not its own.
        let has_no_installation = matches!(
            self.command,
            Demo(_)
                | Bench(_)
                | Machine(_)
                | Inspect(_)
                | Sandbox(_)
                | Verify(_)
                | Verifier(_)
                | Token(_)
                | Completions { .. }
                | Openapi
                | Licenses
        );
        let Some(file) = config::find(&self.store).filter(|_| !has_no_installation) else { return Ok(self) };
        Ok(Self::from_arg_matches(&config::with_defaults_from(&file, Self::command())?.try_get_matches()?)?)
    }
}

fn main() -> ExitCode {
    let arguments: Arguments = match terminal::arguments() {
        Ok(arguments) => arguments,
        Err(status) => return status,
    };
    let failure = match arguments.command {
        Command::Verify(_) | Command::Token(_) | Command::Check | Command::Inspect(_) | Command::Reconcile(_) => {
            ExitCode::from(EXIT_UNUSABLE_INPUT)
        }
        _ => ExitCode::FAILURE,
    };
    let outcome = match arguments.command {
        // The sandbox must be entered before the runtime starts its threads.
        Command::Sandbox(sandbox) => sandbox.run().map(|()| ExitCode::SUCCESS),
        _ => run(arguments),
    };
    outcome.unwrap_or_else(|error| terminal::failed(&error, failure))
}

#[tokio::main]
async fn run(arguments: Arguments) -> anyhow::Result<ExitCode> {
    let Arguments { command, ref store } = arguments.configured()?;
    match command {
        Command::Verify(verify) => return verify.run(),
        Command::Token(command) => return command.run(),
        // The check writes nothing, so no clock can do harm.
        Command::Check => return Store { accept_clock: true, ..store.clone() }.even_if_behind(check::run).await,
        Command::Reconcile(reconcile) => return store.with_existing(async |ledger| reconcile.run(ledger).await).await,
        Command::Report(command) => store.with_existing(async |ledger| command.run(ledger).await).await,
        Command::Demo(demo) => demo.run(store).await,
        Command::Bench(bench) => bench.run().await,
        Command::Serve(serve) => serve.run(store).await,
        Command::System(command) => {
            let may_set_up = matches!(command, system::Command::Add { .. });
            store.setting_up_if(may_set_up, async |ledger| command.run(ledger).await).await
        }
        Command::Source(command) => store.with_existing(async |ledger| command.run(ledger).await).await,
        Command::User(command) => {
            let may_set_up = matches!(command, user::Command::Add { .. });
            store.setting_up_if(may_set_up, async |ledger| command.run(ledger, &store.address()?).await).await
        }
        Command::Issuer(command) => {
            let may_set_up = matches!(command, issuer::Command::Add(_));
            store.setting_up_if(may_set_up, async |ledger| command.run(ledger, &store.authority(ledger)?).await).await
        }
        Command::Agent(command) => store.with_existing(async |ledger| command.run(ledger).await).await,
        Command::Upstream(command) => store.with_existing(async |ledger| command.run(ledger, store).await).await,
        Command::Sandbox(sandbox) => sandbox.run(),
        Command::Import(import) => import.run(store).await,
        Command::Inspect(inspect) => return inspect.run(),
        Command::Handover(handover) => handover.run(store).await,
        Command::Machine(command) => return command.run(store.data.clone()).await,
        Command::Export(export) => store.with_existing(async |ledger| export.run(ledger).await).await,
        Command::Retention(command) => store.with_existing(async |ledger| command.run(ledger).await).await,
        Command::Erase(erase) => store.with_existing(async |ledger| erase.run(ledger).await).await,
        Command::Config(command) => command.run(store).await,
        Command::Siem(command) => store.with_existing(async |ledger| command.run(ledger).await).await,
        Command::SignIn(sign_in) => store.with_existing(async |ledger| sign_in.run(ledger).await).await,
        Command::Mail(command) => store.with_existing(async |ledger| command.run(ledger).await).await,
        Command::Webhook(command) => store.with_existing(async |ledger| command.run(ledger).await).await,
        Command::Anchor(command) => store.with_existing(async |ledger| command.run(ledger).await).await,
        Command::Witness(witness) => witness.run(store).await,
        Command::Backup(backup) => store.with_existing(async |ledger| backup.run(ledger).await).await,
        Command::Restore(restore) => restore.run(store).await,
        Command::Recover(recover) => store.even_if_behind(async |ledger| recover.run(ledger).await).await,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "whosent", &mut script);
            commands::say(String::from_utf8(script)?)
        }
        Command::Openapi => commands::say(http::openapi().to_pretty_json()?),
        Command::Licenses => commands::say(LICENSES.join("\n")),
        Command::Verifier(verifier) => verifier.run(),
        Command::Key(command) => command.run(store).await,
    }?;
    Ok(ExitCode::SUCCESS)
}
