//! The everyday words of computing, which are evidence wherever they stand and so make no distinct name.

use crate::{lazy::Words, shell::is_program};

static WORDS: Words = Words::new(
    "a access account action add admin administrator agent all allow alter an and anonymous api app apply approve
     archive assistant audit auditor author automation backup base bot branch browser bucket build cache call cancel
     change channel chat check ci claude clean clear cli client clone close cloud cluster code codex command comment
     commit config connect console container copilot copy create cron cursor customer data database db debug default
     delete demo deny deploy describe desktop destroy dev developer directory disable disk document download drop dump
     ec edit editor email empty enable erase error event execute exit export external failed false fetch file files
     folder for force form format from gateway gemini get github gitlab glob google gpt grant grep group guest haiku
     help home hook host http https id import in index info init input insert install internal invoice ipv issue item
     job json k key keys linux list load local localhost log login logout ls mail main manager master md me member merge
     message model modify move my name network new no nobody none not note null of off ok on open operator opus order
     orders output owner page password patch path pay payment ping plan pod policy post postgres print process prod
     production project prompt publish pull purge push put query queue read record records refund release remote remove
     rename replace repo report request reset resource restart restore result review reviewer revoke rf role root run
     runner s sandbox save schedule script search secret secrets security select send server service session set
     settings sha share shell sign slack sonnet sql staging start status stop storage store submit support sync system
     table tables task team temp terminal test tester testing text the ticket to token tool tools transfer true type
     undefined unknown update upload url user users utf v value version view viewer web wipe with worker workflow write
     x yes",
);

/// Whether it is an everyday word of computing, or a program's name.
pub fn is_ordinary(word: &str) -> bool {
    WORDS.has(word) || is_program(word)
}
