//! Gives the ship and the moons their pictures, and chooses which gizmos the plugin draws over them.
//!
//! Each picture is a child of its body. The plugin reads the body's own transform, so that transform cannot
//! be used to turn or scale the picture.

use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::SystemParam;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;
use collision_predict::prelude::*;

use crate::graphics::art::Art;
use crate::graphics::camera::View;
use crate::graphics::explosion::Explosion;
use crate::graphics::ship::{ShipLook, TURN_RATE};
use crate::tuning::scenario::{Outline, Shape};
use crate::tuning::simulation::TuningSystems;
use crate::tuning::simulation::bodies::{Moon, Ship};
use crate::tuning::simulation::leg::Crash;
use crate::tuning::{Flight, Solid};

/// With more moons than this, the plugin's lines would hide the scene and slow it down.
const MAX_MOONS_WITH_GIZMOS: usize = 200;
/// The ship's picture has at least this radius on the screen, in points. The gizmo outline keeps the true radius.
pub const LEAST_SHIP_POINTS: f64 = 11.0;
/// A moon's picture has at least this radius on the screen, in points.
pub const LEAST_MOON_POINTS: f64 = 4.0;

const MOON_TINTS: [Color; 3] = [
    Color::WHITE,
    Color::srgb(0.62, 0.82, 1.0),
    Color::srgb(1.0, 0.82, 0.68),
];
/// The colour that fills the shape of a ship that is not a circle.
const PLATING: Color = Color::srgb(0.16, 0.24, 0.4);
/// How far the wings in the ship's picture reach from its spine, in radii.
const WING_SPAN: f32 = 0.77;
/// A moon that is not a circle is textured from this central share of the moon's picture, which leaves out the dark edge.
const CUT: f32 = 0.8;

/// Keeps the pictures in step with the bodies.
pub fn plugin(app: &mut App) {
    app.init_resource::<Paints>()
        .add_observer(explode)
        .add_systems(
            Update,
            (dress_new_bodies, fit_fills, pose_ship, choose_gizmos)
                .chain()
                .in_set(TuningSystems::Show),
        );
}

/// The materials and the mesh that the fills share, so that thousands of round moons are drawn in a few batches.
#[derive(Resource)]
struct Paints {
    moons: [Handle<ColorMaterial>; 3],
    plating: Handle<ColorMaterial>,
    /// A square that shows the whole of the moon's picture, for a moon of radius 1.
    square: Handle<Mesh>,
}

impl FromWorld for Paints {
    fn from_world(world: &mut World) -> Self {
        let moon = world.resource::<Art>().moon.clone();
        let tinted = |color| ColorMaterial {
            color,
            ..moon.clone().into()
        };
        Self {
            moons: MOON_TINTS.map(|tint| world.add_asset(tinted(tint))),
            plating: world.add_asset(PLATING),
            square: world.add_asset(Rectangle::from_length(2.0)),
        }
    }
}

/// A mesh that fills the shape of the ship or a moon. The mesh has radius 1, and its transform scales it to the body's radius.
#[derive(Component)]
#[require(Mesh2d)]
struct Fill {
    /// The moon's index, or `None` for the ship.
    moon: Option<usize>,
    /// The shape and the width that the mesh was made for.
    made_for: Option<(Shape, f32)>,
}

#[derive(SystemParam)]
struct NewBodies<'w, 's> {
    ships: Query<'w, 's, Entity, Added<Ship>>,
    moons: Query<'w, 's, (Entity, &'static Moon), Added<Moon>>,
}

fn dress_new_bodies(mut commands: Commands, paints: Res<Paints>, new: NewBodies) {
    let fill = |moon, paint: &Handle<ColorMaterial>, depth| {
        let place = Transform::from_xyz(0.0, 0.0, depth);
        (
            Fill {
                moon,
                made_for: None,
            },
            MeshMaterial2d(paint.clone()),
            place,
        )
    };
    for ship in &new.ships {
        let picture = (ShipLook::default(), Transform::from_xyz(0.0, 0.0, 2.0));
        let parts = children![fill(None, &paints.plating, 1.0), picture];
        commands.entity(ship).insert((Visibility::default(), parts));
    }
    for (entity, &Moon(index)) in &new.moons {
        let paint = &paints.moons[index % paints.moons.len()];
        let parts = children![fill(Some(index), paint, 0.0)];
        commands
            .entity(entity)
            .insert((Visibility::default(), parts));
    }
}

fn fit_fills(
    view: Res<View>,
    flight: Res<Flight>,
    paints: Res<Paints>,
    mut meshes: ResMut<Assets<Mesh>>,
    mut fills: Query<(&mut Fill, &mut Mesh2d, &mut Transform)>,
) {
    let scenario = flight.now();
    for (mut fill, mut mesh, mut place) in &mut fills {
        let (solid, least) = match fill.moon {
            Some(index) => (scenario.moons[index].solid, LEAST_MOON_POINTS),
            None => (scenario.ship, LEAST_SHIP_POINTS),
        };
        let is_bare = fill.moon.is_none() && solid.shape == Shape::Circle;
        let radius = solid.radius.max((least * view.scale()) as f32);
        place.scale = Vec2::splat(if is_bare { 0.0 } else { radius }).extend(1.0);
        let wanted = Some((solid.shape, solid.width));
        if fill.made_for != wanted {
            fill.made_for = wanted;
            mesh.0 =
                corners(solid).map_or_else(|| paints.square.clone(), |it| meshes.add(fan(&it)));
        }
    }
}

/// The corners of a shape at a radius of 1, anticlockwise. A circle has none.
fn corners(mut solid: Solid) -> Option<Vec<Vec2>> {
    solid.radius = 1.0;
    Some(match solid.outline() {
        Outline::Circle(_) => return None,
        Outline::Capsule(end, radius) => {
            let angles = (-16..=16_i8).map(|step| f32::from(step) / 32.0 * std::f32::consts::PI);
            let front = angles.map(|angle| end + Vec2::from_angle(angle) * radius);
            front.clone().chain(front.map(|corner| -corner)).collect()
        }
        Outline::Box(size) => {
            let signs = [[1.0, 1.0], [-1.0, 1.0], [-1.0, -1.0], [1.0, -1.0]];
            signs.map(|sign| size / 2.0 * Vec2::from(sign)).into()
        }
        Outline::Polygon(corners) => corners,
    })
}

/// Makes a triangle fan from the centre. That works for every shape here, because its whole outline is visible from its centre.
fn fan(corners: &[Vec2]) -> Mesh {
    let points = corners.iter().chain([&Vec2::ZERO]);
    let positions: Vec<_> = points.clone().map(|point| point.extend(0.0)).collect();
    let in_picture: Vec<_> = points
        .map(|point| 0.5 + point * Vec2::new(0.5, -0.5) * CUT)
        .collect();
    let centre = corners.len() as u32;
    let triangles = (0..centre).flat_map(|corner| [centre, corner, (corner + 1) % centre]);
    Mesh::new(
        PrimitiveTopology::TriangleList,
        RenderAssetUsages::default(),
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
    .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, in_picture)
    .with_inserted_indices(Indices::U32(triangles.collect()))
}

/// Fits the ship's picture into its shape. The plugin ignores the rotation of a round ship, so unless that ship spins, its
/// picture points along its thrust, or along its velocity while it coasts.
fn pose_ship(
    time: Res<Time>,
    view: Res<View>,
    flight: Res<Flight>,
    picture: Single<(&mut Transform, &mut ShipLook)>,
) {
    let (mut transform, mut look) = picture.into_inner();
    let ship = flight.now().ship;
    let push = flight.stick.try_normalize().unwrap_or(flight.now().thrust);
    let is_burning = flight.is_playing() && push != Vec2::ZERO;
    look.radius = ship.radius.max((LEAST_SHIP_POINTS * view.scale()) as f32);
    look.throttle = f32::from(is_burning);
    let slim = Vec2::new(1.0, (ship.width / WING_SPAN).clamp(0.05, 1.0));
    let size = match ship.shape {
        Shape::Circle => Vec2::ONE,
        Shape::Capsule => slim,
        Shape::Box => slim / ship.width.hypot(1.0),
        Shape::Rock => Vec2::splat(0.6),
    };
    transform.scale = size.extend(1.0);

    let heading = if is_burning { push } else { ship.velocity };
    let target = Quat::from_rotation_z(heading.to_angle() - ship.angle.to_radians());
    if ship.shape != Shape::Circle || ship.spin != 0.0 {
        transform.rotation = Quat::IDENTITY;
    } else if heading != Vec2::ZERO && flight.is_playing() {
        transform
            .rotation
            .smooth_nudge(&target, TURN_RATE, time.delta_secs());
    } else if heading != Vec2::ZERO {
        transform.rotation = target;
    }
}

fn explode(crash: On<Crash>, mut commands: Commands, ship: Single<&ShipLook>) {
    commands.trigger(Explosion {
        point: crash.impact.point,
        direction: -crash.impact.normal,
        size: ship.radius,
    });
}

/// Chooses the plugin's gizmos. A setting is written only when the scene's choice changes, so that the
/// inspector can overrule it.
fn choose_gizmos(
    flight: Res<Flight>,
    mut store: ResMut<GizmoConfigStore>,
    mut was_enabled: Local<Option<bool>>,
    mut had_courses: Local<Option<bool>>,
) {
    let (config, parts) = store.config_mut::<PredictionGizmos>();
    // The playfield draws its own velocity arrows, which have handles. It also draws the course relative to the moon, so the
    // gizmo for the true course is needed only when the moon moves.
    if was_enabled.is_none() {
        config.line.width = 1.5;
        parts.velocities = false;
    }
    let courses = flight
        .selected()
        .is_some_and(|(_, moon)| moon.velocity != Vec2::ZERO);
    if had_courses.replace(courses) != Some(courses) {
        parts.courses = courses;
    }
    let enabled = flight.now().moons.len() <= MAX_MOONS_WITH_GIZMOS;
    if was_enabled.replace(enabled) != Some(enabled) {
        config.enabled = enabled;
    }
}
