//! Runs a game in a bevy_ggrs `SyncTest` session, which rolls back on every frame and compares checksums.

mod game;
#[cfg(test)]
mod with_avian;

use core::time::Duration;

use bevy::{app::Plugins, prelude::*, time::TimeUpdateStrategy};
use bevy_ggrs::{
    LoadWorld, LoadWorldSystems, LocalInputs, RollbackFrameCount, SaveWorld, SaveWorldSystems,
    prelude::*,
};
use collision_predict::prelude::*;
use game::Tally;

type Config = GgrsConfig<u8>;

const FRAMES: i32 = 1000;
/// How many frames the session rolls back and replays on each frame.
const ROLLBACK: usize = 4;

/// Saves and restores the state that the plugin keeps between ticks. Copy this function into your game, and register the
/// components that you use for rollback as you would any others.
fn roll_back_predictions(app: &mut App) {
    let take = |world: &mut World| {
        let snapshot = PredictionSnapshot::take(world);
        world.insert_resource(snapshot);
    };
    let restore = |world: &mut World| {
        world.resource_scope(|world, snapshot: Mut<PredictionSnapshot>| snapshot.restore(world));
    };
    app.rollback_resource_with_clone::<PredictionSnapshot>()
        .update_resource_with_map_entities::<PredictionSnapshot>()
        .add_systems(SaveWorld, take.before(SaveWorldSystems::Snapshot))
        .add_systems(LoadWorld, restore.after(LoadWorldSystems::Mapping));
}

/// The first frame whose checksum differed when it was played again.
#[derive(Resource)]
struct Desync(i32);

/// Plays `FRAMES` frames and returns the tally. The error is the number of the first frame that desynced.
fn play<M>(game: impl Plugins<M>) -> Result<Tally, i32> {
    let session = SessionBuilder::<Config>::new()
        .with_num_players(1)
        .and_then(|builder| builder.add_player(PlayerType::Local, 0))
        .and_then(|builder| {
            builder
                .with_check_distance(ROLLBACK)
                .start_synctest_session()
        })
        .expect("one local player makes a valid session");

    let mut app = App::new();
    app.add_plugins((MinimalPlugins, GgrsPlugin::<Config>::default()))
        .add_plugins(game)
        .insert_resource(Session::SyncTest(session))
        // Runs one frame on each update, so that the example does not wait for real time. A real game leaves this out.
        .insert_resource(TimeUpdateStrategy::ManualDuration(
            Duration::from_secs(1) / 60,
        ))
        .add_systems(ReadInputs, |mut commands: Commands| {
            commands.insert_resource(LocalInputs::<Config>([(0, 0)].into()));
        })
        .add_observer(|mismatch: On<SyncTestMismatch>, mut commands: Commands| {
            commands.insert_resource(Desync(mismatch.current_frame));
        });
    app.finish();
    app.cleanup();

    while app.world().resource::<RollbackFrameCount>().0 < FRAMES {
        app.update();
        if let Some(&Desync(frame)) = app.world().get_resource() {
            return Err(frame);
        }
    }
    Ok(*app.world().resource())
}

fn main() -> AppExit {
    match play((game::plugin, roll_back_predictions)) {
        Ok(tally) => {
            println!("{FRAMES} frames with no desync: {tally:?}");
            AppExit::Success
        }
        Err(frame) => {
            eprintln!("Desync on frame {frame}");
            AppExit::error()
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_busy_game_stays_in_sync() {
        let tally = play((game::plugin, roll_back_predictions)).unwrap();
        let counts = [
            tally.threats_started,
            tally.threats_ended,
            tally.passes,
            tally.dodges,
            tally.despawns,
        ];
        assert!(counts.iter().all(|&count| count >= 50), "{tally:?}");
    }

    #[test]
    fn without_the_snapshot_the_checksum_catches_it() {
        assert!(play(game::plugin).is_err());
    }
}
