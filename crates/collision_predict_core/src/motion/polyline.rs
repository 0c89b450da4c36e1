//! Cuts a path into straight lines, for drawing.

use std::collections::BinaryHeap;

use super::cubic::Chord;
use super::path::Path;
use super::relative::Relative;
use crate::geometry::{PredictionVector, WideVector};
use crate::support::sort::sort_by;

/// A path is cut into at most this many lines, which bounds the work to about a millisecond.
const MOST_LINES: usize = 4096;
/// An error of this share of a length is under a pixel when that length fills a screen.
const SHARE_OF_A_LENGTH: f64 = 1.0 / 4096.0;
/// An error of this share of a body's radius is under a pixel until the body fills a quarter of a screen.
const SHARE_OF_A_RADIUS: f64 = 1.0 / 128.0;

/// The part of a path that is to be drawn.
pub struct PathSection<'a, V: PredictionVector> {
    /// Where the path starts.
    pub origin: V,
    /// The whole path.
    pub path: &'a Path<V::Wide>,
    /// The time at which to stop, unless the path is not known that far.
    pub until: f32,
    /// The radius of the body that flies it.
    pub radius: f32,
}

impl<V: PredictionVector> PathSection<'_, V> {
    /// The points of a polyline for an unknown camera. It looks smooth both at the scale of the whole path and at that of the body.
    pub fn points(&self) -> Vec<V> {
        let whole = self.chord(self.span());
        let of_path = ((whole.to - whole.from).length() + whole.pad) * SHARE_OF_A_LENGTH;
        // Without a least distance, the line at the start of a path from rest would be halved for ever.
        let least_distance = (of_path * f64::from(f32::EPSILON)).min(1.0);
        self.points_within(&|chord| {
            // A body of no radius gives no scale. But a view that shows both the start of the path and this chord is at least as
            // wide as the distance between them.
            let of_body = match self.radius > 0.0 {
                true => f64::from(self.radius) * SHARE_OF_A_RADIUS,
                false => self.distance(chord).max(least_distance) * SHARE_OF_A_LENGTH,
            };
            of_path.min(of_body)
        })
    }

    /// The points of a polyline that stays near the path. `tolerance` gives the error allowed along each chord.
    ///
    /// The line whose error looks largest from the start of the path is halved first. So a path that would need too many lines is
    /// still accurate near its body, and is coarse only far away.
    pub fn points_within(&self, tolerance: &dyn Fn(&Chord<V::Wide>) -> f64) -> Vec<V> {
        // The times and the ranks are never negative, so their bits sort in the same order as their values.
        let mut coarse = BinaryHeap::new();
        let check = |span: [f64; 2], coarse: &mut BinaryHeap<(u64, [u64; 2])>| {
            let chord = self.chord(span);
            // A chord runs through the middle of the bend, so a line between two points of the path can be twice
            // the pad from the path.
            if 2.0 * chord.pad > tolerance(&chord) {
                let rank = chord.pad / (self.distance(&chord) + f64::from(self.radius));
                coarse.push((rank.to_bits(), span.map(f64::to_bits)));
            }
        };
        // Each contact is a corner, and gets a point of its own.
        let [from, until] = self.span();
        let corners = self
            .path
            .corners()
            .filter(|&time| from < time && time < until)
            .take(MOST_LINES / 2);
        let mut times: Vec<_> = [from].into_iter().chain(corners).chain([until]).collect();
        times
            .array_windows()
            .for_each(|&span| check(span, &mut coarse));
        while times.len() <= MOST_LINES
            && let Some((_, span)) = coarse.pop()
        {
            let [from, until] = span.map(f64::from_bits);
            let middle = from.midpoint(until);
            times.push(middle);
            check([from, middle], &mut coarse);
            check([middle, until], &mut coarse);
        }
        sort_by(&mut times, f64::total_cmp);
        let at = |time| V::narrow(self.origin.widen() + self.path.state(time).position);
        times.into_iter().map(at).collect()
    }

    fn span(&self) -> [f64; 2] {
        let until = f64::from(self.until).min(self.path.known_until());
        [self.path.start, until.max(self.path.start)]
    }

    fn chord(&self, [from, until]: [f64; 2]) -> Chord<V::Wide> {
        let still = Path::straight(V::Wide::default());
        Relative::new(&still, self.path, self.origin.widen()).chord(from, until)
    }

    /// The least distance from the start of the path to a chord.
    fn distance(&self, chord: &Chord<V::Wide>) -> f64 {
        let [from, to] = [chord.from, chord.to].map(|end| end - self.origin.widen());
        Chord { from, to, ..*chord }.distance()
    }
}
