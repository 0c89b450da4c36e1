//! Stops `bevy_picking` from hitting the game's entities while the pointer is over the inspector's window.
//!
//! bevy_egui's `picking` feature is not enough for that. It answers a frame late, so a tap gets through, and its hits bubble
//! up to the game's window. It also warns in a game that has no picking.

use bevy_app::prelude::*;
use bevy_camera::{Camera, RenderTarget};
use bevy_ecs::prelude::*;
use bevy_math::Rect;
use bevy_picking::{
    PickingSystems,
    backend::{HitData, PointerHits},
    pointer::{PointerId, PointerLocation},
};

use bevy_window::PrimaryWindow;

use crate::version;

pub fn plugin(app: &mut App) {
    app.init_resource::<Covered>().add_systems(
        PreUpdate,
        block_pointers
            .in_set(PickingSystems::Backend)
            .run_if(resource_exists::<Messages<PointerHits>>),
    );
}

/// The camera that the window was drawn on in the last frame, and the window's rectangle in that viewport, in logical pixels.
#[derive(Resource, Default)]
pub struct Covered(pub Option<(Entity, Rect)>);

/// The entity that a pointer hits in place of whatever is under the window.
#[derive(Component)]
struct Shield;

/// A picking backend that reports a hit on the shield, in front of all other hits, for each pointer that is over the window.
fn block_pointers(
    mut commands: Commands,
    mut covered: ResMut<Covered>,
    shield: Option<Single<Entity, With<Shield>>>,
    pointers: Query<(&PointerId, &PointerLocation)>,
    cameras: Query<(&Camera, &RenderTarget)>,
    primary: Query<Entity, With<PrimaryWindow>>,
    mut hits: MessageWriter<PointerHits>,
) {
    let Some((drawn_on, place)) = covered.0.take() else {
        return;
    };
    let shield = shield.map_or_else(|| spawn_shield(&mut commands), |shield| *shield);
    let Ok((camera, target)) = cameras.get(drawn_on) else {
        return;
    };
    let corner = camera.logical_viewport_rect().unwrap_or_default().min;
    for (&id, pointer) in &pointers {
        if let Some(location) = pointer.location()
            && location.is_in_viewport(camera, target, &primary)
            && place.contains(location.position - corner)
        {
            let hit = (shield, HitData::new(drawn_on, 0.0, None, None));
            hits.write(PointerHits::new(id, vec![hit], f32::MAX));
        }
    }
}

/// Spawns the shield, with observers that stop its pointer events from bubbling up to the game's window.
fn spawn_shield(commands: &mut Commands) -> Entity {
    let mut shield = commands.spawn((Shield, Name::new("Prediction inspector")));
    macro_rules! swallow {
        ($($event:ident),*) => {
            $(shield.observe(|mut event: On<version::$event>| event.propagate(false));)*
        };
    }
    swallow!(
        PointerClick,
        PointerDrag,
        PointerDragEnd,
        PointerDragStart,
        PointerMove,
        PointerPress,
        PointerRelease,
        PointerScroll
    );
    shield.id()
}

#[cfg(test)]
mod tests {
    use bevy::{camera::RenderTargetInfo, prelude::*, window::WindowRef};
    use bevy_picking::{
        InteractionPlugin, PickingPlugin,
        pointer::{Location, PointerAction, PointerButton, PointerInput},
    };

    use super::*;

    #[derive(Resource, Default)]
    struct Presses(usize);

    #[test]
    fn a_tap_reaches_the_game_only_beside_the_window() {
        let mut app = App::new();
        app.add_plugins((MinimalPlugins, PickingPlugin, InteractionPlugin, plugin))
            .init_resource::<Presses>();
        let world = app.world_mut();
        let mut window = world.spawn((Window::default(), PrimaryWindow));
        window.observe(|_: On<version::PointerPress>, mut presses: ResMut<Presses>| presses.0 += 1);
        let target = RenderTarget::Window(WindowRef::Primary).normalize(Some(window.id()));
        let mut camera = Camera::default();
        camera.computed.target_info = Some(RenderTargetInfo {
            physical_size: UVec2::splat(2000),
            scale_factor: 2.0,
        });
        let camera = world.spawn(camera).id();
        world.spawn(PointerId::Mouse);

        for (x, is_open, presses) in [
            (50.0, true, 0),
            (150.0, true, 1),
            (50.0, true, 1),
            (50.0, false, 2),
        ] {
            let world = app.world_mut();
            let place = Rect::new(0.0, 0.0, 100.0, 100.0);
            world.insert_resource(Covered(is_open.then_some((camera, place))));
            let location = Location {
                target: target.clone().unwrap(),
                position: Vec2::new(x, 50.0),
            };
            for action in [
                PointerAction::Move { delta: Vec2::ONE },
                PointerAction::Press(PointerButton::Primary),
                PointerAction::Release(PointerButton::Primary),
            ] {
                world.write_message(PointerInput::new(
                    PointerId::Mouse,
                    location.clone(),
                    action,
                ));
            }
            app.update();
            assert_eq!(app.world().resource::<Presses>().0, presses, "at {x}");
        }
    }
}
