//! What a server is shown at signing in.

use contract::Secret;

pub enum Proof {
    Password(Secret),
    Token(Secret),
}

impl Proof {
    pub fn secret(&self) -> &str {
        let (Self::Password(secret) | Self::Token(secret)) = self;
        secret.expose()
    }
}
