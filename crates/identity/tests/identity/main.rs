#![cfg(test)]

mod company;
mod leavers;
mod oauth;
mod outside;
mod passwords;
mod people;
mod removal;
