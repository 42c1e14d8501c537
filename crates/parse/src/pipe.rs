//! A pipe that can say whether its writer has paused.

use std::io::{self, Read};
use std::time::Duration;

use crossbeam_channel::{Receiver, Select, bounded};

const BLOCK_BYTES: usize = 64 << 10;
const BLOCKS_AHEAD: usize = 8;
/// Longer than a busy writer takes to wake and fill the pipe again.
const PAUSE: Duration = Duration::from_micros(500);

/// Bytes that a thread of its own reads ahead.
pub(crate) struct Pipe {
    blocks: Receiver<io::Result<Vec<u8>>>,
    block: io::Cursor<Vec<u8>>,
}

/// Watches a [`Pipe`] that a decoder has taken over.
pub(crate) struct Watch(Receiver<io::Result<Vec<u8>>>);

impl Pipe {
    pub(crate) fn new(mut raw: impl Read + Send + 'static) -> io::Result<(Self, Watch)> {
        let (sender, blocks) = bounded(BLOCKS_AHEAD);
        let mut buffer = vec![0; BLOCK_BYTES];
        std::thread::Builder::new().spawn(move || {
            loop {
                let block = match raw.read(&mut buffer) {
                    Ok(0) => return,
                    Err(error) if error.kind() == io::ErrorKind::Interrupted => continue,
                    outcome => outcome.map(|length| buffer[..length].to_vec()),
                };
                let has_failed = block.is_err();
                if sender.send(block).is_err() || has_failed {
                    return;
                }
            }
        })?;
        Ok((Self { blocks: blocks.clone(), block: io::Cursor::default() }, Watch(blocks)))
    }
}

impl Read for Pipe {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.block.position() == self.block.get_ref().len() as u64 {
            let Ok(block) = self.blocks.recv() else { return Ok(0) };
            self.block = io::Cursor::new(block?);
        }
        self.block.read(buffer)
    }
}

impl Watch {
    /// Whether the pipe stays open and empty for a moment.
    pub(crate) fn has_paused(&self) -> bool {
        let mut arrival = Select::new();
        arrival.recv(&self.0);
        arrival.ready_timeout(PAUSE).is_err()
    }
}
