//! Tests a few probes against every proxy by brute force. For so few probes, a tree would not repay the cost of building it.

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

/// Calls `found` with the index of a probe and the index of a proxy that it may hit, for every such pair, until `found` returns
/// `Break`. Each of the `probes`, and `during`, are as in [`query_between`](super::Bvh::query_between).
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
                // The box test costs more, but it also rejects proxies that the test above had to skip.
                if touches & leaf.admits(simd, low.filter) != 0 {
                    let overlaps = leaf.bounds(&params).overlaps_during(simd, bound, params.span, during);
                    set_bits(touches & overlaps).try_for_each(|lane| found([index, first + lane]))?;
                }
            }
        }
        ControlFlow::Continue(())
    })
}
