//! Sorts the crafts of one dimension into groups, and has each group choose its velocities.

use std::collections::VecDeque;

use super::agent::Agent;
use super::flatland::Flatland;
use super::ground::GroundCrowd;
use super::group::Group;
use super::lookout::Lookout;
use super::members::{self, Unfit};
use super::obstacles::OpenSpace;
use super::progress::Progress;
use super::request::{Choice, Request};
use super::routes::{Atlas, Pairing, Walls};
use crate::geometry::PredictionVector;
use crate::support::id::Id;
use crate::world::search::Scene;
use crate::world::settings::USUAL_TICK;

/// The crafts that steer on one tick. Only its buffers and its maps outlast that tick.
#[derive(Default)]
pub struct Crowd<V: PredictionVector> {
    /// The crafts that move freely, in 2D or in 3D.
    free: Group<V>,
    lookout: Lookout,
    walls: Walls<V>,
    atlas: Atlas<Pairing>,
    /// The crafts that keep to the ground, with one crowd for each direction that is up.
    grounded: Vec<GroundCrowd<V>>,
    /// The index of the crowd of each such craft, in the order in which they were added.
    places: VecDeque<usize>,
}

impl<V: PredictionVector> Crowd<V> {
    /// Empties the crowd for a new tick.
    pub fn clear(&mut self) {
        self.free.clear();
        self.grounded.retain_mut(GroundCrowd::clear);
        self.places.clear();
    }

    /// Adds the craft of `id`, which is among the bodies of a `scene`, and returns `Ok(None)`. It takes the craft's `progress`.
    ///
    /// A craft that has no top speed or no thrust is not added, so the others must do all the avoiding. The velocity that it will
    /// fly is returned instead.
    #[inline]
    pub fn add(
        &mut self,
        id: Id,
        request: Request<V>,
        progress: &mut Progress,
        scene: &Scene<V>,
    ) -> Result<Option<V>, Unfit> {
        let tick = tick_of(scene);
        let (member, orders) = members::read(id, request, scene, tick)?;
        if !(orders.limits.max_speed > 0.0 && orders.limits.max_change > 0.0) {
            return Ok(Some(orders.limits.rounded(orders.limits.braked())));
        }
        match request.up {
            Some(up) if const { V::AXES == 3 } => {
                let place = self
                    .grounded
                    .iter()
                    .position(|crowd| crowd.up == up)
                    .unwrap_or(self.grounded.len());
                self.grounded
                    .extend((place == self.grounded.len()).then(|| GroundCrowd::new(up)));
                self.grounded[place].add(scene, (member, orders), &request, progress, tick);
                self.places.push_back(place);
            }
            _ => self.free.add(
                (member, Agent::new(&orders, tick)),
                &request,
                progress,
                tick,
            ),
        }
        Ok(None)
    }

    /// Chooses the velocities, which [`Self::take`] then returns.
    pub(crate) fn choose(&mut self, scene: &Scene<V>) {
        let (tick, group, lookout) = (tick_of(scene), &mut self.free, &mut self.lookout);
        if const { V::AXES == 3 } {
            self.grounded
                .iter_mut()
                .for_each(|crowd| crowd.choose(scene, tick));
        }
        if group.crafts.is_empty() {
            return;
        }
        group.rank(&scene.bodies);
        lookout.begin(scene, group.crafts.iter().map(|(member, _)| member.id));
        let needs_ways = |group: &Group<V>| {
            group
                .crafts
                .iter()
                .zip(&group.progress)
                .any(|((member, _), progress)| member.is_holding || progress.planned_for.is_some())
        };
        let mut flatland = None;
        if const { V::AXES == 2 } && (lookout.has_any(scene) || needs_ways(group)) {
            let changed = self.walls.update(scene, |slot| lookout.steers(slot));
            self.atlas
                .forget(|window| changed.iter().any(|&place| window.overlaps(place)));
            let members = group.crafts.iter().map(|craft| craft.0).collect();
            let (walls, atlas) = (&self.walls, &mut self.atlas);
            group.find_ways(
                flatland.insert(Flatland {
                    scene,
                    walls,
                    atlas,
                    members,
                }),
                tick,
            );
        }
        group.arrange(scene.workers(), &scene.bodies.wrap, tick);
        lookout.update(scene, &group.tree, &group.crafts);
        group.choose(
            &OpenSpace {
                scene,
                lookout,
                tick,
            },
            scene.workers(),
            tick,
        );
        if let Some(flatland) = &mut flatland {
            group.plan_passing(flatland);
        }
    }

    /// What was chosen for the craft of `id`, if it was added. That gives its `progress` back. The crafts must be asked for in the
    /// order that they were added in.
    #[inline]
    pub fn take(&mut self, id: Id, progress: &mut Progress) -> Option<Choice<V>> {
        if let Some(index) = self.free.take(id, progress) {
            return Some(self.free.choices[index]);
        }
        let choice = self.grounded[*self.places.front()?].take(id, progress)?;
        self.places.pop_front();
        Some(choice)
    }
}

/// The seconds for which a chosen velocity is flown.
fn tick_of<V: PredictionVector>(scene: &Scene<V>) -> f64 {
    match scene.bodies.settings.tick {
        0.0 => USUAL_TICK,
        tick => tick.into(),
    }
}
