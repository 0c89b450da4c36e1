//! One binary for all the tests, because each takes seconds to link.

mod number_field;
mod sections;
mod set_up;
