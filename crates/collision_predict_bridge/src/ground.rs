//! Which of a body's contacts bear its weight, and how far it must be lifted to clear them.

use bevy::prelude::*;
use smallvec::SmallVec;

use crate::contacts::Touch;

/// The cosine of 15°. Two normals that are closer than that belong to the same ground, or to an inner edge of a mesh that the
/// body is about to cross.
const SAME_GROUND: f32 = 0.966;
/// A contact that bears less than this share of the weight is a wall that the body only touches.
const LEAST_LOAD: f32 = 0.02;
/// This many rounds of Gauss-Seidel are enough to tell which contacts bear a load.
const ROUNDS: usize = 6;

type Few<T> = SmallVec<[T; 4]>;

/// What a body rests on.
#[derive(Clone)]
pub(crate) struct Ground {
    /// The contact that bears the most.
    pub main: Touch,
    /// The total force of the contacts on the body, divided by its mass.
    pub load: f32,
    /// Projects a vector onto the directions in which the body can slide along all the contacts that bear it.
    pub along: Mat3,
}

/// How far to lift a body clear of its contacts, and its ground unless it is leaving that. `free_axes` is 0 for each locked axis,
/// and 1 for the others.
pub(crate) fn footing(
    touches: impl Iterator<Item = Touch>,
    velocity: Vec3,
    pulls @ [acceleration, gravity]: [Vec3; 2],
    free_axes: Vec3,
) -> (Vec3, Option<Ground>) {
    let weight = acceleration.length();
    let is_under = |touch: &Touch| {
        pulls
            .iter()
            .any(|pull| touch.normal.dot(*pull) < -LEAST_LOAD * pull.length())
    };
    // A body that cannot be pushed out of an overlap, such as a kinematic post, is meant to be sunk there.
    let is_sunk = |touch: &Touch| {
        touch.gap < -touch.skin && (touch.normal * free_axes).length() <= LEAST_LOAD
    };
    let mut all: Few<Touch> = touches.filter(|touch| !is_sunk(touch)).collect();
    all.sort_unstable_by(|one, other| one.gap.total_cmp(&other.gap));
    let (mut resting, mut cleared) = (Few::<Touch>::new(), Few::<Touch>::new());
    for touch in all {
        if resting
            .iter()
            .chain(&cleared)
            .any(|kept| kept.normal.dot(touch.normal) > SAME_GROUND)
        {
            continue;
        }
        // A hop that stays within the skin is only the solver's jitter.
        let rise = (velocity - touch.velocity).dot(touch.normal);
        if rise * rise <= 2.0 * weight.max(gravity.length()) * touch.skin {
            resting.push(touch);
        } else if rise > 0.0 && is_under(&touch) {
            cleared.push(touch);
        }
    }

    let free_normal = |touch: &Touch| (touch.normal * free_axes).normalize_or_zero();
    let loads = pushes(
        acceleration,
        resting.iter().map(|touch| (free_normal(touch), 0.0)),
    );
    let mut bearing = Few::new();
    for (touch, load) in resting.into_iter().zip(loads) {
        bearing.extend((load > LEAST_LOAD * weight).then_some((touch, load)));
        cleared.extend((load > LEAST_LOAD * weight || is_under(&touch)).then_some(touch));
    }
    bearing.sort_unstable_by(|one, other| other.1.total_cmp(&one.1));
    let ground = bearing.first().map(|&(main, _)| Ground {
        main,
        load: bearing.iter().map(|it| it.1).sum(),
        along: bearing.iter().fold(Mat3::IDENTITY, |along, (touch, _)| {
            let normal = Some(along * free_normal(touch))
                .filter(|it| it.length() > LEAST_LOAD)
                .map_or(Vec3::ZERO, Vec3::normalize);
            along - Mat3::from_cols(normal * normal.x, normal * normal.y, normal * normal.z)
        }),
    });

    let lifts = pushes(
        Vec3::ZERO,
        cleared
            .iter()
            .map(|touch| (touch.normal, touch.skin - touch.gap)),
    );
    (
        cleared
            .iter()
            .zip(lifts)
            .map(|(touch, lift)| touch.normal * lift)
            .sum(),
        ground,
    )
}

/// How far to push `point` along each plane's normal so that it reaches that plane's offset, by projected Gauss-Seidel.
fn pushes(mut point: Vec3, planes: impl ExactSizeIterator<Item = (Vec3, f32)>) -> Few<f32> {
    let (mut pushes, planes) = (
        Few::from_elem(0.0, planes.len()),
        planes.collect::<Few<_>>(),
    );
    for _ in 0..if planes.len() > 1 { ROUNDS } else { 1 } {
        for (push, &(normal, least)) in pushes.iter_mut().zip(&planes) {
            let more = (least - point.dot(normal)).max(-*push);
            *push += more;
            point += normal * more;
        }
    }
    pushes
}
