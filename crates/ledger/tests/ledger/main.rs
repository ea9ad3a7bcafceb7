#![cfg(test)]

mod access;
mod accounts;
mod approvals;
mod bundles;
mod casework;
mod contents;
mod erasure;
mod grants;
mod ingest;
mod joining;
mod links;
mod masking;
mod opening;
mod periods;
mod queries;
mod restoring;
mod retention;
mod rotation;
mod secrets;
mod sessions;
mod succession;
mod support;
mod tallies;
mod tampering;
mod writer;
