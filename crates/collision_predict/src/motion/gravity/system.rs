//! All the attractors of one tick, whose own paths are worked out as far as anything asks.

use std::{
    borrow::Cow,
    sync::{Arc, Mutex, PoisonError},
};

use bevy_ecs::entity::{EntityMapper, MapEntities};
use bevy_math::Vec2;

use super::field::Field;
use super::n_body::{self, MOST_STEPS};
use super::source::Source;
use crate::geometry::PredictionVector;
use crate::motion::course::Course;
use crate::motion::path::Path;
use crate::settings::PredictionPlane;

/// The steps that are tried, times the attractors, for all the bodies together: some tenths of a second.
const MOST_WORK: usize = 3_000_000;
/// Each body may do this much, however many there are. With one attractor it is most of an orbit.
const LEAST_WORK: usize = 48;

/// Clones share their work. The default has no attractors.
#[derive(Clone, Debug, Default)]
pub(crate) struct Gravity(Option<Arc<Shared>>);

#[derive(Debug)]
struct Shared {
    sources: Vec<Source>,
    plane: PredictionPlane,
    step: f32,
    /// The time to which the sources' own paths have been asked for, and those.
    solved: Mutex<(f64, Arc<[Source]>)>,
}

impl Gravity {
    /// The order of `sources` is that of the sum. `step` is the game's integration step.
    pub fn new(sources: Vec<Source>, plane: PredictionPlane, step: f32) -> Self {
        let is_known = !sources.iter().any(Source::is_pulled);
        Self((!sources.is_empty()).then(|| {
            let solved = Mutex::new((
                if is_known { f64::INFINITY } else { -1.0 },
                sources.clone().into(),
            ));
            Arc::new(Shared {
                sources,
                plane,
                step,
                solved,
            })
        }))
    }

    pub fn has_attractors(&self) -> bool {
        self.0.is_some()
    }

    /// The field from now until a finite time, for this many `bodies` to share.
    pub fn until(&self, until: f64, bodies: usize) -> Field {
        let Some(shared) = &self.0 else {
            return Field::default();
        };
        let mut solved = shared.solved.lock().unwrap_or_else(PoisonError::into_inner);
        if solved.0 < until {
            let plane = shared.plane.lift(Vec2::ONE).as_dvec3();
            let sources = n_body::solve(&shared.sources, until, plane, shared.step);
            let known = known_until(&sources);
            // If the work ran out, asking for more would get no further.
            *solved = (
                if known < until { f64::INFINITY } else { known },
                sources.into(),
            );
        }
        let work = (MOST_WORK / bodies.max(1)).max(LEAST_WORK);
        Field {
            sources: solved.1.clone(),
            known_until: known_until(&solved.1),
            plane: shared.plane,
            step: shared.step,
            tries: (work / shared.sources.len()).clamp(2, MOST_STEPS),
        }
    }

    /// `path`, known as far as `until` if the work allows. It is one of this many `bodies`.
    #[inline]
    pub fn extended<'a, V: PredictionVector>(
        &self,
        course: &Course<V>,
        path: &'a Path<V::Wide>,
        until: f64,
        bodies: usize,
    ) -> Cow<'a, Path<V::Wide>> {
        let mut path = Cow::Borrowed(path);
        if path.known_until() < until {
            self.until(until, bodies)
                .follow(course, path.to_mut(), until);
        }
        path
    }
}

fn known_until(sources: &[Source]) -> f64 {
    let ends = sources.iter().map(|source| source.path.known_until());
    ends.fold(f64::INFINITY, f64::min)
}

impl MapEntities for Gravity {
    fn map_entities<M: EntityMapper>(&mut self, mapper: &mut M) {
        if let Some(shared) = self.0.take() {
            let mut sources = shared.sources.clone();
            (sources.iter_mut()).for_each(|source| source.course.craft.map_entities(mapper));
            *self = Self::new(sources, shared.plane, shared.step);
        }
    }
}
