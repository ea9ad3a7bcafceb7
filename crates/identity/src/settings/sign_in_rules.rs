//! Who may set the rules for signing in.

use whosent_log::{Error, SecondFactorFor, SignInRules, names::checked_subject};

use super::{Administered, require};
use crate::viewer::Viewer;

impl Administered for SignInRules {
    fn system(&self) -> Option<&str> {
        None
    }

    fn check(&self, by: &Viewer, _: &[Self]) -> Result<(), Error> {
        // An admin could otherwise weaken the sign-in of those who supervise them, or shut them out.
        if !by.is_operator() {
            return Err(Error::Forbidden("the rules for signing in can be set only at the command line".into()));
        }
        let Some(name) = &self.emergency_account else { return Ok(()) };
        require(checked_subject(name)?.to_lowercase() == *name, "an account's name is in lower case")
    }

    fn describe(&self) -> String {
        let factor = match self.second_factor {
            SecondFactorFor::Privileged => {
                "admins and compliance staff need a second factor, unless the server is on loopback"
            }
            SecondFactorFor::Everyone => "every local account needs a second factor",
            SecondFactorFor::Nobody => "nobody needs a second factor",
        };
        let passwords = self.emergency_account.as_ref().map_or("every local account may sign in".into(), |name| {
            format!("of the local accounts only {name} may sign in")
        });
        format!("by which {factor}, and {passwords}")
    }
}
