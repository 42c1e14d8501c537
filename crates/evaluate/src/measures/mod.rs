//! From a method's decisions to the figures that are reported.

mod confidence;
mod none;
mod outcome;
mod resampling;
mod spread;
mod tally;

pub use confidence::{Bin, Calibration, CoveragePoint};
pub use none::NoneMeasures;
pub use outcome::Outcome;
pub use resampling::{Interval, Resampler, Unit};
pub use spread::Spread;
pub use tally::{Measures, Tally};
