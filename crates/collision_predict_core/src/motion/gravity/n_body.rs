//! The n-body problem: integrates the paths of the attractors that are themselves attracted, all together.

use crate::support::id::IdMap;
use bevy_math::DVec3;

use super::source::{Seen, Source, pull, timescale};
use crate::geometry::Wrap;
use crate::motion::cubic::State;
use crate::motion::euler::EulerMatch;
use crate::motion::integrator::{Forces, Integrator};
use crate::motion::legs::Legs;
use crate::motion::path::Route;

/// The limit on attempted steps × pulled crafts × attractors. It is about a tenth of a second's work.
const MOST_WORK: usize = 3_000_000;
/// The limit on attempted steps, however small the system is. It is enough for some hundreds of orbits.
pub(super) const MOST_STEPS: usize = 20_000;

/// The attractors, with those crafts among them that must be integrated.
struct System<'a> {
    sources: &'a [Source],
    /// For each source, the index of its craft in `members`, or `None` if that craft is not pulled.
    crafts: Vec<Option<usize>>,
    /// One source of each craft that is pulled.
    members: Vec<&'a Source>,
    /// A mask that is 1 on the two axes of the prediction plane, and 0 on the third.
    plane: DVec3,
    wrap: Wrap,
}

/// Returns the sources with their paths integrated at least up to `until`, or as far as the work allows. The steps do not depend
/// on `until`, so neither do the paths.
pub(super) fn solve(sources: &[Source], until: f64, plane: DVec3, wrap: Wrap) -> Vec<Source> {
    let (mut members, mut indices) = (Vec::new(), IdMap::default());
    let crafts = sources.iter().map(|source| {
        source.is_pulled().then(|| {
            *indices.entry(source.course.craft).or_insert_with(|| {
                members.push(source);
                members.len() - 1
            })
        })
    });
    let crafts = crafts.collect();
    let system = System {
        sources,
        crafts,
        members,
        plane,
        wrap,
    };
    let all_legs = system.integrate(until);

    let mut solved = sources.to_vec();
    for (source, craft) in solved.iter_mut().zip(system.crafts) {
        if let (Route::Attracted(_, legs), Some(craft)) = (&mut source.path.route, craft) {
            legs.clone_from(&all_legs[craft]);
        }
    }
    solved
}

impl System<'_> {
    /// Returns the legs of each member's path.
    fn integrate(&self, until: f64) -> Vec<Legs<DVec3>> {
        let mut states = vec![State::default(); self.members.len()];
        let sources = self.sources_at(0.0, &states);
        for (state, member) in states.iter_mut().zip(&self.members) {
            let course = &member.course;
            let pull = pull(course.craft, self.seen_from(member, *state, &sources));
            let acceleration = course.acceleration.as_dvec3() + pull;
            state.velocity = EulerMatch::new(course.drag, course.step)
                .to_curve(course.state().velocity, acceleration);
        }

        let mut all_legs = vec![Legs::default(); states.len()];
        let mut tries =
            (MOST_WORK / (states.len() * self.sources.len()).max(1)).clamp(1, MOST_STEPS);
        let mut last = Integrator::new(0.0, states, self);
        while last.time <= until
            && let Some(next) = last.stepped(f64::INFINITY, self, &mut tries)
        {
            for (craft, legs) in all_legs.iter_mut().enumerate() {
                let [from, to] =
                    [&last, &next].map(|at| (at.states[craft], at.rates[craft].velocity));
                legs.push_quintic(from, to, next.time);
            }
            last = next;
        }
        all_legs
    }

    /// Every source in world space, at a `time` when the members have these `states`.
    fn sources_at(&self, time: f64, states: &[State<DVec3>]) -> Vec<Seen<DVec3>> {
        let sources = self
            .sources
            .iter()
            .zip(&self.crafts)
            .map(|(source, craft)| {
                let state = craft.map_or_else(
                    || source.state(time),
                    |craft| {
                        states[craft]
                            + source.path.spin.state(time)
                            + State::new(source.position, DVec3::ZERO)
                    },
                );
                (source.course.craft, source.attractor, state)
            });
        sources.collect()
    }

    /// The `sources` relative to a `member` that is in this `state`.
    fn seen_from<'a>(
        &self,
        member: &Source,
        mut state: State<DVec3>,
        sources: &'a [Seen<DVec3>],
    ) -> impl Iterator<Item = Seen<DVec3>> + use<'a> {
        state.position += member.course.state().position;
        let wrap = self.wrap;
        let axes = if member.is_flat {
            self.plane
        } else {
            DVec3::ONE
        };
        sources.iter().map(move |&(craft, attractor, source)| {
            let seen = source - state;
            (
                craft,
                attractor,
                State::new(
                    (seen.position - wrap.lap(seen.position)) * axes,
                    seen.velocity * axes,
                ),
            )
        })
    }
}

impl Forces<DVec3> for System<'_> {
    fn rates(&self, time: f64, states: &[State<DVec3>], rates: &mut [State<DVec3>]) {
        let sources = self.sources_at(time, states);
        for ((member, &state), rate) in self.members.iter().zip(states).zip(rates) {
            let course = &member.course;
            let pull = pull(course.craft, self.seen_from(member, state, &sources));
            let matched = EulerMatch::new(course.drag, course.step);
            let force = (course.acceleration.as_dvec3() + pull) * matched.gain;
            *rate = State::new(state.velocity, force - state.velocity * matched.drag);
        }
    }

    fn timescale(&self, time: f64, states: &[State<DVec3>]) -> f64 {
        let sources = self.sources_at(time, states);
        let members = self.members.iter().zip(states);
        members
            .map(|(member, &state)| {
                timescale(member.course.craft, self.seen_from(member, state, &sources))
            })
            .fold(f64::INFINITY, f64::min)
    }

    fn is_precise(&self) -> bool {
        self.members
            .iter()
            .any(|member| member.course.precise.is_some())
    }
}
