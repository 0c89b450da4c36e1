//! Attraction. The attractors' own paths are found first, all together. Each attracted body is then
//! integrated alone through their field, as a test particle.

mod field;
mod n_body;
mod source;
mod system;

pub use field::Field;
pub use source::{PointMass, Source};
pub use system::Gravity;
