//! Turns a body on any path into the straight proxies that the trees can search for.

use std::borrow::Cow;

use bevy_math::DVec3;

use crate::geometry::{PredictionVector, WideVector};
use crate::index::{Filter, Proxy, rounded_outward};
use crate::motion::{FOR_EVER, Path, Relative};
use crate::support::completeness::Completeness;
use crate::world::settings::widening_spans;
use crate::world::store::BodyView;

/// A path that searches a tree is halved at most this many times, which gives up to 64 chords.
const HALVINGS: u32 = 6;
/// A chord is not halved once its pad is within this many of the body's radii, or within this fraction of the span's length.
const PAD_PER_RADIUS: f64 = 2.0;
const PAD_PER_LENGTH: f64 = 1.0 / 64.0;

/// A body with its path, as the search needs it.
pub(super) struct Track<'a, V: PredictionVector> {
    /// The body's proxy as it is now, with a finite horizon.
    pub proxy: Proxy<V>,
    pub path: Cow<'a, Path<V::Wide>>,
    /// The time up to which the body is followed. Its path is known until then.
    pub until: f64,
    /// The time from which it is followed, unless its path starts later.
    pub from: f64,
}

impl<'a, V: PredictionVector> Track<'a, V> {
    /// The track of a `body` up to the time `until`. It ends sooner if the body expires, or if its path is not known that far.
    #[inline]
    pub fn new(body: BodyView<'a, V>, until: f64) -> Self {
        let settings = &body.store.settings;
        let until = until.min(body.lasts_until(f32::INFINITY).into());
        let path = body.path(until);
        let proxy = Proxy {
            horizon: match settings.is_endless(body.horizon) {
                true => FOR_EVER,
                false => settings.on_curves(body.horizon),
            },
            ..body.proxy()
        };
        Self {
            proxy,
            until: until.min(path.known_until()),
            from: 0.0,
            path,
        }
    }

    /// The track with which a `body` joins the slices, for finding the tick's own pairs.
    #[inline]
    pub fn of_member(body: BodyView<'a, V>) -> Self {
        let mut track = Self::new(body, body.longest_horizon().into());
        track.proxy.filter = member_filter(body);
        track
    }

    /// The corners of a box that holds the whole track, despite rounding.
    pub fn corners(&self) -> [DVec3; 2] {
        let (ball, still) = (self.proxy.ball, Path::straight(V::Wide::default()));
        let chord = Relative::new(&still, &self.path, ball.position.widen())
            .chord(self.from.max(self.path.start).min(self.until), self.until);
        let (low, high) = (chord.from.min(chord.to), chord.from.max(chord.to));
        let pad = chord.pad
            + f64::from(ball.radius)
            + f64::from(4.0 * f32::EPSILON) * low.largest().max(high.largest());
        [low.to_3d() - pad, high.to_3d() + pad]
    }

    /// Returns one proxy that bounds a span as it is seen from `frame`, and how much of its radius is padding. The proxy's time
    /// counts from the start of the span.
    #[inline]
    pub fn chord(&self, frame: &Path<V::Wide>, [from, until]: [f64; 2]) -> (Proxy<V>, f32) {
        let (until, mut proxy) = (until.min(self.until), self.proxy);
        if until < from {
            return Default::default();
        }
        let chord =
            Relative::new(frame, &self.path, proxy.ball.position.widen()).chord(from, until);
        let radius = f64::from(proxy.ball.radius) + chord.pad;
        proxy.ball = Proxy::ball_along([chord.from, chord.to], [0.0, until - from], radius);
        proxy.horizon = rounded_outward([0.0, f64::from(proxy.horizon).min(until) - from])[1];
        (proxy, chord.pad as f32)
    }

    /// Calls `search` with each of the track's [`chords`](Self::chords), in the world's own frame.
    pub fn query(
        &self,
        spread: f32,
        mut search: impl FnMut(&Proxy<V>, [f32; 2]) -> Completeness,
    ) -> Completeness {
        let (still, mut completeness) = (Path::straight(V::Wide::default()), Completeness::Whole);
        for span in widening_spans(self.until) {
            self.chords(&still, span, 0.0, spread, &mut |proxy, during| {
                completeness |= search(proxy, during)
            });
        }
        completeness
    }

    /// Calls `visit` with a series of proxies that bound a span more tightly than one could, even if the velocity is off by
    /// `spread`. Each comes with its times, which count from the `epoch`.
    pub fn chords(
        &self,
        frame: &Path<V::Wide>,
        [start, end]: [f64; 2],
        epoch: f64,
        spread: f32,
        visit: &mut dyn FnMut(&Proxy<V>, [f32; 2]),
    ) {
        let span = [
            start.max(self.path.start).max(self.from),
            end.min(self.until),
        ];
        if span[0] > span[1] {
            return;
        }
        let relative = Relative::new(frame, &self.path, self.proxy.ball.position.widen());
        let [from, to] = span.map(|time| relative.state(time).position);
        let radius = f64::from(self.proxy.ball.radius);
        let most_pad = (PAD_PER_RADIUS * radius).max(PAD_PER_LENGTH * (to - from).length());
        let [_, horizon] = rounded_outward([0.0, f64::from(self.proxy.horizon) - epoch]);
        relative.chords(span, HALVINGS, &|_| most_pad, &mut |chord, span| {
            let radius = radius + chord.pad + f64::from(spread) * span[1];
            let span = span.map(|time| time - epoch);
            let ball = Proxy::ball_along([chord.from, chord.to], span, radius);
            visit(
                &Proxy {
                    ball,
                    horizon,
                    ..self.proxy
                },
                rounded_outward(span),
            );
        });
    }
}

/// A body's filter in the slices. Straight bodies find each other in the broad phase, so here they count as scenery, which never
/// pairs with other scenery.
#[inline]
pub(super) fn member_filter<V: PredictionVector>(body: BodyView<V>) -> Filter {
    match body.is_curved() {
        // Scenery is on a curve only if it is precise, and must still pair with the straight crafts.
        true if body.filter.craft == Filter::SCENERY => Filter {
            craft: Filter::NO_CRAFT,
            ..body.filter
        },
        true => body.filter,
        false => Filter {
            craft: Filter::SCENERY,
            ..body.filter
        },
    }
}
