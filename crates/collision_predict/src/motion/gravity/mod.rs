//! Attraction. The attractors' own paths are found first, all together. Each attracted body is then
//! integrated alone through their field, as a test particle.

mod field;
mod n_body;
mod source;
mod system;

pub(crate) use field::Field;
pub(crate) use source::Source;
pub(crate) use system::Gravity;
