//! Every input format, and the WSD server's requests, through to answers and to stored citations.
#![no_main]

use std::sync::LazyLock;

use sensemill_corpus::{CitationsWriter, SegmentReader};
use sensemill_disambiguate::Result;
use sensemill_disk::BlockFile;
use sensemill_fuzz::{METHODS, VOCABULARY, answer, read};
use sensemill_parse::{Batch, Format, ReadOptions, wsd};

static OPTIONS: LazyLock<ReadOptions> = LazyLock::new(|| ReadOptions::new(Some(VOCABULARY.clone())));

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(questions) = wsd::RequestReader::default().read(bytes) {
        answer(&*METHODS, questions.document).unwrap();
    }
    // Inputs this small are one chunk, so nothing else would look for a place to cut them.
    let path = "input.txt".as_ref();
    if let Ok(reader) = Format::detect(bytes, path).and_then(|format| format.reader(&OPTIONS, path)) {
        assert!(reader.cut(bytes).is_none_or(|cut| cut <= bytes.len()));
    }
    let _ = read(bytes, &OPTIONS, |chunk, batch| {
        batch.documents().iter().for_each(|document| answer(&*METHODS, document).unwrap());
        if let Some(mappings) = &batch.mappings {
            mappings.rewrite(chunk.bytes(), |_, _, sense| sense == 0, &mut Vec::new());
        }
        store_and_read_back(batch).unwrap();
        Ok(())
    });
});

/// Whatever a reader accepts must come back from the work folder, or a revision could not be subtracted.
fn store_and_read_back(batch: &Batch) -> Result<()> {
    let folder = tempfile::tempdir().unwrap();
    let mut writer = CitationsWriter::create(&folder.path().join("citations"), 1 << 20)?;
    writer.add(batch.records())?;
    let (draft, stored) = writer.finish()?;
    let file = BlockFile::open(draft.draft_path())?;
    let mut originals = batch.documents().iter();
    for segment in &stored.segments {
        SegmentReader::default().documents(
            &file,
            segment,
            |_, _| true,
            |_, back| {
                let original = originals.next().unwrap();
                assert_eq!(back.spans().len(), original.spans().len());
                for (ours, theirs) in back.spans().iter().zip(original.spans()) {
                    assert_eq!(back.words_of(ours), original.words_of(theirs));
                    assert!(back.senses(ours).eq(original.senses(theirs)));
                }
                Ok(())
            },
        )?;
    }
    assert!(originals.next().is_none());
    Ok(())
}
