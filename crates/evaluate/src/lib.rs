//! Measuring methods on test sets.
//!
//! A [`GoldSet`] is read from any of seven layouts. [`Documents`] gives its texts their features, an
//! [`Evaluation`] runs each [`Entrant`] on them, and [`Scores`] holds what came of it. [`Linking`]
//! scores the way from raw text on an [`AnnotatedSet`].

mod baselines;
mod documents;
mod evaluation;
mod gold;
mod graft;
mod ids;
mod linking;
mod measures;
mod mistakes;
mod published;
mod scores;
mod window_study;
mod workers;

pub use documents::{Documents, Visited};
pub use evaluation::{Entrant, Evaluation, FeatureSources, NotApplicable, Overlap};
pub use gold::{
    Annotated, AnnotatedSet, GoldFormat, GoldOptions, GoldSet, Half, Instance, LeftOut, SenseKey, Text,
};
pub use linking::{LinkError, LinkErrorKind, Linking, Matches};
pub use measures::{
    Bin, Calibration, CoveragePoint, Interval, Measures, NoneMeasures, Outcome, Resampler, Spread,
};
pub use mistakes::{Mistake, Side};
pub use published::{Column, Published};
pub use scores::{Comparison, Role, Scores, TermScores};
pub use window_study::{Precisions, WindowResult, WindowStudy};
