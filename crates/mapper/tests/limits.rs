//! What one record may ask of the mapper.

use sensemill_core::Document;
use sensemill_mapper::{Mapper, Mention};

#[test]
fn overlapping_mentions_cannot_cover_more_than_the_longest_text() {
    let map = |count: usize| {
        let mut document = Document::default();
        document.push_text(&"x".repeat(Mention::MAX_BYTES));
        let mention = Mention { place: 0..Mention::MAX_BYTES, candidates: Vec::new() };
        Mapper::new(None).map(&mut document, &[], &vec![mention; count])
    };
    let most = Document::MAX_TEXT / Mention::MAX_BYTES;
    assert!(map(most).is_ok());
    assert!(map(most + 1).unwrap_err().to_string().contains("64 MiB in all"));
}
