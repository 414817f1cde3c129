//! What lets a Node into an account. It is stored only encrypted.

use crate::oauth::{Application, Tokens};
use contract::Secret;
use mailda_net::proof::Proof;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Credentials {
    Password(Secret),
    Oauth { application: Application, tokens: Tokens },
}

impl Credentials {
    pub fn proof(&self) -> Proof {
        match self {
            Self::Password(password) => Proof::Password(password.clone()),
            Self::Oauth { tokens, .. } => Proof::Token(tokens.access.clone()),
        }
    }
}
