//! Draws the station and the canyon, from the same dimensions as their collision shapes.

use bevy::asset::RenderAssetUsages;
use bevy::ecs::system::SystemParam;
use bevy::mesh::PrimitiveTopology;
use bevy::prelude::*;

use crate::graphics::art::Art;
use crate::moon_run::simulation::RunSystems;
use crate::moon_run::simulation::canyon::Canyon;
use crate::moon_run::simulation::station::{Part, Station};

const STEEL: Color = Color::srgb(0.66, 0.71, 0.8);
const SEAM: Color = Color::srgb(0.36, 0.41, 0.52);
const SOLAR: Color = Color::srgb(0.13, 0.25, 0.55);
const CLIFF: Color = Color::srgb(0.72, 0.72, 0.76);
const BEACON: Color = Color::srgb(0.45, 0.95, 0.62);
const PAD_THICKNESS: f32 = 12.0;
/// How bright the far wall of the canyon is at its floor, and at its rim.
const DAYLIGHT: [f32; 2] = [0.3, 1.0];

/// Gives the station and the canyon their meshes when they are spawned.
pub fn plugin(app: &mut App) {
    app.add_systems(
        Update,
        (dress_station, dress_canyon).in_set(RunSystems::Foresee),
    );
}

/// Spawns the meshes and the lights of a structure, as children of its entity.
#[derive(SystemParam)]
struct Painter<'w, 's> {
    commands: Commands<'w, 's>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<ColorMaterial>>,
    art: Res<'w, Art>,
}

impl Painter<'_, '_> {
    fn fill(
        &mut self,
        parent: Entity,
        mesh: impl Into<Mesh>,
        paint: impl Into<ColorMaterial>,
        place: Isometry2d,
        layer: f32,
    ) {
        self.commands.spawn((
            ChildOf(parent),
            Mesh2d(self.meshes.add(mesh)),
            MeshMaterial2d(self.materials.add(paint)),
            Transform::from_translation(place.translation.extend(0.01 * layer))
                .with_rotation(Quat::from_rotation_z(place.rotation.as_radians())),
        ));
    }

    fn beacon(&mut self, parent: Entity, point: Vec2) {
        let glow = Sprite {
            image: self.art.glow.clone(),
            color: BEACON,
            custom_size: Some(Vec2::splat(56.0)),
            ..default()
        };
        self.commands.spawn((
            ChildOf(parent),
            glow,
            Transform::from_translation(point.extend(0.1)),
        ));
    }
}

fn dress_station(mut painter: Painter, stations: Query<(Entity, &Station), Added<Station>>) {
    for (entity, station) in &stations {
        painter
            .commands
            .entity(entity)
            .insert(Visibility::default());
        for (place, part) in station.parts() {
            match part {
                Part::Tube(tube) => {
                    painter.fill(entity, tube, SEAM, place, 2.0);
                    let length = 2.0 * tube.half_length - 3.0;
                    painter.fill(
                        entity,
                        Rectangle::new(1.4 * tube.radius, length),
                        STEEL,
                        place,
                        3.0,
                    );
                }
                Part::Panel(panel) => {
                    painter.fill(entity, panel, STEEL, place, 0.0);
                    let cell = panel.size() / Vec2::new(1.0, 4.0);
                    for row in [-1.5, -0.5, 0.5, 1.5] {
                        let place = place * Isometry2d::from_xy(0.0, row * cell.y);
                        painter.fill(entity, Rectangle::from_size(cell - 2.5), SOLAR, place, 1.0);
                    }
                }
            }
        }
        for arc in 0..station.0.gates {
            for end in [0.0, 1.0] {
                painter.beacon(entity, station.on_arc(arc, end));
            }
        }
    }
}

fn dress_canyon(mut painter: Painter, canyons: Query<(Entity, &Canyon), Added<Canyon>>) {
    for (entity, canyon) in &canyons {
        painter
            .commands
            .entity(entity)
            .insert(Visibility::default());
        let walls = canyon.walls();
        // The far wall continues beyond the rim, to the edge of the moon's picture.
        let rim = canyon.surface(1.0);
        let cap = (1..=4).map(|step| {
            rim.rotate_towards(Vec2::NEG_X, rim.angle_to(Vec2::NEG_X) * step as f32 / 4.0)
        });
        let rungs = walls
            .into_iter()
            .chain(cap.map(|point| [point, point.with_y(-point.y)]));
        let corners: Vec<_> = rungs.flatten().collect();
        let (rock, place) = (painter.art.cliff.clone(), Isometry2d::IDENTITY);
        painter.fill(entity, far_wall(&corners), rock, place, 0.0);

        for (ends, side) in walls.windows(2).flat_map(|ends| [(ends, 0), (ends, 1)]) {
            let (from, to) = (ends[0][side], ends[1][side]);
            let place = Isometry2d::new(
                from.midpoint(to),
                Rot2::radians(Vec2::Y.angle_to(to - from)),
            );
            painter.fill(
                entity,
                Capsule2d::new(1.5, from.distance(to)),
                CLIFF,
                place,
                1.0,
            );
        }
        let pad = Rectangle::new(PAD_THICKNESS, 2.0 * canyon.half_width);
        painter.fill(
            entity,
            pad,
            BEACON,
            (canyon.pad() + Vec2::X * PAD_THICKNESS / 2.0).into(),
            2.0,
        );
        for corner in walls[0].into_iter().chain(walls[walls.len() - 1]) {
            painter.beacon(entity, corner);
        }
    }
}

/// The mesh of the rock that is seen through the canyon: a triangle strip with these corners, darker toward the floor.
fn far_wall(corners: &[Vec2]) -> Mesh {
    let bounds = corners
        .iter()
        .fold(Rect::EMPTY, |bounds, &corner| bounds.union_point(corner));
    let in_picture = |corner: &Vec2| 0.5 + (corner - bounds.center()) / bounds.size().max_element();
    let light = |corner: &Vec2| {
        let height = (bounds.max.x - corner.x) / bounds.width();
        Vec3::splat(DAYLIGHT[0].lerp(DAYLIGHT[1], height)).extend(1.0)
    };
    let positions: Vec<_> = corners.iter().map(|corner| corner.extend(0.0)).collect();
    Mesh::new(
        PrimitiveTopology::TriangleStrip,
        RenderAssetUsages::default(),
    )
    .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
    .with_inserted_attribute(
        Mesh::ATTRIBUTE_UV_0,
        Vec::from_iter(corners.iter().map(in_picture)),
    )
    .with_inserted_attribute(
        Mesh::ATTRIBUTE_COLOR,
        Vec::from_iter(corners.iter().map(light)),
    )
}
