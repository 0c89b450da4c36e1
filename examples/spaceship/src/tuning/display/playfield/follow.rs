//! Moves the view with the flight.

use bevy::math::DVec2;
use bevy_egui::egui;

use super::grip;
use crate::graphics::camera::View;
use crate::tuning::Flight;
use crate::tuning::simulation::outlook::Outlook;
use crate::tuning::simulation::verdict::assess_with_path;

/// The banner covers this many points at the top of the playfield.
const UNDER_BANNER: f32 = 104.0;
/// Whatever the view follows stays at least this many points from the other three edges.
const MARGIN: f32 = 24.0;
/// The view shows at least this much of the path ahead of the ship, as a share of the playfield's shorter side.
const LEAD: f32 = 0.45;
/// To look ahead, the view pans no faster than twice the ship's speed plus this many points a second, so that it never jumps.
const PAN_SPEED: f64 = 300.0;

/// Pans to keep the whole ship in sight, and during play also the path ahead. `by` is how far the ship moved in this frame.
pub fn ship(flight: &Flight, outlook: &Outlook, by: f64, seconds: f32, view: &mut View) {
    let ship = flight.now().ship;
    let room = view
        .area
        .with_min_y(view.area.top() + UNDER_BANNER - MARGIN)
        .shrink(MARGIN);
    let side = room.size().min_elem().max(0.0);
    if flight.is_playing() {
        let ahead = point_ahead(flight, outlook, f64::from(LEAD * side) * view.scale());
        let most = 2.0 * by + PAN_SPEED * f64::from(seconds) * view.scale();
        view.bring_into(room.shrink(0.1 * side), ahead, most);
    }
    let radius = (f64::from(ship.radius) / view.scale()) as f32;
    view.bring_into(
        room.shrink(radius.min(0.4 * side)),
        ship.position.into(),
        f64::INFINITY,
    );
}

/// The point that is `distance` along the ship's path, or the point of contact if the path ends sooner.
fn point_ahead(flight: &Flight, outlook: &Outlook, mut distance: f64) -> DVec2 {
    let ship = flight.now().ship;
    let (mut point, velocity) = (ship.position.as_dvec2(), ship.velocity.as_dvec2());
    if outlook.path.is_empty() {
        let contact = outlook
            .urgent
            .and_then(|moon| moon.contact)
            .filter(|&time| time > 0.0);
        let to_contact = contact.map_or(distance, |time| velocity.length() * f64::from(time));
        return point + velocity.normalize_or_zero() * distance.min(to_contact);
    }
    for next in outlook.path.iter().flatten().map(|next| next.as_dvec2()) {
        if point.distance(next) >= distance {
            return point.move_towards(next, distance);
        }
        (distance, point) = (distance - point.distance(next), next);
    }
    point
}

/// Frames every body, the tip of every velocity arrow, and as much of a curved path as stays near the bodies.
pub fn frame_flight(flight: &Flight, view: &mut View) {
    let (mut min, mut max) = (DVec2::INFINITY, DVec2::NEG_INFINITY);
    for (_, body) in flight.now().solids() {
        let (centre, radius) = (body.position.as_dvec2(), f64::from(body.radius));
        let tip = grip::arrow_tip(&body);
        min = min.min(centre - radius).min(tip);
        max = max.max(centre + radius).max(tip);
    }
    let (middle, reach) = (min.midpoint(max), 0.8 * min.distance(max));
    let path = assess_with_path(flight.now()).1;
    let curve = path.iter().flat_map(|path| path.points()).map(DVec2::from);
    for point in curve.take_while(|point| point.distance(middle) < reach) {
        (min, max) = (min.min(point), max.max(point));
    }
    if let Some(bounds) = flight.now().wrap {
        (min, max) = (bounds.min.into(), bounds.max.into());
    }
    view.frame(min, max);
    // In a short playfield, move the scene down from under the banner.
    view.pan(egui::Vec2::Y * (88.0 - 0.17 * view.area.height()).max(0.0));
}
