//! Opens S/MIME that is signed but not encrypted. It verifies nothing.

use rasn::types::Oid;
use rasn_cms::{CONTENT_SIGNED_DATA, ContentInfo, SignedData};

const COMPRESSED_DATA: &Oid = Oid::const_new(&[1, 2, 840, 113549, 1, 9, 16, 1, 9]);

pub(crate) enum Opened {
    /// What was signed, which a bundle of certificates lacks.
    Signed(Option<Vec<u8>>),
    Encrypted,
    Compressed,
}

pub(crate) fn open(bytes: &[u8]) -> Option<Opened> {
    let info: ContentInfo = rasn::ber::decode(bytes).ok()?;
    if info.content_type == *COMPRESSED_DATA {
        return Some(Opened::Compressed);
    }
    if info.content_type != *CONTENT_SIGNED_DATA {
        return Some(Opened::Encrypted);
    }
    let signed: SignedData = rasn::ber::decode(info.content.as_bytes()).ok()?;
    Some(Opened::Signed(signed.encap_content_info.content.map(|content| content.to_vec())))
}
