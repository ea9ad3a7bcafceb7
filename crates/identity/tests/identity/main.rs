#![cfg(test)]

mod company;
mod oauth;
mod outside;
mod passwords;
mod people;
mod removal;
