//! What lets a Node into an account. It is stored only encrypted.

use crate::oauth::{Application, Tokens};
use contract::Secret;
use mailda_net::proof::LoginSecret;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credentials {
    Password(Secret),
    Oauth { application: Application, tokens: Tokens },
}

impl Credentials {
    pub fn proof(&self) -> LoginSecret {
        match self {
            Self::Password(password) => LoginSecret::Password(password.clone()),
            Self::Oauth { tokens, .. } => LoginSecret::Token(tokens.access.clone()),
        }
    }
}
