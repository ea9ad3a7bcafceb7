//! The codes of an authenticator app (RFC 6238): six digits, from SHA-1, for 30 seconds.

use qrcode::{QrCode, render::svg};
use serde::{Deserialize, Serialize};
use totp_rs::{Builder, Totp};
use whosent_evidence::Timestamp;
use whosent_log::{Error, keys::random};

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct App {
    secret: [u8; 20],
    /// Of the last code that was taken. Whoever saw it typed must not be able to use it again.
    last_step: u64,
}

/// What an app is set up from.
pub struct AppSetup {
    /// In base32, to be typed.
    pub secret: String,
    /// An SVG, to be scanned.
    pub qr_code: String,
}

impl App {
    pub fn new() -> Result<Self, Error> {
        Ok(Self { secret: random()?, last_step: 0 })
    }

    /// It also takes the code before and the one after, since clocks differ.
    pub fn use_code(&mut self, typed: &str, now: Timestamp) -> Result<bool, Error> {
        let digits = String::from_iter(typed.split_whitespace());
        let seconds = now.utc().timestamp().try_into().unwrap_or(0);
        let step = self.totp("")?.check(&digits, seconds).filter(|&step| step > self.last_step);
        Ok(step.inspect(|&step| self.last_step = step).is_some())
    }

    pub fn setup(&self, account: &str) -> Result<AppSetup, Error> {
        let totp = self.totp(account)?;
        let code = QrCode::new(totp.to_url().map_err(Error::internal)?).map_err(Error::internal)?;
        let image = code.render::<svg::Color>().min_dimensions(180, 180).build();
        // A page takes the element, and not the XML declaration before it.
        let qr_code = image.split_once("?>").map_or(&*image, |(_, element)| element).into();
        Ok(AppSetup { secret: totp.secret().to_base32(), qr_code })
    }

    fn totp(&self, account: &str) -> Result<Totp, Error> {
        // In an app's label, a colon ends the issuer.
        let named = Builder::new().with_issuer(Some("Whosent")).with_account_name(account.replace(':', " "));
        named.with_secret(self.secret).with_skew(1).build().map_err(Error::internal)
    }
}
