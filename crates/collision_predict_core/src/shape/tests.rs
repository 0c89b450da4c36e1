//! Checks shapes against known answers and brute force. No expected value comes from the code under test.

use std::collections::BTreeSet;

use bevy_math::{DAffine3, DMat3, DQuat, DVec3, IVec2, Vec2, Vec3};
use fastrand::Rng;

use super::piece::Core;
use super::{Aabb, Boxes, Figure, Piece, Placed, Posed, Ray, Separation, Shape, SweepLimits, Tree};

const NOISE: f64 = 1e-12;

/// A point whose first `axes` coordinates are within `size` of zero.
fn point(rng: &mut Rng, size: f32, axes: usize) -> Vec3 {
    Vec3::from([0, 1, 2].map(|axis| {
        if axis < axes {
            (2.0 * rng.f32() - 1.0) * size
        } else {
            0.0
        }
    }))
}

/// The separation of two solid hulls with its depth, after both are turned by `rotation`.
fn separation(hulls: [&[Vec3]; 2], rotation: &DMat3, axes: usize) -> Separation {
    let pieces = hulls.map(|points| Piece::new(points, Core::Solid, &DAffine3::IDENTITY, 0.0));
    let pair = pieces.each_ref().map(|piece| Posed {
        piece,
        rotation: Some(rotation),
        shift: DVec3::ZERO,
    });
    Separation::new(pair, NOISE)
        .with_depth(pair, axes, NOISE, DVec3::X)
        .0
}

fn placed(shape: &Shape) -> Placed {
    assert_eq!(shape.fault(), None);
    Placed::new(shape, &DAffine3::IDENTITY, 1.0, DVec3::ZERO)
}

#[test]
fn two_boxes_have_the_distance_or_the_depth_that_their_sides_give() {
    let (mut rng, mut overlaps) = (Rng::with_seed(1), 0);
    for _ in 0..400 {
        let boxes = [(); 2].map(|()| {
            let (centre, half) = (point(&mut rng, 2.0, 3), point(&mut rng, 2.0, 3).abs() + 0.1);
            [centre - half, centre + half]
        });
        let [a, b] = boxes.map(|ends| {
            [0, 1, 2, 3, 4, 5, 6, 7]
                .map(|bits| Vec3::from([0, 1, 2].map(|axis| ends[(bits >> axis) & 1][axis])))
        });
        let [[a_min, a_max], [b_min, b_max]] = boxes.map(|ends| ends.map(|end| end.as_dvec3()));
        let gaps = (b_min - a_max).max(a_min - b_max);
        let expected = gaps.max(DVec3::ZERO).length() + gaps.max_element().min(0.0);
        let rotation =
            DMat3::from_quat(DQuat::from_scaled_axis(point(&mut rng, 3.0, 3).as_dvec3()));
        let found = separation([&a, &b], &rotation, 3).distance;
        assert!(
            (found - expected).abs() < 1e-9,
            "{found} for {expected}: {boxes:?}"
        );
        overlaps += usize::from(expected < 0.0);
    }
    assert!((50..350).contains(&overlaps), "{overlaps}");
}

#[test]
fn a_segment_is_as_far_from_a_box_as_from_the_same_corners_in_another_order() {
    let mut rng = Rng::with_seed(7);
    for case in 0..2000 {
        let turn = DMat3::from_quat(DQuat::from_scaled_axis(point(&mut rng, 3.0, 3).as_dvec3()));
        let shear = DMat3::from_cols_array(
            &[(); 9].map(|()| (rng.f64() - 0.5) * [0.0, 1e-7, 1.0][case % 3]),
        );
        let half = point(&mut rng, 3.0, 3).abs() + 0.1;
        let mut corners = [0, 1, 2, 3, 4, 5, 6, 7].map(|bits| {
            half * Vec3::from([1, 2, 4].map(|bit| if bits & bit == 0 { 1.0 } else { -1.0 }))
        });
        // Some hulls are no box at all.
        corners[7] *= if case % 5 == 0 { 0.5 } else { 1.0 };
        let ends = [point(&mut rng, 6.0, 3), point(&mut rng, 6.0, 3)];
        let found = separation([&ends[case % 2..], &corners], &(turn + shear), 3);
        corners.swap(0, 3);
        corners.swap(1, 3);
        let expected = separation([&ends[case % 2..], &corners], &(turn + shear), 3);
        assert!(
            (found.distance - expected.distance).abs() < 1e-9,
            "case {case}: {found:?} for {expected:?}"
        );
    }
}

#[test]
fn the_closed_form_for_a_box_takes_a_cuboid() {
    let shape = placed(&Shape::cuboid(Vec3::new(2.0, 4.0, 6.0), 3));
    let piece = Figure::new(Some(&shape), 0.0)
        .only_piece()
        .unwrap()
        .into_owned();
    let cuboid =
        super::cuboid::Cuboid::new(piece.points[..].try_into().unwrap(), NOISE, |it| it).unwrap();
    let offset = cuboid.offset_from(DVec3::new(4.0, 0.5, -4.0)).unwrap();
    assert!(offset.abs_diff_eq(DVec3::new(-3.0, 0.0, 1.0), NOISE));
}

#[test]
fn two_flat_hulls_are_as_far_apart_as_their_widest_gap_in_any_direction() {
    let (mut rng, mut overlaps) = (Rng::with_seed(2), 0);
    for _ in 0..200 {
        let [a, b] = [(); 2].map(|()| {
            let centre = point(&mut rng, 1.5, 2);
            Vec::from_iter((0..rng.usize(3..7)).map(|_| centre + point(&mut rng, 2.0, 2)))
        });
        let gap_along = |direction: DVec3| {
            let height = |point: &Vec3| point.as_dvec3().dot(direction);
            b.iter().map(height).fold(f64::MAX, f64::min)
                - a.iter().map(height).fold(f64::MIN, f64::max)
        };
        // The widest gap is along the line between two corners, or perpendicular to an edge.
        let corners = Vec::from_iter(a.iter().chain(&b).map(|point| point.as_dvec3()));
        let lines = corners.iter().flat_map(|from| {
            corners
                .iter()
                .filter_map(move |to| (to - from).try_normalize())
        });
        let expected = lines
            .flat_map(|line| [line, line.cross(DVec3::Z)])
            .map(gap_along)
            .fold(f64::MIN, f64::max);
        let found = separation([&a, &b], &DMat3::IDENTITY, 2);
        assert!(
            (found.distance - expected).abs() < 1e-9,
            "{found:?} for {expected}"
        );
        assert!(
            (gap_along(found.normal) - expected).abs() < 1e-9,
            "{found:?}"
        );
        overlaps += usize::from(expected < 0.0);
    }
    assert!((30..170).contains(&overlaps), "{overlaps}");
}

/// When a ray's centre is inside a box that is widened by `pad` on each side.
fn times_inside(ray: &Ray, aabb: Aabb, pad: f64) -> Option<[f64; 2]> {
    let [low, high] = [aabb.min.as_dvec3() - pad, aabb.max.as_dvec3() + pad]
        .map(|corner| (corner - ray.origin) / ray.velocity + ray.span[0]);
    let entry = low.min(high).max_element().max(ray.span[0]);
    let exit = low.max(high).min_element().min(ray.span[1]);
    (entry <= exit).then_some([entry, exit])
}

#[test]
fn a_sweep_through_a_tree_finds_what_testing_every_box_finds() {
    let (mut rng, mut hits) = (Rng::with_seed(3), 0);
    for count in [0, 1, 4, 5, 17, 300] {
        let boxes = Vec::from_iter((0..count).map(|_| {
            let min = point(&mut rng, 10.0, 3);
            Aabb {
                min,
                max: min + point(&mut rng, 5.0, 3).abs(),
            }
        }));
        let tree = Tree::new((0..).zip(boxes.iter().copied()));
        for _ in 0..100 {
            let [origin, mut velocity] = [(); 2].map(|()| point(&mut rng, 10.0, 3).as_dvec3());
            // Half of the rays do not move along one of the axes.
            velocity[rng.usize(..3)] *= f64::from(rng.u8(..2));
            let (ray, gap) = (Ray::new(origin, velocity, rng.f64(), [1.0, 3.0]), rng.f64());
            let mut found = vec![None; count];
            let swept: Result<(), ()> =
                tree.sweep(&ray, &SweepLimits::soonest(gap), |item, span| {
                    // A second visit to an item is an error.
                    found[item as usize]
                        .replace(span)
                        .map_or(Ok(()), |_| Err(()))
                });
            assert_eq!(swept, Ok(()));
            for (&aabb, found) in boxes.iter().zip(found) {
                if let Some([entry, exit]) = times_inside(&ray, aabb, ray.radius + gap) {
                    assert!(
                        found.is_some_and(|[from, until]| from <= entry && exit <= until),
                        "{aabb:?}"
                    );
                    hits += 1;
                } else if times_inside(&ray, aabb, ray.radius + gap + 1e-3).is_none() {
                    assert_eq!(found, None, "{aabb:?}");
                }
            }
        }
    }
    assert!(hits > 300, "{hits}");
}

#[test]
fn a_polygon_encloses_the_points_from_which_a_ray_crosses_it_an_odd_number_of_times() {
    let (mut rng, mut inside) = (Rng::with_seed(4), 0);
    for _ in 0..100 {
        // Corners on a small grid make many edges cross one another or lie on one another.
        let rings = [(); 2].map(|()| {
            Vec::from_iter((0..rng.usize(3..12)).map(|_| point(&mut rng, 2.5, 2).round()))
        });
        let polygon = placed(&Shape::polygon(rings.to_vec()));
        for _ in 0..40 {
            let probe = point(&mut rng, 2.5, 2).as_dvec3();
            // This ray goes up, whereas the polygon's own ray goes to the right.
            let edges = rings
                .iter()
                .flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
            let crossings = edges.filter(|(from, to)| {
                let [from, to] = [from, to].map(|end| end.as_dvec3() - probe);
                (from.x > 0.0) != (to.x > 0.0) && from.lerp(to, from.x / (from.x - to.x)).y > 0.0
            });
            let expected = crossings.count() % 2 == 1;
            assert_eq!(
                Figure::new(Some(&polygon), 0.0).encloses(probe),
                expected,
                "{probe} in {rings:?}"
            );
            inside += usize::from(expected);
        }
    }
    assert!((500..3500).contains(&inside), "{inside}");
}

/// The outline of a map of unit cells, cut into sides of single cells. Each side is given as twice its midpoint.
fn outline(map: &Shape) -> Vec<[i32; 2]> {
    let mut sides = Vec::new();
    let selected: Result<(), ()> =
        Figure::new(Some(&placed(map)), 0.0).select(&|_, _| true, &mut |piece| {
            let [from, to] = [0, 1].map(|end| piece.points[end].truncate().as_ivec2());
            let (step, length) = ((to - from).signum(), (to - from).abs().max_element());
            sides.extend((0..length).map(|cell| (2 * from + step * (2 * cell + 1)).to_array()));
            Ok(())
        });
    assert_eq!(selected, Ok(()));
    sides.sort_unstable();
    sides
}

#[test]
fn the_outline_of_an_edited_tile_map_is_where_solid_cells_meet_empty_cells() {
    let mut rng = Rng::with_seed(5);
    // The cells cluster round the corners of chunks that are far enough apart to need several levels of the trie.
    let mut cell = || [(); 2].map(|()| [0, 32, -128, 9600][rng.usize(..4)] + rng.i32(-2..2));
    let mut solid = BTreeSet::from_iter((0..100).map(|_| cell()));
    let mut map = Shape::tiles(Vec2::ONE, &mut solid.iter().copied().map(IVec2::from));
    for _ in 0..15 {
        let mut expected = Vec::new();
        for cell in solid.iter().copied().map(IVec2::from) {
            let steps = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y].into_iter();
            let open = steps.filter(|&step| !solid.contains(&(cell + step).to_array()));
            expected.extend(open.map(|step| (2 * cell + 1 + step).to_array()));
        }
        expected.sort_unstable();
        let before = map.clone();
        for edited in [(); 20].map(|()| cell()) {
            let was_solid = solid.remove(&edited) || !solid.insert(edited);
            assert_eq!(map.set_tile(edited.into(), !was_solid), Some(was_solid));
        }
        // Checking the older clone also shows that the edits have left it alone.
        assert_eq!(outline(&before), expected);
    }
}
