//! Keeps maps, and chooses how large a one to search. A map depends only on the walls and on the question, so keeping it changes no
//! answer.

use std::sync::Arc;

use bevy_math::DVec2;

use super::map::{Barrier, Barriers, Map};
use super::outlines::Footprint;
use super::plane::Square;
use super::route::Route;
use super::search::{Found, Search};
use super::stations::Stations;

/// A craft passes a gap that is this many times its own width. That covers the error of a map, and the room that steering keeps.
const FIT: f64 = 1.025;
/// A window is at least the first of these many units from its centre to its side, and at most the second.
const HALVES: [f64; 2] = [128.0, 1e9];
/// A window leaves this many units clear round what it must hold.
const BORDER: f64 = 16.0;
/// A larger window is searched if a way that leaves this one might be shorter than this share of the way within it.
const SHORTER: f64 = 0.8;
/// At most this many maps are kept.
const MOST_MAPS: usize = 64;

/// The unit of length of the maps for a craft of this `radius`.
pub(crate) fn unit_for(radius: f64) -> f64 {
    // A radius that is a power of two keeps its unit, although rounding may take a little off it.
    power_of_two(1.001 * radius) / 2.0
}

/// The least power of two that is more than a `length`.
fn power_of_two(length: f64) -> f64 {
    2.0 * f64::from_bits(length.to_bits() & f64::INFINITY.to_bits())
}

/// A craft's question about its way.
#[derive(Clone, Copy)]
pub(crate) struct Errand<'a> {
    /// The start and the goal.
    pub ends: [DVec2; 2],
    /// If a wall is in the way, a point within this distance of the goal will do.
    pub within: f64,
    /// The craft's radius, and how much room it would like between its centre and each corner.
    pub radius: f64,
    pub room: f64,
    /// The centres and the radii of any crafts that it must go round.
    pub discs: &'a [(DVec2, f64)],
}

/// An errand, with what the terrain knows of it.
pub(crate) struct Trip<'a> {
    pub errand: Errand<'a>,
    /// The levels of the storeys of the start and of the goal, and the height at which the goal was given.
    pub levels: [f64; 2],
    pub goal_height: f64,
    /// Whether the start (0) or the goal (1) is on the storey of some level.
    pub is_on: &'a dyn Fn(usize, f64) -> bool,
    /// The corners of a rectangle that holds all the walls which have an end, and whether they are few enough to map at once.
    pub bounds: [DVec2; 2],
    pub is_small: bool,
}

/// A map, with the question that it answers.
struct Sheet<K> {
    key: (K, Square, f64),
    discs: Vec<(DVec2, f64)>,
    levels: [f64; 2],
    /// It is `None` if the window holds too much.
    map: Option<Arc<Map>>,
}

/// The maps that have been made, with the one that was used last at the end. `K` tells which crafts have the same barriers.
pub(crate) struct Atlas<K>(Vec<Sheet<K>>);

impl<K> Default for Atlas<K> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<K: Copy + PartialEq> Atlas<K> {
    /// Drops the maps whose windows have `changed`.
    pub fn forget(&mut self, changed: impl Fn(Square) -> bool) {
        self.0.retain(|sheet| !changed(sheet.key.1));
    }

    /// Gives `ask` the maps for a `trip`. `barriers` finds those in a square, on the storey of some level, unless there are too many.
    pub fn consult(
        &mut self,
        key: K,
        trip: &Trip,
        barriers: &mut dyn FnMut(Square, f64) -> Option<Barriers>,
        ask: &mut dyn FnMut(Charts),
    ) {
        let unit = unit_for(trip.errand.radius);
        ask(Charts {
            trip,
            map: &mut |window, level| {
                self.map((key, window, unit), trip.errand.discs, level, barriers)
            },
        });
    }

    /// The map of the storey of some `level`, with some `discs` on it, unless its window holds too much.
    fn map(
        &mut self,
        key @ (_, window, unit): (K, Square, f64),
        discs: &[(DVec2, f64)],
        level: f64,
        barriers: &mut dyn FnMut(Square, f64) -> Option<Barriers>,
    ) -> Option<Arc<Map>> {
        let is_right = |sheet: &Sheet<K>| {
            sheet.key == key
                && sheet.discs == discs
                && sheet.levels[0] <= level
                && level <= sheet.levels[1]
        };
        let sheet = match self.0.iter().rposition(is_right) {
            Some(index) => self.0.remove(index),
            None => {
                let found = (window.half <= HALVES[1] * unit)
                    .then(|| barriers(window, level))
                    .flatten();
                let levels = found.as_ref().map_or([level; 2], |found| found.levels);
                let map = found.map(|Barriers { mut all, .. }| {
                    let outlines = discs.iter().flat_map(|&(centre, radius)| {
                        Footprint {
                            corners: [centre].into_iter().collect(),
                            radius,
                        }
                        .outline(unit)
                    });
                    all.extend(outlines.map(|ends| Barrier {
                        ends,
                        leads_to: None,
                    }));
                    Arc::new(Map::new(window, unit, &all))
                });
                self.0.drain(..self.0.len().saturating_sub(MOST_MAPS - 1));
                Sheet {
                    key,
                    discs: discs.to_vec(),
                    levels,
                    map,
                }
            }
        };
        self.0.push_mut(sheet).map.clone()
    }
}

/// The maps for one trip.
pub(crate) struct Charts<'a> {
    trip: &'a Trip<'a>,
    /// The map of a window, on the storey of some level.
    map: &'a mut dyn FnMut(Square, f64) -> Option<Arc<Map>>,
}

impl Charts<'_> {
    /// The window to search first, and the one that holds all the walls.
    fn windows(&self) -> [Square; 2] {
        let (Trip { errand, bounds, .. }, unit) = (self.trip, unit_for(self.trip.errand.radius));
        let own = [
            errand.ends[0].min(errand.ends[1]),
            errand.ends[0].max(errand.ends[1]),
        ];
        let whole = window_round([own[0].min(bounds[0]), own[1].max(bounds[1])], unit);
        let is_small = self.trip.is_small && whole.half <= HALVES[1] * unit;
        [
            if is_small {
                whole
            } else {
                window_round(own, unit)
            },
            whole,
        ]
    }

    /// The stations in this many of the `triangles` that are nearest to the start, for crafts of this `radius`. They come from the map of the whole level if
    /// that `is_wide`.
    pub fn stations(&mut self, triangles: usize, radius: f64, is_wide: bool) -> Option<Stations> {
        let (window, ends) = (self.windows()[usize::from(is_wide)], self.trip.errand.ends);
        let found = Search {
            ends,
            radius: FIT * radius,
            has_goal: &|_| false,
            within: &|_| 0.0,
            most_work: triangles,
            map: &mut |level| (self.map)(window, level),
        }
        .run(self.trip.levels[0])?;
        Stations::new(&found, radius, triangles)
    }

    /// Searches a `window` from the start (0) or from the goal (1), and adds the triangles that are searched to the `work`.
    fn search(&mut self, window: Square, from: usize, work: &mut usize) -> Option<Found> {
        let (
            trip,
            Errand {
                ends,
                within,
                radius,
                ..
            },
        ) = (self.trip, self.trip.errand);
        let is_near = |level: f64| from == 0 && (level - trip.goal_height).abs() < within;
        let found = Search {
            ends: [ends[from], ends[1 - from]],
            radius: FIT * radius,
            has_goal: &|level| (trip.is_on)(1 - from, level),
            within: &|level| if is_near(level) { within } else { 0.0 },
            most_work: usize::MAX,
            map: &mut |level| (self.map)(window, level),
        }
        .run(trip.levels[from])?;
        *work += found.work;
        Some(found)
    }

    /// The route for the trip, if there is one. The triangles that are searched are added to the `work`.
    pub fn route(&mut self, work: &mut usize) -> Option<Route> {
        let Errand {
            ends: [start, goal],
            within,
            radius,
            room,
            ..
        } = self.trip.errand;
        let ([mut window, whole], unit) = (self.windows(), unit_for(radius));
        let mut best = None;
        while let Some(found) = self.search(window, 0, work) {
            let way_out = found
                .at_border
                .filter(|_| window != whole)
                .map(|(_, length)| length);
            best = found
                .at_goal
                .map(|end| Route::new(found.stretch(end, radius), goal, room));
            let is_final = match (found.at_goal, way_out) {
                (_, None) => true,
                (Some((_, length)), Some(way_out)) => way_out > SHORTER * length,
                (None, Some(_)) => {
                    within == 0.0
                        && self
                            .search(window, 1, work)
                            .is_some_and(|back| back.at_goal.or(back.at_border).is_none())
                }
            };
            if is_final {
                return best;
            }
            window = if 2.0 * window.half < whole.half {
                Square {
                    half: 2.0 * window.half,
                    ..window
                }
            } else {
                whole
            };
        }
        // There is too much to map, so the craft takes the most promising way out of its own surroundings.
        best.or_else(
            || match self.search(window_round([start; 2], unit), 0, work) {
                Some(found) => Some(Route::new(
                    found.stretch(found.at_goal.or(found.at_border)?, radius),
                    goal,
                    room,
                )),
                None => Some(Route::straight()),
            },
        )
    }
}

/// A window that holds the rectangle between two corners. Its size and its place are rounded, so that crafts near each other share it.
fn window_round([low, high]: [DVec2; 2], unit: f64) -> Square {
    // Rounding its centre to a half of its half side moves that centre by at most a quarter.
    let half = power_of_two(((high - low).max_element() / 2.0 + BORDER * unit) / 0.75)
        .max(HALVES[0] * unit);
    Square {
        centre: (low.midpoint(high) / (half / 2.0)).round() * (half / 2.0),
        half,
    }
}
