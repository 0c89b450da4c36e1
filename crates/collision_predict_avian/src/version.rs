//! What differs between avian 0.7, for Bevy 0.19, and avian 0.8, for Bevy 0.20. The file is compiled once for each dimension.

#[cfg(bevy_0_20)]
pub(super) use super::avian::dynamics::joints::joint_graph;
#[cfg(not(bevy_0_20))]
pub(super) use super::avian::dynamics::solver::joint_graph;

/// How avian keeps a fast body out of a wall, and when it applies friction and restitution. The fields are those of `EngineSolver`.
pub(super) struct Habits {
    pub look_ahead: f32,
    /// In avian's units of length.
    pub deepest_fast_overlap: f32,
    pub rubs_while_sprung: bool,
    pub rebounds_again: bool,
}

/// It sees a contact coming from any distance that the bodies can cover in a step.
#[cfg(not(bevy_0_20))]
pub(super) const HABITS: Habits = Habits {
    look_ahead: 1.0,
    deepest_fast_overlap: f32::INFINITY,
    rubs_while_sprung: true,
    rebounds_again: true,
};

/// It sweeps a fast body after the step, and takes it back to just inside the wall. It reuses a contact while the bodies move little,
/// and does not then measure how fast they close.
#[cfg(bevy_0_20)]
pub(super) const HABITS: Habits = Habits {
    look_ahead: 0.0,
    deepest_fast_overlap: 0.005,
    rubs_while_sprung: false,
    rebounds_again: false,
};
