//! What is learnt from examples with known answers, on top of the method's own scores.
//!
//! The answers come from a citation's indexing or from a user's labels. Either way the [`learner`] fits a
//! logistic regression for each term over its mentions' [`features`], and a [`layer`] of the model holds them.

pub mod features;
pub mod layer;
pub mod learner;
pub mod lesson;
pub mod shared;
