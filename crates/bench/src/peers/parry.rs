//! parry's `Bvh` over swept boxes, with its cast for each kind of shape.

/// parry2d and parry3d have the same names and no trait in common.
macro_rules! peer {
    ($parry:ident) => {
        use $parry::{
            bounding_volume::Aabb,
            math::{Pose, Vector},
            partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace},
            query::ShapeCastOptions,
        };

        use crate::{
            peers::{Finder, swept_box},
            scene::Actor,
        };

        #[derive(Clone, Copy)]
        enum Upkeep {
            Rebuild(BvhBuildStrategy),
            Refit,
            RefitAndOptimize,
        }

        pub fn settings() -> Vec<Finder> {
            use {BvhBuildStrategy::*, Upkeep::*};
            [Rebuild(Binned), Rebuild(Ploc), Refit, RefitAndOptimize]
                .map(finder)
                .into()
        }

        fn finder(upkeep: Upkeep) -> Finder {
            let (mut bvh, mut workspace) = (Bvh::new(), BvhWorkspace::default());
            Box::new(move |scene, pairs| {
                let boxes = scene.actors.iter().enumerate().map(|(index, actor)| {
                    let (low, high) = swept_box(actor, scene.horizon);
                    (index, Aabb::new(vector(low), vector(high)))
                });
                if bvh.is_empty() {
                    bvh = Bvh::from_iter(BvhBuildStrategy::Binned, boxes);
                } else {
                    boxes.for_each(|(index, aabb)| {
                        bvh.insert_or_update_partially(aabb, index as u32, 0.0);
                    });
                }
                match upkeep {
                    Upkeep::Rebuild(strategy) => bvh.rebuild(&mut workspace, strategy),
                    Upkeep::Refit => bvh.refit(&mut workspace),
                    Upkeep::RefitAndOptimize => {
                        bvh.refit(&mut workspace);
                        bvh.optimize_incremental(&mut workspace);
                    }
                }
                bvh.traverse_bvtt_single_tree::<false>(&mut workspace, &mut |first, second| {
                    let [a, b] = [first, second].map(|index| &scene.actors[index as usize]);
                    if a.pairs_with(b) && collides(a, b, scene.horizon) {
                        pairs.push([first, second]);
                    }
                });
            })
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

        fn collides(a: &Actor, b: &Actor, horizon: f32) -> bool {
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
    use parry2d::{query::details::cast_shapes_support_map_support_map, shape::Cuboid};

    peer!(parry2d);

    fn collides(a: &Actor, b: &Actor, horizon: f32) -> bool {
        let [(ours, own), (theirs, other)] = [a, b].map(|actor| {
            let (size, angle) = actor.rectangle.unwrap_or_default();
            (
                Pose::new(vector(actor.body.position), angle),
                Cuboid::new(vector(size.extend(0.0)) / 2.0),
            )
        });
        let velocity = ours.rotation.inverse() * vector(b.body.velocity - a.body.velocity);
        let options = ShapeCastOptions::with_max_time_of_impact(horizon);
        cast_shapes_support_map_support_map(&ours.inv_mul(&theirs), velocity, &own, &other, options)
            .is_some()
    }
}
