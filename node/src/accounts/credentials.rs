//! What lets a Node into an account. It is stored only encrypted.

use super::{
    oauth::{Application, Tokens},
    proof::Proof,
};
use contract::Secret;
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Credentials {
    Password(Secret),
    Oauth { application: Application, tokens: Tokens },
}

impl Credentials {
    pub(crate) fn proof(&self) -> Proof {
        match self {
            Self::Password(password) => Proof::Password(password.clone()),
            Self::Oauth { tokens, .. } => Proof::Token(tokens.access.clone()),
        }
    }
}
