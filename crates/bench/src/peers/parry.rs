//! parry's `Bvh` over swept boxes, with its cast for each kind of shape.

/// Defines the peer for one parry crate. It is a macro because parry2d and parry3d have the same names but no trait in common.
macro_rules! peer {
    ($parry:ident) => {
        use $parry::{
            bounding_volume::Aabb,
            math::{Pose, Vector},
            partitioning::{Bvh, BvhBuildStrategy, BvhLeafUpdateStatus, BvhWorkspace},
            query::ShapeCastOptions,
        };

        use crate::{
            peers::{
                Finder, Pair,
                driver::{Bounds, Index, Packed, finder},
            },
            scene::Scene,
        };

        /// How the tree is brought up to date on each tick.
        #[derive(Clone, Copy)]
        enum Upkeep {
            Rebuild(BvhBuildStrategy),
            Refit,
            RefitAndOptimize,
            /// As in rapier, each box is enlarged by this share of its size, and pairs are kept between ticks. A body looks for
            /// new pairs only when it leaves its enlarged box.
            Incremental(f32),
        }

        pub fn settings() -> Vec<Finder> {
            use {BvhBuildStrategy::*, Upkeep::*};
            let new = |upkeep| Parry {
                upkeep,
                bvh: Bvh::new(),
                workspace: BvhWorkspace::default(),
                kept: Vec::new(),
                has_moved: Vec::new(),
            };
            [
                Rebuild(Binned),
                Rebuild(Ploc),
                Refit,
                RefitAndOptimize,
                Incremental(0.05),
                Incremental(0.2),
            ]
            .map(|upkeep| finder(|| new(upkeep), collides))
            .into()
        }

        struct Parry {
            upkeep: Upkeep,
            bvh: Bvh,
            workspace: BvhWorkspace,
            kept: Vec<Pair>,
            has_moved: Vec<bool>,
        }

        impl Index for Parry {
            fn update(&mut self, boxes: &[Bounds]) {
                let Self { bvh, workspace, .. } = self;
                let share = if let Upkeep::Incremental(share) = self.upkeep {
                    share
                } else {
                    0.0
                };
                if bvh.is_empty() {
                    *bvh = Bvh::from_iter(
                        BvhBuildStrategy::Binned,
                        boxes.iter().map(aabb).enumerate(),
                    );
                    bvh.refit(workspace);
                    self.has_moved = vec![true; boxes.len()];
                    if share > 0.0 {
                        bvh.traverse_bvtt_single_tree::<false>(workspace, &mut |a, b| {
                            self.kept.push([a, b])
                        });
                    }
                }
                for ((index, bounds), has_moved) in (0..).zip(boxes).zip(&mut self.has_moved) {
                    let margin = share * (bounds[1] - bounds[0]).max_element();
                    let status = bvh.insert_or_update_partially(aabb(bounds), index, margin);
                    *has_moved = !matches!(status, BvhLeafUpdateStatus::Unchanged);
                }
                match self.upkeep {
                    Upkeep::Rebuild(strategy) => bvh.rebuild(workspace, strategy),
                    Upkeep::Refit => bvh.refit(workspace),
                    Upkeep::RefitAndOptimize => {
                        bvh.refit(workspace);
                        bvh.optimize_incremental(workspace);
                    }
                    Upkeep::Incremental(_) => {
                        bvh.optimize_incremental(workspace);
                        bvh.refit(workspace);
                    }
                }
            }

            fn self_pairs(&mut self, mut visit: impl FnMut(Pair)) {
                let Self {
                    bvh,
                    workspace,
                    kept,
                    has_moved,
                    ..
                } = self;
                if !matches!(self.upkeep, Upkeep::Incremental(_)) {
                    return bvh
                        .traverse_bvtt_single_tree::<false>(workspace, &mut |a, b| visit([a, b]));
                }
                let is_new = |pair: &Pair| pair.iter().any(|&index| has_moved[index as usize]);
                kept.retain(|pair| !is_new(pair));
                bvh.traverse_bvtt_single_tree::<true>(workspace, &mut |a, b| {
                    kept.extend(Some([a, b]).filter(is_new))
                });
                kept.iter().copied().for_each(visit);
            }

            fn query(&mut self, queries: &[Bounds], mut visit: impl FnMut(Pair)) {
                for (index, bounds) in (0..).zip(queries) {
                    self.bvh
                        .intersect_aabb(&aabb(bounds))
                        .for_each(|other| visit([index, other]));
                }
            }
        }

        fn aabb(&[low, high]: &Bounds) -> Aabb {
            Aabb::new(vector(low), vector(high))
        }

        fn vector(vector: bevy::math::Vec3) -> Vector {
            Vector::from_slice(&vector.to_array())
        }
    };
}

macro_rules! balls {
    ($parry:ident) => {
        use $parry::{query::details::cast_shapes_ball_ball, shape::Ball};

        peer!($parry);

        fn collides(_: &Scene, [a, b]: [&Packed; 2], horizon: f32) -> bool {
            let (a, b) = (a.body, b.body);
            let pose = Pose::from_translation(vector(b.position - a.position));
            let options = ShapeCastOptions::with_max_time_of_impact(horizon);
            let velocity = vector(b.velocity - a.velocity);
            cast_shapes_ball_ball(
                &pose,
                velocity,
                &Ball::new(a.radius),
                &Ball::new(b.radius),
                options,
            )
            .is_some()
        }
    };
}

pub mod circles {
    balls!(parry2d);
}

pub mod spheres {
    balls!(parry3d);
}

pub mod boxes {
    use parry2d::{
        query::{
            NonlinearRigidMotion, cast_shapes_nonlinear,
            details::cast_shapes_support_map_support_map,
        },
        shape::Cuboid,
    };

    peer!(parry2d);

    fn collides(scene: &Scene, [a, b]: [&Packed; 2], horizon: f32) -> bool {
        let [(ours, own), (theirs, other)] = [a, b].map(|actor| {
            let (size, angle) = scene.actors[actor.index as usize]
                .rectangle
                .unwrap_or_default();
            (
                Pose::new(vector(actor.body.position), angle),
                Cuboid::new(vector(size.extend(0.0)) / 2.0),
            )
        });
        let spin = |actor: &Packed| scene.actors[actor.index as usize].spin;
        if spin(a) != 0.0 || spin(b) != 0.0 {
            let [first, second] = [(ours, a), (theirs, b)].map(|(pose, actor)| {
                NonlinearRigidMotion::new(
                    pose,
                    Vector::ZERO,
                    vector(actor.body.velocity),
                    spin(actor),
                )
            });
            return cast_shapes_nonlinear(&first, &own, &second, &other, 0.0, horizon, true)
                .is_ok_and(|hit| hit.is_some());
        }
        let velocity = ours.rotation.inverse() * vector(b.body.velocity - a.body.velocity);
        let options = ShapeCastOptions::with_max_time_of_impact(horizon);
        cast_shapes_support_map_support_map(&ours.inv_mul(&theirs), velocity, &own, &other, options)
            .is_some()
    }
}
