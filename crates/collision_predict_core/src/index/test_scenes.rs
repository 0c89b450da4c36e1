//! Seeded proxies, for the tests of the broad phase.

use fastrand::Rng;
use fearless_simd::Level;

use super::filter::Filter;
use super::proxy::{Proxies, Proxy};
use crate::geometry::{Body, PredictionVector};
use crate::support::parallel::Workers;

pub const ONE_THREAD: Workers = Workers::alone(Level::baseline());

impl<V: PredictionVector> Proxies<V> for Vec<Proxy<V>> {
    fn slots(&self) -> usize {
        self.len()
    }

    fn proxy(&self, slot: u32) -> Proxy<V> {
        self[slot as usize]
    }
}

/// A random vector in a square or cube of side `size` around the origin.
pub fn any_vector<V: PredictionVector>(rng: &mut Rng, size: f32) -> V {
    let mut vector = V::default();
    (0..V::AXES).for_each(|axis| vector[axis] = (rng.f32() - 0.5) * size);
    vector
}

/// Random proxies, of which about one in three hits another. A few are huge, have a long horizon, are scenery or are vacant.
pub fn field<V: PredictionVector>(count: usize, seed: u64) -> Vec<Proxy<V>> {
    let mut rng = Rng::with_seed(seed);
    let side = [80.0, 40.0][V::AXES - 2] * (count as f32).powf(1.0 / V::AXES as f32);
    let proxy = |slot: u32| {
        let (position, velocity) = (any_vector(&mut rng, side), any_vector(&mut rng, 120.0));
        let rare = rng.u8(..50);
        Proxy {
            ball: Body::new(position, velocity, if rare == 0 { 40.0 } else { 4.0 }),
            horizon: if rare == 1 { 30.0 } else { 2.0 },
            filter: Filter {
                memberships: [0, 2, 1][usize::from(rare.wrapping_sub(2).min(2))],
                filters: if rare == 4 { 1 } else { 3 },
                craft: if rare > 45 { Filter::SCENERY } else { slot },
            },
        }
    };
    (0..count as u32).map(proxy).collect()
}

/// The oracle: whether two proxies may pair, and touch within the larger horizon. It calls none of the code that it checks.
pub fn meet<V: PredictionVector>(a: &Proxy<V>, b: &Proxy<V>) -> bool {
    let accepts = |own: Filter, other: Filter| own.filters & other.memberships != 0;
    let are_one_craft = a.filter.craft == b.filter.craft && a.filter.craft != Filter::NO_CRAFT;
    if are_one_craft || !accepts(a.filter, b.filter) || !accepts(b.filter, a.filter) {
        return false;
    }
    let between = |from: V, to: V| to.to_world().as_dvec3() - from.to_world().as_dvec3();
    let (offset, velocity) = (
        between(a.ball.position, b.ball.position),
        between(a.ball.velocity, b.ball.velocity),
    );
    // With no relative velocity the quotient is NaN, which `max` turns to zero.
    let nearest = (-offset.dot(velocity) / velocity.length_squared()).max(0.0);
    let time = nearest.min(a.horizon.max(b.horizon).into());
    (offset + velocity * time).length() <= f64::from(a.ball.radius) + f64::from(b.ball.radius)
}
