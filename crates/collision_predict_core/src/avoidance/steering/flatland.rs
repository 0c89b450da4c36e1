//! The walls of a 2D scene, as a craft's route must know them.

use bevy_math::DVec2;

use super::members::Member;
use super::routes::{
    Atlas, Barrier, Barriers, Charts, Errand, Footprint, Pairing, Square, Trip, Walls, WallsOf,
    unit_for,
};
use super::wayfinding::Terrain;
use crate::geometry::PredictionVector;
use crate::world::search::Scene;
use crate::world::store::BodyView;

/// A level of up to this many pieces is mapped whole, which takes a few milliseconds. A larger one is mapped near the craft.
const SMALL_LEVEL: usize = 2_000;
/// A window of more segments than this is not mapped. It would take about a second.
const MOST_SEGMENTS: usize = 200_000;

/// One tick's view of the walls.
pub(super) struct Flatland<'a, V: PredictionVector> {
    pub scene: &'a Scene<V>,
    pub walls: &'a Walls<V>,
    pub atlas: &'a mut Atlas<Pairing>,
    /// The members of the group, by their indices.
    pub members: Vec<Member>,
}

impl<'a, V: PredictionVector> Flatland<'a, V> {
    fn walls_of(&self, craft: usize) -> WallsOf<'a, V> {
        self.walls.of(
            self.scene,
            self.members[craft].slot,
            self.members[craft].filter,
        )
    }
}

impl<V: PredictionVector> Terrain for Flatland<'_, V> {
    fn clear_share(&mut self, craft: usize, from: DVec2, offset: DVec2, radius: f64) -> f64 {
        self.walls_of(craft)
            .clear_share(from.extend(0.0), offset.extend(0.0), radius)
    }

    fn is_flat(&self) -> bool {
        true
    }

    fn least_radius(&self, craft: usize, radius: f64) -> f64 {
        let bodies = self.scene.bodies.covered_by(self.members[craft].id);
        bodies
            .map(BodyView::thickness)
            .fold(0.0, f64::max)
            .clamp(radius / 16.0, radius)
    }

    fn consult(&mut self, craft: usize, errand: Errand, ask: &mut dyn FnMut(Charts)) {
        let walls = self.walls_of(craft);
        let mut barriers = |window: Square, _| {
            let mut found = Barriers::default();
            let mut trace = |piece| {
                let outline = Footprint::new(&piece, window).outline(unit_for(errand.radius));
                found.all.extend(outline.into_iter().map(|ends| Barrier {
                    ends,
                    leads_to: None,
                }));
                if found.all.len() <= MOST_SEGMENTS {
                    Ok(())
                } else {
                    Err(())
                }
            };
            walls.each_piece(window, &mut trace).ok().and(Some(found))
        };
        let trip = Trip {
            errand,
            levels: [0.0; 2],
            goal_height: 0.0,
            is_on: &|_, _| true,
            bounds: self.walls.bounds(),
            is_small: self.walls.pieces() <= SMALL_LEVEL,
        };
        self.atlas.consult(walls.pairing, &trip, &mut barriers, ask);
    }
}
