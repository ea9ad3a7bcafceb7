#![cfg(test)]

mod company;
mod endings;
mod leavers;
mod oauth;
mod outside;
mod passwords;
mod people;
mod reach;
mod removal;
mod second_factors;
