//! XChaCha20-Poly1305: the IETF cipher, under a key that HChaCha20 derives from the start of a longer nonce. `ring` has
//! only the former, and is several times as fast on short rows as the crate that has both.

use chacha20::{R20, hchacha};
use ring::aead::{Aad, CHACHA20_POLY1305, LessSafeKey, Nonce, UnboundKey};

pub const NONCE_LEN: usize = 24;
pub(crate) const TAG_LEN: usize = 16;
const DERIVING_LEN: usize = 16;

/// Encrypts `content` where it is, and gives its tag.
pub(crate) fn seal(
    key: &[u8; 32],
    nonce: &[u8; NONCE_LEN],
    binding: &[u8],
    content: &mut [u8],
) -> Option<impl AsRef<[u8]> + use<>> {
    let (key, nonce) = derive(key, nonce)?;
    key.seal_in_place_separate_tag(nonce, Aad::from(binding), content).ok()
}

/// `sealed` ends with its tag.
pub(crate) fn open(key: &[u8; 32], nonce: &[u8; NONCE_LEN], binding: &[u8], sealed: &[u8]) -> Option<Vec<u8>> {
    let ((key, nonce), mut content) = (derive(key, nonce)?, sealed.to_vec());
    let length = key.open_in_place(nonce, Aad::from(binding), &mut content).ok()?.len();
    content.truncate(length);
    Some(content)
}

fn derive(key: &[u8; 32], nonce: &[u8; NONCE_LEN]) -> Option<(LessSafeKey, Nonce)> {
    let (start, end) = nonce.split_first_chunk::<DERIVING_LEN>()?;
    let key = UnboundKey::new(&CHACHA20_POLY1305, &hchacha::<R20>(key.into(), start.into())).ok()?;
    Some((LessSafeKey::new(key), Nonce::try_assume_unique_for_key(&[&[0; 4], end].concat()).ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use chacha20poly1305::{
        XChaCha20Poly1305,
        aead::{Aead, KeyInit, Payload},
    };
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    #[test]
    fn it_agrees_with_the_implementation_that_wrote_format_1() {
        let mut random = StdRng::seed_from_u64(1);
        for length in (0..130).chain([4096, 70_001]) {
            let (key, nonce, binding): ([u8; 32], [u8; NONCE_LEN], [u8; 30]) = random.random();
            let content = Vec::from_iter((0..length).map(|_| random.random::<u8>()));
            let payload = Payload { msg: &content, aad: &binding };
            let theirs = XChaCha20Poly1305::new(&key.into()).encrypt(&nonce.into(), payload).unwrap();
            let mut ours = content.clone();
            let tag = seal(&key, &nonce, &binding, &mut ours).unwrap();
            assert_eq!([&ours, tag.as_ref()].concat(), theirs);
            assert_eq!(open(&key, &nonce, &binding, &theirs), Some(content));
        }
    }
}
