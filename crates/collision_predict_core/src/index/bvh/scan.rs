//! Tests a few probes against every proxy, with no tree. For so few, a tree would not repay its building.

use core::ops::ControlFlow;

use crate::support::parallel::with_simd;
use fearless_simd::Level;
use smallvec::SmallVec;

use super::build_params::BuildParams;
use super::lanes::{LANES, set_bits};
use super::leaf::Leaf;
use super::moving_aabb::MovingAabb;
use crate::geometry::PredictionVector;
use crate::index::proxy::Proxy;

/// Gives `found` the index of each of `probes` with that of each of `proxies` that it may hit, until that breaks. A probe
/// and the times are as for [`query_between`](super::Bvh::query_between).
pub(in crate::index) fn scan<V: PredictionVector>(
    proxies: &[Proxy<V>],
    probes: &[[Proxy<V>; 2]],
    during: Option<[f32; 2]>,
    simd: Level,
    found: &mut dyn FnMut([usize; 2]) -> ControlFlow<()>,
) -> ControlFlow<()> {
    let params = BuildParams::for_single_proxies();
    let around = |probe| MovingAabb::around(probe, &params);
    let bounds: SmallVec<[_; 1]> = probes
        .iter()
        .map(|[low, high]| around(low).union(&around(high)))
        .collect();
    let (mut leaf, vacant) = (Leaf::default(), Proxy::default());
    with_simd!(simd, simd => {
        for (proxies, first) in proxies.chunks(LANES).zip((0..).step_by(LANES)) {
            leaf.fill_lanes(#[inline(always)] |lane| (0, *proxies.get(lane).unwrap_or(&vacant)));
            for (index, ([low, high], bound)) in probes.iter().zip(&bounds).enumerate() {
                let touches = if low.ball == high.ball { leaf.touches(simd, low, during) } else { u64::MAX };
                // Boxes are dearer, but hold what that test lets pass unseen.
                if touches & leaf.admits(simd, low.filter) != 0 {
                    let overlaps = leaf.bounds(&params).overlaps_during(simd, bound, params.span, during);
                    set_bits(touches & overlaps).try_for_each(|lane| found([index, first + lane]))?;
                }
            }
        }
        ControlFlow::Continue(())
    })
}
