//! The `blend` method, which weighs everything that is known about a span's candidates.
//!
//! [`train()`] learns profiles from a corpus, fits the weights to pseudo-labels and learns from indexing, and
//! [`adapt()`] learns from labels. [`Blend`] opens what they added to a model, and each thread's [`Scorer`] gives
//! the probability of each candidate and of "none of these".
//!
//! | Module | Job |
//! |---|---|
//! | `profile` | What is stored of words, topics, concepts and terms |
//! | `evidence` | From a mention to its `signal`s |
//! | `formula`, `weights` | From signals to probabilities |
//! | `pseudo`, `fit`, `logit` | Pseudo-labelled cases, and the weights that suit them |
//! | `lessons`, `adapt` | What indexing and labels add |
//! | `train` | The passes over the corpus |
//! | `explain`, `show` | Reasons and reports |

mod adapt;
mod blend;
mod caps;
mod evidence;
mod explain;
mod fit;
mod formula;
mod knowledge;
mod lessons;
mod logit;
mod profile;
mod pseudo;
mod scorer;
mod shares;
mod show;
mod signal;
mod train;
mod weights;

pub use adapt::{Adapted, Label, adapt};
pub use blend::Blend;
pub use caps::Caps;
pub use explain::Reason;
pub use scorer::{Reading, Scorer};
pub use show::{ConceptReport, SenseReport, TermReport};
pub use train::{Trained, fit_defaults, train};
