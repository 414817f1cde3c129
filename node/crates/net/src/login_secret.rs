//! What a server is shown at signing in.

use contract::Secret;

pub enum LoginSecret {
    Password(Secret),
    Token(Secret),
}

impl LoginSecret {
    pub fn secret(&self) -> &str {
        let (Self::Password(secret) | Self::Token(secret)) = self;
        secret.expose()
    }
}
