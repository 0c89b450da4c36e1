//! Two ships dock at Neptune's distance, across the edge of a cell of big_space. Only [`share_positions`] is needed in a game.

use bevy::{prelude::*, time::TimeUpdateStrategy};
use big_space::{plugin::BigSpaceMinimalPlugins, prelude::*};
use collision_predict::prelude::*;

/// How far Neptune is from the Sun, in metres.
const NEPTUNE: f64 = 4.5e12;

/// Gives the plugin the position of each entity of the grid, and makes its results count from the same point as the camera's.
fn share_positions(
    grid: Single<&Grid, With<BigSpace>>,
    camera: Single<&CellCoord, With<FloatingOrigin>>,
    mut bodies: Query<(&CellCoord, &Transform, &mut PrecisePosition3d)>,
    mut origin: ResMut<PredictionOrigin>,
) {
    origin.0 = grid.cell_to_float(*camera);
    for (cell, transform, mut position) in &mut bodies {
        position.set_if_neq(PrecisePosition3d(
            grid.grid_position_double(cell, transform),
        ));
    }
}

/// A game in which a ship closes at 10 m/s on another that is 30 m ahead. A third is at the same place as the first, in another cell.
fn game() -> App {
    let mut app = App::new();
    app.add_plugins((
        MinimalPlugins,
        BigSpaceMinimalPlugins,
        CollisionPredictPlugin::default(),
    ))
    // Runs one tick on each update, so that the example does not wait for real time. A real game leaves this out.
    .insert_resource(TimeUpdateStrategy::FixedTimesteps(1))
    .add_systems(Startup, spawn)
    .add_systems(FixedUpdate, fly)
    .add_systems(
        FixedLast,
        share_positions.before(PredictionSystems::Prepare),
    );
    app
}

fn spawn(mut commands: Commands) {
    // Cells are 2 km wide, and a body moves to the next as soon as it is over the edge.
    commands.spawn_big_space(Grid::new(2000.0, 0.0), |grid| {
        for (x, speed) in [(995.0, 10.0), (1025.0, 0.0), (2995.0, 0.0)] {
            let (cell, translation) = grid.grid().translation_to_grid([NEPTUNE + x, 0.0, 0.0]);
            let place = (
                cell,
                Transform::from_translation(translation),
                PrecisePosition3d::default(),
            );
            let mut ship = grid.spawn_spatial((
                place,
                BoundingSphere3d::new(1.0),
                Velocity3d(Vec3::X * speed),
            ));
            if speed > 0.0 {
                ship.insert((FloatingOrigin, ReportsImpacts));
            }
        }
    });
}

fn fly(time: Res<Time>, mut ships: Query<(&mut Transform, &Velocity3d)>) {
    for (mut transform, velocity) in &mut ships {
        transform.translation += velocity.0 * time.delta_secs();
    }
}

fn main() -> AppExit {
    game()
        .add_observer(
            |_: On<ImpactOccurred>, time: Res<Time>, mut exit: MessageWriter<AppExit>| {
                println!("Docked after {:.2} s", time.elapsed_secs());
                exit.write(AppExit::Success);
            },
        )
        .run()
}

#[test]
fn only_the_pair_across_the_edge_is_predicted_and_it_counts_down_as_the_ship_changes_cell() {
    let mut app = game();
    app.update();
    let mut cells = Vec::new();
    for tick in 1..175_u8 {
        app.update();
        let world = app.world_mut();
        let [hit] = *world.resource::<Predictions3d>().collisions() else {
            panic!("tick {tick}")
        };
        assert!(
            (hit.impact.time - (2.8 - f32::from(tick) / 64.0)).abs() < 1e-3,
            "tick {tick}: {hit:?}"
        );
        let cell = *world
            .query_filtered::<&CellCoord, With<FloatingOrigin>>()
            .single(world)
            .unwrap();
        let point = world.resource::<PredictionOrigin>().x + f64::from(hit.impact.point.x);
        assert!(
            (point - (NEPTUNE + 1024.0)).abs() < 0.01,
            "tick {tick}: {point}"
        );
        cells.push(cell);
    }
    assert_ne!(cells.first(), cells.last());
}
