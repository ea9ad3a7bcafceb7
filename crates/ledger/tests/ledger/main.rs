#![cfg(test)]

mod access;
mod accounts;
mod bundles;
mod ingest;
mod links;
mod opening;
mod periods;
mod queries;
mod secrets;
mod support;
mod tampering;
